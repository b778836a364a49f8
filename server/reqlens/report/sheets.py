"""The report as CSV and as a workbook. No cell is ever a formula."""

import csv
import io
import re

from reqlens.report import tables
from reqlens.report.data import Report

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r']")
_LONGEST_CELL = 32_767
_WIDEST_COLUMN, _PAGE_WIDTH = 60, 220  # characters
_LINE_HEIGHT, _HIGHEST_ROW = 15, 409  # points


def as_text(cell: str) -> str:
    """Spreadsheets run a CSV cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_csv(report: Report) -> bytes:
    stream, table = io.StringIO(), tables.matrix(report)
    rows = ([as_text(str(cell)) for cell in row] for row in (table.header, *table.rows))
    csv.writer(stream).writerows(rows)
    return stream.getvalue().encode("utf-8-sig")  # Excel needs the mark to see that it is UTF-8


def as_xlsx(report: Report) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    bold = book.add_format({"bold": True, "bg_color": "#EEF2F7", "bottom": 1})
    plain = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    for title, header, rows in _sheets(report):
        sheet, table = book.add_worksheet(title), [header, *rows]
        lengths = [[len(str(cell)) for cell in row] for row in table]
        widths = [min(_WIDEST_COLUMN, 3 + max(column)) for column in zip(*lengths, strict=True)]
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                if isinstance(cell, int):
                    sheet.write_number(number, column, cell, plain)
                elif cell or not number:
                    text = cell[:_LONGEST_CELL]
                    sheet.write_string(number, column, text, plain if number else bold)
            if (lines := max(map(_lines_of, row))) > 1:  # LibreOffice does not fit rows itself
                sheet.set_row(number, min(_LINE_HEIGHT * lines, _HIGHEST_ROW))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(header) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(-(-sum(widths) // _PAGE_WIDTH), 0)
        sheet.repeat_rows(0)
        sheet.set_footer(f"&L{report.commit}&C&A&R&P / &N")
    book.close()
    return stream.getvalue()


def _lines_of(cell: str | int) -> int:
    return sum(1 + len(line) // (_WIDEST_COLUMN - 3) for line in str(cell).split("\n"))


def _sheets(report: Report) -> list[tables.Table]:
    always = tables.summary, tables.levels, tables.coverage, tables.matrix, tables.backward_links
    others = tables.folders, tables.results, tables.changes, tables.left_out, tables.suggestions
    found = [make(report) for make in (*always, tables.faults)]
    return found + [table for make in others if (table := make(report)).rows]
