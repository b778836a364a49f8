"""One use case or requirement per text file."""

import re

from reqlens.model import Artifact, Naming, line_span
from reqlens.sources import ids, rules
from reqlens.sources.formats import front_matter, markdown_items
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading, joined

_NAME_LABEL = re.compile(
    r"\s*(?:use[ -]?case(?: name)?(?! id)\b:?|nome(?: del)? caso d.uso:?|anwendungsfall:?"
    r"|(?:name|title|nome|titel|titolo):)\s*(.*)",
    re.IGNORECASE,
)
_ID_LABEL = re.compile(rf"\s*(?:use[ -]?case )?id: *({ids.NUMBERED})\s*$", re.IGNORECASE)
_OPENING_LINES = 8
_LONGEST_TITLE = 120


def read(reading: Reading) -> None:
    reading.format = "plain text"
    lines = _plain_lines(reading)
    name = front_matter.id_in_file_name(reading.path)
    if lines is reading.lines and not reading.whole_file:
        reading.own_lines = reading.typed_lines
        markdown_items.read_plain(MarkdownDocument(reading, reading.own_lines))
        if reading.artifacts:
            return
    opening = joined(line[:500] for line in lines[: _OPENING_LINES * 2])
    candidate = reading.candidate(name, form=rules.Form.TEXT, text=opening)
    kind, rule = rules.decide(candidate)
    if not kind:
        reading.skipped = rules.explained(rule)
        return
    text = [line for line in lines if line.strip()]
    if stated := next(filter(None, map(_ID_LABEL.match, text[:_OPENING_LINES])), None):
        name = stated[1]
        text.remove(stated.string)
    title = _take_title(text)
    reading.add_item(
        Artifact(
            name=name,
            title=" ".join(title.split()),
            text=joined(text),
            span=line_span(0),
            first_line=0,
            last_line=len(reading.lines) - 1,
            naming=Naming.FREE if stated else Naming.DERIVED,
        ),
        candidate,
    )


def _plain_lines(reading: Reading) -> list[str]:
    if not reading.text.startswith("{\\rtf"):  # what TextEdit saves, whatever the file is called
        return reading.lines
    from striprtf.striprtf import rtf_to_text

    plain: str = rtf_to_text(reading.text, errors="replace")
    return plain.encode(errors="replace").decode().split("\n")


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
