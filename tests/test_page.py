"""The HTML report, in a real browser."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from project import CODE, CUT_OFF, FIXTURES, REMIND, SPEC

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> [a](javascript:b)"
OVERFLOWING = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def show_report(project, address="", *options):
        project.run("report", *options, "-o", tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri() + address)
        return page

    yield show_report
    page.close()
    assert errors == []


@pytest.fixture
def released(demo):
    """With its real test results, and a requirement that has changed since."""
    demo.commit().run("import", FIXTURES / "demo-links.csv")
    demo.write(
        {".gitignore": "__pycache__\n", "reqlens.toml": '[results]\ninclude = ["junit.xml"]\n'}
    )
    demo.commit().git("tag", "v1")
    demo.replace("docs/requirements/software.md", "for two minutes", "for five minutes")
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--junitxml=junit.xml"]
    subprocess.run(command, cwd=demo.commit().root, check=True, capture_output=True)
    return demo


def listed(page):
    return page.locator("#view tbody td:first-child .id")


def printed(page):
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return page.locator("#record")


def test_everything_has_an_address_and_back_returns_to_it(released, show, screenshots):
    page = show(released, "", "--since", "v1")
    card = page.locator(".card", has_text="Implemented")
    expect(card).to_contain_text("36 of 40")
    page.screenshot(
        path=screenshots / "report.png", clip={"x": 0, "y": 0, "width": 1280, "height": 700}
    )
    card.get_by_role("link", name="3 no").click()
    expect(listed(page)).to_have_text(["SRS-29", "SYS-3", "SYS-6"])
    page.select_option("[name=level]", "SYS")
    filtered = page.url
    page.get_by_role("link", name="SYS-3").click()
    page.locator(".chain").get_by_role("link", name="SRS-19").click()
    expect(page.locator(".chain .node")).to_contain_text(["SYS-3", "SRS-19", "stale", "passed"])
    expect(page.locator(".came").first).to_contain_text("five minutes")
    page.locator(".chain").get_by_role("link", name="Annunciator.silence").click()
    page.reload()
    expect(page.locator("pre.code")).to_contain_text("def silence")
    for _ in range(3):
        page.go_back()
    assert page.url == filtered
    expect(listed(page)).to_have_text(["SYS-3", "SYS-6"])
    page.go_back()
    expect(listed(page)).to_have_count(3)
    page.get_by_role("link", name="Since v1").click()
    expect(page.locator("del")).to_have_text("two")


def test_the_keyboard_reaches_a_row_and_comes_back_to_it(kettle, show):
    page = show(kettle, "#requirements")
    page.evaluate(
        "addEventListener('keydown', event => window.isSwallowed ||= event.defaultPrevented)"
    )
    page.get_by_role("link", name="REQ-1").focus()
    for key in ("ArrowDown", "PageDown", "Control+f", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h2")).to_contain_text("REQ-2")
    page.go_back()
    expect(page.get_by_role("link", name="REQ-2")).to_be_focused()
    assert not page.evaluate("window.isSwallowed")
    page.locator("[name=search]").press_sequentially("lamp blink")
    expect(listed(page)).to_have_text(["REQ-3"])
    page.go_back()
    expect(listed(page)).to_have_count(3)


def test_a_printout_is_complete_or_says_that_it_is_not(released, show):
    page = show(released, "", "--suggestions")
    page.set_viewport_size({"width": 695, "height": 1000})  # A4 within its margins
    record = printed(page)
    expect(record.locator(".entry")).to_have_count(40)
    for text in (
        "Complete record",
        "accepted by Tester on 20",
        "a guess and not evidence",
        "Approved",
    ):
        expect(record).to_contain_text(text)
    assert record.locator("td, th").evaluate_all(OVERFLOWING) == 0
    expect(page.locator("#view")).to_be_hidden()
    page.goto(page.url + "#requirements?level=SYS&search=alarm")
    record = printed(page)
    expect(record.locator(".scope")).to_contain_text(
        "1 of 40 rows. Filter: level = SYS; search = alarm"
    )
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.locator("html, #view td").evaluate_all(OVERFLOWING) == 0


def test_only_evidence_looks_like_it_and_roles_read_both_ways(kettle, show):
    long = "def long():\n" + "    x = 1\n" * 200 + "    # Implements REQ-2\n    return x\n"
    kettle.write({"src/gone.py": "def gone():\n    return 1\n", "src/long.py": long})
    kettle.replace(SPEC, "too low.\n\n## REQ-2", "too low.\n\nRelated: REQ-3\n\n## REQ-2")
    for ends in (("REQ-1", CUT_OFF), ("REQ-1", "gone"), ("REQ-2", REMIND)):
        kettle.run("accept", *ends)
    (kettle.root / "src/gone.py").unlink()
    kettle.replace(CODE, "90", "91")
    page = show(kettle, "#item?id=REQ-1")
    rows = page.locator("#view tbody tr")
    expect(rows.locator("td:first-child")).to_have_text(
        ["related to", "implemented by", "linked to"]
    )
    expect(rows.locator(".badge")).to_have_text(["covers nothing", "accepted", "dangling"])
    page.get_by_role("link", name="Code and tests").click()
    expect(rows.locator("td:last-child")).to_have_text(
        ["implements REQ-1 accepted", "implements REQ-2 stale", "implements REQ-2 declared"]
    )
    page.fill("[name=search]", "tester")
    expect(listed(page)).to_have_text(["cut_off", "remind"])
    page.goto(page.url.partition("#")[0] + "#item?id=src/long.py::long")
    expect(page.locator(".marker")).to_contain_text("Implements REQ-2")


def test_text_keeps_its_lists_and_tables_and_stays_text(project, show):
    text = f"It shall keep 2*x*y\nwhole. {HOSTILE}\n\n| A | B |\n|---|---|\n| 1 | 2 |\n\n3. third\n4. fourth\n"
    spec = f"### Lid\n`swdd~lid~2`\n\n{text}\nSafety: ASIL B\n\n### Base\n`swdd~base~1`\n\nIt shall turn.\n"
    page = show(
        project.write({"design.md": spec}), "#requirements?search=swdd~lid~2&.safety=ASIL+B"
    )
    listed(page).click()
    expect(page.locator(".prose p").first).to_have_text(f"It shall keep 2*x*y whole. {HOSTILE}")
    expect(page.locator(".prose :is(td, li)")).to_have_text(["1", "2", "3. third", "4. fourth"])
    assert page.locator("img, .prose a").count() == 0


def test_a_large_project_is_drawn_in_parts(project, show):
    text = "".join(f"## REQ-{n}: {HOSTILE}\nIt shall.\n" for n in range(10_000))
    page = show(project.write({"srs.md": text}), "#requirements")
    expect(listed(page)).to_have_count(200)
    page.get_by_role("button", name="Show more").click()
    expect(listed(page)).to_have_count(400)
    page.fill("[name=search]", "req-9999")
    expect(listed(page)).to_have_text(["REQ-9999"])
