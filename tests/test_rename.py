import pytest

from editor import Refused
from project import CODE, CUT_OFF, REMIND, SPEC

CITING = {
    "a.py": "# Implements REQ-1, REQ-2\r\ndef f():\r\n    pass  # see REQ-1, not REQ-10\r\n",
    "issues/1.md": "---\nimplements: [REQ-1]\n---\n# Dry\nAs REQ-1 says.\n",
}


def test_an_id_changes_everywhere_and_its_decisions_follow(kettle):
    kettle.write(CITING).commit().run("accept", "REQ-1", CUT_OFF)
    kettle.run("reject", "REQ-1", REMIND)
    before = kettle.states()
    done = kettle.run("rename", "REQ-1", "REQ-70")
    assert done.stdout == "Renamed REQ-1 to REQ-70 in 5 files.\n"
    assert "issues/1.md:5: the text still says REQ-1" in done.stderr
    assert kettle.read("a.py") == CITING["a.py"].replace("REQ-1,", "REQ-70,")
    assert kettle.states() == {(a.replace("REQ-1", "REQ-70"), b): x for (a, b), x in before.items()}
    assert kettle.faults() == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("docs/lid.sdoc", "LID-1", "LID-9"), ("docs/needs.rst", "REQ_CABLE", "REQ_CORD"),
     ("docs/table.md", "SR-7", "SR-70")],
)  # fmt: skip
def test_other_formats_keep_their_links(formats, path, old, new):
    formats.write({"z.py": f"# @implements {old}\ndef f():\n    pass\n"})
    before, faults = formats.states(), formats.faults()
    formats.run("rename", old, new)
    assert new in formats.read(path)
    renamed = {tuple(new if end == old else end for end in pair): x for pair, x in before.items()}
    assert (formats.states(), formats.faults()) == (renamed, faults)


def test_an_id_without_a_number_changes_in_a_link_field(project):
    needs = (
        ".. feat_req:: Boil\n   :id: feat_req__urn__boil\n   :version: 1\n\n   It shall boil.\n\n"
        ".. comp_req:: Heat\n   :id: comp_req__urn__heat\n"
        "   :satisfies: feat_req__urn__boil[version==1]\n\n   It shall heat.\n"
    )
    project.write({"reqs.rst": needs}).run("rename", "feat_req__urn__boil", "feat_req__urn__brew")
    assert project.read("reqs.rst") == needs.replace("urn__boil", "urn__brew")


def test_revisions_and_numbered_parts_are_kept(project):
    project.write({
        "spec.md": "## Boil\n`dsn~boil~2`\nIt boils.\n",
        "srs.md": "## REQ-1: Save\n1. It shall write.\n2. It shall flush.\n",
        "a.py": "# [impl->dsn~boil~2]\n# Implements REQ-1.2\ndef f():\n    pass\n",
    })  # fmt: skip
    project.run("rename", "dsn~boil", "dsn~heat")
    project.run("rename", "REQ-1", "REQ-5")
    assert project.read("a.py").startswith("# [impl->dsn~heat~2]\n# Implements REQ-5.2\n")


@pytest.mark.parametrize(
    ("files", "old", "new", "cause"),
    [
        ({}, "REQ-1", "req-2", "is taken"),
        ({}, "REQ-1", "a b", "cannot be an id"),
        ({}, "REQ-1", "boil", "would not read as it does"),
        ({}, "cut_off", "REQ-9", "is code"),
        ({"b.py": "# Implements REQ-1 to REQ-3\n"}, "REQ-2", "REQ-9", "in another way"),
        ({"reqs.csv": "ID,Text,Parent\nSW-1,It shall.,REQ-1\n"}, "REQ-1", "REQ-9", "an export"),
        ({"requirements/UC-4.md": "# Brew\nIt shall brew.\n"}, "UC-4", "UC-5", "file name"),
    ],
)
def test_a_renaming_that_would_break_something_changes_nothing(kettle, files, old, new, cause):
    kettle.write(CITING | files).commit()
    assert cause in kettle.run("rename", old, new, status=2).stderr
    assert kettle.git("status", "--porcelain") == ""


def test_decisions_stay_with_items_of_the_same_text_and_keep_their_author(project):
    same = "".join(f"## REQ-{n}\nIt shall stop.\n\n" for n in (1, 2, "1.1"))
    project.write({"srs.md": same, "a.py": "def pump():\n    a()\n\n\ndef fan():\n    b()\n"})
    project.run("accept", "REQ-1", "pump")
    project.run("accept", "REQ-2", "fan")
    decisions = [x["decisions"] for x in project.json("links") if x["state"] == "accepted"]
    project.run("rename", "REQ-1", "REQ-9")
    project.run("rename", "REQ-2", "REQ-1")
    assert project.states() == {
        ("REQ-9", "a.py::pump"): "accepted",
        ("REQ-1", "a.py::fan"): "accepted",
    }
    assert [x["decisions"] for x in project.json("links") if x["state"] == "accepted"] == decisions
    assert "## REQ-1.1\n" in project.read("srs.md")


def test_a_test_whose_annotation_holds_the_id_does_not_turn_stale(kettle):
    test = '@pytest.mark.req("REQ-1")\ndef test_off():  # https://a.test/REQ-1\n    assert off()\n'
    kettle.write({"tests/test_a.py": test}).run("accept", "--declared")
    kettle.run("accept", "REQ-3", "test_off")
    kettle.run("rename", "REQ-1", "REQ-9")
    assert kettle.read("tests/test_a.py") == test.replace('"REQ-1"', '"REQ-9"')
    assert sorted(kettle.states().values()) == ["accepted", "declared"]


def test_renaming_does_not_clear_a_marker_that_a_rewording_made_stale(kettle):
    kettle.write(CITING).commit().git("switch", "-qc", "topic")
    kettle.replace(SPEC, "shall switch", "shall never switch")
    assert "Review them first" in kettle.run("rename", "REQ-1", "REQ-9", status=2).stderr


def test_stale_links_must_be_reviewed_first(kettle):
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.replace(SPEC, "shall switch", "must switch")
    assert "Review them first" in kettle.run("rename", "REQ-1", "REQ-9", status=2).stderr


def test_the_editor_renames_from_any_place_and_in_unsaved_text(kettle, start):
    kettle.write(CITING).run("accept", "REQ-1", CUT_OFF)
    editor = start(kettle)
    editor.open(CODE)
    editor.open(SPEC)
    editor.type(CODE, "def remind", "# Implements REQ-1\ndef remind")
    assert editor.ask("prepareRename", CODE, "cut_off") is None
    assert editor.ask("prepareRename", SPEC, "REQ-1")["placeholder"] == "REQ-1"
    found = editor.ask("rename", CODE, "REQ-1", newName="REQ-7")
    assert len(found["documentChanges"]) == 5
    stored = kettle.decision_files()[0].relative_to(kettle.root).as_posix()
    editor.texts[stored] = kettle.read(stored)
    assert editor.after(stored, {"edit": found}) == kettle.read(stored).replace("REQ-1", "REQ-7")
    assert "# Implements REQ-7\n" in editor.after(CODE, {"edit": found})
    assert "## REQ-7: Dry" in editor.after(SPEC, {"edit": found})
    with pytest.raises(Refused, match="is taken"):
        editor.ask("rename", SPEC, "REQ-1", newName="REQ-2")


def test_the_baseline_follows_an_id(kettle):
    kettle.write({"reqlens.toml": "[check]\ntested = 100\n"}).run("check", "--update-baseline")
    kettle.run("rename", "REQ-1", "REQ-70")
    assert kettle.json("check") | {"notes": []} == {
        "faults": [],
        "warnings": [],
        "excused": 3,
        "notes": [],
    }
