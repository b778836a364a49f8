import json
import random
import shutil
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from editor import Refused
from project import CUT_OFF, KETTLE, REMIND

PAIR = "REQ-1", CUT_OFF


def test_a_decision_is_one_readable_file_and_nothing_else_changes(kettle):
    kettle.run("accept", "cut_off", "req-1")
    kettle.run("accept", "REQ-1", "src/kettle.py:3")
    (file,) = kettle.decision_files()
    assert "accepted_REQ-1_cut-off" in file.name
    assert json.loads(file.read_text())["author"] == "Tester"
    assert kettle.states() == {PAIR: "accepted"}
    assert {path for path in kettle.root.rglob("*") if path.is_file()} == {
        file,
        *map(kettle.root.joinpath, KETTLE),
    }
    assert all(kettle.read(path) == text for path, text in KETTLE.items())


def test_undo_walks_back_through_ones_own_decisions(kettle):
    kettle.commit()
    kettle.run("accept", *PAIR)
    kettle.run("reject", *PAIR)
    kettle.git("config", "user.name", "Colleague")
    kettle.run("accept", "REQ-2", REMIND)
    kettle.git("config", "user.name", "Tester")
    kettle.run("undo")
    assert kettle.states()[PAIR] == "accepted"
    kettle.run("undo")
    assert kettle.states() == {("REQ-2", REMIND): "accepted"}
    assert "no decision by Tester" in kettle.run("undo", status=2).stderr


def test_branches_merge_without_conflict_and_a_dispute_is_settled_in_one_step(kettle):
    kettle.commit().git("checkout", "-qb", "other")
    kettle.run("reject", *PAIR)
    kettle.run("accept", "REQ-2", REMIND)
    kettle.commit().git("checkout", "-q", "main")
    kettle.run("accept", *PAIR)
    kettle.run("accept", "REQ-2", REMIND)
    kettle.commit().git("merge", "-q", "--no-edit", "other")
    assert kettle.states() == {PAIR: "disputed", ("REQ-2", REMIND): "accepted"}
    assert "rejected by Tester" in kettle.run("check", status=1).stdout
    assert kettle.json("report")["coverage"]["implemented"] == 1
    kettle.run("accept", *PAIR)
    kettle.run("check")


def test_what_cannot_be_decided_is_refused(kettle):
    kettle.write({"a.py": "# REQ-1"})
    assert "Did you mean REQ-1?" in kettle.run("accept", "REQ-1x", CUT_OFF, status=2).stderr
    assert "itself" in kettle.run("accept", "REQ-1", "REQ-1", status=2).stderr
    assert "declared at a.py:1" in kettle.run("reject", "REQ-1", "a.py", status=2).stderr
    assert kettle.decision_files() == []


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 1, "id', "damaged"), ('{"format": 99}', "newer")]
)
def test_a_bad_decision_file_is_reported_and_left_alone(kettle, text, cause):
    path = ".reqlens/decisions/bad.json"
    kettle.write({path: text}).run("accept", *PAIR)
    assert cause in kettle.run("check", status=1).stdout
    assert cause in kettle.run("links").stderr
    assert (kettle.states(), kettle.read(path)) == ({PAIR: "accepted"}, text)


def test_a_full_disk_is_an_error_and_leaves_nothing_behind(kettle):
    resource = pytest.importorskip("resource")

    def allow_no_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = kettle.run("accept", *PAIR, status=2, preexec_fn=allow_no_bytes)
    assert (done.stdout, "was not saved" in done.stderr) == ("", True)
    assert list(kettle.root.glob(".reqlens/decisions/*")) == []


def test_an_unwritable_folder_never_gives_a_false_accepted(kettle, start):
    editor = start(kettle.write({".reqlens": "a file where the folder should be"}))
    with pytest.raises(Refused, match="was not saved"):
        editor.command("accept", source="REQ-1", target=CUT_OFF)
    assert "accepted" not in editor.command("status")["links"]


def test_ids_and_links_cannot_steer_a_write(project, tmp_path):
    project.write({"issues/1.md": "---\nid: ../../../evil\n---\n", "a.py": "x = 1"})
    project.run("accept", "../../../evil", "a.py")
    assert [f.parent for f in tmp_path.rglob("*evil*")] == [project.root / ".reqlens/decisions"]
    shutil.rmtree(project.root / ".reqlens")
    (tmp_path / "outside").mkdir()
    (project.root / ".reqlens").symlink_to(tmp_path / "outside")
    project.run("accept", "../../../evil", "a.py", status=2)
    project.run("check", "--update-baseline", status=2)
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize("seed", range(3))
def test_no_acknowledged_decision_is_lost_when_writers_are_killed(project, start, seed):
    project.write({
        "srs.md": "".join(f"## REQ-{n}: Item\nText {n}.\n" for n in range(3)),
        "a.py": "".join(f"def f{n}(): return {n}\n" for n in range(400)),
    })  # fmt: skip
    acknowledged, editors, commands = set(), [start(project), start(project)], []

    def click(editor, source):
        with suppress(OSError):
            for target in (f"a.py::f{n}" for n in range(400)):
                editor.command("accept", source=source, target=target)
                acknowledged.add((source, target))

    for number, editor in enumerate(editors):
        editor.command("status")
        threading.Thread(target=click, args=(editor, f"REQ-{number}"), daemon=True).start()
    chance = random.Random(seed)
    for number in range(4):
        commands.append(
            subprocess.Popen(["reqlens", "accept", "REQ-2", f"f{number}"], cwd=project.root)
        )
        time.sleep(chance.uniform(0.1, 0.5))
    for number, process in enumerate([*commands, *(editor.process for editor in editors)]):
        process.kill()
        if process.wait() == 0:
            acknowledged.add(("REQ-2", f"a.py::f{number}"))
        time.sleep(chance.uniform(0, 0.05))
    assert len(acknowledged) > 4
    assert acknowledged <= set(project.states())
    assert project.faults() == []
