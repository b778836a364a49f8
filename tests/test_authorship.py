"""Which commit wrote which lines, on real repositories, and what that does for suggestions."""

import itertools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from project import Project
from reqlens.git import changes
from reqlens.progress import no_progress
from reqlens.text.words import unpack
from reqlens.trace import authorship
from reqlens.trace.authorship import Authorship

FILLER = {"src/filler.py": "".join(f"def pad{n}():\n    return {n}\n" for n in range(40))}
TWINS = "def {}(valve):\n    valve.close()\n\n\n"
FOLDERS = itertools.count()


def commit(project, files, message="A step"):
    project.write(files).git("init", "-qb", "main")
    project.git("add", "-A")
    project.git("commit", "-qm", message, "--allow-empty")


def written_by(project):
    """For each artifact, how many of its lines each commit wrote."""
    contents = project.snapshot().contents
    artifacts = contents.catalog.artifacts
    bags = Authorship(contents, "HEAD", no_progress).bags(artifacts, contents.catalog)
    return {artifact.id: unpack(bag) for artifact, bag in zip(artifacts, bags, strict=True)}


def best(project, source):
    found = [x for x in project.json("links", source, "--top", 5) if x["probability"]]
    return max(found, key=lambda link: link["probability"])["target"]["id"].partition("::")[2]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3), st.integers(0, 3)), max_size=6))
def test_replaying_any_edits_gives_each_line_the_commit_that_wrote_it(tmp_path, edits):
    project, lines = Project(tmp_path / str(next(FOLDERS))), []
    for number, (start, removed, added) in enumerate([(0, 0, 8), *edits], 1):
        # Each looks like a header of a patch.
        lines[start : start + removed] = [f"-- @@ -1 +1 @@ {n} {number}" for n in range(added)]
        commit(project, {"a b.sql": "".join(f"{line}\n" for line in lines)})
    commits = changes.main_line(project.root, "HEAD", 100)
    found = changes.of(project.root, commits, [".sql"])
    replayed = changes.replay(found[each.name] for each in commits)
    assert replayed == {"a b.sql": [int(line.rpartition(" ")[2]) for line in lines]}


def test_lines_keep_their_commit_when_moved_indented_or_pushed_down(project):
    commit(project, FILLER)
    commit(project, {"src/välve.py": TWINS.format("shut")})
    commit(project, {"src/välve.py": TWINS.format("seal") + TWINS.format("shut")})
    project.git("mv", "src/välve.py", "src/tap.py")
    commit(project, {})
    commit(project, {"src/tap.py": project.read("src/tap.py").replace("    ", "\t")})
    edited = "import os\n\n# REQ-1\n" + project.read("src/tap.py") + "def new():\n\treturn 7\n"
    project.write({"src/tap.py": edited.replace("\n", "\r\n")})
    found = written_by(project)
    assert [found[f"src/tap.py::{name}"] for name in ("seal", "shut", "new")] == [
        {3: 2},
        {2: 2},
        {},
    ]
    assert found["src/filler.py::pad3"] == {}  # the commit that wrote most of it says nothing


def test_a_committed_marker_is_left_out(project):
    commit(project, FILLER | {"src/tap.py": TWINS.format("shut")})
    marked = "# Implements REQ-1\n" + TWINS.format("shut")
    commit(project, {"src/tap.py": marked, "docs/srs.md": "## REQ-1: Shut\nIt shall shut.\n"})
    assert written_by(project)["src/tap.py::shut"] == {}


def test_a_merge_stands_for_its_branch_and_the_window_is_bounded(project, monkeypatch):
    commit(project, FILLER)
    commit(project, {"src/old.py": TWINS.format("old")})
    project.git("switch", "-qc", "topic")
    commit(project, {"src/tap.py": TWINS.format("shut")}, "Shut the tap (TASK-7)")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge #12", "topic")
    found = Authorship(project.snapshot().contents, "HEAD", no_progress)
    assert (found.citing["task-7"], found.citing["#12"], found.sizes) == ([3], [3], [0, 80, 4, 4])
    monkeypatch.setattr(authorship, "MOST_COMMITS", 2)
    assert Authorship(project.snapshot().contents, "HEAD", no_progress).sizes == [0, 4]


@pytest.mark.parametrize("names", [("shut", "seal"), ("seal", "shut")])
def test_the_function_that_was_written_with_a_requirement_comes_first(project, names):
    commit(project, FILLER)
    for number, name in enumerate(names, 1):
        text = f"## REQ-{number}\nThe valve shall close.\n"
        commit(project, {f"docs/srs{number}.md": text, f"src/{name}.py": TWINS.format(name)})
    assert (best(project, "REQ-1"), best(project, "REQ-2")) == names


@pytest.mark.parametrize("names", [("shut", "seal"), ("seal", "shut")])
def test_a_work_item_is_traced_to_the_commit_that_cites_it(project, names):
    items = {f"issues/WI-{n}.md": f"---\nid: WI-{n}\n---\n# It leaks\n" for n in (1, 2)}
    commit(project, FILLER | items)
    for number, name in enumerate(names, 1):
        commit(project, {f"src/{name}.py": TWINS.format(name)}, f"wi-{number}: done.")
    assert (best(project, "WI-1"), best(project, "WI-2")) == names


def test_no_filter_or_diff_driver_of_the_repository_runs(kettle):
    commit(kettle, {".gitattributes": "* diff=spy filter=spy\n"})
    commit(kettle, {"src/tap.py": TWINS.format("shut")})
    for setting in ("diff.spy.textconv", "diff.spy.command", "filter.spy.clean", "diff.external"):
        kettle.git("config", setting, "touch ran #")
    kettle.write({"src/tap.py": "\n" + TWINS.format("shut")})
    assert written_by(kettle)["src/tap.py::shut"] == {2: 2}
    assert not Path(kettle.root, "ran").exists()


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_history_suggests_what_a_plain_folder_does(kettle, tmp_path, option):
    without_git = kettle.json("links", "--top", 3)
    commit(kettle, {"src/gone.py": TWINS.format("gone")})
    kettle.git("rm", "-q", "src/gone.py")
    commit(kettle, {})
    kettle.git("config", "uploadpack.allowFilter", "true")
    kettle.git("clone", "-q", option, kettle.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone").json("links", "--top", 3)
    assert [x["target"]["id"] for x in clone] == [x["target"]["id"] for x in without_git]


def test_the_server_comes_to_agree_with_the_command_line(kettle, start):
    commit(kettle, FILLER)
    text = "## REQ-9\nThe valve shall close.\n"
    commit(kettle, {"docs/more.md": text, "src/tap.py": TWINS.format("shut")})
    editor, expected = start(kettle), kettle.json("links", "--top", 2)
    while editor.command("links", top=2) != expected:  # it reads the history in the background
        editor.wait_for("workspace/codeLens/refresh")
