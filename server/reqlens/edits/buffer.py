"""A file's text with what it holds, and a change to that text."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from reqlens.model import SourceFile, Span
from reqlens.text.decoding import line_starts


@dataclass(frozen=True)
class Buffer:
    """A file as it stands in the editor or on disk, which may be newer than the index."""

    text: str
    file: SourceFile

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number] if 0 <= number < len(self.lines) else ""


@dataclass(frozen=True)
class Edit:
    """Replaces a stretch of text. New line ends are `\\n`, whatever the file uses."""

    path: str
    span: Span
    text: str
    more_lines: int = 0
    """The span's end is so many lines further down."""

    def taken_back(self, buffer: Buffer) -> Edit | None:
        """For an insertion: removes its text from the place nearest to where it was put."""
        starts = line_starts(buffer.lines)
        near = starts[min(self.span.line, len(starts) - 1)] + self.span.start
        found = (match.start() for match in re.finditer(re.escape(self.text), buffer.text))
        if (at := min(found, key=lambda at: abs(at - near), default=None)) is None:
            return None
        first, last = (bisect_right(starts, end) - 1 for end in (at, at + len(self.text)))
        span = Span(first, at - starts[first], at + len(self.text) - starts[last])
        return Edit(self.path, span, "", last - first)
