"""A file's text with what it holds, and a change to that text."""

from dataclasses import dataclass
from functools import cached_property

from reqlens.model import SourceFile, Span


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
    """Replaces a stretch of one line. New line ends are `\\n`, whatever the file uses."""

    path: str
    span: Span
    text: str
