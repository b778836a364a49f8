import multiprocessing
import os
import threading

import pytest

from reqlens.index import loading
from reqlens.sources.readers import Assignment

NUMBERS = range(250)


class Deadly(str):
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.fixture
def jobs(project):
    project.write({f"{n}.md": f"## REQ-{n}: Boil\n" for n in NUMBERS})
    return [(Assignment(f"{n}.md", "markdown"), "english", None) for n in NUMBERS]


def test_the_files_of_a_worker_that_dies_are_still_read(project, jobs):
    jobs[-5] = jobs[-5][0], Deadly("english"), None
    files = [entry.file for entry in loading._load_with_workers(project.root, jobs)]
    assert sorted(file.artifacts[0].id for file in files) == sorted(f"REQ-{n}" for n in NUMBERS)


@pytest.mark.parametrize("attempt", range(4))
def test_a_worker_may_die_while_the_next_is_started(project, jobs, attempt):
    def kill_the_first():
        while not (children := multiprocessing.active_children()):
            pass
        children[0].kill()

    killer = threading.Thread(target=kill_the_first, daemon=True)
    killer.start()
    entries = list(loading._load_with_workers(project.root, jobs))
    killer.join()
    assert sum(len(entry.file.artifacts) for entry in entries) == len(NUMBERS)
