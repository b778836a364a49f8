"""The report as CSV and as a workbook. No cell is ever a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from reqlens.report.data import MATRIX_HEADER, Report, percentage, place, role_of, state_of
from reqlens.sources.formats.spreadsheets import REPORT_MARK

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r']")
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60


def as_text(cell: str) -> str:
    """Spreadsheets run a CSV cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_csv(report: Report) -> bytes:
    stream = io.StringIO()
    rows = ([as_text(cell) for cell in row] for row in report.matrix_rows())
    csv.writer(stream).writerows([MATRIX_HEADER, *rows])
    return stream.getvalue().encode("utf-8-sig")  # Excel needs the mark to see that it is UTF-8


def as_xlsx(report: Report) -> bytes:
    import xlsxwriter

    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    bold = book.add_format({"bold": True, "bg_color": "#EEF2F7", "bottom": 1})
    for name, (header, rows) in _sheets(report).items():
        sheet, table = book.add_worksheet(name), [header, *rows]
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                sheet.write_string(number, column, cell[:_LONGEST_CELL], None if number else bold)
        for column in range(len(header)):
            sheet.set_column(
                column, column, min(_WIDEST_COLUMN, 3 + max(len(r[column]) for r in table))
            )
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(header) - 1)
    book.close()
    return stream.getvalue()


def _sheets(report: Report) -> dict[str, tuple[Sequence[str], Iterable[Sequence[str]]]]:
    summary = [
        ["project", report.project],
        ["commit", report.commit],
        ["requirements", str(len(report.coverage))],
    ]
    summary += [
        [name, f"{count} of {wanted} ({percentage(count, wanted)}%)"]
        for name, (count, wanted) in report.tallies().items()
    ]
    summary += [["stale links", str(sum(link.stale for link in report.links))]]
    summary += [["note", note] for note in report.notes]
    sheets: dict[str, tuple[Sequence[str], Iterable[Sequence[str]]]] = {
        "Summary": ([REPORT_MARK, ""], summary),
        "Coverage": (
            ["requirement", "title", "location", "implemented", "tested", "text"],
            (
                [a.id, a.title, a.location, row.implemented.value, row.tested.value, a.text]
                for row, a in ((row, row.requirement) for row in report.coverage)
            ),
        ),
        "Forward": (MATRIX_HEADER, report.matrix_rows()),
        "Backward": (
            ["artifact", "kind", "location", "role", "traces to", "title", "state", "stale",
             "evidence"],
            (
                [
                    x.target.id, x.target.kind.value, x.target.location, role_of(x), x.source.id,
                    x.source.title, state_of(x), "yes" if x.stale else "no", x.provenance,
                ]
                for x in sorted(report.links, key=lambda link: place(link.target))
            ),
        ),
        "Faults": (
            ["rule", "location", "message"],
            ([f.rule, f"{f.path}:{f.span.line + 1}", f.message] for f in report.faults),
        ),
    }  # fmt: skip
    if report.left_out:
        sheets["Left out"] = (
            ["item", "title", "location", "why it needs no coverage"],
            ([item.id, item.title, item.location, why] for item, why in report.left_out),
        )
    if report.suggestions:
        sheets["Suggestions (not evidence)"] = (
            ["requirement", "likely partner", "probability"],
            ([x.source.id, x.target.id, f"{x.probability:.0%}"] for x in report.suggestions),
        )
    return sheets
