"""Accuracy and speed of the tag learners on public trackers, and the experiments of TagRec's paper.

    python benchmarks/tags.py TRACKERS

The default learner's ranker is fitted anew for each tracker, from the others alone.
"""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import click
from msgspec.structs import replace

import fit_tag_ranker
import options
import trackers
from reqlens.evaluation.learners import for_tags
from reqlens.evaluation.tags import score, tagged_by_age
from reqlens.model import Artifact
from reqlens.tags.history import History
from reqlens.tags.learned import LearnedMembership, TagRanker
from reqlens.tags.registry import Factory
from tables import Row, print_table

SHOWN = 5


def factory(learner: str, ranker: TagRanker | None = None) -> Factory:
    if learner == "learned":
        return partial(LearnedMembership, ranker=ranker)
    return for_tags()[learner].load()


def recall_and_precision(
    fit: Factory, known: Sequence[Artifact], asked: Sequence[Artifact], kept: int = 0
) -> str:
    """The paper's equations 4 to 7, judged by real tags. Items keep `kept` of theirs."""
    history = History(known, "english")
    rankings = fit(history, None).rank([replace(item, tags=item.tags[:kept]) for item in asked])
    offered = [
        {history.names[tag].casefold() for tag, _ in ranking[:SHOWN]} for ranking in rankings
    ]
    wanted = [{tag.name.casefold() for tag in item.tags[kept:]} for item in asked]
    right = sum(len(a & b) for a, b in zip(offered, wanted, strict=True))
    return f"{100 * right / sum(map(len, wanted)):.0f} / {100 * right / sum(map(len, offered)):.0f}"


def experiments(tagged: list[Artifact], fit: Factory) -> list[str]:
    step = max(4, len(tagged) // 200)
    sample = tagged[::step]
    rest = [item for number, item in enumerate(tagged) if number % step]
    return [
        recall_and_precision(fit, rest, sample),
        recall_and_precision(fit, rest, [item for item in sample if len(item.tags) > 1], kept=1),
        recall_and_precision(fit, tagged[:-100], tagged[-100:]),
        recall_and_precision(fit, rest, sample[1::2]),
        recall_and_precision(fit, rest + sample[::2], sample[1::2]),
    ]


def seconds_to_learn(name: str, tagged: list[Artifact]) -> float:
    fit = factory(name)
    started = time.perf_counter()
    fit(History(tagged, "english"), None)
    return time.perf_counter() - started


@click.command(help=__doc__)
@options.trackers_folder
@options.only("tracker")
@fit_tag_ranker.moments_option
def main(folder: Path, names: tuple[str, ...], moments: int) -> None:
    items = {
        name: tagged_by_age(trackers.items(folder, name)) for name in trackers.names(folder, names)
    }
    if len(items) < 2:
        raise click.UsageError("It takes two trackers, as each one's ranker comes from the others.")
    examples = {name: fit_tag_ranker.examples(tagged, moments) for name, tagged in items.items()}
    rankers = {
        name: fit_tag_ranker.fit([e for other, e in examples.items() if other != name])
        for name in items
    }
    rows: list[Row] = []
    for mode in ("frozen", "live"):
        for learner in for_tags():
            if (mode, learner) == ("live", "svm"):
                continue  # a fit takes minutes, so it cannot keep up
            scores = [
                score(items[name], "english", learner, mode, SHOWN, factory(learner, rankers[name]))
                for name in items
            ]
            averages = (
                mean(getattr(s, x) for s in scores)
                for x in ("recall_at_k", "precision_at_1", "mrr")
            )
            rows.append([mode, learner, *(s.recall_at_k for s in scores), *averages])
    print_table(["Mode", "Learner", *items, "Recall@5", "Precision@1", "MRR"], rows)
    print_table(
        [
            "Recall / precision",
            "1 untagged",
            "2 further tags",
            "3 newest",
            "4 before feedback",
            "4 after",
        ],
        (
            [f"{name}, {learner}", *experiments(tagged, factory(learner, rankers[name]))]
            for name, tagged in items.items()
            for learner in ("tagrec", "learned")
        ),
    )
    name = max(items, key=lambda name: len(items[name]))
    ours, svm = (seconds_to_learn(learner, items[name]) for learner in ("learned", "svm"))
    print(
        f"Learning {name}: {ours:.1f} s, against {svm:.1f} s for the SVM ({svm / ours:.0f} times)"
    )


if __name__ == "__main__":
    main()
