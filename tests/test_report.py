import csv
import zipfile

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from project import CODE, CUT_OFF, FIXTURES, REMIND, SPEC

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


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def show_report(project):
        project.run("report", "--suggestions", "-o", tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show_report
    page.close()
    assert errors == []


def test_the_page_filters_searches_and_shows_both_ends(demo, show, screenshots):
    demo.commit().run("import", FIXTURES / "demo-links.csv")
    demo.replace("docs/requirements/software.md", "for two minutes", "for five minutes")
    page = show(demo.commit())
    expect(page.locator("#summary")).to_contain_text("implemented: 36 of 40")
    page.select_option("#filter", "Not implemented")
    expect(page.locator("#rows .id")).to_have_text(["SRS-19", "SRS-29", "SYS-3", "SYS-6"])
    page.get_by_text("Silencing").click()
    expect(page.locator(".detail")).to_contain_text("def silence")
    expect(page.locator(".detail .came").first).to_contain_text("five minutes")
    page.screenshot(path=screenshots / "report.png")
    page.get_by_role("tab", name="Code and tests").click()
    page.fill("#search", "STEPPER")
    expect(page.locator("#count")).to_contain_text("1 of")


def test_the_page_keeps_text_as_text_and_draws_a_large_project_in_parts(project, show):
    text = "".join(f"## REQ-{n}: {HOSTILE}\n{HOSTILE}\n" for n in range(2000))
    page = show(project.write({"srs.md": text}))
    page.locator("#rows tr").first.click()
    expect(page.locator(".detail pre")).to_have_text(HOSTILE)
    assert (page.locator("img").count(), page.locator("#rows tr").count()) == (0, 201)
    page.fill("#search", "req-1999")
    expect(page.locator("#rows .id")).to_have_text(["REQ-1999"])
