import os
import shutil
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

from editor import Editor
from project import FIXTURES, KETTLE, Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keeps the user's caches and git settings out, and finds the `reqlens` under test first."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "cache"))  # platformdirs
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    (tmp_path / "gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))


@pytest.fixture
def project(tmp_path):
    """An empty workspace, under a name that is awkward in paths and URIs."""
    return Project(tmp_path / "wörk #1 100%")


@pytest.fixture
def kettle(project):
    return project.write(KETTLE)


def copied(fixture, root):
    # Wine 8 lacks the system call behind the default, `copy2`.
    return Project(
        shutil.copytree(FIXTURES / fixture, root, copy_function=shutil.copy, dirs_exist_ok=True)
    )


@pytest.fixture
def demo(tmp_path):
    return copied("demo", tmp_path / "dripline")


@pytest.fixture
def formats(project):
    return copied("formats", project.root)


@pytest.fixture
def start():
    """Starts real server processes, and ends those that are left."""
    editors = []

    def start_one(*projects, **options):
        editors.append(Editor(*projects, **options))
        return editors[-1]

    yield start_one
    for editor in editors:
        editor.kill()


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test is skipped, except in CI."""

    def find(name):
        if found := shutil.which(name):
            return found
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
        return None

    return find


@pytest.fixture(scope="session")
def browser(program):
    from playwright.sync_api import sync_playwright

    executable = program("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=quiet)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def screenshots():
    folder = FIXTURES.parent / "build" / "screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
