"""Ranking functions and tests: what a unit is, and what links and answers do to the others."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from project import CODE, FIXTURES, SPEC
from reqlens.links import advisor
from reqlens.links.advisor import LinkAdvisor
from reqlens.numeric import vectors
from reqlens.service import deciding
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace
from reqlens.text.words import analyzer, unpack

TRUTH = {tuple(row) for row in csv.reader((FIXTURES / "demo-links.csv").read_text().splitlines())}
CLAUSES = """# Store

## APP-REQ-1: Saving

1. The store MUST write its rows as JSON.
2. The store MUST keep a backup of the old file.
"""
STORE = """def write_json(rows):
    return json.dumps(rows)


def keep_backup(old_file):
    copy(old_file, "backup")
"""


def chances(workspace, top=100):
    found = Learners().view(workspace.snapshot).suggestions.likeliest(top)
    return {(link.source.id, link.target.id): link.probability for link in found}


def decide(workspace, source, target, is_link):
    find = workspace.snapshot.catalog.get
    deciding.decide(workspace, [(find(source), find(target), is_link)])


def has_word(artifact, word):
    return next(analyzer("english").terms(word)) in unpack(artifact.terms)


@pytest.mark.parametrize(
    ("path", "text", "kinds"),
    [
        (
            "tests/tap_UT.c",
            "void Test_Shut(void) { UtAssert_True(shut()); }\n"
            "void Test_Open(void) { UtAssert_True(open()); }\n"
            "void Test_Tap(void) { ADD(Test_Shut); ADD(Test_Open); }\n"
            "void UT_Reset(void) { UtAssert_True(reset()); }\n",
            ["test-case", "test-case", "helper", "helper"],
        ),
        (
            "tests/tap.c",
            "void shuts(void) { assert(shut()); }\nint main(void) { shuts(); }\n",
            ["test-case", "helper"],
        ),
        (
            "tests/test_tap.py",
            "@pytest.fixture\ndef tap(): return Tap()\ndef test_shut(tap): tap.shut()\n",
            ["helper", "test-case"],
        ),
        (
            "tap.rs",
            "struct Tap;\nstruct Size(u8);\nimpl Tap { fn shut(&self) {} }\n#[test]\nfn shuts() {}\n",
            ["class", "record", "function", "test-case"],
        ),
    ],
)
def test_each_unit_has_its_kind(project, path, text, kinds):
    _, *units = project.write({path: text}).artifacts().values()
    assert [unit.unit_kind for unit in units] == kinds


@pytest.mark.parametrize(
    "header",
    [
        "/* Copyright 2020 Acme.\n * No warranty. */\n",
        "// Copyright 2020 Acme.\n//\n// No warranty.\n\n",
        "// No warranty.\n// SPDX-License-Identifier: MIT\n",
    ],
)
def test_a_licence_is_not_text(project, header):
    text = header + "int shut(void) { return 0; }\n\n// Prints the copyright.\nint show(void) { }\n"
    file, shut, show = project.write({"tap.c": text}).artifacts().values()
    assert not has_word(file, "warranty")
    assert not has_word(shut, "warranty")
    assert has_word(show, "copyright")


@pytest.mark.parametrize("names", [("tap_a", "tap_b"), ("tap_b", "tap_a")])
def test_the_comment_on_a_prototype_describes_the_definition(project, names):
    project.write({
        "srs.md": "## REQ-1\nThe tap shall drain.\n\n## REQ-2\nThe tap shall rinse.\n",
        "tap.h": "/** Drains it. */\nint {}(void);\n/** Rinses it. */\nint {}(void);\n".format(*names),
        "tap.c": "int tap_a(void) { return 1; }\nint tap_b(void) { return 2; }\n",
    })  # fmt: skip
    found = chances(Workspace(project.root))
    for source, name in zip(("REQ-1", "REQ-2"), names, strict=True):
        assert max((p for p in found if p[0] == source), key=found.get)[1] == f"tap.c::{name}"


def test_a_name_that_spells_the_title_beats_one_with_the_same_words(project):
    names = ("GetMsgId", "GetType", "SetMsgIdFromType", "GetTypeFromMsgId", "GetSize")
    project.write({
        "srs.md": "## REQ-1: Get Type From MsgId\nIt shall provide the type of a message id.\n"
        "## REQ-2: Get Size\nIt shall provide the size of a message.\n",
        "msg.c": "".join(f"int MSG_{name}(int MsgId, int *Type) {{ return 0; }}\n" for name in names),
    })  # fmt: skip
    assert project.json("links", "REQ-1", "--top", 1)[0]["target"]["id"].endswith("TypeFromMsgId")


def test_accepting_tests_lifts_the_function_that_they_call_though_it_shares_no_word(kettle):
    kettle.write({
        "src/relay.py": "def trip(x):\n    x.q = 0\n\n\ndef hum(x):\n    x.q = 1\n",
        "tests/test_it.py": "def test_a():\n    assert trip(1)\n\n\ndef test_b():\n    assert trip(2)\n",
    })  # fmt: skip
    workspace, called, seen = Workspace(kettle.root), ("REQ-1", "src/relay.py::trip"), []
    for test in ("test_a", "test_b"):
        seen.append(chances(workspace).get(called, 0))
        decide(workspace, "REQ-1", f"tests/test_it.py::{test}", True)
    found = chances(workspace)
    assert seen[0] < seen[1] < found[called]
    assert found[called] > 3 * found.get(("REQ-1", "src/relay.py::hum"), 0)
    view = Learners().view(workspace.snapshot)
    (link,) = (x for x in view.suggestions.likeliest(9) if (x.source.id, x.target.id) == called)
    assert sorted(view.reasons(link)) == [
        f"Raised because REQ-1 → test_{name} was accepted" for name in "ab"
    ]


@pytest.mark.parametrize("is_link", [True, False])
def test_an_answer_leaves_unrelated_pairs_as_they_were(demo, is_link):
    workspace = Workspace(demo.root)
    before, count = chances(workspace), Learners().view(workspace.snapshot).suggestions.count
    decide(workspace, "SRS-25", "pump/bolus.py::request_bolus", is_link)
    after = chances(workspace)
    moved = [pair for pair in after if after[pair] != before.get(pair, after[pair])]
    assert moved
    assert all(source == "SRS-25" or "bolus" in target for source, target in moved)
    assert abs(Learners().view(workspace.snapshot).suggestions.count - count) <= 2


def test_the_missing_links_never_climb_and_reasons_are_related(demo):
    demo.write({"reqlens.toml": '[[trace]]\nsource = "requirement"\ntarget = "code"'})
    workspace, learners, missing, reasons = Workspace(demo.root), Learners(), [], 0
    for _ in range(20):
        suggestions = learners.view(workspace.snapshot).suggestions
        missing.append(suggestions.missing)
        for link in suggestions.strongest(60):
            for answer, _ in suggestions.influences(link):
                reasons += 1
                assert answer.source is link.source or answer.target.path == link.target.path
        (link,) = suggestions.questions(1)
        decide(workspace, link.source.id, link.target.id, (link.source.id, link.target.id) in TRUTH)
    assert missing == sorted(missing, reverse=True)
    assert reasons


def test_a_marker_on_a_whole_file_raises_files_of_like_names(kettle):
    body = "def run(lamp):\n    lamp.show()\n"
    kettle.write(
        {f"ui/{name}.py": body for name in ("panel_top", "panel_side")} | {"io/port.py": body}
    )
    like, unlike = ("REQ-2", "ui/panel_side.py::run"), ("REQ-2", "io/port.py::run")
    before = chances(Workspace(kettle.root))
    kettle.write({"ui/panel_top.py": "# @relation(REQ-2, scope=file)\n\n" + body})
    after = chances(Workspace(kettle.root))
    assert after[like] / before[like] > 2 * after[unlike] / before[unlike]


def test_the_questions_take_turns_among_levels_code_and_tests(demo):
    workspace, learners, kinds = Workspace(demo.root), Learners(), set()
    for _ in range(8):
        (link,) = learners.view(workspace.snapshot).suggestions.questions(1)
        kinds.add(link.target.kind)
        decide(workspace, link.source.id, link.target.id, (link.source.id, link.target.id) in TRUTH)
    assert {"requirement", "code"} <= kinds


def test_numbered_requirements_are_suggested_and_become_items_once_accepted(project):
    project.write({"specs/store.md": CLAUSES, "store.py": STORE})
    workspace = Workspace(project.root)
    found = chances(workspace)
    assert found["APP-REQ-1.2", "store.py::keep_backup"] > 0.3
    assert (
        found["APP-REQ-1.2", "store.py::keep_backup"] > found["APP-REQ-1", "store.py::keep_backup"]
    )
    project.run("reject", "APP-REQ-1.1", "keep_backup")
    assert list(project.coverage()) == ["APP-REQ-1"]
    assert project.states() == {("APP-REQ-1.1", "store.py::keep_backup"): "rejected"}
    decide(workspace, "APP-REQ-1.2", "store.py::keep_backup", True)
    assert ("APP-REQ-1", "store.py::keep_backup") not in chances(workspace)
    implemented = {id_: row[0] for id_, row in project.coverage().items()}
    assert implemented["APP-REQ-1.2"] == "yes"
    assert "yes" not in (implemented["APP-REQ-1"], implemented["APP-REQ-1.1"])
    deciding.undo(workspace)
    assert [item.id for item in workspace.snapshot.catalog.names.items] == ["APP-REQ-1"]


@pytest.mark.parametrize("verdict", ["accept", "reject"])
@pytest.mark.parametrize(
    ("old", "new", "moved"),
    [
        ("APP-REQ-1", "APP-REQ-9", "APP-REQ-9.2"),
        ("2. ", "2. It MUST lock the file.\n3. ", "APP-REQ-1.3"),
    ],
)
def test_a_decision_on_a_numbered_requirement_follows_it(project, verdict, old, new, moved):
    project.write({"specs/store.md": CLAUSES, "store.py": STORE})
    project.run(verdict, "APP-REQ-1.2", "keep_backup")
    project.replace("specs/store.md", old, new)
    assert project.states()[moved, "store.py::keep_backup"] == f"{verdict}ed"
    assert (moved in project.coverage()) == (verdict == "accept")


@pytest.mark.parametrize(
    ("lead", "status"),
    [("It MUST do this:", "through children"), ("It MUST do the following.", "through children"),
     ("It MUST encrypt the rows. It MUST also:", "no")],
)  # fmt: skip
def test_numbered_parts_do_not_cover_a_demand_beside_them(project, lead, status):
    markers = "# Implements APP-REQ-1.1, APP-REQ-1.2\n"
    project.write(
        {"specs/store.md": CLAUSES.replace("\n1.", f"\n{lead}\n\n1."), "a.py": markers + STORE}
    )
    assert project.coverage()["APP-REQ-1"][0] == status


def test_a_list_of_ones_is_numbered_as_markdown_shows_it(project):
    project.write({"specs/store.md": CLAUSES, "a.py": "# Implements APP-REQ-1.2\n" + STORE})
    counted = project.coverage()
    project.replace("specs/store.md", "2. ", "1. ")
    assert (project.coverage(), project.faults()) == (counted, [])


def test_neither_a_helper_nor_a_skipped_test_is_suggested(kettle):
    kettle.write({
        "tests/test_it.py": "def make_limescale_lamp(boils=90):\n    return Lamp(boils)\n\n\n"
        "@pytest.mark.skip\ndef test_limescale_reminder():\n    assert lamp.limescale\n\n\n"
        "def test_element_switches_off():\n    assert water_level_too_low().element.is_off\n"
    })  # fmt: skip
    found = [x["target"] for x in kettle.json("links") if x["target"]["kind"] == "test"]
    assert {target["title"] for target in found} == {"test_element_switches_off"}


def test_an_item_that_is_marked_as_a_whole_is_not_suggested_in_parts(project):
    project.write({"specs/store.md": CLAUSES, "store.py": "# Implements APP-REQ-1\n" + STORE})
    assert {source for source, _ in chances(Workspace(project.root))} == {"APP-REQ-1"}


@pytest.mark.parametrize(
    ("comment", "states"),
    [
        ("THIS TEST VALIDATES A HARD REQUIREMENT (REQ-1).", ["declared"]),
        ("Verifies this requirement: REQ-1", ["declared"]),
        ("This test validates a future requirement (REQ-1).", []),
    ],
)
def test_a_verb_may_name_the_sort_of_requirement(kettle, comment, states):
    kettle.write({"tests/test_it.py": f"# {comment}\ndef test_off():\n    assert off()\n"})
    assert list(kettle.states().values()) == states


def test_a_large_workspace_ranks_the_edited_files_first_and_all_of_them_later(demo, monkeypatch):
    monkeypatch.setattr(advisor, "_UNITS_RANKED_AFRESH", 5)
    workspace, links = Workspace(demo.root), LinkAdvisor()

    def advised(advisor, **options):
        found = advisor.advise(workspace.snapshot, **options)
        return found.is_patched, {x.pair: x.probability for x in found.likeliest(3)}

    advised(links)
    demo.replace("pump/bolus.py", "def request_bolus", "def give_bolus")
    demo.write({"pump/keys.py": "def lock_keypad(keypad, idle):\n    keypad.locked = idle > 60\n"})
    (demo.root / "tests/test_dosing.py").unlink()
    workspace.notice(["pump/bolus.py", "pump/keys.py", "tests/test_dosing.py"])
    (is_patched, patched), (_, fresh) = advised(links, may_patch=True), advised(LinkAdvisor())
    assert is_patched
    assert all(map(workspace.snapshot.catalog.get, {id_ for pair in patched for id_ in pair}))
    for pair in (("SRS-25", "pump/keys.py::lock_keypad"), ("SRS-12", "pump/bolus.py::give_bolus")):
        assert patched[pair] == pytest.approx(fresh[pair], abs=0.25)
    assert advised(links) == (False, fresh)


def test_the_server_settles_on_what_the_command_line_gives(kettle, start):
    functions = "".join(f"def step_{n}(lamp):\n    lamp.level = {n}\n" for n in range(50))
    editor = start(kettle.write({f"src/part{n}.py": functions for n in range(90)}))
    editor.command("status")
    blink = "\n\ndef blink_lamp(water):\n    lamp.blink(water.low)\n"
    kettle.write({CODE: kettle.read(CODE) + blink})
    editor.changed_on_disk(CODE)
    patched, expected = editor.command("links"), kettle.json("links")
    assert f"{CODE}::blink_lamp" in [link["target"]["id"] for link in patched]
    assert patched != expected
    while editor.command("links") != expected:
        editor.wait_for("workspace/codeLens/refresh")


def test_code_that_shares_no_word_with_any_requirement_has_no_suggestions(kettle):
    assert kettle.write({CODE: "def zork():\n    pass\n"}).json("links", "--top", 3) == []
    assert kettle.write({SPEC: "## REQ-1\n"}).json("links", "--top", 3) == []


@given(
    st.lists(st.tuples(st.integers(0, 4), st.floats(0, 8, width=32)), max_size=60),
    st.integers(1, 5),
)
def test_the_best_of_each_group_are_those_that_a_full_sort_finds(rows, count):
    groups = np.array([group for group, _ in rows], np.int32)
    values = np.array([abs(value) for _, value in rows], np.float32)
    by_value = sorted(range(len(rows)), key=lambda at: -values[at])
    expected = [at for g in range(5) for at in [n for n in by_value if groups[n] == g][:count]]
    assert vectors.best_within(groups, values, count).tolist() == sorted(expected)
