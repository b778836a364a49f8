"""CSV files and workbooks with one item per row."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import reduce

from reqlens import limits
from reqlens.config import Columns
from reqlens.model import line_span
from reqlens.sources import ids, places
from reqlens.sources.formats import archives, columns
from reqlens.sources.formats.columns import Cell
from reqlens.sources.reading import Reading, Unreadable

Rows = list[tuple[int, list[str]]]
"""Each row with the line on which it starts."""

DELIMITERS = ",;\t|"
REPORT_MARK = "reqlens report"
"""The first cell of a workbook whose rows only repeat the workspace's items."""
ROWS_TO_FIND_A_HEADER_IN = 30
# A cell or a row that is only formatted closes itself, and takes no room.
_FILLED = re.compile(rb"""<(?:\w+:)?(?:c|row)\s[^<>]*?\br=["']([A-Za-z]*)(\d+)[^<>]*+(?<!/)>""")


def read_csv(reading: Reading) -> None:
    reading.format = "CSV"
    opening = reading.text[:20_000]
    stated = _stated_columns(reading)
    for delimiter in DELIMITERS:
        if _find_header(csv_rows(opening, delimiter, strict=False), stated):
            _read_sheet(reading, csv_rows(reading.text, delimiter, strict=True))
            break
    _explain_if_empty(reading)


def read_workbook(reading: Reading) -> None:
    reading.format = "xlsx"
    for rows in workbook_sheets(reading.data):
        if is_report(rows):
            reading.skipped = "it is a report that reqlens made"
            return
        _read_sheet(reading, rows)
    _explain_if_empty(reading)


def is_report(first_sheet: Rows) -> bool:
    return bool(first_sheet) and first_sheet[0][1][:1] == [REPORT_MARK]


def csv_rows(text: str, delimiter: str, *, strict: bool) -> Rows:
    csv.field_size_limit(limits.EXPORT_FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows: Rows = []
    line = 0
    for row in reader:
        rows.append((line, row))
        line = reader.line_num
    # A quote that is never closed swallows all later rows into the last cell.
    if strict and rows and rows[-1][1] and rows[-1][1][-1].count("\n") > 1:
        last_cell = rows[-1][1][-1].replace('"', '""')
        if text.endswith(last_cell):
            raise Unreadable("a quote that opens in this row is never closed", rows[-1][0])
    return rows


def workbook_sheets(data: bytes) -> Iterator[Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    for part in archives.members(data, ".xml"):
        _check_size(part)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield [(number, [_as_typed(cell) for cell in row]) for number, row in enumerate(rows)]
    except CalamineError as error:
        raise Unreadable(f"it is not a readable workbook ({error})") from error


def _check_size(sheet: bytes) -> None:
    """One far-off cell would make the library allocate the whole rectangle."""
    cells = _FILLED.findall(sheet)
    width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    height = max((int(row[:12]) for row in {row for _, row in cells}), default=0)
    if max(width, 1) * height > limits.SHEET_CELLS:
        raise Unreadable(f"one of its sheets spans more than {limits.SHEET_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    """A is 1 and AA is 27."""
    return reduce(lambda number, letter: 26 * number + letter % 32, letters[:12], 0)


def _as_typed(value: object) -> str:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return text.replace("\r\n", "\n")


def _stated_columns(reading: Reading) -> Columns:
    return reading.group.columns if reading.group else Columns()


def _find_header(rows: Rows, stated: Columns) -> tuple[int, columns.ColumnMap] | None:
    for index, (_, row) in enumerate(rows[:ROWS_TO_FIND_A_HEADER_IN]):
        if mapping := columns.guess(row, stated):
            return index, mapping
    return None


def _read_sheet(reading: Reading, rows: Rows) -> None:
    found = _find_header(rows, _stated_columns(reading))
    if not found:
        return
    index, mapping = found
    header, body = rows[index][1], rows[index + 1 :]
    names = [row[mapping.id].strip() for _, row in body[:50] if mapping.id < len(row)]
    if not reading.group and not _holds_items(reading.path, mapping, names):
        return
    for line, row in body:
        cells = [Cell(text.strip(), line_span(line)) for text in row]
        cells += [Cell("", line_span(line))] * (len(header) - len(row))
        has_text = any(cells[index].text for index in mapping.text)
        if row == header or not (has_text or any(cells[index].text for index in mapping.title)):
            continue
        if cells[mapping.id].text:
            columns.add_row(reading, mapping, cells)
        elif has_text:
            reading.warn(line, f"This row was not read: its {header[mapping.id]!r} cell is empty.")


def _holds_items(path: str, mapping: columns.ColumnMap, names: Sequence[str]) -> bool:
    """Tells an export from any other table with an id and a name."""
    if re.search(r"matrix|rtm(?![a-z])", places.file_name(path), re.IGNORECASE):
        return False
    return (
        mapping.from_tracker
        or mapping.names_requirements
        or places.sounds_like_specification(path)
        or places.kind_of_folder(path) is not None
        or any(ids.is_numbered(name) and ids.kind_of(name) for name in names)
    )


def _explain_if_empty(reading: Reading) -> None:
    if not reading.artifacts:
        reading.skipped = "no header row names an id column and a title or text column of items"
        if reading.group:
            reading.fail(0, f"No items were read: {reading.skipped}. Set `columns` for this file.")
