"""Accuracy and calibration of the default link learner on public trace sets.

python benchmarks/links.py SETS [EMBEDDING_MODEL]
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace as with_fields

import options
import trace_sets
from reqlens.config import LinkSettings
from reqlens.evaluation.links import LinkScore
from tables import Row, print_table, with_mean

BANDS = ("10-30%", "30-50%", "50-70%", "70-90%", "90-100%")


def calibration(scores: list[LinkScore]) -> list[str]:
    totals = np.sum([score.calibration for score in scores], axis=0)
    return [
        f"{shown / count:.0%} → {right / count:.0%}" if count else ""
        for count, shown, right in totals
    ]


@click.command(help=__doc__)
@options.sets_folder
@click.argument("model", metavar="[EMBEDDING_MODEL]", default="")
@options.only("set")
def main(folder: Path, model: str, names: tuple[str, ...]) -> None:
    rows: list[Row] = []
    moments: dict[str, list[LinkScore]] = {"before any answer": [], "after 25": [], "after 100": []}
    for data in trace_sets.load_all(folder, names):
        contents = data.snapshot.contents
        config = with_fields(contents.config, links=LinkSettings(embeddings=model))
        trial = data.trial(replace(contents, config=config))
        queue = list(trial.run("kernel", [0, 10, 25, 100]))
        (lenses,) = trial.run("kernel", [100], from_lenses=True)
        (tfidf,) = trial.run("tfidf", [0])
        figures = [tfidf.map, queue[0].map, *(score.f1 for score in queue), lenses.f1]
        rows.append([data.name, *figures, queue[-1].estimated_missing / max(queue[-1].missing, 1)])
        for scores, score in zip(moments.values(), [queue[0], *queue[2:]], strict=True):
            scores.append(score)
    header = [
        "Set",
        "tf-idf MAP",
        "MAP",
        "F1 at 0",
        "10",
        "25",
        "100",
        "100 lenses",
        "Missing: estimate / truth",
    ]
    print_table(header, with_mean(rows))
    print_table(
        ["Shown → right", *BANDS],
        [[when, *calibration(scores)] for when, scores in moments.items()],
    )


if __name__ == "__main__":
    main()
