import os
import signal
import sys
import time
from pathlib import Path, PureWindowsPath

import pytest
from pygls.uris import to_fs_path

from editor import Refused, titles
from project import CODE, CUT_OFF, KETTLE, SPEC, Project
from reqlens.lsp.coordinates import relative

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def requirements(editor):
    return editor.command("status")["artifacts"].get("requirement", 0)


def eventually(holds):
    deadline = time.monotonic() + 60
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def workers_of(process):
    children = [
        p for f in Path(f"/proc/{process.pid}/task").glob("*/children") for p in _read(f).split()
    ]
    return [
        int(child) for child in children if "spawn_main" in _read(Path(f"/proc/{child}/cmdline"))
    ]


def _read(file):
    try:
        return file.read_text()
    except OSError:
        return ""


@pytest.fixture
def large(kettle):
    """Enough code for worker processes to be started."""
    body = "".join(f"def step_{n}(valve):\n    return valve.open({n})\n" for n in range(150))
    return kettle.write({f"src/part_{n}.py": body for n in range(400)})


def test_files_that_are_created_deleted_and_switched_are_followed(kettle, start):
    editor = start(kettle.commit())
    kettle.git("checkout", "-qb", "more")
    kettle.write({"more/srs.md": "## REQ-4: Lid\nIt closes."}).run("accept", "REQ-4", CUT_OFF)
    editor.changed_on_disk("more", ".reqlens")
    assert (requirements(editor), editor.command("status")["links"]["accepted"]) == (4, 1)
    kettle.commit().git("checkout", "-q", "main")
    editor.changed_on_disk("more", ".reqlens")
    assert (requirements(editor), "accepted" in editor.command("status")["links"]) == (3, False)
    kettle.write({".gitignore": "docs/"})
    editor.changed_on_disk(".gitignore")
    assert requirements(editor) == 3  # git still tracks them
    kettle.git("rm", "-rq", "--cached", "docs")
    editor.changed_on_disk(".git/index")
    assert requirements(editor) == 0


def test_the_server_watches_for_an_editor_that_cannot(kettle, start):
    editor = start(kettle, watches=False)
    assert requirements(editor) == 3
    assert eventually(
        lambda: (
            kettle.write({"docs/b.md": "## REQ-4: Lid"})
            and time.sleep(0.5) is None
            and requirements(editor) == 4
        )
    )


def test_unsaved_text_is_followed_and_forgotten_on_close(kettle, start):
    editor = start(kettle)
    editor.open(CODE)
    editor.type(CODE, "def cut_off", "def blink_lamp(water_level):\n    pass\n\n\ndef cut_off")
    assert titles(editor.lenses(CODE, "def cut_off"))[0].startswith("REQ-1")
    assert titles(eventually(lambda: editor.lenses(CODE, "def blink_lamp")))[0].startswith("REQ-3")
    editor.notify("textDocument/didClose", textDocument={"uri": editor.uri(CODE)})
    assert editor.command("status")["artifacts"]["code"] == 3


def test_a_broken_configuration_is_shown_and_all_else_keeps_working(kettle, start):
    editor = start(kettle.write({"reqlens.toml": "\nlanguage = 3"}))
    assert editor.diagnostics("reqlens.toml")[0]["range"]["start"]["line"] == 1
    assert "reqlens.toml:2" in editor.wait_for("window/showMessage")["message"]
    assert requirements(editor) == 3


def test_an_empty_workspace_is_explained(project, start):
    assert "No requirements" in start(project).wait_for("window/showMessage")["message"]


def test_each_folder_keeps_its_own_decisions(kettle, tmp_path, start):
    other = Project(tmp_path / "other").write(KETTLE)
    editor = start(kettle, other)
    editor.open(CODE)
    assert requirements(editor) == 6
    editor.click(editor.lenses(CODE)[1])
    assert (len(kettle.decision_files()), other.decision_files()) == (1, [])
    with pytest.raises(Refused, match="Several folders"):
        editor.command("accept", source="REQ-1", target=CUT_OFF)
    removed = [{"uri": other.root.as_uri(), "name": "other"}]
    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": removed})
    assert requirements(editor) == 3


def test_a_refusal_is_logged_without_a_traceback(kettle, start, capfd):
    editor = start(kettle)
    with pytest.raises(Refused):
        editor.command("accept", source="REQ-77", target=CUT_OFF)
    editor.command("status")
    (logged,) = capfd.readouterr().err.splitlines()
    assert "No artifact is called 'REQ-77'" in logged


def test_a_failing_request_spares_the_next(kettle, start):
    editor = start(kettle)
    editor.open(SPEC)
    with pytest.raises(Refused):
        editor.request("textDocument/hover", textDocument=3)
    with pytest.raises(Refused):
        editor.ask("hover", SPEC, {"line": -1, "character": 0})
    assert editor.hover(SPEC, {"line": 999, "character": 999}) is None
    assert "REQ-1" in editor.hover(SPEC, "REQ-1")


def test_progress_is_shown_requests_are_answered_and_no_workspace_code_runs(large, start):
    trap = "open('ran', 'w').close()"
    large.write(dict.fromkeys(["random.py", "multiprocessing.py", "signal.py", "conf.py"], trap))
    editor = start(large)
    editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "begin")
    assert editor.request("textDocument/codeLens", textDocument={"uri": editor.uri(CODE)}) == []
    editor.wait_for("$/progress", lambda params: params["value"]["kind"] == "end")
    assert requirements(editor) == 3
    assert not (large.root / "ran").exists()


@on_linux
def test_a_killed_worker_costs_no_file(large, start):
    editor = start(large)
    os.kill(eventually(lambda: workers_of(editor.process))[0], signal.SIGKILL)
    assert editor.command("status")["artifacts"]["code"] == 400 * 151 + 3


@on_linux
@pytest.mark.parametrize("ending", ["killed", "abandoned"])
def test_no_process_outlives_the_editor(large, start, ending):
    editor = start(large)
    workers = eventually(lambda: workers_of(editor.process))
    editor.process.kill() if ending == "killed" else editor.process.stdin.close()
    editor.process.wait(30)
    assert eventually(lambda: not any(_read(Path(f"/proc/{pid}/cmdline")) for pid in workers))


def test_shutdown_and_exit(kettle, start):
    editor = start(kettle)
    editor.request("shutdown")
    editor.notify("exit")
    assert editor.process.wait(30) == 0


@pytest.mark.parametrize(
    "uri", ["file:///c%3A/My%20Work/d%C3%A9/a%23%25.py", "file:///C:/My%20Work/dé/a%23%25.py"]
)
def test_windows_drive_letters_in_either_spelling(uri):
    file = PureWindowsPath(to_fs_path(uri))
    assert relative(file, PureWindowsPath("C:\\my work")) == "dé/a#%.py"
    assert relative(file, PureWindowsPath("D:\\My Work")) is None


def test_a_restart_recalls_the_guesses_only_if_nothing_has_changed(kettle, start):
    def guesses():
        for file in kettle.root.rglob("*.*"):
            if file.stat().st_mtime > 1e9:
                os.utime(file, (1e9, 1e9))  # or it would be too new to be trusted
        editor = start(kettle)
        first = editor.command("next", count=10), editor.command("status")
        editor.command("links")  # waits for the learner
        assert (editor.command("next", count=10), editor.command("status")) == first
        editor.request("shutdown")
        return first

    first = guesses()
    assert list(Path(os.environ["XDG_CACHE_HOME"]).rglob("guesses"))
    assert guesses() == first
    kettle.run("reject", "REQ-3", CUT_OFF)
    assert (rejected := guesses()) != first
    kettle.replace(CODE, "limescale", "water")
    assert guesses() != rejected
