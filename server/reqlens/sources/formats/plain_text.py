"""One use case or requirement per text file."""

import re

from reqlens.model import Artifact, Kind, Naming, line_span
from reqlens.sources import ids, places
from reqlens.sources.formats import front_matter
from reqlens.sources.reading import Reading, joined

_NAME_LABEL = re.compile(
    r"\s*(?:use[ -]?case(?: name)?(?! id)\b:?|nome(?: del)? caso d.uso:?|anwendungsfall:?"
    r"|(?:name|title|nome|titel|titolo):)\s*(.*)",
    re.IGNORECASE,
)
_ID_LABEL = re.compile(rf"\s*(?:use[ -]?case )?id: *({ids.NUMBERED})\s*$", re.IGNORECASE)
_USE_CASE_LABEL = re.compile(
    r"^\W*(?:use[ -]?case|(?:primary |participating )?actors?\b|attor[ei]\b|akteure?\b|acteurs?\b)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"^[^#\n]*?(?:[^\W\d]{1,30},? ){4}", re.MULTILINE)
_OPENING_LINES = 8
_LONGEST_TITLE = 120


def read(reading: Reading) -> None:
    reading.format = "plain text"
    lines = _plain_lines(reading)
    name = front_matter.id_in_file_name(reading.path)
    kind = _kind(reading, name, joined(line[:500] for line in lines[: _OPENING_LINES * 2]))
    if not kind:
        reading.skipped = "neither its folder, its name nor its first lines mark it as an item"
        return
    text = [line for line in lines if line.strip()]
    if stated := next(filter(None, map(_ID_LABEL.match, text[:_OPENING_LINES])), None):
        name = stated[1]
        text.remove(stated.string)
    title = _take_title(text)
    reading.add(
        Artifact(
            name=name,
            kind=kind,
            title=" ".join(title.split()),
            text=joined(text),
            span=line_span(0),
            first_line=0,
            last_line=len(reading.lines) - 1,
            naming=Naming.FREE if stated else Naming.DERIVED,
        )
    )


def _plain_lines(reading: Reading) -> list[str]:
    if not reading.text.startswith("{\\rtf"):  # what TextEdit saves, whatever the file is called
        return reading.lines
    from striprtf.striprtf import rtf_to_text

    plain: str = rtf_to_text(reading.text, errors="replace")
    return plain.encode(errors="replace").decode().split("\n")


def _kind(reading: Reading, name: str, opening: str) -> Kind | None:
    if reading.group:
        return reading.group.kind
    if places.is_front_page(reading.path):
        return None
    is_id = ids.is_numbered(name)
    by_name = ids.kind_of(name) if is_id else None
    by_folder = places.kind_of_folder(reading.path)
    if len(_USE_CASE_LABEL.findall(opening)) >= (1 if is_id or by_folder else 2):
        return by_name or Kind.USE_CASE
    if not _SENTENCE.search(opening):  # such as pip's requirements/dev.txt
        return None
    return by_name or by_folder or (Kind.REQUIREMENT if is_id and name.isupper() else None)


def _take_title(lines: list[str]) -> str:
    """Takes out a labelled name, or a short first line that is no sentence."""
    for index, line in enumerate(lines[:2]):
        if label := _NAME_LABEL.match(line):
            del lines[index]
            return label[1] or (lines.pop(index) if lines[index:] else "")
    is_heading = len(lines) > 1 and len(lines[0]) <= _LONGEST_TITLE
    if is_heading and not re.search(r"[.,;]\s*$|\b(?:shall|must)\b", lines[0]):
        return lines.pop(0)
    return ""
