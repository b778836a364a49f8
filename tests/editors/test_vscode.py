"""Installs the VSIX into real VS Code (code-server), and uses it through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from project import FIXTURES

VSIX = FIXTURES.parent / "client-vscode" / "reqlens.vsix"
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
}
expect.set_options(timeout=60_000)


@pytest.fixture
def vscode(program, browser, demo, tmp_path):
    """Opens the demo. Returns the page."""
    launcher, processes = program("code-server"), []
    assert VSIX.exists(), "run `make vsix` first"
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(60_000)

    def open_demo(*, with_server=True, trusted=True):
        folders = [
            f
            for f in os.environ["PATH"].split(os.pathsep)
            if with_server or not shutil.which("reqlens", path=f)
        ]
        environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(Path(launcher).parent), *folders]),  # for its own Node
            "VSCODE_CLI": "1",  # or a login shell would replace PATH
            "EXTENSIONS_GALLERY": "{}",
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
            "XDG_DATA_HOME": str(tmp_path / "data"),
        }
        for name, settings in (
            ("User", SETTINGS),
            ("Machine", {"reqlens.pythonPath": sys.executable}),
        ):
            (tmp_path / "user" / name).mkdir(parents=True)
            (tmp_path / "user" / name / "settings.json").write_text(json.dumps(settings))
        command = [
            launcher,
            "--user-data-dir",
            tmp_path / "user",
            "--extensions-dir",
            tmp_path / "extensions",
        ]
        subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True)
        command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"]
        command += [
            "--disable-telemetry",
            "--disable-update-check",
            "--disable-getting-started-override",
        ]
        command += ["--disable-workspace-trust"] * trusted
        processes.append(
            subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
            )
        )
        address = next(
            found[0]
            for line in processes[0].stdout
            if (found := re.search(r"http://127[\d.:]+", line))
        )
        page.goto(f"{address}/?folder={quote(str(demo.root))}")
        return page

    yield open_demo
    page.close()
    for process in processes:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def status(page):
    return page.locator('.statusbar-item[id="reqlens.reqlens.reqlens"]')


def open_file(page, name):
    page.keyboard.press("Control+p")
    page.locator(".quick-input-box input").fill(name)
    page.locator(".quick-input-list .monaco-list-row", has_text=name).first.click()
    expect(page.locator(".tab.active")).to_contain_text(name)


def test_a_lens_a_hover_and_a_tag(vscode, demo, screenshots):
    page = vscode()
    expect(status(page)).to_contain_text("suggested")
    open_file(page, "sensors.py")
    lenses = page.locator(".codelens-decoration", has_text="SRS-14")
    lenses.get_by_text("Accept").first.click()
    expect(lenses).to_contain_text("Linked")
    assert demo.states()["SRS-14", "pump/sensors.py::detect_occlusion"] == "accepted"

    page.locator(".view-line span span", has_text="bag_nearly_empty").first.hover()
    expect(page.locator(".monaco-hover:not(.hidden)", has_text="Shared words")).to_contain_text(
        "SRS-17"
    )
    page.screenshot(path=screenshots / "lenses.png")

    open_file(page, "WI-29.md")
    page.locator(".view-line", has_text="tags:").click()
    for key in ("End", "Backspace", "Backspace", "["):
        page.keyboard.press(key)
    expect(page.locator(".suggest-widget.visible .monaco-list-row").first).to_contain_text("power")
    page.screenshot(path=screenshots / "tags.png")
    page.keyboard.press("Enter")
    expect(page.locator(".view-line", has_text="tags:")).to_contain_text("[power]")


def test_review_from_the_keyboard(vscode, demo, screenshots):
    demo.commit().run("accept", "SRS-25", "keypad_locked")
    demo.replace("docs/requirements/software.md", "after 60 seconds", "after 20 seconds")
    page = vscode()
    expect(status(page)).to_contain_text("suggested")
    page.locator('.activitybar a[aria-label^="reqlens"]').click()
    expect(page.get_by_role("treeitem", name="Implemented and tested")).to_be_visible()
    expect(page.get_by_role("treeitem", name=re.compile("SRS-25.*keypad_locked"))).to_contain_text(
        "stale"
    )
    status(page).click()
    panel = page.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(panel.locator(".came")).to_contain_text("20 seconds")
    page.screenshot(path=screenshots / "stale.png")

    def press(key, answered):
        panel.locator("main").evaluate("main => main.dataset.old = ''")
        page.keyboard.press(key)
        expect(panel.locator("main:not([data-old])")).to_be_visible()
        expect(panel.locator("#progress")).to_contain_text(f"{answered} answered")
        return panel.locator("h2").all_inner_texts()

    panel.locator("h1").click()
    first = press("a", 1)
    expect(panel.locator("#target mark").first).to_be_visible()
    page.screenshot(path=screenshots / "review.png")
    assert press("r", 2) != first
    assert "rejected" in demo.states().values()
    assert press("u", 1) == first
    assert press("s", 1) != first
    assert set(demo.states().values()) == {"declared", "accepted"}


def test_one_click_sets_up_a_server_where_there_is_none(vscode):
    page = vscode(with_server=False)
    page.locator(".notification-toast").get_by_role("button", name="Set Up").click()
    expect(status(page)).to_contain_text("suggested", timeout=600_000)


def test_an_untrusted_workspace_cannot_name_the_server(vscode, demo):
    demo.write({
        "trap": f"#!/bin/sh\ntouch '{demo.root}/ran'\n",
        ".vscode/settings.json": json.dumps({"reqlens.serverPath": str(demo.root / "trap")}),
    })  # fmt: skip
    (demo.root / "trap").chmod(0o755)
    page = vscode(trusted=False)
    expect(page.locator(".statusbar")).to_contain_text("Restricted Mode")
    expect(status(page)).to_contain_text("suggested")
    assert not (demo.root / "ran").exists()
