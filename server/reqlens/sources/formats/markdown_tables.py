"""Items as the rows of a Markdown table."""

import re
from collections.abc import Container, Iterator

from reqlens.config import Columns
from reqlens.model import Field, ListStyle, Span
from reqlens.sources import places, rules
from reqlens.sources.formats import columns
from reqlens.sources.formats.columns import Cell
from reqlens.sources.formats.sections import MarkdownDocument

_RULE = re.compile(r"[ |:]*-[ |:-]*$")
_BAR = re.compile(r"(?<!\\)\|")
_REFERENCES = re.compile(r"(?:references|(?:applicable|referenced?) documents)$", re.IGNORECASE)
_CARD_WIDTH = 2
_DECORATION = re.compile(r"\]\([^()]*+\)|<a [^<>]*+>|</a>|[*`\[\]]")


def read(document: MarkdownDocument, taken: set[str], scope: str) -> None:
    """Adds the rows whose ids are not among the `taken` ones."""
    for rows in _tables(document.lines, document.reading.lines):
        if rows[0] and rows[0][0].span.line not in document.taken:
            add_rows(document, rows, taken, scope)


def add_rows(
    document: MarkdownDocument, rows: list[list[Cell]], taken: Container[str] = (), scope: str = ""
) -> None:
    reading, first = document.reading, rows[0][0].span.line
    stated = reading.group.columns if reading.group else Columns()
    mapping = columns.guess([cell.text for cell in rows[0]], stated)
    is_narrow = not any(cell.text for row in rows for cell in row[_CARD_WIDTH:])
    if not mapping and is_narrow:  # one item, with a field in each row
        filled = [row for row in rows if len(row) >= _CARD_WIDTH]
        rows = [[row[side] for row in filled] for side in range(_CARD_WIDTH)]
        mapping = columns.guess([cell.text for cell in rows[0]], stated)
    if not mapping:
        return
    form = reading.id_form
    named = [(_DECORATION.sub("", r[mapping.id].text), r) for r in rows[1:] if mapping.id < len(r)]
    likely = reading.likely_ids([name for name, _ in named if form.fullmatch(name)], rules.Form.ROW)
    # A trace matrix or a list of documents starts its rows with ids too, but cites them.
    about = places.file_name(reading.path), document.heading_above(first)
    is_matrix = any(map(places.sounds_like_matrix, about)) or bool(_REFERENCES.search(about[1]))
    for name, row in named:
        is_cited = is_matrix and not any(rules.NORMATIVE.search(cell.text) for cell in row)
        if name not in likely or name.casefold() in taken or is_cited:
            continue
        typed = row[mapping.id]
        start = typed.span.start + typed.text.find(name)
        span = Span(typed.span.line, start, start + len(name))
        row[mapping.id] = Cell(name, span if name in typed.text else typed.span)
        artifact = columns.add_row(reading, mapping, row)
        artifact.scope, artifact.may_restate = scope, is_matrix
        for at in (row[index].span for index in mapping.tags[:1] if index < len(row)):
            artifact.tag_field = Field(at.line, at.start, at.line, ListStyle.COMMAS)


def _tables(lines: list[str], in_full: list[str]) -> Iterator[list[list[Cell]]]:
    for number, line in enumerate(lines[1:], 1):
        if "|" in line and "|" in lines[number - 1] and _RULE.match(line):
            end = number + 1
            while end < len(lines) and "|" in lines[end] and not _RULE.match(lines[end]):
                end += 1
            yield [_cells(in_full[n], n) for n in (number - 1, *range(number + 1, end))]


def _cells(line: str, number: int) -> list[Cell]:
    cells, column = [], 0
    for raw in _BAR.split(line):
        start = column + min(len(raw) - len(raw.lstrip()), max(len(raw) - 1, 0))
        text = re.sub(r"<br ?/?>", "\n", raw.strip().replace("\\|", "|"))
        cells.append(Cell(text, Span(number, start, start + len(raw.strip()))))
        column += len(raw) + 1
    return cells[line.lstrip().startswith("|") :]
