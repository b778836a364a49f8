"""Which commit changed which lines. No text of an earlier version leaves this module."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from reqlens.git import commands

_HEADER = re.compile(
    rb"""\n(?:(?P<commit>[0-9a-f]{40,64})(?=\n|\ |\Z)
    | @@\ -(?P<start>\d+)(?:,(?P<removed>\d+))?\ \+\d+(?:,(?P<added>\d+))?
    | (?P<word>diff|---|\+\+\+|rename\ from|rename\ to)\ (?P<path>[^\n\t]*))""",
    re.VERBOSE,
)
_DIFF = (
    "-c", "core.quotePath=false", "-c", "core.bigFileThreshold=1m", "diff-tree", "--stdin",
    "--always", "--root", "--relative", "--patch", "--unified=0", "--ignore-all-space",
    "--find-renames", "--no-ext-diff", "--no-textconv", "--no-prefix",
    # With these, no line of a file can pass for a header.
    "--output-indicator-old=<", "--output-indicator-new=>",
)  # fmt: skip
_LONGEST_MESSAGE = 2000


class Commit(NamedTuple):
    name: str
    parent: str
    messages: list[str]
    """Its own, and those of the commits that it merged."""


class Change(Struct, array_like=True, gc=False):
    """What one commit did to one file. A path is empty where there was, or is, no file."""

    old_path: str = ""
    path: str = ""
    hunks: list[tuple[int, int, int]] = []
    """Where each starts in the old file, and how many lines it removed and added."""


def main_line(root: Path, head: str, most: int) -> list[Commit]:
    """The latest commits along first parents, oldest first. A merge stands for its branch."""
    options = f"--max-count={most}", "--topo-order", "--encoding=UTF-8", "--format=%P%n%B%x00"
    listing = commands.ask(root, "rev-list", *options, head) or b""
    found: list[Commit] = []
    for entry in listing.decode(errors="replace").split("\0")[:-1]:
        header, parents, message = f"{entry.lstrip()}\n\n".split("\n", 2)
        name = header.removeprefix("commit ")
        if not found or name == found[-1].parent:
            found.append(Commit(name, parents.partition(" ")[0], []))
        found[-1].messages.append(message[:_LONGEST_MESSAGE].strip())
    return found[::-1]


def of(root: Path, commits: Sequence[Commit], suffixes: Sequence[str]) -> dict[str, list[Change]]:
    """By commit, for files with these suffixes. Nothing where the clone lacks some of them."""
    given = "".join(f"{commit.name} {commit.parent}".strip() + "\n" for commit in commits)
    found: dict[str, list[Change]] = {}
    changes: list[Change] = []
    wanted = (f":(icase)*{suffix}" for suffix in suffixes if suffix)
    patches = commands.ask(root, *_DIFF, "--", *wanted, given=given.encode()) or b""
    for line in _HEADER.finditer(b"\n" + patches):
        if line["commit"]:
            changes = found[line["commit"].decode()] = []
        elif line["word"] == b"diff":
            changes.append(Change())
        elif line["word"]:
            path = "" if line["path"] == b"/dev/null" else os.fsdecode(line["path"])
            is_old = line["word"] in (b"---", b"rename from")
            setattr(changes[-1], "old_path" if is_old else "path", path)
        else:
            removed, added = int(line["removed"] or 1), int(line["added"] or 1)
            changes[-1].hunks.append((int(line["start"]) - (removed > 0), removed, added))
    return found


def replay(history: Iterable[Sequence[Change]]) -> dict[str, list[int]]:
    """For each line of each file, the number of the commit that wrote it, counted from 1.

    A line that is older has 0, or lies past the end of its list.
    """
    files: dict[str, list[int]] = {}
    for number, changes in enumerate(history, 1):
        files |= list(_applied(changes, files, number))
    files.pop("", None)
    return files


def _applied(
    changes: Sequence[Change], files: dict[str, list[int]], number: int
) -> Iterator[tuple[str, list[int]]]:
    for change in changes:
        lines = files.pop(change.old_path, []) if change.old_path else []
        for start, removed, added in reversed(change.hunks):
            lines += [0] * (start - len(lines))
            lines[start : start + removed] = [number] * added
        yield change.path, lines
