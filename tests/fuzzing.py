"""Damages sample files, and checks what the readers make of them.

    python tests/fuzzing.py SECONDS [FOLDER ...]

The folders add their files to the fixtures. Each finding is saved in build/fuzzing/.
"""

import io
import itertools
import logging
import random
import re
import sys
import time
import zipfile
from collections import defaultdict
from pathlib import Path

import msgspec

from project import FIXTURES
from reqlens.config import Config
from reqlens.sources import places, readers
from reqlens.sources.discovery import Discovery
from reqlens.sources.formats.spreadsheets import csv_rows
from reqlens.sources.readers import FORMATS, Assignment
from reqlens.text.decoding import decode

SPLINTERS = [
    *(text.encode() for text in "\n\r\t []{}()<>\"':;,|#*&!%@`~\\-😀\u2028\x0c\x00\x85\ufeffİß²"),
    b"\xff", b"\xff\xfe", b"---\n", b"```", b"- ", b">>>", b"\\ud800", b"&#0;", b"{\\rtf1\\u", b"null",
    b"9" * 5000, b"1e999", b"<<: ", b"? ", b"!!binary ", b"&a ", b"*a", b"REQ-1", b"tags: ",
]  # fmt: skip
LARGEST_SAMPLE = 20_000
SLOW_SECONDS = 1.5


def samples(*folders):
    """Pairs of how a file is read and its bytes. Each CSV and ReqIF file also comes zipped."""
    for folder in folders:
        for assignment, entry in Discovery(folder, Config()).walk():
            if 0 < entry.stat().st_size <= LARGEST_SAMPLE:
                path, data = assignment.path, Path(entry.path).read_bytes()
                yield assignment, data
                if assignment.format == "reqif":
                    yield Assignment(f"{path}z", "reqifz"), zipped({"a.reqif": data})
                elif assignment.format == "csv":
                    yield Assignment(f"{path}.xlsx", "xlsx"), workbook(decode(data))


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def workbook(csv):
    from xlsxwriter import Workbook

    with Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for line, row in csv_rows(csv, max(",;", key=csv.count), strict=False):
            sheet.write_row(line, 0, row)
    return stream.getvalue()


def damaged(data, other, chance):
    """Inserts, cuts, repeats or swaps a few stretches. `other` is a sample to splice from."""
    if data.startswith(b"PK") and chance.random() < 0.8:
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice([name for name in members if "theme" not in name])
        return zipped(members | {name: damaged(members[name], other, chance)})
    for _ in range(chance.randint(1, 6)):
        pattern = chance.choice([rb"(?s).", rb"\w+|\W", rb".*\n?", rb'"[^"]*"|\d+|(?s:.)'])
        pieces, foreign = (re.findall(pattern, text) or [b""] for text in (data, other))
        start = chance.randrange(len(pieces))
        stretch = slice(start, start + chance.choice([0, 1, 1, 2, 5, len(pieces)]))
        pieces[stretch] = chance.choice([
            [],
            [chance.choice(SPLINTERS)],
            [chance.choice(SPLINTERS)[:20] * chance.choice([2, 3, 3000])],
            [chance.choice(pieces)],
            foreign[chance.randrange(len(foreign)) :][:5],
            pieces[stretch][:5] * chance.choice([2, 2, 300]),
        ])  # fmt: skip
        data = b"".join(pieces)[: 10 * LARGEST_SAMPLE]
    return data


def flaws(assignment, data):
    """What is wrong with the reading of any bytes at all."""
    file = readers.read(assignment, data, "english")
    if "reqlens failed" in file.skipped:
        yield file.skipped
    try:
        msgspec.msgpack.encode(file)
    except UnicodeError:
        yield "it cannot be cached"
    if FORMATS[assignment.format].is_export:
        return
    lines = decode(data).split("\n")
    tags = [tag for artifact in file.artifacts for tag in artifact.tags]
    for found in (*file.artifacts, *file.citations, *file.problems, *tags):
        span = found.span
        if not (0 <= span.line < len(lines) and 0 <= span.start <= span.end):
            yield f"a {type(found).__name__} lies outside the file"
        elif span.start > len(lines[span.line]):
            yield f"a {type(found).__name__} lies outside its line"
    for artifact in file.artifacts:
        if not 0 <= artifact.first_line <= artifact.line <= artifact.last_line < len(lines):
            yield "an artifact does not hold its own name"
    if any(citation.owner >= len(file.artifacts) for citation in file.citations):
        yield "a citation has no owner"


def main(seconds, *folders):
    logging.disable()
    by_sort = defaultdict(list)
    for assignment, data in samples(FIXTURES, FIXTURES / "formats", *map(Path, folders)):
        file = readers.read(assignment, data, "english")
        if file.artifacts:
            by_sort[file.format, places.suffix(assignment.path)].append((assignment, data))
    chance, seen, end = random.Random(), set(), time.monotonic() + float(seconds)
    for count in itertools.count(1):
        (assignment, data), (_, other) = chance.choices(chance.choice([*by_sort.values()]), k=2)
        data, started = damaged(data, other, chance), time.monotonic()
        found = [*flaws(assignment, data)]
        found += ["slow"] * (time.monotonic() - started > SLOW_SECONDS)
        for finding in {(assignment.format, flaw[:70]) for flaw in found} - seen:
            seen.add(finding)
            saved = FIXTURES.parent / "build" / "fuzzing" / str(count) / assignment.path
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(data)
            print(*finding, saved, sep=": ", flush=True)
        if time.monotonic() > end:
            print(f"{count:,} files of {len(by_sort)} sorts, {len(seen)} findings")
            sys.exit(bool(seen))


if __name__ == "__main__":
    main(*sys.argv[1:])
