"""CSV files and workbooks with one item per row."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import reduce

from reqlens import limits
from reqlens.config import Columns
from reqlens.model import line_span
from reqlens.sources import ids, leftovers, places, rules
from reqlens.sources.formats import archives, columns
from reqlens.sources.formats.columns import Cell
from reqlens.sources.reading import Reading, Unreadable

type Rows = list[tuple[int, list[str]]]
"""Each row with the line on which it starts."""

DELIMITERS = ",;\t|"
REPORT_MARK = "reqlens report"
"""The first cell of a workbook whose rows only repeat the workspace's items."""
ROWS_TO_FIND_A_HEADER_IN = 30
_OWN_CSV = "source,source title,".encode("utf-8-sig")
_NO_HEADER = "no header row names an id column and a title or text column of items"
_ADVICE = "Set `columns` for this file in reqlens.toml."
# A cell or a row that is only formatted closes itself, and takes no room.
_FILLED = re.compile(rb"""<(?:\w+:)?(?:c|row)\s[^<>]*?\br=["']([A-Za-z]*)(\d+)[^<>]*+(?<!/)>""")


def read_csv(reading: Reading) -> None:
    reading.format = "CSV"
    opening = reading.text[:20_000]
    for delimiter in DELIMITERS:
        # Tables of data can be huge, so the opening decides whether the rest is parsed.
        if _items_in(reading, csv_rows(opening, delimiter, strict=False)):
            try:
                _read_sheet(reading, csv_rows(reading.text, delimiter, strict=True))
            except Unreadable as error:
                reading.fail(error.line, f"This file was not read: {error}.")
                reading.skipped = str(error)
                return
            break
    else:
        _report_if_specifying(
            reading, [(n, re.split("[,;\t|]", x)) for n, x in enumerate(opening.split("\n"))]
        )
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


def _items_in(reading: Reading, rows: Rows) -> tuple[int, columns.ColumnMap] | None:
    """The header's place and meaning, if the rows below it are items."""
    if not (found := _find_header(rows, _stated_columns(reading))):
        return None
    index, mapping = found
    names = [row[mapping.id].strip() for _, row in rows[index + 1 :][:50] if mapping.id < len(row)]
    is_stated = reading.id_pattern and any(re.fullmatch(reading.id_pattern, n) for n in names)
    return (
        found if reading.group or is_stated or _holds_items(reading.path, mapping, names) else None
    )


def _read_sheet(reading: Reading, rows: Rows) -> None:
    if not (found := _items_in(reading, rows)):
        _report_if_specifying(reading, rows)
        return
    index, mapping = found
    header, body = rows[index][1], rows[index + 1 :]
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


def _report_if_specifying(reading: Reading, rows: Rows) -> None:
    """A row with an id and the wording of a requirement, in a table that was not read."""
    for line, row in rows[:ROWS_TO_FIND_A_HEADER_IN] if not reading.group else ():
        name = next((c for cell in row if ids.is_numbered(c := cell.strip(' "'))), "")
        if name and any(rules.NORMATIVE.search(cell) for cell in row):
            message = f"{name} looks like an item, but was not read: {_NO_HEADER}. {_ADVICE}"
            reading.miss(line_span(line), message, unless=name)
            return


def _explain_if_empty(reading: Reading) -> None:
    if not reading.artifacts:
        reading.skipped = _NO_HEADER
        is_matrix = reading.data.startswith(_OWN_CSV) or places.sounds_like_matrix(
            places.stem(reading.path)
        )
        if reading.group:
            reading.fail(0, f"No items were read: {_NO_HEADER}. {_ADVICE}")
        elif places.names_requirements(reading.path) and not (reading.problems or is_matrix):
            leftovers.report_file(reading, f"{_NO_HEADER}. {_ADVICE[:-1]}")
