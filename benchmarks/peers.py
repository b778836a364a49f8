"""Times reqlens beside Doorstop, StrictDoc and the paper's forest, on copies.

    python benchmarks/peers.py [STRICTDOC_REPOSITORY] SETS

It leaves out `doorstop` or `strictdoc` if it is not on PATH, and StrictDoc without its repository.
"""

import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import click

import options
import trace_sets
import workspaces
from reqlens.config import LinkSettings
from reqlens.links.learners.registry import LINK_LEARNERS
from reqlens.links.recommender import Recommender
from reqlens.trace.link import Link, State
from tables import print_table
from workspaces import timed

type Race = tuple[str, float, float]
"""The job, the seconds of reqlens, and those of the other."""


def against_doorstop(root: Path, items: int) -> list[Race]:
    words = workspaces.Words()
    for prefix, parent in (("SYS", ""), ("SRS", "  parent: SYS\n")):
        workspaces.write(
            root,
            f"{prefix}/.doorstop.yml",
            f"settings:\n  digits: 4\n{parent}  prefix: {prefix}\n  sep: ''\n",
        )
        for n in range(1, items // 2 + 1):
            links = f"\n- SYS{n:04}: null" if parent else " []"
            text = " ".join(words.about(n, 25))
            item = f"active: true\nlevel: {n}\nlinks:{links}\ntext: |\n  {text}\n"
            workspaces.write(root, f"{prefix}/{prefix}{n:04}.yml", item)
    subprocess.run(["git", "init", "-q", root], check=True)
    timed("doorstop", folder=root)  # its first run rewrites every item, which later runs need not
    theirs = timed("doorstop", folder=root)[0]
    return [
        (
            f"`check` against `doorstop`, {items:,} items, cold",
            timed("reqlens", "check", folder=root)[0],
            theirs,
        )
    ]


def against_strictdoc(root: Path, repository: str) -> list[Race]:
    workspaces.clone(repository, root)
    rows = []
    for when in ("cold", "after a one-word edit"):
        ours = timed("reqlens", "report", "-o", root.parent / "report.html", folder=root)[0]
        rows.append(
            (
                f"`report` against `strictdoc export`, {when}",
                ours,
                timed("strictdoc", "export", ".", folder=root)[0],
            )
        )
        timed("reqlens", "list", folder=root)  # a fresh clone's files were too new to be cached
        edited = next(root.glob("docs/*high_level_requirements.sdoc"))
        edited.write_text(edited.read_text("utf-8").replace(" shall ", " must ", 1), "utf-8")
    return rows


def against_the_forest(data: trace_sets.TraceSet, count: int) -> list[Race]:
    recommenders = {
        name: Recommender(LINK_LEARNERS[name], data.corpus, [], LinkSettings(), {})
        for name in ("paper", "kernel")  # the last one chooses the questions for both
    }
    seconds: dict[str, list[float]] = {name: [] for name in recommenders}
    answers: list[Link] = []
    while len(answers) < min(count, data.truth_table.size):
        for name, recommender in recommenders.items():
            started = time.perf_counter()
            predictions = recommender.predict(answers, answers, data.snapshot.catalog)
            seconds[name].append(time.perf_counter() - started)
        (asked,) = predictions.links(predictions.informativeness.argmax(axis=0, keepdims=True))
        is_link = (asked.source.id, asked.target.id) in data.truth
        answers.append(
            Link(asked.source, asked.target, State.ACCEPTED if is_link else State.REJECTED)
        )
    job = f"one answer against retraining the forest, median of {len(answers)} on {data.name}"
    return [(job, median(seconds["kernel"]), median(seconds["paper"]))]


def is_available(program: str, lacking: str = "") -> bool:
    """Says why, if it is not."""
    if reason := lacking if shutil.which(program) else "it is not on PATH":
        print(f"Left out {program}: {reason}.\n")
    return not reason


@click.command(help=__doc__)
@click.argument("repositories", metavar="[STRICTDOC_REPOSITORY]", nargs=-1)
@options.sets_folder
@click.option("--set", "name", default="etour", show_default=True, help="The forest's set.")
@options.count("--answers", 100, "How many answers the learners are timed on.")
@options.count("--items", 2000, "The size of Doorstop's project.", least=2)
def main(repositories: tuple[str, ...], folder: Path, name: str, answers: int, items: int) -> None:
    if repositories[1:]:
        raise click.UsageError("Give at most one repository.")
    rows = []
    with workspaces.scratch() as scratch:
        (data,) = trace_sets.load_all(folder, [name])
        if is_available("doorstop"):
            rows += against_doorstop(scratch / "doorstop", items)
        if is_available("strictdoc", "" if repositories else "its repository was not given"):
            rows += against_strictdoc(scratch / "strictdoc", repositories[0])
        rows += against_the_forest(data, answers)
    header = ["Job", "reqlens (ms)", "The other (ms)", "Times as fast"]
    print_table(
        header, ([job, f"{1000 * a:,.0f}", f"{1000 * b:,.0f}", b / a] for job, a, b in rows)
    )


if __name__ == "__main__":
    main()
