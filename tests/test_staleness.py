"""Every real change turns a link stale, and only a person clears it."""

import pytest

from project import CODE, CUT_OFF, SPEC

PAIR = "REQ-1", CUT_OFF


@pytest.fixture
def marked(kettle):
    kettle.replace(CODE, "def cut_off", "# REQ-1\ndef cut_off")
    return kettle.commit()


def reword(project):
    project.replace(SPEC, "shall switch", "shall never switch")


def test_rewording_turns_a_marker_stale_with_no_earlier_step(marked):
    reword(marked)
    assert "never" in marked.run("check", status=1).stdout
    assert marked.coverage()["REQ-1"] == ("stale", "no")
    marked.run("accept", "--declared")
    assert marked.states() == {PAIR: "stale"}
    marked.run("accept", *PAIR)
    assert marked.states() == {PAIR: "declared"}


def test_a_branch_is_compared_with_where_it_left_the_default_one(marked):
    marked.git("checkout", "-qb", "work")
    reword(marked)
    marked.commit().write({"notes.txt": "Later"}).commit()
    assert marked.states() == {PAIR: "stale"}
    marked.git("checkout", "-q", "main")
    marked.replace(SPEC, "element off", "heater off")
    marked.commit().git("checkout", "-qb", "earlier", "main~")
    assert marked.states() == {PAIR: "declared"}


def test_the_default_branch_can_be_named(marked):
    marked.git("branch", "release")
    reword(marked)
    assert marked.commit().states() == {PAIR: "declared"}
    assert marked.write({"reqlens.toml": 'default-branch = "release"'}).states() == {PAIR: "stale"}


def test_moving_a_requirement_hides_no_change(marked):
    marked.git("mv", SPEC, "docs/requirements.md")
    assert marked.states() == {PAIR: "declared"}
    marked.replace("docs/requirements.md", "too low.\n\n## REQ-2", "too high.\n\n## REQ-2")
    assert marked.states() == {PAIR: "stale"}


def test_the_editor_follows_a_commit(marked, start):
    editor = start(marked)
    editor.open(CODE)
    reword(marked)
    editor.changed_on_disk(SPEC)
    assert editor.command("status")["stale"] == 1
    marked.commit()
    editor.changed_on_disk(".git/index")
    assert editor.command("status")["stale"] == 0


def test_the_gate_says_when_git_cannot_tell(kettle):
    kettle.replace(CODE, "def cut_off", "# REQ-1\ndef cut_off")
    assert "git finds no repository" in kettle.run("check").stderr
    kettle.run("accept", "--declared")
    assert "git" not in kettle.run("check").stderr


def test_a_reviewed_link_is_told_from_one_that_never_was(marked):
    def reviewed():
        return [x["reviewed"] for x in marked.json("links", "REQ-1") if x["state"] == "declared"]

    assert reviewed() == [False]
    marked.run("accept", *PAIR)
    assert reviewed() == [True]


@pytest.mark.parametrize(
    "edits",
    [
        [(CODE, "def cut_off", "def guard")],
        [(CODE, "def cut_off", "def guard"), (CODE, "element.switch_off(", "relay.open(pin, ")],
        [(SPEC, "REQ-1", "REQ-7"), (CODE, "REQ-1", "REQ-7")],
    ],
)
def test_a_rename_does_not_clear_a_stale_link(marked, edits):
    marked.run("accept", *PAIR)
    reword(marked.commit())
    for edit in edits:
        marked.replace(*edit)
    assert set(marked.commit().states().values()) == {"stale"}
    marked.run("accept", "--stale")
    assert (set(marked.states().values()), marked.faults()) == ({"declared"}, [])


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "BASE = 15\nLIMIT = BASE * 2\nOTHER = 7\ndef stop(t):\n    return t > LIMIT"),
        ("a.c", "#define LIMIT 15\n#define OTHER 7\nint stop(int t) { return t > LIMIT; }"),
        ("b.c", "enum { LIMIT = 15 };\nconst int OTHER = 7;\nint stop(void) { return LIMIT; }"),
        ("a.rs", "const LIMIT: u8 = 15;\nconst OTHER: u8 = 7;\nfn stop() -> u8 { LIMIT }"),
        ("a.go", "package a\nconst (\nLimit = 15\nOther = 7\n)\nfunc stop() int { return Limit }"),
        ("a.ts", "const LIMIT = 15;\nconst OTHER = 7;\nfunction stop() { return LIMIT; }"),
        ("a.kt", "const val LIMIT = 15\nconst val OTHER = 7\nfun stop() = LIMIT\n"),
        ("a.swift", "let limit = 15\nlet other = 7\nfunc stop() -> Int { limit }\n"),
        (
            "a.adb",
            "package body A is\nLimit : constant := 15;\nOther : constant := 7;\n"
            "function stop return Integer is (LIMIT);\nend A;",
        ),
        ("A.java", "class A { int LIMIT = 15; int OTHER = 7; int stop() { return LIMIT; } }"),
        ("A.cs", "class A { const int Limit = 15; int Other = 7; int stop() { return Limit; } }"),
    ],
)
def test_a_function_s_meaning_includes_the_constants_that_it_names(kettle, path, source):
    kettle.write({path: source}).commit().run("accept", "REQ-1", "stop")
    kettle.replace(path, "7", "8")
    assert kettle.faults() == []
    kettle.replace(path, "15", "60")
    assert "60" in kettle.run("check", status=1).stdout


def test_the_summary_shows_every_change_with_numbers_and_negations_first(kettle):
    old = "The software that runs it all shall sound the alarm within a span of 15 minutes."
    new = (
        "The pump software that runs it all shall not sound the alarm within a span of 60 minutes."
    )
    kettle.write({SPEC: f"## REQ-1: Alarm\n{old}"}).commit().run("accept", *PAIR)
    said = kettle.write({SPEC: f"## REQ-1: Alarm\n{new}"}).run("check", status=1).stdout
    assert max(said.index("60 minutes"), said.index("not")) < said.index("pump")


def test_a_wrong_revision_is_mended_in_the_marker_and_not_by_a_click(project):
    project.write({"spec.md": "### Stop\n`dsn~stop~2`\n\nIt stops.\n"})
    project.write({"a.py": "# [impl->dsn~stop~1]\ndef stop(): go()"}).run("accept", "--stale")
    assert list(project.states().values()) == ["stale"]
    project.replace("a.py", "~1", "~2")
    assert list(project.states().values()) == ["declared"]
