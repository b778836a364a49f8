"""What reqlens costs where there is nothing to trace, and how large its cache gets."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from project import CODE, KETTLE, SPEC, Project
from reqlens import limits
from reqlens.index import pruning
from reqlens.index.cache import cache_folder


def caches():
    return {(folder / pruning.OWNER).read_text(): folder for folder in cache_folder().iterdir()}


def settled(project):
    """A file that was written just now is not cached."""
    for file in project.root.rglob("*"):
        os.utime(file, (1e9, 1e9))
    return project


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("is_saved", [True, False])
def test_the_server_parses_and_learns_nothing_until_there_is_an_item(project, start, is_saved):
    editor = start(project.write({CODE: KETTLE[CODE], SPEC: "# Kettle\n"}))
    editor.open(CODE)
    assert (editor.command("status")["artifacts"], editor.lenses(CODE)) == ({}, [])
    loaded = Path(f"/proc/{editor.process.pid}/maps").read_text()
    assert ("numpy" in loaded, "tree_sitter_python" in loaded) == (False, False)
    if is_saved:
        project.write(KETTLE)
        editor.changed_on_disk(SPEC)
    else:
        editor.open(SPEC)
        editor.type(SPEC, "# Kettle\n", KETTLE[SPEC])
        editor.command("decide")  # takes in what was typed
    assert editor.command("status")["artifacts"] == {"code": 3, "requirement": 3}
    assert editor.lenses(CODE)


def test_the_caches_of_vanished_and_idle_workspaces_are_dropped(tmp_path):
    gone, idle, kept, new = (settled(Project(tmp_path / n).write(KETTLE)) for n in "abcd")
    for project in (gone, idle, kept):
        project.run("list")
    shutil.rmtree(gone.root)
    os.utime(caches()[str(idle.root)] / pruning.OWNER, (1e9, 1e9))
    new.run("list")
    assert caches().keys() == {str(kept.root), str(new.root)}


def test_the_least_recently_used_go_first_and_the_one_in_use_never(tmp_path, monkeypatch):
    old, recent, own = (settled(Project(tmp_path / n).write(KETTLE)) for n in "abc")
    for project in (own, recent, old, recent):
        project.run("list")
    in_use = caches()[str(own.root)]
    monkeypatch.setattr(
        limits, "CACHE_BYTES", 2.5 * sum(f.stat().st_size for f in in_use.iterdir())
    )
    pruning.prune(cache_folder(), in_use)
    assert caches().keys() == {str(recent.root), str(own.root)}
