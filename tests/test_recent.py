import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from reqlens.sources import readers, recent
from reqlens.sources.readers import Assignment

SLOW, QUICK = "## REQ-1: Boil\nIt shall boil.\n", "## REQ-2: Pour\nIt shall pour.\n"
PATIENCE = 30
"""Seconds. Only a failing test waits for them."""


def read(text, path="docs/srs.md"):
    return recent.read(Assignment(path, "markdown"), text, "english")


@pytest.fixture
def held(monkeypatch):
    """Holds a thread inside the parse of `SLOW`, and notes when another has to wait or parses too."""
    inside, has_company, release = (threading.Event() for _ in range(3))
    parse, parsed = readers.read, []

    def parse_slowly(assignment, text, language):
        parsed.append(text)
        if parsed.count(text) > 1:
            has_company.set()
        elif (assignment.path, text) == ("docs/srs.md", SLOW):
            inside.set()
            release.wait()
        return parse(assignment, text, language)

    class WatchedLock:
        def __init__(self):
            self._lock = threading.Lock()

        def __enter__(self):
            if not self._lock.acquire(blocking=False):
                has_company.set()
                self._lock.acquire()

        def __exit__(self, *_):
            self._lock.release()

    monkeypatch.setattr(readers, "read", parse_slowly)
    monkeypatch.setattr(recent, "threading", SimpleNamespace(Lock=WatchedLock))
    recent._reader.cache_clear()
    with ThreadPoolExecutor(2) as threads:
        try:
            first = threads.submit(read, SLOW)
            assert inside.wait(PATIENCE)
            yield SimpleNamespace(
                threads=threads,
                first=first,
                parsed=parsed,
                has_company=has_company,
                release=release,
            )
        finally:
            release.set()
    recent._reader.cache_clear()


@pytest.mark.parametrize(
    ("text", "path", "id_"),
    [(QUICK, "docs/other.md", "REQ-2"), (QUICK, "docs/srs.md", "REQ-2"), (SLOW, "docs/other.md", "REQ-1")],
    ids=["another file", "a later edit", "a copy"],
)  # fmt: skip
def test_a_slow_parse_holds_up_no_other_text(held, text, path, id_):
    file = held.threads.submit(read, text, path).result(PATIENCE)
    assert [(artifact.id, artifact.path) for artifact in file.artifacts] == [(id_, path)]
    assert not held.first.done()


@pytest.mark.parametrize("content", [SLOW, SLOW.encode()], ids=["as a buffer", "from the disk"])
def test_a_text_that_two_threads_ask_for_is_parsed_once(held, content):
    second = held.threads.submit(read, content)
    assert held.has_company.wait(PATIENCE)
    held.release.set()
    assert second.result(PATIENCE) is held.first.result(PATIENCE) is read(content)
    assert held.parsed == [SLOW]
