"""Links follow the work, and turn stale only when an end really changes."""

import pytest

from project import CODE, CUT_OFF, REMIND, SPEC

PAIR = "REQ-1", CUT_OFF


@pytest.fixture
def linked(kettle):
    kettle.run("accept", *PAIR)
    return kettle.commit()


def test_moved_files(linked):
    linked.git("mv", "src", "lib")
    linked.git("mv", SPEC, "docs/software.md")
    assert linked.commit().states() == {("REQ-1", "lib/kettle.py::cut_off"): "accepted"}


def test_a_renamed_function(linked):
    linked.replace(CODE, "def cut_off(", "def protect(")
    assert linked.commit().states() == {("REQ-1", f"{CODE}::protect"): "accepted"}


def test_a_function_both_moved_and_changed_is_stale(linked):
    linked.git("mv", CODE, "src/heater.py")
    linked.replace("src/heater.py", "< 0.2", "<= 0.2")
    assert linked.states() == {("REQ-1", "src/heater.py::cut_off"): "stale"}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CODE, "(element, water_level)", "(\n    element,\n    water_level,\n)"),
        (CODE, '"water is too low"', "'water is too low'"),
        (CODE, "if water_level < 0.2:", "if (\n        water_level<0.2\n    ):  # litres"),
        (CODE, "Protects the", "Guards the"),
        (CODE, "    ", "\t"),
        (CODE, "\n", "\r\n"),
        (CODE, "boils >= 90", "boils >= 80"),
        (SPEC, "the element off when", "the\nelement  off\nwhen"),
        (SPEC, "shall switch", "**shall** switch"),
        (SPEC, "too low.\n\n## REQ-2", "too low.\n\nStatus: approved\n\n## REQ-2"),
    ],
)
def test_what_is_no_change(linked, path, old, new):
    linked.replace(path, old, new)
    assert linked.commit().states() == {PAIR: "accepted"}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (SPEC, "shall switch", "shall never switch"),
        (SPEC, "Dry-boil cut-off", "Dry-boil warning"),
        (CODE, "< 0.2", "> 0.2"),
        (CODE, "water is too low", "water istoo low"),
    ],
)
def test_what_is_a_change(linked, path, old, new):
    linked.replace(path, old, new)
    assert linked.commit().states() == {PAIR: "stale"}


def test_indentation_that_changes_pythons_meaning(project):
    project.write(
        {"srs.md": "## REQ-1: A\nB.", "a.py": "def f(x):\n    if x:\n        a()\n        b()\n"}
    )
    project.run("accept", "REQ-1", "f")
    project.replace("a.py", "        b()", "    b()")
    assert set(project.states().values()) == {"stale"}


def test_a_stale_link_says_what_changed_and_is_confirmed_or_dropped(linked):
    linked.replace(SPEC, "shall switch", "shall never switch")
    assert '"shall switch" → "shall never switch"' in linked.run("check", status=1).stdout
    assert linked.json("report")["coverage"]["implemented"] == 0
    linked.run("accept", "--stale")
    linked.run("check")
    linked.run("undo")
    linked.run("reject", *PAIR)
    assert linked.states() == {PAIR: "rejected"}


def test_a_reviewed_marker_goes_stale_and_lapses_with_the_marker(kettle):
    kettle.replace(CODE, "def remind", "# REQ-2\ndef remind")
    kettle.run("accept", "--declared")
    kettle.replace(SPEC, "ninety", "fifty")
    assert kettle.states() == {("REQ-2", REMIND): "stale"}
    kettle.replace(CODE, "# REQ-2\n", "")
    assert (kettle.states(), kettle.faults()) == ({}, [])


def test_an_outdated_revision_is_stale(formats):
    formats.replace("docs/design.md", "guard~2", "guard~3")
    assert formats.states()["dsn~boil-guard", "src/urn.py::guard"] == "stale"
    assert ("stale", "src/urn.py:4") in formats.faults()


def test_a_rejection_holds_until_an_end_changes_substantially(kettle):
    kettle.run("reject", "REQ-3", CUT_OFF)
    kettle.replace(SPEC, "shall blink", "shall flash")
    assert kettle.states() == {("REQ-3", CUT_OFF): "rejected"}
    kettle.replace(
        SPEC,
        "The lamp shall flash while the water level is too low.",
        "An element must never run dry.",
    )
    assert kettle.states() == {}


def test_a_lost_end_is_reported_kept_and_can_be_re_pointed(linked):
    original = linked.read(CODE)
    linked.write({CODE: "def guard(probe):\n    return probe.dry\n"})
    assert linked.faults() == [("dangling", f"{SPEC}:3")]
    assert linked.write({CODE: original}).states() == {PAIR: "accepted"}
    linked.write({CODE: "def guard(probe):\n    return probe.dry\n"}).run(
        "repoint", "cut_off", "guard"
    )
    assert (linked.states(), linked.faults()) == ({("REQ-1", f"{CODE}::guard"): "accepted"}, [])
    linked.run("undo")
    linked.run("repoint", CUT_OFF, "--drop")
    assert (linked.states(), linked.faults()) == ({}, [])


def test_a_link_does_not_jump_to_a_copy_that_was_there_before(kettle):
    kettle.write({"src/copy.py": kettle.read(CODE)}).run("accept", *PAIR)
    (kettle.root / CODE).unlink()
    assert (kettle.states(), kettle.faults()) == ({}, [("dangling", f"{SPEC}:3")])


def test_a_kiro_criterion_is_followed_when_one_is_inserted_above_it(formats):
    formats.run("accept", "eco/3.2", "guard")
    formats.replace(
        ".kiro/specs/eco/requirements.md",
        "2. WHEN",
        "2. WHEN it is night THE urn SHALL sleep\n3. WHEN",
    )
    assert formats.states()["eco/3.3", "src/urn.py::guard"] == "accepted"
