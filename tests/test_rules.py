"""One table decides what is an item, and nothing that it passes over is lost in silence."""

import re

import pytest

from project import FIXTURES, SPEC
from reqlens.sources import rules

SHALL = "The urn shall hold the heat."
# By the rule that must fire: a file, its text, and the kind of its first artifact.
EXAMPLES = {
    "front-page": ("requirements/style-guide.md", "# Style\nHow to write.", None),
    "configuration": ("mine/a.md", f"## TC-1: A\n{SHALL}", "use-case"),
    "format": ("reqs/a.feature", "Feature: A\n Scenario: B\n  Then c", "test"),
    "type": ("reqs/a.csv", "ID,Work Item Type,Title\n1,Bug,It drips", "work-item"),
    "work-folder": ("issues/REQ-9-drips.md", "# It drips", "work-item"),
    "no-prose": ("requirements/dev.txt", "pytest>=8", None),
    "prefix": ("issues/a.sdoc", "[ITEM]\nUID: TC-1\nSTATEMENT: Boil it.", "test"),
    "use-case-labels": ("a.txt", "Use case: Boil\nActors: Cook", "use-case"),
    "folder": ("use-cases/boil.md", "# Boil\nThe cook boils.", "use-case"),
    "tracker-fields": ("a.md", "---\nassignee: Kim\n---\n# It drips", "work-item"),
    "file-name": ("tasks.md", "## URN-1: A\n## URN-2: B", "work-item"),
    "has-an-id": ("a.md", "## URN-1: A\n## URN-2: B", "requirement"),
    "just-a-page": ("a.md", "# Notes", None),
    "stub-name": ("stubs/a.c", "int a;", "stub"),
    "test-place": ("tests/a.c", "int a;", "test"),
    "test-content": ("a.cpp", "TEST(A, B) {}", "test"),
    "source-file": ("a.c", "int a;", "code"),
}
CONFIGURATION = """
[[artifacts]]
kind = "use-case"
include = ["mine/**"]
"""


def test_the_manual_prints_the_table_in_its_order():
    page = (FIXTURES.parent / "docs/reading.md").read_text("utf-8")
    assert re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE) == list(rules.CONDITIONS)


@pytest.mark.parametrize("rule", EXAMPLES)
def test_why_names_the_rule_that_fired(project, rule):
    path, text, kind = EXAMPLES[rule]
    project.write({path: text, "reqlens.toml": CONFIGURATION * (rule == "configuration")})
    found = project.snapshot().catalog.in_file(path)
    assert (found[0].kind if found else None) == kind
    assert f"(rule `{rule}`)" in project.run("list", "--why", found[0].id if found else path).stdout


def item_ids(project):
    return [item.id for item in project.snapshot().catalog.names.items]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## RS-1: Range\n## RS-232: Port", ["RS-1"]),
        ("## RS-101: Range\n## RS-102: Power", ["RS-101", "RS-102"]),
        ("## ISO-26262\n## ISO-9001", []),
        ("## FR.01.1: Stop\n## Fig.2: From above\n## A.1 Scope", ["FR.01.1"]),
        ("## REQ-1：停止\n\n| 要件ID | 内容 |\n|-|-|\n| REQ-2 | 表示する |", ["REQ-1", "REQ-2"]),
        (f"# Radar coverage\n| ID | Text |\n|-|-|\n| REQ-1 | {SHALL} |", ["REQ-1"]),
        ("# Traceability\n| ID | Text |\n|-|-|\n| SYS-1 | see a.c |", []),
        (
            f"## REQ-1: A\n{SHALL}\n## B\n`req~b~1`\n\n## C\nr[c.d]\nIt MUST.",
            ["req~b", "c.d", "REQ-1"],
        ),
        (
            "Then, **SRS_A_01: [** one **]** or XX**SRS_A_02: [** two **]**",
            ["SRS_A_01", "SRS_A_02"],
        ),
    ],
)
def test_which_ids_define_items(project, text, expected):
    assert item_ids(project.write({"srs.md": text})) == expected


def test_a_pattern_says_what_an_id_is(project):
    project.write(
        {
            "reqlens.toml": "id-pattern = 'R§[a-z]+'",
            "notes.md": f"## R§heat: Heat\n{SHALL}\n## REQ-1: Not one",
            "a.py": "# Implements R§heat\ndef heat(): go()\n# Implements R§cold\ndef cool(): go()",
        }
    )
    assert project.coverage() == {"R§heat": ("yes", "no")}
    assert project.faults() == [("broken-marker", "a.py:3")]
    project.write({"reqlens.toml": "id-pattern = 'R('"})
    assert "reqlens.toml:1: id-pattern" in project.run("list", status=2).stderr


@pytest.mark.parametrize(
    ("path", "content", "line"),
    [
        ("docs/notes.md", f"Intro\n\nSYS-1: {SHALL}", 3),
        ("docs/notes.rst", f"* SYS-1 {SHALL}", 1),
        ("docs/notes.md", f"# A\n```\n## SYS-1: B\n{SHALL}", 2),
        ("docs/notes.adoc", f"= A\n\n----\n{SHALL}", 3),
        ("docs/guide.md", "Text\n<!-- [impl->req~log~1] -->", 2),
        ("docs/requirements.md", f"# Heat\n{SHALL}", 1),
        ("docs/requirements.pdf", b"%PDF", 1),
        ("requirements.csv", "Nummer;Wortlaut\n1;Heizen", 1),
        ("export.csv", f"Code,Words\nSYS-1,{SHALL}", 2),
        ("reqs/a.csv", "ID;Title\nSYS-1;Насос стоит".encode("cp1251"), 2),
        ("reqs/a.md", "## SYS-1: Насос стоит".encode("cp1251"), 1),
        ("a.py", "x = 1\n# Implements RQE-1", 2),
        ("a.py", "# Implements JIRA-77", 1),
        ("a.rs", "//= https://example.org/rfc1#2\n//# It MUST.", 1),
        ("reqlens.toml", '[[artifacts]]\ninclude = [\n"docs/**",\n"scr/**"]', 4),
    ],
)
def test_what_is_not_read_gets_a_warning(kettle, path, content, line):
    assert kettle.write({path: content}).faults() == [("unread", f"{path}:{line}")]
    assert f"{path}:{line}: warning" in kettle.run("check").stdout


@pytest.mark.parametrize(
    "files",
    [
        {"docs/plan.md": f"- REQ-1: {SHALL}"},
        {"docs/srs.pdf": b"%PDF", "datasheets/spec.pdf": b"%PDF"},
        {"requirements.txt": "numpy", "docs/requirements.md": "You must have Python."},
        {"a.py": "# Implements CRC32 and tests UART0\n# @implements Iterable\n# r[i] = a[b.c]"},
        {"reqs/a.md": "## SYS-1: Letters\nIt shall show äöüß."},
    ],
)
def test_what_only_resembles_it_gets_none(kettle, files):
    assert kettle.write(files).faults() == []


def test_the_editor_shows_the_warning_as_one_types(kettle, start):
    editor = start(kettle)
    editor.open(SPEC)
    editor.type(SPEC, "## REQ-3", f"REQ-4 {SHALL}\n\n## REQ-3")
    assert [found["code"] for found in editor.diagnostics(SPEC)] == ["unread"]


def test_a_minimum_fails_without_any_requirement(project):
    project.write({"reqlens.toml": "[check]\ntested = 1"})
    assert "none was found" in project.run("check", status=1).stdout


def test_many_foreign_ids_are_one_message_and_stay_visible_once_external(kettle):
    kettle.write({"a.py": "".join(f"# @implements HAZ-{n}\ndef f{n}(): go()\n" for n in range(40))})
    said = kettle.run("check", status=1).stdout
    assert (said.count("external"), "40 times: HAZ-" in said, "40 faults" in said) == (
        1,
        True,
        True,
    )
    assert len(kettle.json("check", status=1)["faults"]) == 40
    kettle.write({"reqlens.toml": 'external = ["HAZ-"]'}).run("check")
    first = kettle.json("report")["external"][0]
    assert (first["id"], first["cited_by"]["id"]) == ("HAZ-0", "a.py::f0")
    kettle.run("report", "-o", "matrix.csv")
    assert "HAZ-39,,,,,a.py::f39" in kettle.read("matrix.csv")


def test_projects_side_by_side_keep_their_own_ids(project):
    project.write(
        {
            "pump/docs/a.md": "## REQ-1: Start\nIt starts.",
            "valve/reqs/b.md": "## REQ-1: Open\nIt opens.\n## REQ-2: Close\nIt closes.",
            "pump/src/valve/a.py": "# REQ-1\ndef start(): go()\n# REQ-2\ndef stop(): go()",
        }
    )
    assert list(project.states()) == [("pump/REQ-1", "pump/src/valve/a.py::start")]
    assert project.faults() == [("broken-marker", "pump/src/valve/a.py:3")]


def test_a_copy_of_a_whole_specification_is_no_second_definition(project):
    text = "".join(f"## REQ-{n}: Step {n}\n{SHALL}\n" for n in range(1, 6))
    project.write({"docs/srs.md": text, "tool/help/pages/all.md": text})
    assert (len(project.coverage()), project.faults()) == (5, [])


def test_a_suite_s_own_specification_is_read_but_not_those_of_its_cases(project):
    record = 'package {}\nRequirement A {{ text = "It runs." }}'
    files = {"tests_system/rig.trlc": "Rig", "tests_system/empty/input.trlc": "Sample"}
    project.write({path: record.format(package) for path, package in files.items()})
    assert item_ids(project) == ["Rig.A"]
