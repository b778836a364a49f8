import csv
import re
import zipfile

from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from project import CODE, CUT_OFF, REMIND, SPEC
from reqlens.model import Artifact, line_span
from reqlens.report import rendering

HOSTILE = "=1+1 </script><img src=x onerror=\"document.title='run'\">"


def test_the_report_is_stamped_with_the_commit_and_says_if_it_differs(kettle):
    assert kettle.json("report")["commit"] == "no commit"
    commit = kettle.commit().git("rev-parse", "HEAD")
    assert commit in kettle.run("report").stdout
    kettle.run("accept", "REQ-1", CUT_OFF)
    assert kettle.json("report")["commit"] == f"{commit}+changes"
    assert CUT_OFF in kettle.run("report", "--backward").stdout


def test_no_cell_is_a_formula(kettle):
    kettle.replace(SPEC, "Dry-boil cut-off", HOSTILE)
    kettle.run("report", "-o", "out.csv")
    kettle.run("report", "-o", "out.xlsx")
    assert list(csv.reader(kettle.read("out.csv").splitlines()))[1][1] == f"'{HOSTILE}"
    book = CalamineWorkbook.from_path(kettle.root / "out.xlsx")
    assert book.get_sheet_by_name("Coverage", load_merged_cells=False).to_python()[1][:2] == [
        "REQ-1",
        HOSTILE,
    ]
    with zipfile.ZipFile(kettle.root / "out.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_an_exported_report_is_not_read_back_as_requirements(kettle):
    before = kettle.artifacts()
    for name in ("docs/requirements-report.csv", "docs/requirements-report.xlsx"):
        kettle.run("report", "-o", name)
    assert (kettle.artifacts(), kettle.faults()) == (before, [])


def test_an_import_is_all_or_nothing_and_is_undone_whole(kettle, tmp_path):
    matrix = tmp_path / "matrix.csv"
    matrix.write_text(
        "Our matrix\nSource;Target;State\nREQ-1;cut_off;\nREQ-7;remind;\nREQ-2;gone;\n"
    )
    said = kettle.run("import", matrix, status=2).stderr
    assert ("matrix.csv:4" in said, "matrix.csv:5" in said, kettle.decision_files()) == (
        True,
        True,
        [],
    )
    matrix.write_text('source,target,state\nREQ-1,cut_off,\nREQ-3,"cut_off, remind",rejected\n')
    kettle.run("import", matrix)
    assert kettle.states() == {
        ("REQ-1", CUT_OFF): "accepted", ("REQ-3", CUT_OFF): "rejected", ("REQ-3", REMIND): "rejected",
    }  # fmt: skip
    kettle.run("undo")
    assert kettle.states() == {}


def test_importing_an_export_does_not_confirm_a_stale_link(kettle, tmp_path):
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.run("report", "-o", tmp_path / "old.csv")
    kettle.replace(CODE, "0.2", "0.5")
    kettle.run("import", tmp_path / "old.csv")
    assert kettle.states() == {("REQ-1", CUT_OFF): "stale"}


def test_an_exported_report_is_no_change_and_excused_faults_are_not_counted(kettle):
    kettle.write({"a.py": "# Implements REQ-9\ndef f():\n    pass\n"}).run(
        "check", "--update-baseline"
    )
    commit = kettle.commit().git("rev-parse", "HEAD")
    kettle.run("report", "-o", "docs/report.xlsx")
    kettle.run("report", "-o", "docs/report.xlsx")
    sheet = CalamineWorkbook.from_path(kettle.root / "docs/report.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    summary = dict(sheet.to_python())
    assert (summary["commit"], summary["faults"], summary["faults excused by the baseline"]) == (
        commit,
        0,
        1,
    )


def test_a_release_has_its_own_wording_decisions_and_coverage(kettle):
    kettle.write(
        {
            SPEC: kettle.read(SPEC)
            + "## REQ-4: Lid\nIt shall lock.\n## REQ-5: Cord\nIt shall coil.\n"
        }
    )
    kettle.run("accept", "REQ-1", CUT_OFF)
    kettle.commit().git("tag", "v1")
    kettle.run("accept", "REQ-2", REMIND)
    kettle.replace(SPEC, "is too low.\n\n## REQ-2", "is below 5 mm.\n\n## REQ-2")
    kettle.replace(SPEC, "REQ-4: Lid", "REQ-40: Lid")
    kettle.replace(
        SPEC, "shall coil.\n", "shall coil.\n\nStatus: rejected\n## REQ-6: Base\nIt shall turn.\n"
    )
    changes = kettle.commit().json("report", "--since", "v1")["since"]["changes"]
    assert [(x["id"], x["change"], x["remark"]) for x in changes] == [
        ("REQ-1", "changed", ""), ("REQ-2", "coverage", ""), ("REQ-40", "changed", "its id was REQ-4"),
        ("REQ-6", "added", ""), ("REQ-5", "removed", "its status is rejected"),
    ]  # fmt: skip
    said = kettle.run("report", "--since", "v1").stdout
    for part in (
        "[-too low.-] {+below 5 mm.+}",
        "implemented: yes → stale",
        "implemented: no → yes",
    ):
        assert part in said
    assert "names no commit" in kettle.run("report", "--since", "v9", status=2).stderr


def test_a_numbered_part_is_not_removed_by_losing_its_marker(project):
    spec = "## REQ-1: Lid\n1. It shall lock.\n2. It shall open.\n"
    project.write(
        {"srs.md": spec, "a.py": "# Implements REQ-1.1\ndef f():\n    return 1\n"}
    ).commit()
    project.replace("a.py", "# Implements REQ-1.1\n", "")
    report = project.json("report", "--since", "HEAD")
    assert {(x["id"], x["change"]) for x in report["since"]["changes"]} == {
        ("REQ-1.1", "coverage"),
        ("REQ-1.2", "coverage"),
    }
    assert "2 numbered parts" in report["notes"][0]


def text_in(node):
    return node if isinstance(node, str) else "".join(map(text_in, node[1:]))


@given(
    st.lists(st.sampled_from([*"ab1 \n\n*_|`#>-\\~<[", "2. ", "|---|", "```", "    "]), max_size=40).map("".join),
    st.sampled_from(["a.md", "a.csv"]),
)  # fmt: skip
def test_rendering_loses_no_letter(text, path):
    item = Artifact(
        name="", title="", text=text, path=path, span=line_span(0), first_line=0, last_line=0
    )
    shown = text_in(["div", *rendering.tree(item)])
    assert (
        re.findall(r"[^\W_]", shown)
        == re.findall(r"[^\W_]", re.sub(r"(?m)^\s*(?:```|~~~)\S*$", "", text))
        or shown == text
    )


def test_an_attribute_does_not_pass_for_a_column_of_the_report(project):
    project.write({"reqs.csv": "ID,Text,Implemented,Tested\nREQ-1,It shall boil.,YES,YES\n"})
    (row,) = csv.DictReader(project.run("report", "--format", "csv").stdout.splitlines())
    assert (row["implemented"], row["tested"], row["tested (as stated)"]) == ("no", "no", "YES")
