import pytest

from project import CODE, CUT_OFF, REMIND, SPEC

TEST = "tests/test_a.py::test_dry"


@pytest.fixture
def traced(kettle):
    kettle.write(
        {
            "docs/system.md": "## SYS-1: Safe | <b>\nNo fire.\n",
            "tests/test_a.py": "def test_dry():\n    pass  # REQ-1\n",
        }
    )
    kettle.replace(SPEC, "\n\n## REQ-2", "\nParent: SYS-1\n\n## REQ-2")
    kettle.replace(SPEC, "ninety boils.", "ninety boils.\nParent: SYS-1")
    kettle.run("accept", "REQ-1", CUT_OFF)
    return kettle.commit()


def impact(project, *revision):
    found = project.json("impact", *revision)
    return {a["id"]: a["change"] for a in found["changed"]}, {
        a["id"]: a["via"] for a in found["touched"]
    }


def test_changed_code_touches_its_requirements_and_their_tests(traced):
    traced.replace(CODE, "0.2", "0.3")
    assert impact(traced) == (
        {CUT_OFF: "changed"},
        {"REQ-1": [CUT_OFF], "SYS-1": [CUT_OFF, "REQ-1"], TEST: [CUT_OFF, "REQ-1"]},
    )


def test_a_changed_requirement_touches_all_below_it(traced):
    traced.git("checkout", "-qb", "work")
    traced.replace("docs/system.md", "No fire", "No smoke")
    assert set(impact(traced.commit(), "main")[1]) == {"REQ-1", "REQ-2", CUT_OFF, TEST}
    markdown = traced.run("impact", "main...", "--format", "markdown").stdout
    assert "### Tests to run (1)" in markdown
    assert r"Safe \| \<b\>" in markdown


def test_what_was_removed_still_touches_what_it_was_linked_to(traced):
    traced.git("rm", "-q", "tests/test_a.py")
    changed, touched = impact(traced)
    assert (changed, touched["REQ-1"]) == ({TEST: "removed"}, [TEST])


def test_moving_and_reformatting_touch_nothing(traced):
    traced.git("mv", "src", "lib")
    traced.replace(SPEC, "element off", "element\noff")
    assert impact(traced) == ({}, {})


def test_a_revision_that_does_not_exist(traced):
    assert "names no commit" in traced.run("impact", "--", "--output=x", status=2).stderr


def test_changed_tests_and_untraced_code_are_listed_and_a_runner_takes_the_tests(kettle):
    tests = "def rig():\n    return 1\n\n\ndef test_a():\n    assert rig()\n"
    kettle.write(
        {"tests/test_a.py": tests, "tests/test_b.py": tests, "tests/test_c.py": tests}
    ).commit()
    assert kettle.run("impact", "--runner", "pytest").stdout == ""
    kettle.replace(CODE, "90", "91")
    kettle.replace("tests/test_a.py", "return 1", "return 2")
    kettle.replace("tests/test_b.py", "assert rig()", "assert rig() == 1")
    found = kettle.json("impact")
    assert [unit["id"] for unit in found["untraced"]] == [REMIND, "tests/test_b.py::test_a"]
    assert [found["guesses"][0][end]["id"] for end in ("source", "target")] == ["REQ-2", REMIND]
    assert "Guesses, not evidence" in kettle.run("impact").stdout
    arguments = kettle.run("impact", "--runner", "pytest").stdout.split()
    assert arguments == ["tests/test_a.py::test_a", "tests/test_b.py::test_a"]


def test_a_file_of_fixtures_stands_for_the_tests_of_its_folder(kettle):
    test, fixture = "def test_a(dose):\n    assert dose\n", "def dose():\n    return 7\n"
    kettle.write(
        {"tests/a/conftest.py": fixture, "tests/a/b/test_a.py": test, "tests/test_c.py": test}
    )
    kettle.commit().replace("tests/a/conftest.py", "7", "3")
    assert kettle.run("impact", "--runner", "pytest").stdout == "tests/a/b/test_a.py::test_a\n"
