"""Reviewing a requirement at a time, in the server and on the command line."""

import subprocess

import pytest

from editor import Refused
from project import CODE, CUT_OFF, REMIND, SPEC

TESTS = {
    "tests/test_kettle.py": "def test_a():\n    assert remind(lamp)\n\n\n"
    "def test_b():\n    assert cut_off(lamp)\n"
}
TEST_A, TEST_B = "tests/test_kettle.py::test_a", "tests/test_kettle.py::test_b"


def targets(rows):
    return [row["target"]["id"] for row in rows]


def test_a_sheet_is_decided_and_undone_as_one(kettle, start):
    editor = start(kettle.write(TESTS))
    sheet = editor.command("candidates")
    assert (sheet["requirement"]["id"], sheet["progress"]) == ("REQ-1", {"covered": 0, "total": 3})
    (row, *_) = sheet["code"]
    assert row["target"]["id"] == CUT_OFF
    assert "water" in [piece for piece, is_shared in row["passage"] if is_shared]
    accept, reject = [["REQ-1", CUT_OFF], ["REQ-1", TEST_B]], [["REQ-1", REMIND]]
    editor.command("decide", accept=accept, reject=reject)
    assert sorted(kettle.states().values()) == ["accepted", "accepted", "rejected"]
    sheet = editor.command("candidates", skip=["REQ-2"])
    assert (sheet["requirement"]["id"], sheet["progress"]["covered"]) == ("REQ-3", 1)
    editor.command("undo")
    assert kettle.states() == {}
    with pytest.raises(Refused, match="both accepted and rejected"):
        editor.command("decide", accept=accept, reject=accept)


def test_a_row_opens_at_the_matching_lines(kettle, start):
    kettle.replace(CODE, "    if boils", "    x = 1\n" * 30 + "    if ninety and boils")
    (row, *_) = start(kettle).command("candidates", id="REQ-2")["code"]
    assert "ninety" in kettle.read(CODE).split("\n")[row["line"] - 1]


@pytest.mark.parametrize(("ticked", "first"), [(CUT_OFF, TEST_B), (REMIND, TEST_A)])
def test_ticking_code_reorders_the_tests_and_not_the_code(kettle, start, ticked, first):
    editor = start(kettle.write(TESTS))
    before, after = (editor.command("candidates", id="REQ-3", ticked=x) for x in ([], [ticked]))
    assert targets(after["test"])[0] == first
    assert targets(after["code"]) == targets(before["code"])
    assert editor.command("candidates", id="REQ-3", ticked=["gone.py::f"]) == before
    assert kettle.decision_files() == []


def test_a_part_is_offered_its_parents_answer_and_a_search_finds_the_rest(kettle, start):
    kettle.write({SPEC: kettle.read(SPEC) + "\n## REQ-1.1: Fast\nIt shall take 1 s.\n"} | TESTS)
    kettle.run("accept", "REQ-1", CUT_OFF)
    sheet = start(kettle).command("candidates", id="REQ-1.1", search="kettle REM")
    assert [(row["target"]["id"], row["inherited"]) for row in sheet["code"]] == [
        (CUT_OFF, "REQ-1")
    ]
    assert targets(sheet["found"]) == [REMIND]


def test_an_answer_about_a_text_that_has_changed_is_refused(kettle, start):
    editor = start(kettle)
    shown = editor.command("candidates", id="REQ-1")["requirement"]
    kettle.replace(SPEC, "shall switch", "shall NEVER switch")
    with pytest.raises(Refused, match="REQ-1 changed"):
        editor.command("decide", accept=[["REQ-1", CUT_OFF]], versions={"REQ-1": shown["version"]})
    assert kettle.decision_files() == []


def test_the_command_line_ticks_searches_confirms_and_undoes(kettle):
    kettle.write(TESTS)
    said = kettle.run("review", typed="1/test_b\na\n1\nuq").stdout
    assert "1 of 3 requirements covered" in said
    assert "Saved 1 answer." in said
    accepted = {pair for pair, state in kettle.states().items() if state == "accepted"}
    assert accepted == {("REQ-1", CUT_OFF), ("REQ-1", TEST_B)}
    assert {source for source, _ in kettle.states()} == {"REQ-1"}


@pytest.mark.parametrize(
    ("scope", "first"), [("REQ-3", "REQ-3"), ("lamp", "REQ-4"), ("docs/z.md", "REQ-4")]
)
def test_a_scope_is_an_item_or_a_place_of_requirements_or_code(kettle, scope, first):
    kettle.write({
        "docs/z.md": "## REQ-4: Dim\nThe display shall dim at night.\n",
        "lamp/dim.py": "def dim_display(night):\n    display.dim(night)\n",
    })  # fmt: skip
    assert "has been gone through" in kettle.run("review", scope, typed="\n").stdout
    assert {source for source, _ in kettle.states()} == {first}
    assert "nowhere" in kettle.run("review", "nowhere", status=2).stderr


@pytest.mark.parametrize(("options", "keys"), [([], "1\nq"), (["--pairs"], "aq")])
def test_the_command_line_does_not_sign_what_changed_while_it_waited(kettle, options, keys):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = ["reqlens", "review", *options]
    with subprocess.Popen(command, cwd=kettle.root, encoding="utf-8", **pipes) as review:
        while "[q]uit" not in review.stdout.readline():
            pass
        kettle.write({SPEC: kettle.read(SPEC).replace("shall", "shall NEVER")})
        assert "changed after it was shown" in review.communicate(keys)[1]
    assert kettle.decision_files() == []


def test_a_sheet_does_not_drop_a_link_that_was_accepted_meanwhile(kettle, start):
    editor = start(kettle)
    versions = {"REQ-1": editor.command("candidates", id="REQ-1")["requirement"]["version"]}
    kettle.run("accept", "REQ-1", CUT_OFF)
    with pytest.raises(Refused, match="changed after it was shown"):
        editor.command("decide", reject=[["REQ-1", CUT_OFF]], versions=versions)
    assert list(kettle.states().values()) == ["accepted"]


@pytest.mark.parametrize(
    ("lines", "states"), [("8", ["accepted"]), ("40", ["accepted", "rejected"])]
)
def test_only_rows_that_fit_the_terminal_are_rejected(kettle, monkeypatch, lines, states):
    monkeypatch.setenv("LINES", lines)
    shown = kettle.run("review", "REQ-3", typed="1\r\n").stdout
    assert sorted(kettle.states().values()) == states
    assert ("rejects none" in shown) == ("rejected" not in states)


def test_the_overview_has_the_faults_of_the_gate(kettle, start):
    (folder,) = start(kettle.write({"a.py": "# Implements REQ-9\n"})).command("overview")
    assert folder["faults"] == kettle.json("check", status=1)["faults"] != []


def test_a_rejection_brings_no_requirement_into_a_folder(kettle, start):
    kettle.write({"lid/lid.py": "def blink(lamp):\n    lamp.blink(while_low=True)\n"})
    kettle.run("accept", "REQ-2", REMIND)
    kettle.run("accept", "REQ-3", "blink")
    before = start(kettle).command("candidates", scope="lid")["progress"]
    kettle.run("reject", "REQ-2", "blink")
    assert start(kettle).command("candidates", scope="lid")["progress"] == before
