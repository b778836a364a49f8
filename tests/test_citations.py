"""What counts as a declared link, and what only looks like one."""

import pytest

from project import CODE, SPEC
from reqlens.trace.coverage import coverage

REQUIREMENTS = "".join(
    f"### Requirement {n}: Part {n}\n1. WHEN a THE urn SHALL b\n2. WHEN c THE urn SHALL d\n"
    "3. WHEN e THE urn SHALL f\n"
    for n in (1, 2, 3, 4)
)
ECO, BOIL = (f".kiro/specs/{feature}/requirements.md" for feature in ("eco-mode", "boil"))


def cited_by(project, id_):
    return [source for source, target in project.states() if target == id_]


def messages(project):
    return [fault["message"] for fault in project.json("check", status=1)["faults"]]


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("- _Requirements: 1.1-1.3, 2_", "1.1 1.2 1.3 2"),
        ("- _Requirements: R2–R4_", "2 3 4"),
        ("- _Requirements: R4.1, Requirement 1_", "1 4.1"),
        ("- _Requirements: All (up to 3 jugs), 1.2 (tried 4 times) and 2.1_", "1.2 2.1"),
        ("- **Validates: Requirements 1.2, 3.1**", "1.2 3.1"),
        ("- **Requirements:** 1.2", "1.2"),
        ("_Anforderungen: 1.2_", "1.2"),
        ("- _需求：1.2、2.1；Design: Property 3、4.2_", "1.2 2.1"),
        ("- _Validates: Requirements 1.2; Design Property 3, 4_", "1.2"),
        ("- **Property 1: The lamp blinks 4 times in 24 hours**", ""),
        ("- _Dependencies: 2_", ""),
        ("- _Estimated time: 4 hours_", ""),
        ("- _Test File: tests/test_v2.py (3 tests)_", ""),
    ],
)  # fmt: skip
def test_a_kiro_task_cites_only_the_numbers_listed_as_requirements(project, line, numbers):
    project.write({ECO: REQUIREMENTS, ".kiro/specs/eco-mode/tasks.md": f"- [ ] 1. Do\n  {line}\n"})
    expected = [f"eco-mode/{number}" for number in numbers.split()]
    assert sorted(cited_by(project, "eco-mode/task-1")) == expected
    assert project.faults() == []


@pytest.mark.parametrize(
    ("comment", "numbers"),
    [
        ("Requirement 1.2 - 3 tries at most", "1.2"),
        ("Requirements 1.2, 4 jugs", "1.2"),
        ("Validates: Requirements 1.2.3, 2.1-2.2.", "1.2 2.1 2.2"),
    ],
)
def test_a_comment_cites_no_number_after_its_list(project, comment, numbers):
    project.write({ECO: REQUIREMENTS, "a.py": f"# {comment}\n"})
    assert sorted(cited_by(project, "a.py")) == [f"eco-mode/{n}" for n in numbers.split()]


def test_each_kiro_marker_takes_the_feature_named_last_or_its_folder(project):
    code = '''"""Feature: boil
Validates: Requirements 1.1
Feature: eco-mode
Validates: Requirements 2.1
"""
# Requirements: 3.1
'''
    project.write({ECO: REQUIREMENTS, BOIL: REQUIREMENTS, "a.py": code})
    project.write({"src/eco_mode/b.py": "# Requirements: 4.1\n"})
    assert sorted(cited_by(project, "a.py")) == ["boil/1.1", "eco-mode/2.1", "eco-mode/3.1"]
    assert cited_by(project, "src/eco_mode/b.py") == ["eco-mode/4.1"]


def test_a_number_that_only_another_feature_has_is_not_proposed_again(project):
    project.write({
        ECO: REQUIREMENTS, BOIL: "### Requirement 1\n1. WHEN a THE urn SHALL b\n",
        ".kiro/specs/boil/tasks.md": "- [ ] 1. Do\n  - _Requirements: 2.2_\n",
    })  # fmt: skip
    assert messages(project) == ["No item is called 2.2 in boil."]


def test_a_quick_fix_names_the_feature_of_an_ambiguous_number(project, start):
    project.write(
        {ECO: REQUIREMENTS, BOIL: REQUIREMENTS, "a.py": "# Validates: Requirements 1.1\n"}
    )
    assert messages(project) == [
        "1.1 could mean boil/1.1 or eco-mode/1.1. Write `Feature: NAME` above it."
    ]
    editor = start(project)
    editor.open("a.py")
    fixed = editor.after("a.py", editor.actions("a.py", "1.1")["Take it to mean eco-mode/1.1"])
    assert fixed == "# Feature: eco-mode. Validates: Requirements 1.1\n"
    assert cited_by(project.write({"a.py": fixed}), "a.py") == ["eco-mode/1.1"]


def implemented(project):
    rows = coverage(project.snapshot())
    return [row.requirement.id for row in rows if row.implemented.is_covered]


@pytest.mark.parametrize(
    ("comment", "covered"),
    [
        ("# TODO: REQ-1 is still to do", []),
        ("# FIXME(REQ-1): off by one", []),
        ('"""Implements REQ-2.\n    @todo REQ-1\n    """', ["REQ-2"]),
        ("# Adds an entry to the TODO list, see REQ-1", []),
        ("# Adds an entry to the TODO list. Implements REQ-1", ["REQ-1"]),
        ("# TODO: tidy up. @relation(REQ-1, scope=function)", ["REQ-1"]),
    ],
)
def test_work_left_to_do_is_not_coverage_even_once_reviewed(kettle, comment, covered):
    kettle.replace(CODE, "    if boils", f"    {comment}\n    if boils")
    assert implemented(kettle) == covered
    kettle.run("accept", "--declared")
    assert implemented(kettle) == covered


def test_reviewing_a_related_item_does_not_make_it_a_child(kettle):
    kettle.replace(SPEC, "\n## REQ-3", "\nRelated: REQ-1\n\n## REQ-3")
    kettle.replace(CODE, "def remind", "# REQ-2\ndef remind")
    kettle.run("accept", "--declared")
    assert implemented(kettle) == ["REQ-2"]


def test_a_criterion_with_its_whole_number_ends_before_the_next(project):
    project.write({ECO: "### Requirement 1\n1.1 WHEN a THE urn\nSHALL b\n1.2 WHEN c\n"})
    assert project.artifacts()["eco-mode/1.1"].text == "WHEN a THE urn\nSHALL b"
