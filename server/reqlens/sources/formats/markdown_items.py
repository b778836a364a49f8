"""Many items in one Markdown file: under headings, in bullets, or as table rows."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from reqlens.model import SPECIFYING, Kind, Span
from reqlens.sources import ids, places
from reqlens.sources.formats import markdown_tables, outline, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_GAP = r"(?:[\s:–—]|-(?!\d|(?<=: -) +\d))*+"
"""What parts an id from its text. It never takes the sign of a number."""
_ID_FIRST = re.compile(
    rf"(?:\d[\d.]* +)?[*_`\[]*(?P<id>{ids.NUMBERED})[*_`\]]*(?:[:.–—]|\s|$)"
    rf"[\s*]*+{_GAP}(?P<title>.*)"
)
_ID_LAST = re.compile(rf"(?P<title>.*\S) +(?:[(\[]|\{{#)(?P<id>{ids.NUMBERED})[)\]}}]$")
_BOLD_ID = re.compile(
    rf"[\s>]*+(?:(?:[-*+]|\d+\.) +(?:\[.\] )?)?(?:\*\*|__)\[?(?P<id>{ids.NUMBERED})\]?"
    rf"(?:[\s:.–—-]{_GAP}(?P<title>[^*]*?))?:?(?:\*\*|__){_GAP}(?P<text>.*)"
)
_PLAIN_ID = re.compile(
    rf"\s*(?:[-*+]|\d+\.) +(?:\[.\] )?[`\[]?(?P<id>{ids.NUMBERED})"
    rf"(?:[`\]]:? |: | [–—-] ){_GAP}(?P<text>.+)"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.) ")
_LEAST_PLAIN_BULLETS = 3
_ABOUT_CHANGES = re.compile(r"change-?log|release.?notes", re.IGNORECASE)


def read(document: MarkdownDocument, scope: str = "") -> None:
    reading = document.reading
    if _ABOUT_CHANGES.search(places.file_name(reading.path)):
        return
    headed = _credible(document, list(_under_headings(document)))
    # An overview that lists the ids again cites them; the fuller form defines them.
    taken = {section.name.casefold() for section in headed}
    bulleted = [s for s in _in_bullets(document, _BOLD_ID) if s.name.casefold() not in taken]
    found = sorted(headed + _credible(document, bulleted), key=lambda section: section.first_line)
    _add_all(document, found, scope)
    markdown_tables.read(document, {section.name.casefold() for section in found}, scope)
    if not reading.artifacts:
        _add_all(document, _in_plain_bullets(document), scope)


def _add_all(document: MarkdownDocument, found: list[Section], scope: str) -> None:
    lines, headed = document.lines, [heading.line for heading in document.headings]
    around: list[Section] = []
    for section, following in zip(found, [*found[1:], None], strict=False):
        start, next_item = section.first_line, following.first_line if following else len(lines)
        index = bisect_left(headed, start)
        next_heading = headed[index] if index < len(headed) else len(lines)
        if _LIST_ITEM.match(lines[start]) and next_heading != start:
            section.end = sections.end_of_bullet(lines, start, next_item)
            if lines[section.end - 1].rstrip().endswith(":"):  # it leads into what follows
                section.end = max(section.end, min(next_heading, next_item))
        elif next_heading != start:
            below = range(start + 1, min(next_heading, next_item))
            section.end = next((n for n in below if outline.is_underline(lines[n])), below.stop)
        while around and around[-1].end <= start:
            around.pop()
        if around:
            around[-1].inner.append(range(start, section.end))
        around.append(section)
    for section in found:
        section.scope = scope
        sections.add(document, section)


def ids_in_headings(document: MarkdownDocument) -> set[str]:
    return {section.name for section in _credible(document, list(_under_headings(document)))}


def _under_headings(document: MarkdownDocument) -> Iterator[Section]:
    for heading in document.headings:
        found = _ID_FIRST.match(heading.text) or _ID_LAST.match(heading.text)
        if found and ids.is_numbered(found["id"]):
            start, end = found.span("id")
            yield Section(
                name=found["id"],
                title=found["title"].strip("* "),
                span=Span(heading.line, heading.column + start, heading.column + end),
                first_line=heading.line,
                body=heading.line + 1,
                end=heading.end,
                may_restate=found.re is _ID_LAST or heading.text.endswith(f"{{#{found['id']}}}"),
            )


def _in_plain_bullets(document: MarkdownDocument) -> list[Section]:
    """Most such lists cite. They define only in a file whose name says that it specifies."""
    path = document.reading.path
    name = places.stem(path)
    if not places.sounds_like_specification(name) or places.sounds_like_matrix(name):
        return []
    is_numbered = re.search(r"\d", name) and ids.kind_of(name)
    if is_numbered or places.kind_of_folder(path) in (Kind.USE_CASE, Kind.WORK_ITEM):
        return []  # the file is one item
    found = [s for s in _in_bullets(document, _PLAIN_ID) if ids.kind_of(s.name) in SPECIFYING]
    return found if len(found) >= _LEAST_PLAIN_BULLETS else []


def _in_bullets(document: MarkdownDocument, form: re.Pattern[str]) -> Iterator[Section]:
    for number, line in enumerate(document.lines):
        if (found := form.match(line)) and ids.is_numbered(found["id"]):
            yield Section(
                name=found["id"],
                title=found.groupdict().get("title") or "",
                lead=document.reading.lines[number][found.start("text") :],
                span=Span(number, *found.span("id")),
                first_line=number,
                body=number + 1,
                end=len(document.lines),
                may_restate=form is _PLAIN_ID,
            )


def _credible(document: MarkdownDocument, found: list[Section]) -> list[Section]:
    """Leaves out words that only look like ids, such as `Step1` or a lone `GPT-4`."""
    reading = document.reading
    expected = reading.group is not None or places.sounds_like_specification(reading.path)
    sizes = Counter(ids.family(section.name) for section in found)

    def is_credible(name: str) -> bool:
        signs = expected, sizes[ids.family(name)] > 1, bool(re.search("[-_]", name))
        return ids.kind_of(name) is not None or sum(signs) >= (2 if name[:2].isupper() else 3)

    return [section for section in found if is_credible(section.name)]
