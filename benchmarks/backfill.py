"""Scores a coding agent's proposals against a project's hidden markers.

    python benchmarks/backfill.py CLONES FOLDER OWNER/NAME

The first run lays the project out below FOLDER, and draws some of its marked requirements. Give an
agent those ids, the prompt `backfill`, and only `reqlens mcp` on that project. Then run it again.
"""

import random
from pathlib import Path

import click

import marked_projects
import options
from marked_projects import Pair
from reqlens.model import Kind
from reqlens.service.learning import Learners
from tables import print_table


def scores(picked: set[Pair], truth: set[Pair]) -> list[float]:
    right = 100 * len(picked & truth)
    both = len(picked) + len(truth)
    return [right / max(len(picked), 1), right / max(len(truth), 1), 2 * right / max(both, 1)]


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("repository", metavar="OWNER/NAME")
@options.count("--requirements", 40, "How many are drawn.")
def main(clones: Path, folder: Path, repository: str, requirements: int) -> None:
    project = marked_projects.load(repository, clones, folder)
    snapshot = project.snapshot
    units = {a.id: a for a in snapshot.catalog.code.artifacts if "::" in a.id}
    marked = sorted({source for source, target in project.truth if target in units})
    drawn = random.Random(0).sample(marked, min(requirements, len(marked)))
    if not snapshot.proposed:
        print(snapshot.contents.root, *drawn, sep="\n")
        return
    suggestions = Learners().view(snapshot).suggestions
    pickers = {
        "The agent": [x for x in snapshot.proposed.values() if x.proposal and x.proposal.linked],
        "reqlens' suggestions": suggestions.suggested() if suggestions else [],
    }
    rows: list[list[str | float]] = []
    for name, links in pickers.items():
        for side, kinds in (("code", [Kind.CODE]), ("tests", [Kind.TEST]), ("both", list(Kind))):
            picked, truth = (
                {(s, t) for s, t in pairs if s in drawn and t in units and units[t].kind in kinds}
                for pairs in ([(x.source.id, x.target.id) for x in links], project.truth)
            )
            rows.append([name, side, len(picked), len(truth), *scores(picked, truth)])
    print_table(["", "Side", "Picked", "Marked", "Precision", "Recall", "F1"], rows)


if __name__ == "__main__":
    main()
