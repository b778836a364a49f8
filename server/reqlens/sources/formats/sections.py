"""Items that are a stretch of a Markdown document, with fields typed as `Label: value` lines."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from reqlens.model import Artifact, Field, Kind, ListStyle, Naming, Span
from reqlens.sources import meaning, relations
from reqlens.sources.formats import fields, outline
from reqlens.sources.reading import Reading, joined

_LABELLED = re.compile(r"\s*(?:[-*+] )?[*_]{0,2}([A-Za-z][A-Za-z _-]{1,18}?)[*_]{0,2}:[*_]{0,2}")
BULLET = re.compile(r"\s*[-*+](?: +|$)")


@dataclass
class MarkdownDocument:
    reading: Reading
    lines: list[str]
    """Without examples."""
    bold: str = r"\*\*|__"
    has_plain_ids: bool = False
    """An id that opens a paragraph defines an item, even if it is not bold."""
    taken: set[int] = field(default_factory=set)
    """The lines of the items that another dialect has found."""

    def read_dialects(self, readers: Mapping[str, Callable[[MarkdownDocument], None]]) -> bool:
        """One file may mix them. Returns whether it has any item."""
        found, artifacts = [], self.reading.artifacts
        for name, reader in readers.items():
            earlier = len(artifacts)
            reader(self)
            found += [name] * (len(artifacts) > earlier)
            for item in artifacts[earlier:]:
                self.taken.update(range(item.first_line, item.last_line + 1))
        self.reading.format = " and ".join(found)
        return bool(found)

    @cached_property
    def headings(self) -> list[outline.Heading]:
        return outline.headings(self.lines)

    def heading_above(self, line: int) -> str:
        """For a line that is a heading itself, the one that it stands under."""
        index = bisect_right(self.headings, line, key=lambda heading: heading.line)
        nearest = self.headings[index - 1] if index else None
        return (nearest.parent if nearest.line == line else nearest.text) if nearest else ""


@dataclass(kw_only=True)
class Section:
    name: str
    span: Span
    first_line: int
    body: int
    """The line on which its text starts."""
    end: int
    """The line after it."""
    title: str = ""
    lead: str = ""
    """Text on the same line as the id."""
    kind: Kind | None = None
    naming: Naming = Naming.FREE
    may_restate: bool = False
    scope: str = ""
    revision: str = ""
    type: str = ""
    quoted: bool = False
    """Its lines open with `>`, which is no part of its text."""
    inner: list[range] = field(default_factory=list)
    """The lines of the items inside it, in order."""


def add(document: MarkdownDocument, section: Section) -> int:
    reading = document.reading
    artifact = Artifact(
        name=section.name,
        title=section.title.strip(),
        text="",
        span=section.span,
        first_line=section.first_line,
        last_line=max(section.span.line, section.end - 1),
        naming=section.naming,
        may_restate=section.may_restate,
        scope=section.scope,
        revision=section.revision,
        type=section.type,
    )
    candidate = reading.candidate(section.name, by_format=section.kind, type=section.type)
    owner = reading.add_item(artifact, candidate)
    reading.chapters[owner] = document.heading_above(section.first_line)
    text = [section.lead]
    starts = [section.body, *(lines.stop for lines in section.inner)]
    ends = [*(lines.start for lines in section.inner), section.end]
    for number, end in zip(starts, ends, strict=True):
        while number < end:
            after = _take_field(document, owner, number, end, is_led_into=_leads_in(text))
            if after == number and not outline.is_underline(document.lines[number]):
                text.append(_unquoted(reading.lines[number], section))
            number = max(after, number + 1)
    artifact.text = joined(text)
    return owner


def _unquoted(line: str, section: Section) -> str:
    return line.removeprefix(">").removeprefix(" ") if section.quoted else line


def _leads_in(text: list[str]) -> bool:
    """Whether a sentence that ends in a colon stands above, with only its list between."""
    last = next((x for x in reversed(text[-50:]) if x.strip() and not BULLET.match(x)), "")
    return last.rstrip(" *_").endswith(":") and len(last.split()) > 2


def _take_field(
    document: MarkdownDocument, owner: int, number: int, end: int, *, is_led_into: bool
) -> int:
    """Reads the field on a line, if there is one, and returns the first line that is no text.

    A label such as `Requirements:` or `Status:` may also lead into words that matter.
    """
    reading, lines = document.reading, document.lines
    if not (label := _LABELLED.match(lines[number])):
        return number
    artifact, key = reading.artifacts[owner], relations.plain_key(label[1])
    parts = _values(lines, number, label.end(), end)
    value, after = " ".join(text for text, _ in parts).strip(), parts[-1][1].line + 1
    place = Field(number, label.end(), after - 1, ListStyle.COMMAS)
    if relation := relations.of_field(key):
        reading.link_fields.append(place)
        for text, at in parts:
            fields.cite_ids(reading, owner, text, at, relation)
        return after if fields.holds_only_links(value) else number
    if key in fields.TAG_KEYS:
        artifact.tag_field = place
        artifact.tags = tuple(t for text, at in parts for t in fields.tags(text, at.line, at.start))
        return after if key.endswith("s") else number  # `Label: STOP` may be a button's
    if key == "needs" and artifact.revision:
        artifact.needs += tuple(re.findall(r"[A-Za-z]+", value))
        return after
    above = lines[number - 1].strip()
    is_wrapped = (
        label[0].islower() and above[-1:].isalnum() and ":" not in above and above[0] != "#"
    )
    is_text = is_wrapped or (is_led_into and (BULLET.match(lines[number]) or above))
    is_short = meaning.is_bookkeeping(key) and len(value.split()) <= 3
    if is_text or not (is_short or meaning.is_status(key, value)):
        return number
    meaning.add_field(artifact, key, value)
    return after


def _values(lines: list[str], number: int, column: int, end: int) -> list[tuple[str, Span]]:
    """What follows a label: the rest of its line, or else the bullets below it."""
    parts = [(lines[number][column:].rstrip(" \\_*"), Span(number, column, column))]
    if parts[0][0].strip():
        return parts
    below = number + 1 + (number + 1 < end and not lines[number + 1].strip())
    while below < end and (bullet := BULLET.match(lines[below])):
        label = _LABELLED.match(lines[below])
        if label and relations.of_field(relations.plain_key(label[1])):
            break  # the next field
        parts.append((lines[below][bullet.end() :], Span(below, bullet.end(), bullet.end())))
        below += 1
    return parts


def end_of_bullet(lines: list[str], number: int, stop: int) -> int:
    """The line after a list item, its wrapped text and its nested items; `stop` at the latest."""
    indent = _indent(lines[number])
    end = number + 1
    for below in range(number + 1, stop):
        line = lines[below]
        if not line.strip():
            continue
        is_wrapped = below == end and not re.match(r"\s*(?:[-*+#|]|\d+[.)] )", line)
        if _indent(line) <= indent and not is_wrapped:
            break
        end = below + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
