"""The review panel, in real VS Code."""

import os
import re
import shutil
import signal

from playwright.sync_api import expect

from project import CODE, CUT_OFF, REMIND, SPEC
from reqlens.service import proposing
from reqlens.service.workspace import Workspace

SOFTWARE = "docs/requirements/software.md"
RED_AT_CENTRE = """async (_, png) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(image.width / 2, image.height / 2, 1, 1).data[0];
}"""
PRESS_A_ROW_AS_IT_MOVES = """rows => new MutationObserver((_, observer) => {
    const key = rows.querySelector(".moved kbd")?.textContent;
    if (!key) return;
    observer.disconnect();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}).observe(rows, { childList: true })"""
PRESS_A_AS_THE_NEXT_PAIR_APPEARS = """body => new MutationObserver((_, observer) => {
    if (body.ariaBusy === "true") return;
    observer.disconnect();
    body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
}).observe(body, { attributeFilter: ["aria-busy"] })"""


def ids(window, rows=".row"):
    return window.panel.locator(rows).evaluate_all("rows => rows.map(row => row.dataset.id)")


def ticked(window):
    return ids(window, ".row[aria-checked=true]")


def heading(window):
    return window.panel.locator("#requirement h2")


def decided(project, verdict):
    return {target for (_, target), state in project.states().items() if state == verdict}


def review(window):
    window.wait_for_server().status.click()
    window.wait_for_panel()
    return window


def review_path(window, name):
    window.wait_for_server().page.get_by_role("treeitem", name=name).click(button="right")
    item = window.page.get_by_role("menuitem", name="Review Links in This File or Folder")
    item.hover()
    window.read()  # a menu ignores the mouse at first
    item.click()


def test_a_requirement_is_covered_from_the_keyboard(vscode, demo):
    window = review(vscode())
    panel, page = window.panel, window.page
    first, rows = heading(window).inner_text(), ids(window)
    covered = int(panel.locator("#progress").inner_text().split()[0])

    window.press("j", "ArrowDown", "k", "Space")
    assert ticked(window) == [rows[1]]
    expect(panel.locator("#target h2")).to_have_text(rows[1].split("::")[1])
    window.press("2", "1", "6")  # in one go, so before any re-ranking
    window.read()
    assert ticked(window) == [rows[0], rows[5]]
    assert ids(window) == rows
    expect(panel.locator("#target .match mark").first).to_be_in_viewport()

    window.press("/")
    page.keyboard.type("keypad_locked")
    window.press("Enter")  # before the results are there
    expect(panel.locator(".row[aria-checked=true]")).to_have_count(3)
    window.read()
    chosen = {rows[0], rows[5], "pump/access.py::keypad_locked"}
    assert set(ticked(window)) == chosen

    window.press("Enter")
    expect(panel.locator("#progress")).to_contain_text(f"{covered + 1} of 40 requirements")
    assert decided(demo, "accepted") == chosen
    assert decided(demo, "rejected") == set(rows) - chosen
    assert len(demo.decision_files()) == 1

    second = heading(window).inner_text()
    window.press("s")
    assert heading(window).inner_text() not in (first, second)
    window.press("u", "u")
    expect(heading(window)).to_have_text(first)
    assert set(ticked(window)) == chosen
    assert set(demo.states().values()) == {"declared"}

    place = panel.locator("#target a").inner_text()
    window.press("o")
    expect(page.locator(".active-line-number")).to_have_text(place.split(":")[1])
    window.press("s")  # the keys stay with the panel
    expect(heading(window)).not_to_have_text(first)


def test_ticked_code_reorders_the_tests_but_not_under_a_key(vscode):
    window = review(vscode())
    for _ in range(40):
        if "SRS-13" not in heading(window).inner_text():
            window.press("s")
    rows, bolus = ids(window), "pump/bolus.py::request_bolus"
    window.panel.locator("#rows").evaluate(PRESS_A_ROW_AS_IT_MOVES)
    window.press(str(rows.index(bolus) + 1))
    expect(window.panel.locator("#notice")).to_contain_text("nothing was ticked")
    assert ticked(window) == [bolus]
    assert ids(window)[:5] == rows[:5]
    assert "bolus" in ids(window)[5]
    assert "bolus" not in rows[5]


def test_unseen_rows_are_not_rejected(vscode, demo, screenshots):
    demo.commit().run("accept", "SRS-25", "keypad_locked")
    demo.replace(SOFTWARE, "after 60 seconds", "after 20 seconds")
    window = vscode().wait_for_server()
    window.show_side_bar()
    review(window).press("1")
    window.read()
    window.page.screenshot(path=screenshots / "review.png")

    window.page.set_viewport_size({"width": 1280, "height": 400})
    window.press("s")
    window.read()
    rows = ids(window)
    expect(window.panel.locator(".row").last).not_to_be_in_viewport()
    window.press("Enter")
    assert rows[0] in decided(demo, "rejected")
    assert rows[-1] not in decided(demo, "rejected")


def test_a_change_is_pointed_out_and_text_stays_text(vscode, kettle):
    window = vscode([kettle.root])
    review_path(window, "src")
    panel = window.panel
    expect(panel.locator("#folder")).to_have_text(f"{kettle.root.name} › src")
    for name in ("cut_off", "remind"):
        panel.locator(".row", has_text=name).locator(".box").click()

    kettle.replace(CODE, ">= 90", ">= 900")
    expect(panel.locator("#notice")).to_contain_text("remind changed")
    assert ticked(window) == [CUT_OFF]
    assert REMIND in ids(window)

    markup = "<img src=x> [a](command:b)"
    kettle.replace(SPEC, " shall ", f" shall `{markup}`\n\n- one\n- two\n\n")
    expect(panel.locator("#notice")).to_contain_text(re.compile(r"REQ-\d changed"))
    expect(panel.locator("#requirement")).to_contain_text(markup)
    assert ticked(window) == []
    expect(panel.locator("#requirement li")).to_have_text(["one", "two"])
    expect(panel.locator("img")).to_have_count(0)


def test_a_sub_requirement_takes_its_parents_answer(vscode, kettle):
    kettle.write({SPEC: kettle.read(SPEC) + "\nParent: REQ-1\n"}).run("accept", "REQ-1", "cut_off")
    window = review(vscode([kettle.root]))
    for _ in range(2):
        if "REQ-3" not in heading(window).inner_text():
            window.press("s")
    expect(window.panel.get_by_role("button", name="Same as REQ-1")).to_be_visible()
    window.read()
    window.press("p", "Enter")
    assert kettle.states()["REQ-3", CUT_OFF] == "accepted"


def test_the_agent_is_offered_the_server_and_its_proposals_come_ticked(vscode, kettle, screenshots):
    workspace, reason = Workspace(kettle.root), "It lights the lamp. <img src=x>"
    item, unit = map(workspace.snapshot.catalog.get, ("REQ-3", REMIND))
    proposing.propose(workspace, item, [unit], linked=True, reason=reason, client="robot")
    window = review(vscode([kettle.root], settings={"chat.disableAIFeatures": False}))
    expect(heading(window)).to_contain_text("REQ-3")
    expect(window.panel.locator(".reason")).to_have_text(f"robot proposes a link: {reason}")
    assert ticked(window) == [REMIND]
    window.read()
    window.page.screenshot(path=screenshots / "proposal.png")
    window.press("Enter")
    assert kettle.states() == {("REQ-3", REMIND): "accepted", ("REQ-3", CUT_OFF): "rejected"}

    window.run("MCP: List Servers")
    window.pick("reqlens")
    window.pick("Start Server")
    expect(window.page.locator(".panel .view-lines")).to_contain_text("Discovered 8 tools")


def test_pairs_from_the_keyboard(vscode, demo, screenshots):
    demo.commit().run("accept", "SRS-25", "keypad_locked")
    demo.replace(SOFTWARE, "after 60 seconds", "after 20 seconds")
    window = vscode(settings={"workbench.colorTheme": "Default Dark Modern"}).wait_for_server()
    window.show_side_bar()
    panel = review(window).panel
    expect(panel.get_by_role("button", name="1 stale or disputed")).to_be_visible()
    window.press("m")
    expect(panel.locator(".came")).to_contain_text("20 seconds")
    window.page.screenshot(path=screenshots / "stale.png")
    bar = panel.locator("progress")
    assert bar.evaluate(RED_AT_CENTRE, list(bar.screenshot())) < 128, "an empty bar looks full"

    def press(key, answered):
        window.read()
        window.press(key)
        expect(panel.locator("#progress")).to_contain_text(f"{answered} answered")
        return panel.locator("h2").all_inner_texts()

    press("s", 0)
    window.tree_row("keypad_locked", "Needs Attention").click()
    expect(panel.locator("#target h2")).to_have_text("keypad_locked")

    demo.replace(SOFTWARE, "shall lock", "shall NEVER lock")
    expect(panel.locator("#notice")).to_contain_text("SRS-25 changed")
    expect(panel.locator("#source")).to_contain_text("NEVER")
    window.read()
    first = press("a", 1)
    expect(panel.locator("#target mark").first).to_be_visible()
    assert press("r", 2) != first
    assert "rejected" in demo.states().values()
    assert press("u", 1) == first
    assert set(demo.states().values()) == {"declared", "accepted"}

    window.read()
    panel.locator("body").evaluate(PRESS_A_AS_THE_NEXT_PAIR_APPEARS)
    press("r", 2)
    expect(panel.locator("#notice")).to_contain_text("only just appeared")


def test_a_review_names_its_folder_and_stays_in_it(vscode, demo, kettle):
    window = vscode([demo.root, kettle.root]).wait_for_server()
    window.status.click()
    window.pick(kettle.root.name)
    expect(window.panel.locator("#folder")).to_have_text(kettle.root.name)
    window.press("s", "s", "s")
    expect(window.panel.locator("h1")).to_have_text("No requirement is left to review.")
    window.press("m")
    window.read()
    window.press("a")
    assert kettle.decision_files()
    assert not demo.decision_files()


def test_the_panel_outlives_a_refusal_and_a_crash(vscode, demo, tmp_path):
    script, pid, broken = tmp_path / "server", tmp_path / "pid", tmp_path / "broken"
    script.write_text(
        f"#!/bin/sh\n[ -e {broken} ] && exit 1\necho $$ > {pid}\nexec {shutil.which('reqlens')} serve\n"
    )
    script.chmod(0o755)
    window = review(vscode(settings={"reqlens.serverPath": str(script)}))
    window.press("1")
    window.read()

    # A paused server learns of the change and gets the answer before the panel can refresh.
    os.kill(int(pid.read_text()), signal.SIGSTOP)
    demo.replace(SOFTWARE, "shall", "shall NEVER")
    window.page.wait_for_timeout(3000)
    window.page.keyboard.press("Enter")
    window.read()
    os.kill(int(pid.read_text()), signal.SIGCONT)
    expect(window.panel.locator("#notice")).to_contain_text("changed")
    expect(window.panel.locator("#requirement")).to_contain_text("NEVER")
    assert not demo.decision_files()

    window.read()
    window.press("1")
    [chosen] = ticked(window)

    broken.touch()
    os.kill(int(pid.read_text()), signal.SIGKILL)
    expect(window.panel.locator("h1")).to_contain_text("The server is")
    window.page.wait_for_timeout(5000)  # for the automatic restarts to fail
    expect(window.panel.locator("h1")).to_have_text("The server is not running.")
    broken.unlink()
    window.press("Enter")
    expect(heading(window)).to_be_visible()
    window.wait_for_server().press("Enter")
    assert decided(demo, "accepted") == {chosen}
