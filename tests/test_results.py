"""What test results do to coverage, the gate and the editor."""

import os
import subprocess
import sys
import time

import pytest

from editor import titles

SPEC = "".join(
    f"## REQ-{n}: Rule\nIt shall do thing {n}.\n\nParent: SYS-{1 + n // 3}\n\n"
    for n in (1, 2, 3, 4)
)
TESTS = """import pytest

# Verifies REQ-1
def test_one():
    assert True

# Verifies REQ-2
@pytest.mark.parametrize("n", [1, 9])
def test_two(n):
    assert n < 5

# Verifies REQ-3
def test_three():
    pytest.importorskip("an_absent_rig")

# Verifies REQ-4
def test_four():
    assert True
"""
FILES = {
    "srs.md": SPEC,
    "system.md": "## SYS-1: Top\nIt shall work.\n## SYS-2: Other\nIt shall last.\n",
    "tests/test_it.py": TESTS,
    ".gitignore": "build\n__pycache__\n",
}
CONFIGURED = {"reqlens.toml": '[results]\ninclude = ["build/**/*.xml"]\n'}


def run_pytest(project, *arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "--junitxml=build/junit.xml",
    ]
    subprocess.run([*command, *arguments], cwd=project.root, capture_output=True)


def statuses(project):
    return {id_: tested for id_, (_, tested) in project.coverage().items()}


def test_a_requirement_is_tested_only_if_a_test_passed_and_none_failed(project):
    assert set(statuses(project.write(FILES).commit()).values()) == {"yes", "through children"}
    run_pytest(project.write(CONFIGURED), "-k", "not four")
    assert statuses(project) == {
        "REQ-1": "yes", "REQ-2": "failed", "REQ-3": "not run", "REQ-4": "not run",
        "SYS-1": "failed", "SYS-2": "no",
    }  # fmt: skip
    said = project.run("check", status=1).stdout
    assert "test_two[9] failed: assert 9 < 5. It verifies REQ-2. [test-failed]" in said


def test_results_are_named_from_any_folder_and_a_wrong_name_is_refused(project):
    run_pytest(project.write(FILES).commit())
    project.write({"build/coverage.xml": "<coverage/>"})
    for typed in ("../build", "../build/j*.xml", project.root / "build/junit.xml"):
        project.run("check", "--results", typed, status=1, cwd=project.root / "tests")
    assert "no test results at" in project.run("check", "--results", "x.xml", status=2).stderr
    assert (
        "no test results at"
        in project.run("check", "--results", "build/coverage.xml", status=2).stderr
    )


@pytest.mark.parametrize(
    ("content", "fault"),
    [(None, "results"), ("<testsuite><testcase", "unreadable"),
     ('<testsuite><testcase name="lost"><error/></testcase></testsuite>', "test-failed")],
)  # fmt: skip
def test_missing_damaged_and_unmatched_results_give_no_coverage(project, content, fault):
    project.write(FILES | CONFIGURED | ({"build/r.xml": content} if content else {}))
    assert [rule for rule, _ in project.faults()] == [fault]
    assert statuses(project)["REQ-1"] == "not run"


def test_an_edit_outdates_the_results_and_a_new_checkout_does_not(project):
    run_pytest(project.write(FILES | CONFIGURED).commit(), "-k", "one")
    later = (time.time() + 60,) * 2
    os.utime(project.root / "tests/test_it.py", later)
    assert project.faults() == []
    project.replace("tests/test_it.py", "n < 5", "n < 50")
    os.utime(project.root / "tests/test_it.py", later)
    assert project.faults() == [("results", "tests/test_it.py:1")]
    assert "older than tests/test_it.py" in project.json("report")["notes"][0]


def test_files_fixtures_and_test_specifications_say_what_they_rest_on(project):
    project.write({
        "srs.md": SPEC.replace("Parent", "Note"),
        "plan.md": "## TC-1: Boil\nBoil it.\n\nVerifies: REQ-3\n## TC-2: By hand\nLook.\n\nVerifies: REQ-4\n",
        "tests/test_a.py": "# @relation(REQ-1, scope=file)\n\n\n# Implements TC-1\ndef test_a():\n    assert 1\n",
        "tests/test_b.py": "import pytest\n\n# Verifies REQ-2\ndef rig():\n    return 1\n\ndef test_b():\n    assert rig()\n",
    })  # fmt: skip
    rows = project.json("report")["requirements"]
    assert [row.get("tested_reservation") for row in rows] == ["whole file", "fixture", None, None]
    run_pytest(project.write(CONFIGURED))
    assert list(statuses(project).values()) == ["yes", "not run", "yes", "not run"]


@pytest.mark.parametrize(
    ("line", "status"),
    [("Verification: Inspection", "by inspection"), ("**Verification method:** Manual analysis.", "by analysis"),
     ("Verification: Test, Analysis", "no"), ("Verification: N/A", "no"), ("Method: A", "no")],
)  # fmt: skip
def test_another_method_of_verification_is_not_counted_as_untested(project, line, status):
    project.write({"srs.md": f"## REQ-1: Label\nIt shall be labelled.\n\n{line}\n"})
    assert statuses(project) == {"REQ-1": status}
    assert project.json("report")["coverage"]["need_tests"] == (status == "no")


def test_a_test_that_did_not_run_beside_one_that_passed_is_pointed_out(project):
    run_pytest(
        project.write(FILES | CONFIGURED | {"tests/test_it.py": TESTS.replace("REQ-3", "REQ-1")})
    )
    assert "yes (some not run)" in project.run("report").stdout


def test_the_editor_shows_outcomes_and_follows_a_new_run(project, start):
    run_pytest(project.write(FILES | CONFIGURED))
    editor = start(project)
    editor.open("tests/test_it.py")
    editor.open("srs.md")
    assert titles(editor.lenses("tests/test_it.py", "def test_two"))[0].endswith("✗ failed")
    assert titles(editor.lenses("srs.md", "## REQ-1"))[0].endswith("1 passed")
    assert "**failed**: assert 9 \\< 5" in editor.hover("srs.md", "REQ-2")
    run_pytest(project, "-k", "one")
    editor.changed_on_disk("build/junit.xml")
    editor.command("status")
    assert titles(editor.lenses("tests/test_it.py", "def test_two"))[0].endswith("not run")
