"""Reads a trace matrix from a CSV file or a workbook."""

import re
from collections.abc import Iterator
from pathlib import Path

from reqlens import limits
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact
from reqlens.sources import relations
from reqlens.sources.formats import spreadsheets
from reqlens.sources.formats.spreadsheets import Rows
from reqlens.sources.reading import Unreadable
from reqlens.text.decoding import decode
from reqlens.trace.link import Answer

_SOURCE = ("source", "sourceid", "requirement", "requirementid", "req", "reqid", "from", "usecase")
_TARGET = ("target", "targetid", "to", "code", "artifact", "file", "implementation", "test")
_STATE = ("state", "verdict", "answer", "linked", "link")
_VERDICTS = {
    **dict.fromkeys(("", "accepted", "accept", "declared", "yes", "true", "1", "x"), True),
    **dict.fromkeys(("rejected", "reject", "no", "false", "0"), False),
}
_NOT_DECISIONS = ("suggested", "candidate", "disputed", "inactive", "external")


def read_matrix(file: Path, catalog: Catalog) -> list[Answer]:
    """Raises, naming every bad row, unless all rows can be used."""
    answers: dict[frozenset[str], tuple[Answer, int]] = {}
    complaints = []
    for line, source, target, state in _entries(file):
        try:
            if state not in _VERDICTS:
                raise ReqlensError(f"{state!r} is neither accepted nor rejected.")
            for first in _artifacts(catalog, source):
                for second in _artifacts(catalog, target):
                    answer = first, second, _VERDICTS[state]
                    earlier, at = answers.setdefault(
                        frozenset((first.id, second.id)), (answer, line)
                    )
                    if earlier[2] != answer[2]:
                        raise ReqlensError(f"It contradicts line {at + 1}.")
                    if first is second:
                        raise ReqlensError(f"{first.id} cannot be linked to itself.")
        except ReqlensError as error:
            complaints.append(f"{file}:{line + 1}: {error}")
    if complaints:
        raise ReqlensError("\n".join(["Some rows cannot be used, so none were.", *complaints]))
    return [answer for answer, _ in answers.values()]


def _artifacts(catalog: Catalog, cell: str) -> list[Artifact]:
    """A cell may list several."""
    cell = cell.removeprefix("'")
    names = (
        [cell] if lookup.matches(catalog, cell) else [n.strip() for n in re.split(r"[,;\n]", cell)]
    )
    return [lookup.find(catalog, name) for name in names if name]


def _entries(file: Path) -> Iterator[tuple[int, str, str, str]]:
    for rows in _readings(file):
        for index, (_, header) in enumerate(rows[: spreadsheets.ROWS_TO_FIND_A_HEADER_IN]):
            keys = [relations.plain_key(name) for name in header]
            source, target, state, stale = (
                next((keys.index(name) for name in names if name in keys), -1)
                for names in (_SOURCE, _TARGET, _STATE, ("stale",))
            )
            if min(source, target) < 0:
                continue
            for line, row in rows[index + 1 :]:
                cells = [*(cell.strip() for cell in row), *[""] * (len(header) + 1)]
                verdict = cells[state].lower()
                # A stale link in an exported report must not come back as freshly reviewed.
                is_decision = verdict not in _NOT_DECISIONS and cells[stale].lower() != "yes"
                if cells[target] and not cells[source]:
                    yield line, "(empty)", cells[target], verdict
                elif cells[target] and row != header and is_decision:
                    yield line, cells[source], cells[target], verdict
            return
    raise ReqlensError(f"{file} has no header row with the columns `source` and `target`.")


def _readings(file: Path) -> Iterator[Rows]:
    """The file's sheets, or its rows by each possible delimiter."""
    try:
        if file.stat().st_size > limits.EXPORT_FILE_BYTES:
            raise Unreadable(f"it is larger than {limits.EXPORT_FILE_BYTES // limits.MEGABYTE} MB")
        if file.suffix.lower() == ".xlsx":
            yield from spreadsheets.workbook_sheets(file.read_bytes())
        else:
            text = decode(file.read_bytes())
            yield from (
                spreadsheets.csv_rows(text, d, strict=True) for d in spreadsheets.DELIMITERS
            )
    except (OSError, Unreadable) as error:
        raise ReqlensError(f"{file} cannot be read: {error}") from error
