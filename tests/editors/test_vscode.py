"""The editor's features and the side bar, in real VS Code."""

from playwright.sync_api import expect


def test_a_lens_a_hover_and_a_tag(vscode, demo, screenshots):
    window = vscode().wait_for_server()
    page = window.page
    window.open_file("sensors.py")
    lenses = page.locator(".codelens-decoration", has_text="SRS-14")
    lenses.get_by_text("Accept").first.click()
    expect(lenses).to_contain_text("Decision saved")
    assert demo.states()["SRS-14", "pump/sensors.py::detect_occlusion"] == "accepted"

    page.locator(".view-line span span", has_text="bag_nearly_empty").first.hover()
    expect(page.locator(".monaco-hover:not(.hidden)", has_text="Shared words")).to_contain_text(
        "SRS-17"
    )
    page.screenshot(path=screenshots / "lenses.png", animations="disabled")

    window.open_file("WI-29.md")
    page.locator(".view-line", has_text="tags:").click()
    for key in ("End", "Backspace", "Backspace", "["):
        page.keyboard.press(key)
    expect(page.locator(".suggest-widget.visible .monaco-list-row").first).to_contain_text("power")
    page.screenshot(path=screenshots / "tags.png")
    page.keyboard.press("Enter")
    expect(page.locator(".view-line", has_text="tags:")).to_contain_text("[power]")


def test_the_side_bar_shows_faults_and_acts_on_what_it_names(vscode, demo, screenshots):
    demo.replace("pump/access.py", "def is_blocked", "# Implements SRS-999\ndef is_blocked")
    window = vscode().wait_for_server()
    page = window.page
    window.show_side_bar()
    window.tree_row("SRS-999", "Needs Attention").click()
    expect(page.locator(".tab.active")).to_contain_text("access.py")

    link = window.tree_row("%", "Review Queue")
    link.hover()
    page.screenshot(path=screenshots / "side-bar.png")
    name = link.locator(".label-name").inner_text()
    link.get_by_role("button", name="Reject").dblclick(delay=150)
    window.read()
    [(_, rejected)] = [pair for pair, state in demo.states().items() if state == "rejected"]
    assert rejected.split("::")[-1] in name
    expect(window.toasts).to_have_count(0)

    window.tree_row("Not covered", "Requirements").click()
    requirement = window.tree_row("SRS-2", "Requirements")
    requirement.hover()
    requirement.get_by_role("button", name="Review This Requirement").click()
    expect(window.panel.locator("#requirement h2")).to_have_text("SRS-2 Motor speed")

    demo.replace("pump/access.py", "# Implements SRS-999\n", "")
    expect(page.get_by_text("Every link is current")).to_be_visible()


def test_a_list_to_pick_from_does_not_sign_text_that_changed_meanwhile(vscode, demo):
    window = vscode().wait_for_server()
    window.open_file("access.py")
    window.page.locator(".view-line", has_text="> IDLE_SECONDS").click()
    window.run("reqlens: Link This to")
    expect(window.page.locator(".quick-input-title")).to_contain_text("keypad_locked")
    demo.replace("pump/access.py", "> IDLE_SECONDS", "< IDLE_SECONDS")
    expect(window.page.locator(".view-line", has_text="< IDLE_SECONDS")).to_be_visible()
    window.pick("SRS-25")
    expect(window.toasts).to_contain_text("changed")
    assert not demo.decision_files()
