"""Levels, components, and tracing backward."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from project import CODE, CUT_OFF, REMIND, Project


def spec(*items):
    """Each is an id, which `<` and its parent may follow."""
    parts = (item.partition("<") for item in items)
    return "".join(
        f"## {id_}: Flags\nIt shall ignore reserved flags.\n\n"
        + f"Parent: {parent}\n\n" * bool(parent)
        for id_, _, parent in parts
    )


def levels(project):
    return {level.name: sorted(level.below) for level in project.snapshot().contents.levels}


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("SYS-1 SRS-1 UC-1", {"use case": ["SRS", "SYS"], "SYS": ["SRS"], "SRS": []}),
        ("REQ_SD_1 REQ_TP_1 SYS-1", {"SYS": ["REQ"], "REQ": []}),
        ("PUMP-1 PUMP-2 MOT-1 MOT-2", {"requirement": []}),
        ("PUMP-1<SYS-1 PUMP-2 MOT-1<SYS-1 MOT-2 SYS-1", {"SYS": ["MOT, PUMP"], "MOT, PUMP": []}),
        ("SYS-1<SRS-1 SRS-1", {"SRS": ["SYS"], "SYS": []}),
        ("REQ_A_1 REQ_B_1<REQ_A_1", {"REQ_A": ["REQ_B"], "REQ_B": []}),
        ("REQ_A_1 REQ_B_0<REQ_A_1 " + " ".join(f"REQ_B_{n}" for n in range(1, 20)), {"REQ": []}),
    ],
)
def test_levels_come_from_links_and_customary_prefixes(project, items, expected):
    assert levels(project.write({"srs.md": spec(*items.split())})) == expected


def test_no_level_is_below_itself(tmp_path_factory):
    ids = [f"{prefix}-{n}" for prefix in ("SYS", "SRS", "PUMP", "REQ_A", "REQ_B") for n in (1, 2)]
    project = Project(tmp_path_factory.mktemp("levels"))

    @given(st.lists(st.sampled_from(["", *ids]), min_size=len(ids), max_size=len(ids)))
    def holds(parents):
        found = levels(
            project.write({"srs.md": spec(*map("<".join, zip(ids, parents, strict=True)))})
        )
        for name, below in found.items():
            assert name not in below
            assert all(set(found[lower]) < set(below) for lower in below)
            assert all(list(found).index(name) < list(found).index(lower) for lower in below)

    holds()


def test_a_link_to_a_sibling_covers_nothing_and_one_to_a_lower_level_does(project):
    files = {
        "srs.md": spec("SYS-1", "REQ_SD_1", "REQ_TP_1"),
        "a.c": "// Implements REQ_TP_1\nint f() { return 1; }\n",
    }
    pairs = [
        {x["source"]["id"], x["target"]["id"]}
        for x in project.write(files).json("links", "--top", "5")
    ]
    assert {"REQ_SD_1", "REQ_TP_1"} not in pairs
    assert "covers nothing" in project.run("accept", "REQ_SD_1", "REQ_TP_1").stderr
    project.run("accept", "REQ_TP_1", "SYS-1")
    implemented = {id_: status for id_, (status, _) in project.coverage().items()}
    assert implemented == {"SYS-1": "through children", "REQ_SD_1": "no", "REQ_TP_1": "yes"}
    groups = [
        (x["level"], x["component"], x["implemented"]) for x in project.json("report")["levels"]
    ]
    assert groups == [
        ("SYS", None, 1),
        ("REQ", None, 1),
        ("REQ", "REQ_SD", 0),
        ("REQ", "REQ_TP", 1),
    ]


RULES = """[[levels]]
name = "hazard"
ids = ["HAZ-"]
needs = ["control"]
[[levels]]
name = "control"
ids = ["RC-"]
needs = ["passing-test"]
"""


def test_a_level_says_what_its_items_need(project):
    project.write({
        "reqlens.toml": RULES,
        "srs.md": spec("HAZ-1", "HAZ-2", "RC-1<HAZ-1", "RC-2<HAZ-1"),
        "test_a.py": "# Verifies RC-1\ndef test_a():\n    assert f()\n",
        "r.xml": '<testsuite><testcase classname="test_a" name="test_a"/></testsuite>',
    })  # fmt: skip
    faults = project.json("check", "--results", "r.xml", status=1)["faults"]
    assert [fault["message"] for fault in faults] == [
        "HAZ-2 needs control, and none refines it.", "RC-2 needs passing-test, and has none.",
    ]  # fmt: skip
    assert "no results were named" in project.run("check", status=1).stdout
    assert project.coverage()["RC-1"] == ("no", "yes"), "a need for tests waives no other"
    project.replace("reqlens.toml", '"HAZ-"', '"HZ-"')
    assert "No item is on the level hazard" in project.run("check", status=1).stdout
    project.replace("reqlens.toml", '["control"]', '["contorl"]')
    assert "reqlens.toml:4" in project.run("check", status=2).stderr


def test_only_an_item_or_its_level_can_waive_its_test(project):
    inspected = spec("SRS-1<SYS-1") + "Verification: Inspection\n"
    project.write({"srs.md": spec("SYS-1", "AOU-1", "AOU-2") + inspected})
    project.write({"reqlens.toml": '[[levels]]\nname = "aou"\nneeds = []\n'})
    tested = [status for _, status in project.coverage().values()]
    assert tested == ["no", "not needed", "not needed", "by inspection"]


def test_untraced_code_is_listed_by_folder_and_can_fail_the_gate(kettle):
    kettle.write({
        "src/lid.py": "# Implements REQ-3\nclass Lid:\n    def lock(self):\n        self.x = 1\n",
        "issues/WI-1.md": "---\ntags: [a]\n---\n# A ticket\n",
        "reqlens.toml": "[check]\ntraced-code = 70\n",
    })  # fmt: skip
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.run("accept", "WI-1", REMIND)
    report = kettle.json("report")
    traced = {CUT_OFF: "yes", REMIND: "no", "src/lid.py::Lid.lock": "through its class"}
    assert {unit["id"]: unit["traced"] for unit in report["backward"]} == traced
    assert report["folders"] == [{"folder": "src", "kind": "code", "traced": 2, "total": 3}]
    assert kettle.faults() == [("untraced", f"{CODE}:7")]
