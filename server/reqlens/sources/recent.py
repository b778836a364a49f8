"""The latest readings of single files.

One edit reaches the server as a buffer, as a save and as a file event, in two threads at once.
"""

import threading
from collections.abc import Callable
from functools import lru_cache

from reqlens.model import SourceFile
from reqlens.sources import readers
from reqlens.sources.leftovers import GARBLED
from reqlens.sources.readers import FORMATS, Assignment
from reqlens.text.decoding import decode

CAPACITY = 32
"""File events come in batches, which hold all the files that were saved together."""


def read(assignment: Assignment, content: bytes | str, language: str) -> SourceFile:
    """As `readers.read`, but text that was read just now is not read again."""
    format_ = FORMATS[assignment.format]
    if format_.is_export or len(content) > format_.size_limit:
        return readers.read(assignment, content, language)
    text = decode(content) if isinstance(content, bytes) else content
    if GARBLED.search(text):  # only its bytes can tell
        return readers.read(assignment, content, language)
    return _reader(assignment, text, language)()


@lru_cache(CAPACITY)
def _reader(assignment: Assignment, text: str, language: str) -> Callable[[], SourceFile]:
    """Each text has a lock of its own, so a thread waits only for work that it needs itself."""
    lock = threading.Lock()
    file: SourceFile | None = None

    def read_once() -> SourceFile:
        nonlocal file
        with lock:
            file = file or readers.read(assignment, text, language)
            return file

    return read_once
