"""The latest readings of single files.

One edit reaches the server as a buffer, as a save and as a file event, in two threads at once.
"""

import threading
from collections import deque

from reqlens.model import SourceFile
from reqlens.sources import readers
from reqlens.sources.readers import FORMATS, Assignment
from reqlens.text.decoding import decode

CAPACITY = 32
"""File events come in batches, which hold all the files that were saved together."""

_readings: deque[tuple[object, SourceFile]] = deque(maxlen=CAPACITY)
_lock = threading.Lock()


def read(assignment: Assignment, content: bytes | str, language: str) -> SourceFile:
    """As `readers.read`, but text that was read just now is not read again."""
    format_ = FORMATS[assignment.format]
    if format_.is_export or len(content) > format_.size_limit:
        return readers.read(assignment, content, language)
    inputs = assignment, decode(content) if isinstance(content, bytes) else content, language
    with _lock:
        file = next((file for known, file in _readings if known == inputs), None)
        if not file:
            file = readers.read(*inputs)
            _readings.append((inputs, file))
        return file
