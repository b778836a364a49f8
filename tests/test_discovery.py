import os

import pytest

from project import CODE, SPEC
from reqlens.text.words import analyzer
from reqlens.trace.coverage import coverage

ONE = "## REQ-7: Lid\nThe lid shall close.\n"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("out/srs.md", ".gitignore covers out/"),
        ("docs/draft.md", "docs/.gitignore covers"),
        ("docs/templates/srs.md", "template"),
        ("tests/fixtures/srs.md", "fixture"),
        ("tests/sample.md", "example"),
        ("node_modules/a/srs.md", "installed"),
        (".hidden/srs.md", "hidden"),
        ("docs/srs.odt", "no reader"),
    ],
)
def test_a_skipped_file_has_a_reason(kettle, path, reason):
    kettle.write({path: ONE, ".gitignore": "out/\n", "docs/.gitignore": "draft.*\n"})
    assert "REQ-7" not in kettle.artifacts()
    assert reason in kettle.run("list", "--why", path).stdout


def test_a_read_file_says_what_it_holds(kettle):
    said = kettle.run("list", "--why", "srs.md", cwd=kettle.root / "docs", env=os.environ).stdout
    assert "3 requirement" in said


def test_entries_in_the_configuration_override_detection(kettle):
    kettle.write({
        ".gitignore": "out/",
        "out/login.md": "Users log in.",
        "reqlens.toml": """
            [[artifacts]]
            kind = "use-case"
            include = ["out/**"]
            [[artifacts]]
            kind = "code"
            include = ["src/**"]
            unit = "file"
        """,
    })  # fmt: skip
    assert {a["id"]: a["kind"] for a in kettle.json("list")} == {"login": "use-case", CODE: "code"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nlanguage = = 1", "reqlens.toml:2: Invalid value"),
        ('\n\nlanguage = "klingon"', "reqlens.toml:3: unknown language"),
        (
            '[[artifacts]]\nkind = "code"\ninclude = []\nunti = 1',
            "reqlens.toml:4: unknown key `unti`",
        ),
        ('[[artifacts]]\ninclude = []\nkind = "wish"', "reqlens.toml:3: unknown value 'wish'"),
        ('[[trace]]\nsource = "code"\ntarget = "x"', "reqlens.toml:3: [[trace]] names 'x'"),
    ],
)
def test_a_broken_configuration_names_its_line_and_cause(kettle, text, message):
    assert message in kettle.write({"reqlens.toml": text}).run("list", status=2).stderr


def test_an_empty_workspace_says_what_was_looked_for(project):
    for command in ("list", "links", "check", "report", "review"):
        said = project.run(command).stderr
        assert str(project.root) in said
        assert "Doorstop" in said


def test_one_id_in_two_features_is_two_items_and_covers_neither(project):
    project.write(
        {f"features/{name}/{name}.md": "## FR-001: Do\nIt.\n" for name in ("pay", "ship")}
    )
    project.write({"a.py": "# FR-001", "features/pay/b.py": "# FR-001"})
    assert project.states() == {("features/pay/FR-001", "features/pay/b.py"): "declared"}
    assert project.faults() == [("broken-marker", "a.py:1")]


def test_a_true_duplicate_is_reported_at_both_places(kettle):
    kettle.write({"docs/more.md": "## REQ-2: Again\nText.\n"})
    assert kettle.faults() == [("duplicate-id", "docs/more.md:1"), ("duplicate-id", f"{SPEC}:6")]
    assert len(kettle.artifacts()) == 7


def test_text_is_stemmed_in_its_own_language(project):
    project.write({
        "uc/UC1.txt": "Nome: Iscrizione\nAttori: Segreteria\nIl sistema mostra gli studenti che sono nella classe.",
        "A.java": "class A { void mostraStudente() {} void chiudiFinestra() {} }",
    })  # fmt: skip
    assert project.snapshot().contents.languages.others == "italian"
    found = {link["target"]["title"] for link in project.json("links", "--top", "1")}
    assert found == {"A", "A.mostraStudente"}


def test_identifiers_are_split_and_stop_words_dropped():
    words = analyzer("english").spellings("parseHTTPReplies of the user_IDs")
    assert list(words.values()) == ["parse", "http", "replies", "user", "ids"]


def test_a_list_named_after_a_kind_holds_that_kind(project):
    project.write({
        "specs/001-boil/tasks.md": "#### T001: Add the timer\n#### T002: Add the lamp\n",
        "docs/use-cases.md": "## KET-1: Boil\n## KET-2: Pour\n",
        "issues.csv": "Issue key,Issue Type,Summary\nJIRA-1,Requirement,Stay cool\n",
    })  # fmt: skip
    assert {id_: artifact.kind for id_, artifact in project.artifacts().items()} == {
        "T001": "work-item", "T002": "work-item", "KET-1": "use-case", "KET-2": "use-case",
        "JIRA-1": "requirement",
    }  # fmt: skip


def test_words_that_only_contain_req_or_spec_announce_no_specification(project):
    folders = ("frequency", "requests", "inspection", "special", "sysreq", "specification")
    project.write({f"{name}/a.md": f"## HIP-{n} Notes\n" for n, name in enumerate(folders)})
    assert sorted(project.artifacts()) == ["HIP-4", "HIP-5"]


def test_the_resources_of_java_tests_are_samples(kettle):
    kettle.write({"core/src/test/resources/a.c": "// [impl->req~sample~1]\n"})
    assert kettle.faults() == []


def test_a_text_column_may_be_headed_in_another_language(project):
    project.write(
        {"lastenheft.md": "| ID | Anforderung |\n|---|---|\n| FR-1 | Er soll kochen. |\n"}
    )
    assert project.artifacts()["FR-1"].text == "Er soll kochen."


BULLETS = "# Kettle\n- FR-1: It shall boil.\n- `FR-2` It shall stop.\n* [FR-3] It shall pour.\n"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("docs/SRS.md", ["FR-1", "FR-2", "FR-3"]),
        ("requirements/SRS-4.md", ["SRS-4"]),
        ("use-cases/boil-spec.md", ["boil-spec"]),
        ("docs/design.md", []),
        ("docs/requirements-coverage.md", []),
        ("requirements/Traceability_Matrix.md", []),
    ],
)
def test_plain_bullets_define_only_in_a_file_named_like_a_specification(project, path, expected):
    assert list(project.write({path: BULLETS}).artifacts()) == expected


@pytest.mark.parametrize("heading", ["9.3 Switching off (REQ-1)", "1.1 REQ-1 {#REQ-1}"])
def test_a_heading_that_discusses_an_item_takes_none_of_its_links(kettle, heading):
    kettle.write({"docs/design.md": f"## {heading}\nA relay.\n", "a.py": "# REQ-1\n"})
    assert kettle.faults() == []
    assert list(kettle.states()) == [("REQ-1", "a.py")]
    assert kettle.artifacts()["REQ-1"].title == "Dry-boil cut-off"


def test_a_department_is_no_trace_matrix(project):
    project.write({
        "srs.md": "# Departments\n| ID | Requirement |\n|---|---|\n| FR-1 | Have one. |\n",
        "department.csv": "ID,Requirement\nFR-2,Name it.\n",
    })  # fmt: skip
    assert sorted(project.artifacts()) == ["FR-1", "FR-2"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/archive/srs.md", "## REQ-1: As it was\n"),
        ("generated/impact.md", "| ID | Title |\n|---|---|\n| REQ-1 | Cut-off |\n"),
        ("traceability.csv", "Test,Requirement ID,Description\nTC-1,REQ-1,Boil dry\n"),
    ],
)
def test_a_copy_of_an_item_takes_none_of_its_links(kettle, path, text):
    kettle.write({path: text, "a.py": "# REQ-1\n"})
    assert (kettle.faults(), list(kettle.states())) == ([], [("REQ-1", "a.py")])
    assert [row.requirement.path for row in coverage(kettle.snapshot())] == [SPEC] * 3


def test_an_automotive_standard_is_no_item(project):
    project.write({"specs/bus.md": "- **SAE-J1850**: a\n- **SAE-J1850**: b\n## J1939\n## J1708\n"})
    assert project.artifacts() == {}


def test_spaces_that_do_not_break_hide_no_item(project):
    text = (
        "---\ntitle: Kettle\n---\n## REQ-1: Boil\nAt 100 °C.\n- **REQ-2**: Stop.\n  Parent: REQ-1\n"
    )
    project.write({"srs.md": text.replace(" ", "\N{NO-BREAK SPACE}")})
    assert list(project.states()) == [("REQ-1", "REQ-2")]


def test_a_feature_s_plain_bullets_do_not_give_way_to_another_feature(project):
    project.write({"specs/boil/spec.md": BULLETS, "specs/pour/spec.md": "## FR-1: Pour\n"})
    assert {"specs/boil/FR-1", "specs/pour/FR-1"} <= set(project.artifacts())


def test_after_init_a_new_file_beside_a_readme_is_read(project):
    task = "---\nlabels: [lid]\n---\n# Mend the lid\n"
    project.write({f"tasks/task-{n}.md": task for n in range(4)} | {"tasks/notes.md": "Notes."})
    assert len(project.json("tags", "tasks/notes.md", "tasks/task-1.md")) == 1
    project.run("init")
    assert sorted(project.write({"tasks/task-4.md": task}).artifacts()) == [
        f"task-{n}" for n in range(5)
    ]
