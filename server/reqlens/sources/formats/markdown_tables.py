"""Items as the rows of a Markdown table."""

import re
from collections.abc import Iterator

from reqlens.config import Columns
from reqlens.model import Field, ListStyle, Span
from reqlens.sources import ids, places
from reqlens.sources.formats import columns
from reqlens.sources.formats.columns import Cell
from reqlens.sources.formats.sections import MarkdownDocument

_RULE = re.compile(r"[ |:]*-[ |:-]*$")
_BAR = re.compile(r"(?<!\\)\|")
_DECORATION = re.compile(r"\]\([^()]*+\)|<a [^<>]*+>|</a>|[*`\[\]]")


def read(document: MarkdownDocument, taken: set[str], scope: str) -> None:
    """Adds the rows whose ids are not among the `taken` ones."""
    reading = document.reading
    stated = reading.group.columns if reading.group else Columns()
    for first, rows in _tables(document.lines, reading.lines):
        mapping = columns.guess([cell.text for cell in rows[0]], stated)
        if not mapping or _is_matrix(document, first):
            continue
        for row in rows[1:]:
            if mapping.id >= len(row):
                continue
            typed = row[mapping.id]
            name = _DECORATION.sub("", typed.text)
            if ids.is_numbered(name) and name.casefold() not in taken:
                start = typed.span.start + typed.text.find(name)
                span = Span(typed.span.line, start, start + len(name))
                row[mapping.id] = Cell(name, span if name in typed.text else typed.span)
                artifact = columns.add_row(reading, mapping, row)
                artifact.scope = scope
                for index in mapping.tags[:1]:
                    if index < len(row):
                        at = row[index].span
                        artifact.tag_field = Field(at.line, at.start, at.line, ListStyle.COMMAS)


def _is_matrix(document: MarkdownDocument, line: int) -> bool:
    """A trace matrix starts its rows with ids too, but cites them."""
    above = [heading.text for heading in document.headings if heading.line < line][-1:]
    return any(map(places.sounds_like_matrix, [places.file_name(document.reading.path), *above]))


def _tables(lines: list[str], in_full: list[str]) -> Iterator[tuple[int, list[list[Cell]]]]:
    for number, line in enumerate(lines[1:], 1):
        if "|" in line and "|" in lines[number - 1] and _RULE.match(line):
            end = number + 1
            while end < len(lines) and "|" in lines[end] and not _RULE.match(lines[end]):
                end += 1
            yield number - 1, [_cells(in_full[n], n) for n in (number - 1, *range(number + 1, end))]


def _cells(line: str, number: int) -> list[Cell]:
    cells, column = [], 0
    for raw in _BAR.split(line):
        start = column + min(len(raw) - len(raw.lstrip()), max(len(raw) - 1, 0))
        text = re.sub(r"<br ?/?>", "\n", raw.strip().replace("\\|", "|"))
        cells.append(Cell(text, Span(number, start, start + len(raw.strip()))))
        column += len(raw) + 1
    return cells[line.lstrip().startswith("|") :]
