"""Finds what a document's reader has passed over, though it looks as if it mattered."""

import re
from bisect import bisect_right
from functools import lru_cache

from reqlens.model import SPECIFYING, Kind, Span, line_span
from reqlens.sources import ids, places
from reqlens.sources.reading import Reading
from reqlens.sources.rules import NORMATIVE
from reqlens.text.decoding import codec_of, line_starts

_OPENING = (
    r"^(?:\|[^|\n]{0,40}+(?=\|)){0,2}?"  # the first cells of a row
    r"(?P<lead>[ \t]*+(?:(?:[-+>|#=•]++|\d++[.)]|[*o]++(?= )|X++(?=\*))[ \t]*+)*+)[*_`\[(\"]*+"
)
_MARKER = re.compile(
    r"^[ \t]*+(?:<!--|//|\.\.).{0,80}?(\[ *\w+ *-> *\w+~[\w.~-]+ *\]|@relation\()", re.M
)
_FENCED = re.compile(r"^[ \t>]*+(```|~~~|----$)(?s:.*?)^[ \t>]*+\1", re.MULTILINE)
GARBLED = re.compile(r"[\xa1-\xff]{4}")
_LEAST_DEMANDS = 3
_IN_FILES = "Files look like specifications, but no item was read from them."
_ADVICE = "An id belongs in a heading, in bold or in a table; an unusual one in `id-pattern`."


def report(reading: Reading) -> None:
    if places.in_test_folder(reading.path) and not reading.group:
        return
    if not any(item.kind is Kind.WORK_ITEM for item in reading.artifacts[:1]):
        earlier = len(reading.problems)
        _stray_ids(reading)
        _stray_markers(reading)
        if not reading.artifacts and not reading.problems[earlier:]:
            _specification_without_items(reading)


def report_encoding(reading: Reading) -> None:
    """No Western language has four accented letters in a row."""
    is_wanted = reading.artifacts or places.names_requirements(reading.path)
    found = is_wanted and not reading.text.isascii() and GARBLED.search(reading.text)
    if found and not codec_of(reading.data).startswith("utf"):
        message = "This text is garbled: it is neither UTF-8 nor Western. Save the file as UTF-8."
        reading.miss(line_span(reading.text.count("\n", 0, found.start())), message)


def report_file(reading: Reading, cause: str) -> None:
    message = f"This file looks like a specification, but no item was read: {cause}."
    reading.miss(line_span(0), message, unless=reading.path, cause=_IN_FILES)


def read_nothing(reading: Reading) -> None:
    """The reader of the types of file that have none."""
    reading.skipped = "reqlens has no reader for this type of file"
    report_file(reading, f"{reading.skipped}. Save it as .docx, .xlsx, CSV or ReqIF")


@lru_cache
def _opening_id(id_pattern: str) -> re.Pattern[str]:
    id_ = rf"(?:{id_pattern})(?:\.?[^\W_])*" if id_pattern else ids.NUMBERED
    return re.compile(rf"{_OPENING}(?P<id>{id_})(?![A-Za-z\d_~/-]|\.\w)(?P<rest>.*)", re.M)


def _stray_ids(reading: Reading) -> None:
    """A line that opens with an id cites it, unless no such item exists anywhere."""
    lines, text = reading.own_lines, "\n".join(reading.own_lines)
    starts = line_starts(lines)
    read = {item.line for item in reading.artifacts} | {c.span.line for c in reading.citations}
    own = {item.name for item in reading.artifacts}
    families = set(map(ids.family, own))
    for found in _opening_id(reading.id_pattern).finditer(text):
        name, number = found["id"], bisect_right(starts, found.start()) - 1
        if number in read or name in own or not (reading.id_pattern or ids.is_numbered(name)):
            continue
        is_headed = "#" in found["lead"] or not found["rest"].strip("*_`]): ")
        said = " ".join(lines[number : number + (3 if is_headed else 1)])
        is_known = ids.kind_of(name) in SPECIFYING or ids.family(name) in families
        is_likely = reading.id_pattern or is_known
        is_expected = is_likely and places.sounds_like_specification(reading.path)
        is_worded = NORMATIVE.search(said) and (is_likely or re.match(r"[A-Z]{2}.*[-_]\d", name))
        if is_worded or (is_expected and len(said.split()) > _LEAST_DEMANDS):
            span = Span(
                number, found.start("id") - starts[number], found.end("id") - starts[number]
            )
            message = f"{name} looks like an item, but was not read as one. {_ADVICE}"
            cause = f"Lines of {reading.path} look like items, but were not read. {_ADVICE}"
            reading.miss(span, message, unless=name, cause=cause)


def _stray_markers(reading: Reading) -> None:
    if "->" not in reading.text and "@relation" not in reading.text:
        return
    text = _FENCED.sub(lambda example: "\n" * example[0].count("\n"), reading.text)
    cause = 'Markers in documents are read only if reqlens.toml gives the file `kind = "code"`.'
    for found in _MARKER.finditer(text):
        line = text.count("\n", 0, found.start())
        reading.miss(line_span(line), f"This marker was not read. {cause}", cause=cause)


def _specification_without_items(reading: Reading) -> None:
    path = reading.path
    is_named = places.names_requirements(path) and not places.is_front_page(path)
    if is_named or places.sounds_like_specification(path):
        demands = [
            word for word in NORMATIVE.findall("\n".join(reading.own_lines)) if word != "must"
        ]
        if len(demands) >= (1 if is_named else _LEAST_DEMANDS):
            report_file(reading, "its requirements have no ids")
