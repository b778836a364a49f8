"""Replays docs/tutorial.md, so that the page cannot drift from the product.

A `console` block holds commands and their output. Any other block is about the file named at the
end of the line above it: a `diff` block edits that file, and the rest create it.
"""

import re
import shlex
import subprocess
from pathlib import Path

from project import Project

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"
BLOCK = re.compile(r"^(?:[^\n]*`([\w./]+)`:\n\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.+)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)


def test_the_tutorial_does_what_it_shows(tmp_path):
    project, page = Project(tmp_path / "library"), PAGE.read_text("utf-8")
    commands_run = 0
    for path, language, body in BLOCK.findall(page):
        if language == "console":
            for command, shown, status in COMMAND.findall(body):
                assert_shown(shown, run(project, command, int(status or 0)))
                commands_run += 1
            continue
        assert path, f"The line above this block names no file:\n{body}"
        if language == "diff":
            project.replace(path, side_of(body, " -"), side_of(body, " +"))
        else:
            project.write({path: body})
    assert commands_run == len(re.findall(r"^\$ (?!echo)", page, re.MULTILINE))
    assert project.git("ls-tree", "HEAD", ".reqlens")
    assert project.git("status", "--porcelain") == ""


def run(project, command, status):
    """What a terminal would show: both streams."""
    done = subprocess.run(
        shlex.split(command), cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        encoding="utf-8", timeout=120,
    )  # fmt: skip
    assert done.returncode == status, f"{command}\n{done.stdout}"
    return done.stdout


def side_of(diff, signs):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in signs)


def assert_shown(shown, printed):
    """`…` stands for any text within a line. The order is free, since percentages decide it."""
    left = plain_lines(printed)
    for line in sorted(plain_lines(shown), key=len, reverse=True):  # a lone `…` chooses last
        pattern = ".+".join(map(re.escape, line.split("…")))
        found = next((other for other in left if re.fullmatch(pattern, other)), None)
        assert found is not None, f"The page shows {line!r}, but the output is:\n{printed}"
        left.remove(found)
    assert not left, "The page leaves these lines out"


def plain_lines(text):
    """Without percentages, or the padding that depends on their width."""
    return [" ".join(re.sub(r"\d+%", "%", line).split()) for line in text.splitlines()]
