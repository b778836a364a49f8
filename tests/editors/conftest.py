"""Installs the VSIX into real VS Code (code-server), and uses it through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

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
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "terminal.integrated.gpuAcceleration": "off",  # so that its text can be read
}
expect.set_options(timeout=60_000)


class Window:
    """The parts of a VS Code window that the tests use."""

    def __init__(self, page):
        self.page = page
        self.status = page.locator('.statusbar-item[id="reqlens.reqlens.reqlens"]')
        self.toasts = page.locator(".notification-toast")
        self.panel = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def wait_for_server(self):
        expect(self.status).to_contain_text("suggested")
        return self

    def pick(self, text):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=text).first.click()

    def open_file(self, name):
        self.page.keyboard.press("Control+p")
        self.page.locator(".quick-input-box input").fill(name)
        self.pick(name)
        expect(self.page.locator(".tab.active", has_text=name)).to_be_visible()

    def run(self, command):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{command}")
        self.pick(command)

    def show_side_bar(self):
        self.page.locator('.activitybar a[aria-label^="reqlens"]').click()

    def tree_row(self, text, view):
        pane = self.page.locator(".pane", has=self.page.locator(".pane-header", has_text=view))
        return pane.get_by_role("treeitem").filter(has_text=text).first

    def press(self, *keys):
        """Presses keys in the review panel, each once the panel is ready for it."""
        for key in keys:
            self.wait_for_panel()
            self.page.keyboard.press(key)
        self.wait_for_panel()

    def wait_for_panel(self):
        expect(self.panel.locator("body")).to_have_attribute("aria-busy", "false")

    def read(self):
        """Takes as long as the panel allows for noticing what is new."""
        self.page.wait_for_timeout(900)


@pytest.fixture
def vscode(program, browser, demo, tmp_path):
    """Opens a window, by default on the demo."""
    launcher, processes = program("code-server"), []
    assert VSIX.exists(), "run `make vsix` first"
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(60_000)

    def open_window(folders=(demo.root,), *, with_server=True, trusted=True, settings=None):
        on_path = [
            f
            for f in os.environ["PATH"].split(os.pathsep)
            if with_server or not shutil.which("reqlens", path=f)
        ]
        environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(Path(launcher).parent), *on_path]),  # for its own Node
            "VSCODE_CLI": "1",  # or a login shell would replace PATH
            "EXTENSIONS_GALLERY": "{}",
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
            "XDG_DATA_HOME": str(tmp_path / "data"),
        }
        for name, values in (
            ("User", SETTINGS),
            (
                "Machine",
                {
                    "reqlens.pythonPath": sys.executable,
                    "chat.disableAIFeatures": True,
                    **(settings or {}),
                },
            ),
        ):
            (tmp_path / "user" / name).mkdir(parents=True)
            (tmp_path / "user" / name / "settings.json").write_text(json.dumps(values))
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
        workspace = tmp_path / "all.code-workspace"
        workspace.write_text(json.dumps({"folders": [{"path": str(f)} for f in folders]}))
        opened = {0: {"ew": "true"}, 1: {"folder": "".join(map(str, folders))}}
        page.goto(f"{address}/?{urlencode(opened.get(len(folders), {'workspace': workspace}))}")
        return Window(page)

    yield open_window
    page.close()
    for process in processes:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
