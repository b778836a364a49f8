"""Keeps a report from replacing any file but an earlier report."""

import re
from contextlib import suppress
from pathlib import Path

from reqlens import limits
from reqlens.errors import ReqlensError
from reqlens.report.tables import MATRIX_HEADER
from reqlens.sources.reading import Unreadable

_SIGNATURE = re.compile(
    rb'\A(?:\xef\xbb\xbf)?%b|\A\{\s*"commit": "[^"]*",\s*"coverage": \{'
    % ",".join(MATRIX_HEADER[:5]).encode()
    + rb'|UTC by reqlens \d|\A<svg [^>]*viewBox="0 0 640 380" font-family'
)
_HEAD_BYTES = 50_000


def refuse_to_overwrite(path: Path) -> None:
    if path.is_file() and path.stat().st_size and not _is_a_report(path):
        raise ReqlensError(
            f"{path} is no report of reqlens, and was left alone. Name another file."
        )


def _is_a_report(path: Path) -> bool:
    from reqlens.sources.formats import spreadsheets

    with suppress(OSError, Unreadable), path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        if not head.startswith(b"PK"):
            return bool(_SIGNATURE.search(head))
        first = next(spreadsheets.workbook_sheets(head + stream.read(limits.EXPORT_FILE_BYTES)), [])
        return spreadsheets.is_report(first)
    return False
