"""Reads files that no editor has open, and edits them. Every other byte stays as it was."""

import re
from collections.abc import Sequence
from pathlib import Path

from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.text.decoding import codec_of, decode
from reqlens.trace.contents import Contents
from reqlens.writing import replace_file

_LINE_END = re.compile(r"\r\n|\r|\n")
_BYTE_ORDER_MARK = "\ufeff"


def read(contents: Contents, path: str) -> Buffer:
    try:
        text = decode((contents.root / path).read_bytes())
    except OSError as error:
        raise ReqlensError(f"{path} cannot be read: {error.strerror}") from error
    if not (file := contents.read(path, text)):
        raise ReqlensError(f"{path} is not read: {contents.discovery.assign(path)}.")
    return Buffer(text, file)


def edited(text: str, edits: Sequence[Edit]) -> str:
    """New lines end as the line that they are put into does."""
    ends = list(_LINE_END.finditer(text))
    starts = [text.startswith(_BYTE_ORDER_MARK), *(end.end() for end in ends)]
    for edit in sorted(edits, key=lambda e: (e.span.line, e.span.start), reverse=True):
        line_end = ends[min(edit.span.line, len(ends) - 1)][0] if ends else "\n"
        first, last = (
            starts[line] if line < len(starts) else len(text)
            for line in (edit.span.line, edit.span.line + edit.more_lines)
        )
        new = edit.text.replace("\n", line_end)
        text = text[: first + edit.span.start] + new + text[last + edit.span.end :]
    return text


def apply(root: Path, path: str, edits: Sequence[Edit], made_for: str) -> None:
    replace_file(root / path, encoded(root, path, edits, made_for))


def encoded(root: Path, path: str, edits: Sequence[Edit], made_for: str) -> bytes:
    """The file's new content. `made_for` is the text that the edits were made for."""
    data = (root / path).read_bytes() if (root / path).exists() else b""
    if decode(data) != made_for:
        raise ReqlensError(f"{path} has changed meanwhile, and was left alone.")
    codec = codec_of(data)
    try:
        return edited(data.decode(codec), edits).encode("utf_8" if data.isascii() else codec)
    except UnicodeError as error:
        raise ReqlensError(
            f"{path} was left alone: its encoding, {codec}, cannot hold the new text."
        ) from error
