import multiprocessing
import os
import threading

import pytest

from reqlens.index import loading
from reqlens.sources.readers import Assignment

NUMBERS = range(250)


class Deadly(str):
    """Ends the process that unpickles it, as a crash in a parser would."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture
def jobs(project):
    project.write({f"{n}.md": f"## REQ-{n}: Boil\n" for n in NUMBERS})
    return [(Assignment(f"{n}.md", "markdown"), "english") for n in NUMBERS]


def test_only_the_file_that_crashes_its_worker_is_lost(project, jobs):
    jobs[130] = jobs[130][0], Deadly()
    files = [entry.file for entry in loading._load_in_workers(project.root, jobs)]
    assert sorted(file.path for file in files) == sorted(f"{n}.md" for n in NUMBERS)
    assert [(f.path, f.skipped) for f in files if f.skipped] == [("130.md", "its parser crashed")]


@pytest.mark.parametrize("attempt", range(4))
def test_a_worker_may_die_while_the_next_is_started(project, jobs, attempt):
    def kill_the_first():
        while not (children := multiprocessing.active_children()):
            pass
        children[0].kill()

    killer = threading.Thread(target=kill_the_first, daemon=True)
    killer.start()
    entries = list(loading._load_in_workers(project.root, jobs))
    killer.join()
    assert sum(len(entry.file.artifacts) for entry in entries) == len(NUMBERS)
