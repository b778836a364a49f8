"""The one owner of the differences between the client's URIs and positions and ours."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from reqlens.model import Span

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def split_lines_as_editors_do() -> None:
    """pygls also splits at form feeds and U+2028, which puts later edits on the wrong line."""
    TextDocument.lines = property(lambda document: _LINE.findall(document.source))  # type: ignore[method-assign, assignment]


def file_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path else None


def relative(file: PurePath, root: PurePath) -> str | None:
    """The workspace's name for a file, or None if it lies outside."""
    if not file.is_relative_to(root) or ".." in file.parts:
        return None
    return "/".join(file.relative_to(root).parts)


class Positions:
    def __init__(self, encoding: str) -> None:
        self._codec, self._width = _UNITS[encoding]

    def column(self, line: str, character: int) -> int:
        """The column, in code points, of a client's position on a line."""
        before = line.encode(self._codec, "replace")[: character * self._width]
        return len(before.decode(self._codec, "ignore"))

    def range(self, lines: Sequence[str], span: Span) -> types.Range:
        line = lines[span.line] if span.line < len(lines) else ""
        start, end = (
            len(line[:column].encode(self._codec, "replace")) // self._width
            for column in (span.start, span.end)
        )
        return types.Range(types.Position(span.line, start), types.Position(span.line, end))
