"""Clones, worktrees and ignore rules as teams have them, and what is left in their history."""

import json
import shutil

import pytest

from project import CODE, CUT_OFF, FIXTURES, REMIND, SPEC, Project

PAIR = "REQ-1", CUT_OFF


@pytest.fixture
def reworded(kettle):
    """On the branch `work`, a requirement has changed under its marker."""
    kettle.replace(CODE, "def cut_off", "# REQ-1\ndef cut_off")
    kettle.commit().git("checkout", "-qb", "work")
    kettle.replace(SPEC, "shall switch", "shall never switch")
    kettle.commit().git("checkout", "-q", "main")
    kettle.git("config", "uploadpack.allowFilter", "true")
    return kettle


def clone(project, *options):
    target = project.root.parent / "clone"
    project.git("clone", "-q", "-b", "work", *options, project.root.as_uri(), str(target))
    return Project(target)


def test_a_clone_compares_with_the_remote_s_default_branch(reworded):
    assert clone(reworded).states() == {PAIR: "stale"}


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_the_history_says_so_and_fetches_nothing(reworded, option):
    cloned = clone(reworded, option)
    objects = cloned.git("count-objects", "-v")
    assert "were not checked for reworded" in cloned.run("check").stderr
    assert cloned.git("count-objects", "-v") == objects


def test_a_sparse_checkout_names_what_it_lacks(reworded):
    cloned = clone(reworded, "--sparse")
    cloned.git("sparse-checkout", "set", "src")
    assert f"sparse checkout leaves out {SPEC}" in cloned.run("check", status=1).stdout


def test_a_worktree_works_and_is_no_second_copy_of_its_repository(reworded):
    reworded.git("worktree", "add", "-q", "trees/work", "work")
    assert (reworded.states(), reworded.faults()) == ({PAIR: "declared"}, [])
    assert Project(reworded.root / "trees/work").states() == {PAIR: "stale"}


def test_a_requirement_in_a_submodule_is_compared_with_its_earlier_commit(project, tmp_path):
    specs = Project(tmp_path / "specs").write({"srs.md": "## REQ-1: Stop\nIn 5 s."}).commit()
    project.write({"a.py": "# REQ-1\ndef stop(): go()"}).commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(specs.root), "reqs")
    project.commit().replace("reqs/srs.md", "5 s", "9 s")
    assert list(project.states().values()) == ["stale"]


def test_files_are_ignored_as_git_ignores_them(kettle):
    kettle.commit().write(
        {".gitignore": "src/", ".git/info/exclude": "mine.py", "mine.py": "", "src/new.py": ""}
    )
    assert {id_ for id_ in kettle.artifacts() if id_.endswith(".py")} == {CODE}


def test_decisions_that_git_ignores_get_a_warning(kettle):
    done = kettle.write({".gitignore": ".reqlens/"}).commit().run("accept", *PAIR)
    assert "will not reach the team" in done.stdout + done.stderr
    assert "[uncommitted]" in kettle.run("check").stdout


def test_a_hook_does_not_pass_on_a_decision_that_the_commit_lacks(kettle):
    kettle.commit().write({".git/hooks/pre-commit": "#!/bin/sh\nreqlens check"})
    (kettle.root / ".git/hooks/pre-commit").chmod(0o755)
    kettle.run("accept", *PAIR)
    with pytest.raises(AssertionError, match="This commit lacks 1 decision file"):
        kettle.git("commit", "--allow-empty", "-m", "Without it")
    assert ".reqlens" in kettle.commit().git("show", "--name-only")


def test_sarif_paths_start_at_the_repository_s_root(project):
    project.write({"fw/reqlens.toml": "", "fw/srs.md": "## REQ-1: A\nB."})
    project.write({"fw/a b.py": "# @implements REQ-2"}).commit()
    said = project.run("check", "--format", "sarif", status=1, cwd=project.root / "fw").stdout
    (result,) = json.loads(said)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "fw/a%20b.py"


@pytest.mark.parametrize("name", ["requirements.csv", "index.html", "issues.json", "a.xlsx"])
def test_a_report_replaces_only_an_earlier_report(kettle, name):
    kettle.write({name: "ID,Text\nREQ-9,It stops.\n"}).run("report", "-o", name, status=2)
    assert kettle.read(name) == "ID,Text\nREQ-9,It stops.\n"
    for _ in range(2):
        kettle.run("report", "-o", f"trace-{name}")


def stored(project):
    return "".join(file.read_text("utf-8") for file in project.decision_files())


def test_a_decision_holds_no_code_and_a_line_for_each_link(kettle):
    kettle.replace(CODE, "    if boils", "    # REQ-2, REQ-3\n    login('hunter2')\n    if boils")
    kettle.run("accept", "--declared")
    assert ("hunter2" in stored(kettle), "limescale" in stored(kettle)) == (False, False)
    lines = [line for line in stored(kettle).splitlines() if "verdict" in line]
    assert [json.loads(line.rstrip(","))["source"] for line in lines] == ["REQ-2", "REQ-3"]
    kettle.replace(CODE, "'hunter2'", "secret()")
    said = kettle.commit().run("check", status=1).stdout
    assert ("hunter2" in said, "git does not have the earlier text" in said) == (False, True)


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize("has_git", [False, True])
def test_every_released_format_opens_and_upgrades_whole(kettle, folder, has_git):
    shutil.copytree(FIXTURES / "decisions" / folder, kettle.root / ".reqlens/decisions")
    expected = {PAIR: "accepted", ("REQ-3", REMIND): "rejected"}
    assert ((kettle.commit() if has_git else kettle).states(), kettle.faults()) == (expected, [])
    kettle.run("upgrade")
    assert (kettle.states(), "water_level" in stored(kettle)) == (expected, False)
    kettle.replace(CODE, "0.2", "0.3")
    assert kettle.states()[PAIR] == "stale"


@pytest.mark.parametrize("upgrades", [False, True])
def test_an_upgrade_does_not_clear_a_link_that_was_stale(kettle, upgrades):
    shutil.copytree(FIXTURES / "decisions/format-1", kettle.root / ".reqlens/decisions")
    kettle.commit().replace(CODE, "0.2", "0.3")
    kettle.commit().run("upgrade" if upgrades else "list")
    assert kettle.states()[PAIR] == "stale"


def test_a_baseline_in_format_1_still_excuses_its_faults(kettle):
    shutil.copytree(FIXTURES / "decisions/format-1", kettle.root / ".reqlens/decisions")
    shutil.copy(FIXTURES / "decisions/baseline-1.json", kettle.root / ".reqlens/baseline.json")
    kettle.replace(SPEC, "shall switch", "shall never switch")
    kettle.run("check")
    kettle.replace(SPEC, "never", "always")
    kettle.run("check", status=1)


def test_a_hook_does_not_pass_on_a_requirement_that_is_staged_in_another_version(reworded):
    reworded.write({".git/hooks/pre-commit": "#!/bin/sh\nreqlens check"})
    (reworded.root / ".git/hooks/pre-commit").chmod(0o755)
    reworded.replace(SPEC, "shall switch", "may switch")
    reworded.git("add", SPEC)
    reworded.replace(SPEC, "may switch", "shall switch")
    with pytest.raises(AssertionError, match="another version"):
        reworded.git("commit", "-m", "Unseen")


@pytest.mark.parametrize(
    ("comment", "expected"), [("see REQ-1", "accepted"), ("REQ-1 is not implemented", None)]
)
def test_a_mention_that_was_reviewed_in_format_1_stays_a_link(kettle, comment, expected):
    (old,) = (FIXTURES / "decisions/format-1").glob("*accepted_REQ-1*")
    kettle.write(
        {".reqlens/decisions/a.json": old.read_text("utf-8").replace("accepted", "reviewed")}
    )
    kettle.replace(CODE, "def cut_off", f"# {comment}\ndef cut_off")
    assert kettle.commit().states().get(PAIR) == expected
    kettle.run("upgrade")
    assert kettle.states().get(PAIR) == expected
