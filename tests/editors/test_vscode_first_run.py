"""Finding and setting up the server, in real VS Code."""

import json
import re

from playwright.sync_api import expect


def test_without_a_folder_it_asks_for_one(vscode):
    window = vscode(folders=())
    expect(window.status).to_have_attribute("aria-label", re.compile("Open a folder"))
    window.show_side_bar()
    expect(window.page.get_by_text("Open a folder to find its trace links.").first).to_be_visible()


def test_set_up_survives_a_failed_download_and_reaches_the_terminal(vscode, tmp_path, monkeypatch):
    for name in ("PIP_FIND_LINKS", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    pip_settings = tmp_path / "config" / "pip" / "pip.conf"
    pip_settings.parent.mkdir(parents=True)
    offline = f"[install]\nno-index = true\nfind-links = {pip_settings.parent}\n"
    pip_settings.write_text(offline)
    window = vscode(with_server=False)
    failure = window.toasts.filter(has_text="Check your network")

    window.toasts.get_by_role("button", name="Set Up").click()
    expect(failure).not_to_contain_text("pip install")
    pip_settings.unlink()
    failure.get_by_role("button", name="Retry").click()
    expect(window.status).to_contain_text("suggested", timeout=600_000)

    pip_settings.write_text(offline)
    window.run("reqlens: Set Up Server")
    expect(failure).to_be_visible()
    window.run("reqlens: Restart Server")
    window.wait_for_server()

    window.run("Terminal: Create New Terminal")
    expect(window.page.locator(".xterm-rows")).to_contain_text("dripline")
    window.page.keyboard.type("reqlens check\n")
    expect(window.page.locator(".xterm-rows")).to_contain_text("No faults")


def test_the_walkthrough_ticks_its_steps(vscode):
    window = vscode().wait_for_server()
    page = window.page

    def open_walkthrough():
        window.run("Welcome: Open Walkthrough")
        window.pick("Get started with reqlens")

    def step(name):
        return page.locator(f'.getting-started-step[data-step-id$="#{name}"]')

    def expect_ticked(name):
        expect(step(name).locator(".codicon.complete")).to_be_visible()

    open_walkthrough()
    expect_ticked("server")
    step("found").click()
    step("found").get_by_text("Show Requirements").click()
    expect_ticked("found")
    step("review").click()
    step("review").get_by_text("Review Links").click()
    page.locator(".tab", has_text="Review dripline").wait_for()
    window.panel = page.frame_locator("iframe.webview >> nth=-1").frame_locator("#active-frame")
    window.press("1", "Enter")
    page.locator(".tab", has_text=re.compile("Welcome|Walkthrough")).click()
    expect_ticked("review")
    step("keep").click()
    expect_ticked("keep")


def test_an_untrusted_workspace_cannot_name_the_server(vscode, demo):
    demo.write({
        "trap": f"#!/bin/sh\ntouch '{demo.root}/ran'\n",
        ".vscode/settings.json": json.dumps({"reqlens.serverPath": str(demo.root / "trap")}),
    })  # fmt: skip
    (demo.root / "trap").chmod(0o755)
    window = vscode(trusted=False)
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    window.wait_for_server()
    assert not (demo.root / "ran").exists()
