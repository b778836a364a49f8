"""Times reqlens beside Doorstop, StrictDoc and the paper's forest, on copies.

    python benchmarks/peers.py STRICTDOC_REPOSITORY SETS

`doorstop` and `strictdoc` must be on PATH.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import trace_sets
import workspaces
from reqlens.config import LinkSettings
from reqlens.links.corpus import Corpus
from reqlens.links.track import Track
from reqlens.trace.link import Link, State
from tables import print_table
from workspaces import timed

ITEMS = 2000
ANSWERS = 100


def against_doorstop(root: Path) -> list[tuple[str, float, float]]:
    words = workspaces.Words()
    for prefix, parent in (("SYS", ""), ("SRS", "  parent: SYS\n")):
        workspaces.write(
            root,
            f"{prefix}/.doorstop.yml",
            f"settings:\n  digits: 4\n{parent}  prefix: {prefix}\n  sep: ''\n",
        )
        for n in range(1, ITEMS // 2 + 1):
            links = f"\n- SYS{n:04}: null" if parent else " []"
            text = " ".join(words.about(n, 25))
            item = f"active: true\nlevel: {n}\nlinks:{links}\ntext: |\n  {text}\n"
            workspaces.write(root, f"{prefix}/{prefix}{n:04}.yml", item)
    subprocess.run(["git", "init", "-q", root], check=True)
    timed("doorstop", folder=root)  # its first run rewrites every item, which later runs need not
    theirs = timed("doorstop", folder=root)[0]
    return [
        (
            f"`check` against `doorstop`, {ITEMS:,} items, cold",
            timed("reqlens", "check", folder=root)[0],
            theirs,
        )
    ]


def against_strictdoc(root: Path, repository: str) -> list[tuple[str, float, float]]:
    subprocess.run(["git", "clone", "-q", repository, root], check=True)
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


def against_the_forest(sets: Path) -> list[tuple[str, float, float]]:
    data = trace_sets.load(sets / "etour")
    corpus = Corpus(data.snapshot.contents.directions[0], data.snapshot.catalog)
    tracks = [Track(corpus, [], LinkSettings(learner=name)) for name in ("kernel", "paper")]
    answers, seconds = [], ([], [])
    while len(answers) < ANSWERS:
        for track, times in zip(reversed(tracks), reversed(seconds), strict=True):
            started = time.perf_counter()
            guesses = track.guess(answers, answers)
            times.append(time.perf_counter() - started)
        (asked,) = guesses.links(guesses.curiosity.argmax(keepdims=True))
        is_link = (asked.source.id, asked.target.id) in data.truth
        answers.append(
            Link(asked.source, asked.target, State.ACCEPTED if is_link else State.REJECTED)
        )
    return [
        (
            f"one answer against retraining the forest, median of {ANSWERS} on eTour",
            *map(median, seconds),
        )
    ]


def main(repository: str, sets: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        rows = against_doorstop(Path(folder, "doorstop")) + against_strictdoc(
            Path(folder, "strictdoc"), repository
        )
        rows += against_the_forest(sets)
    header = ["Job", "reqlens (ms)", "The other (ms)", "Times as fast"]
    print_table(
        header, ([job, f"{1000 * a:,.0f}", f"{1000 * b:,.0f}", b / a] for job, a, b in rows)
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
