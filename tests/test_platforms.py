"""What differs between systems. `.ci/windows` runs these on Windows' own Python too."""

import csv
import io
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from editor import Editor, titles
from project import CODE, CUT_OFF, KETTLE, SPEC, Project

WINDOWS = os.name == "nt"
on_windows = pytest.mark.skipif(not WINDOWS, reason="needs drive letters")

FOREIGN, TITLE = "src/größe 水.py", "Trockenlauf → 水"


@pytest.fixture
def foreign(project):
    """Windows' line ends, and names that its usual code page cannot spell."""
    files = {SPEC: KETTLE[SPEC].replace("Dry-boil cut-off", TITLE), FOREIGN: KETTLE[CODE]}
    return project.write({path: text.replace("\n", "\r\n") for path, text in files.items()})


def decided(project):
    links = project.json("report")["links"]
    return [(link["source"]["id"], link["target"]["id"]) for link in links]


# The server


class VsCode(Editor):
    def uri_of(self, file):
        return re.sub(r"^file:///(\w):", lambda at: f"file:///{at[1].lower()}%3A", file.as_uri())


def test_the_server_answers_to_uris_as_vs_code_spells_them(foreign, request):
    editor = VsCode(foreign)
    request.addfinalizer(editor.kill)
    # Waiting in silence matters: each message would wake a library that hangs on standard input.
    editor.wait_for("workspace/codeLens/refresh")
    editor.open(SPEC)
    at = editor.open(FOREIGN, foreign.read(FOREIGN).replace("def remind", "# REQ-‸\r\ndef remind"))
    assert editor.completions(FOREIGN, at)[0]["label"] == "REQ-2"
    assert TITLE in editor.hover(FOREIGN, "cut_off")

    show, accept, _ = editor.lenses(FOREIGN, "def cut_off")[:3]
    editor.click(show)
    assert editor.wait_for("window/showDocument")["uri"] == editor.uri(SPEC)
    editor.click(accept)
    assert "✓ Decision saved" in titles(editor.lenses(FOREIGN, "def cut_off"))
    for title in ("Done", "More", "Reject"):
        editor.click(next(x for x in editor.lenses(FOREIGN, "def cut_off") if x["title"] == title))
    counts = editor.command("status")["links"]
    assert (counts["accepted"], counts["rejected"]) == (1, 1)

    for verb in ("switch", "blink"):  # whichever of the two came first
        editor.type(SPEC, f"shall {verb}", f"shall never {verb}")
    assert editor.diagnostics(SPEC)[0]["code"] == "stale"
    foreign.write({"docs/lid.md": "## REQ-4: Lid\r\nIt closes.\r\n"})
    editor.changed_on_disk("docs/lid.md")
    assert editor.command("status")["artifacts"]["requirement"] == 4


@pytest.mark.parametrize("folders", [1, 2])
def test_a_watcher_that_cannot_load_is_reported_once(tmp_path, monkeypatch, capfd, start, folders):
    # Slow enough for the second folder's watcher to ask while the first is still loading.
    broken = "import time; time.sleep(0.3); raise ImportError('DLL load failed')"
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"), prepend=os.pathsep)
    Project(tmp_path / "libraries").write({"watchfiles.py": broken})
    projects = [Project(tmp_path / f"kettle {n}").write(KETTLE) for n in range(folders)]
    editor = start(*projects, watches=False)
    assert "will not be noticed" in editor.wait_for("window/showMessage")["message"]
    editor.open(CODE)
    assert "REQ-1" in editor.hover(CODE, "cut_off")
    assert [m for m in editor.received if m["method"] == "window/showMessage"] == []
    assert "Traceback" not in capfd.readouterr().err


# git


def plant_git(folder, mark):
    """A program called git that only leaves a mark."""
    if not WINDOWS:
        (folder / "git").write_text(f"#!/bin/sh\n: > '{mark}'\n")
        (folder / "git").chmod(0o755)
        return
    # pip's launchers run the archive at their end.
    launcher, archive = Path(shutil.which("reqlens")), io.BytesIO()
    with zipfile.ZipFile(launcher) as old, zipfile.ZipFile(archive, "w") as new:
        end = old.infolist()[0].header_offset
        new.writestr("__main__.py", f"open({str(mark)!r}, 'w').close()")
    (folder / "git.exe").write_bytes(launcher.read_bytes()[:end] + archive.getvalue())


@pytest.mark.parametrize("entry", [None, ".", ""])
def test_a_git_in_the_workspace_is_never_run(kettle, tmp_path, monkeypatch, entry):
    plant_git(kettle.root, tmp_path / "ran")
    if entry is not None:
        monkeypatch.setenv("PATH", entry, prepend=os.pathsep)
    kettle.run("report")
    assert not (tmp_path / "ran").exists()


def test_the_git_on_the_path_is_run(kettle, tmp_path, monkeypatch):
    plant_git(tmp_path, tmp_path / "ran")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    kettle.run("report")
    assert (tmp_path / "ran").exists()


# Paths


@pytest.mark.parametrize(("place", "meant"), [("", CODE), (":3", CUT_OFF), ("::cut_off", CUT_OFF)])
def test_an_absolute_path_names_an_artifact(kettle, place, meant):
    said = kettle.run("accept", "REQ-1", f"{kettle.root / CODE}{place}").stdout
    assert said.split()[-1] == meant


def test_a_path_is_taken_from_the_current_folder(kettle):
    kettle.write({"reqlens.toml": ""})
    said = kettle.run("accept", "REQ-1", f"{Path('..', CODE)}:3", cwd=kettle.root / "docs").stdout
    assert said.split()[-1] == CUT_OFF


@on_windows
def test_a_path_on_another_drive_lies_outside(kettle):
    if Path(__file__).drive == kettle.root.drive:
        pytest.skip("the tests and the temporary folder are on one drive")
    assert "outside the workspace" in kettle.run("list", "--why", __file__).stdout
    assert "No artifact is called" in kettle.run("links", __file__, status=2).stderr


# The cache


def test_a_second_run_reuses_the_cache(kettle, tmp_path, monkeypatch):
    # On Windows, `fstat` and `lstat` mean different things by `st_ctime`.
    disagreeing = """import os
def fstat(descriptor, real=os.fstat):
    fields, more = real(descriptor).__reduce__()[1]
    return os.stat_result(fields, more | {"st_ctime_ns": 1})
os.fstat = fstat
"""
    Project(tmp_path / "libraries").write({"sitecustomize.py": disagreeing})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"), prepend=os.pathsep)

    def written():
        shards = (tmp_path / "cache").rglob("[0-9]*")
        return {file: file.stat().st_mtime_ns for file in shards if file.is_file()}

    for path in KETTLE:  # files that were written just now are not kept
        os.utime(kettle.root / path, (1e9, 1e9))
    listed = kettle.run("list").stdout
    assert written()
    for file in written():
        os.utime(file, (1e9, 1e9))
    before = written()
    assert (kettle.run("list").stdout, written()) == (listed, before)
    if WINDOWS:  # VS Code says c: where a terminal says C:
        kettle.run("list", cwd=str(kettle.root).swapcase())
        assert written() == before


# The commands


def test_a_link_is_suggested_accepted_checked_and_undone(foreign):
    target = f"{FOREIGN}::cut_off"
    assert target in [artifact["id"] for artifact in foreign.json("list")]
    assert foreign.json("links", "REQ-1")[0]["target"]["id"] == target
    foreign.run("accept", "REQ-1", f"{Path(FOREIGN)}:3")
    assert decided(foreign) == [("REQ-1", target)]
    foreign.replace(SPEC, "\r\n", "\n")  # as a colleague's checkout has it
    foreign.run("check")
    foreign.replace(SPEC, "shall switch", "shall never switch")
    assert "stale" in foreign.run("check", status=1).stdout
    foreign.run("undo")
    assert decided(foreign) == []


def test_reports_are_written(foreign, tmp_path):
    out = Project(tmp_path / "out")  # Wine 8 cannot load the reader for a workbook in the workspace
    for suffix in ("html", "xlsx", "csv"):
        foreign.run("report", "-o", out.root / f"Prüfung 水.{suffix}")
    assert TITLE in out.read("Prüfung 水.html")
    assert list(csv.reader(out.read("Prüfung 水.csv").splitlines()))[1][1] == TITLE
    with zipfile.ZipFile(out.root / "Prüfung 水.xlsx") as book:
        assert TITLE in book.read("xl/sharedStrings.xml").decode()


def test_a_pipe_gets_every_character(foreign):
    done = subprocess.run(["reqlens", "list"], cwd=foreign.root, capture_output=True, check=True)
    assert TITLE.encode() in done.stdout
    assert FOREIGN.encode() in done.stdout


def test_a_tag_is_written_with_the_files_own_line_ends(demo):
    text = "---\r\nb: 1\r\n---\r\n# Battery warning is late\r\nThe battery runtime is wrong.\r\n"
    demo.write({"issues/größe.md": text})
    demo.run("tags", demo.root / "issues/größe.md", "--write", "--yes", "--top", 1)
    assert demo.read("issues/größe.md") == text.replace("b: 1\r\n", "b: 1\r\ntags: [power]\r\n")


def test_worker_processes_read_a_large_workspace(kettle, tmp_path, monkeypatch):
    # Slow reading hands over to workers on any machine, and each reader leaves its mark.
    spy = f"""import os, sys, time
def opened(event, arguments):
    if event == "open" and "part_" in str(arguments[0]):
        os.makedirs(os.path.join({str(tmp_path / "readers")!r}, str(os.getpid())), exist_ok=True)
        time.sleep(0 if "--multiprocessing-fork" in sys.orig_argv else 0.02)
sys.addaudithook(opened)
"""
    Project(tmp_path / "libraries").write({"sitecustomize.py": spy})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"), prepend=os.pathsep)
    kettle.write({f"src/part_{n}.py": "def step(valve):\n    valve.open()\n" for n in range(250)})
    assert len(kettle.json("list", "--kind", "code")) == 250 * 2 + 3
    assert len(list((tmp_path / "readers").iterdir())) > 1
