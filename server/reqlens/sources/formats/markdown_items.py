"""Many items in one document: under headings, in bullets or paragraphs, or as table rows."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from reqlens.model import SPECIFYING, Kind, Span
from reqlens.sources import ids, places, rules
from reqlens.sources.formats import markdown_tables, outline, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_GAP = r"(?:[\s:：–—】]|-(?!\d|(?<=: -) +\d))*+"
"""What parts an id from its text. It never takes the sign of a number."""
_BULLET = r"(?:[-*+o•]|\d+\.) +(?:\[.\] )?"
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+\.) ")
_BRACKETED = re.compile(
    rf"\*\*(?P<id>{ids.NUMBERED}): (?P<title>\[)\*\* *(?P<text>.*?)(?:\*\*\]|$)"
)
_SPEAKS_OF_IT = re.compile(r" [a-z]")
_CLOSING_BRACKET = re.compile(r" *\*\*\] *\*\*(?s:.*)")
_LEAST_PLAIN_BULLETS = 3
_ABOUT_CHANGES = re.compile(r"change-?log|release.?notes", re.IGNORECASE)


@dataclass(frozen=True)
class _Forms:
    id_first: re.Pattern[str]
    id_last: re.Pattern[str]
    bold: re.Pattern[str]
    plain: re.Pattern[str]


@lru_cache
def _forms(id_pattern: str, bold: str) -> _Forms:
    id_ = f"(?P<id>{id_pattern or ids.NUMBERED})"
    patterns = (
        rf"(?:\d[\d.]*\s+)?[*_`\[【]*{id_}[*_`\]]*(?:[:–—\s]|\.(?!\d)|(?={ids.CJK}|】)|$)"
        rf"[\s*]*+{_GAP}(?P<title>.*)",
        rf"(?P<title>.*\S)(?: +[(\[]| +\{{#| *（){id_}[)\]}}）]$",
        # Some teams tick an item off with an X for its code, and another for its test.
        rf"[\s>]*+(?:{_BULLET} *)?X{{0,2}}(?:{bold})\[?{id_}\]?"
        rf"(?:[\s:：.–—-]{_GAP}(?P<title>[^*]*?))?:?(?:{bold}){_GAP}(?P<text>.*)",
        rf"\s*+(?:{_BULLET})?[`\[【]?{id_}(?:[`\]]:? |::? | [–—-] "
        rf"|[\t】]|(?={ids.CJK})|\]?$| (?=(?:[<\[(]\w+[>\])] )?[A-Z][a-z]|~~))"
        rf"{_GAP}(?P<text>.*)",
    )
    return _Forms(*map(re.compile, patterns))


def read(document: MarkdownDocument, scope: str = "") -> None:
    reading = document.reading
    if _ABOUT_CHANGES.search(places.file_name(reading.path)):
        reading.own_lines = []
        return
    forms = _forms(reading.id_pattern, document.bold)
    found = _likely(document, _under_headings(document))
    for form in (forms.bold, *[forms.plain] * document.has_plain_ids):
        # An overview that lists the ids again cites them; the fuller form defines them.
        taken = {section.name.casefold() for section in found}
        found += _likely(document, _in_lines(document, form), but=taken)
    _add_all(document, sorted(found, key=lambda section: section.first_line), scope)
    markdown_tables.read(document, {section.name.casefold() for section in found}, scope)
    if not reading.artifacts:
        read_plain(document, scope)


def read_plain(document: MarkdownDocument, scope: str = "") -> None:
    """Most ids that are not bold cite. They define only in a file whose name says so."""
    reading, name = document.reading, places.stem(document.reading.path)
    is_meant = reading.id_pattern and reading.group
    if not (is_meant or places.sounds_like_specification(name)) or places.sounds_like_matrix(name):
        return
    is_numbered = re.search(r"\d", name) and ids.kind_of(name)
    if is_numbered or places.kind_of_folder(reading.path) in (Kind.USE_CASE, Kind.WORK_ITEM):
        return  # the file is one item
    found = list(_in_lines(document, _forms(reading.id_pattern, document.bold).plain))
    if not reading.id_pattern:
        found = [s for s in found if s.lead and ids.kind_of(s.name) in SPECIFYING]
    if reading.id_pattern or len(found) >= _LEAST_PLAIN_BULLETS:
        _add_all(document, found, scope)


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
    return {section.name for section in _likely(document, _under_headings(document))}


def opens_with_id(line: str) -> bool:
    found = _forms("", "").id_first.match(line.lstrip("#-*> "))
    return bool(found and ids.kind_of(found["id"]))


def _under_headings(document: MarkdownDocument) -> Iterator[Section]:
    forms = _forms(document.reading.id_pattern, document.bold)
    for heading in document.headings:
        if found := forms.id_first.match(heading.text) or forms.id_last.match(heading.text):
            start, end = found.span("id")
            yield Section(
                name=found["id"],
                title=found["title"].strip("* "),
                span=Span(heading.line, heading.column + start, heading.column + end),
                first_line=heading.line,
                body=heading.line + 1,
                end=heading.end,
                may_restate=found.re is forms.id_last
                or heading.text.endswith(f"{{#{found['id']}}}")
                or _speaks_of_it(found),
            )


def _in_lines(document: MarkdownDocument, form: re.Pattern[str]) -> Iterator[Section]:
    for number, line in enumerate(document.lines):
        opening = form.match(line)
        for found in filter(
            None, [opening, *_bracketed(line, opening.end("id") if opening else 0)]
        ):
            title = found.groupdict().get("title") or ""
            yield Section(
                name=found["id"],
                title="" if title.strip() == "[" else title,
                lead=found["text"]
                if found is not opening
                else document.reading.lines[number][found.start("text") :],
                span=Span(number, *found.span("id")),
                first_line=number,
                body=number + 1,
                end=len(document.lines),
                may_restate="title" not in found.re.groupindex or _speaks_of_it(found),
                quoted=line.startswith(">"),
            )


def _bracketed(line: str, start: int) -> Iterable[re.Match[str]]:
    """`**ID: [** text **]**` may stand anywhere in a line."""
    return _BRACKETED.finditer(line, start) if ": [**" in line else ()


def _speaks_of_it(found: re.Match[str]) -> bool:
    """As `REQ-1 is done` does, and `REQ-1: done` and `REQ-1 Stop` do not."""
    return bool(_SPEAKS_OF_IT.match(found.string, found.end("id")))


def _likely(
    document: MarkdownDocument, sections: Iterator[Section], but: set[str] | None = None
) -> list[Section]:
    free = (s for s in sections if s.first_line not in document.taken)
    found = [s for s in free if s.name.casefold() not in (but or ())]
    likely = document.reading.likely_ids([s.name for s in found], rules.Form.SECTION)
    return [section for section in found if section.name in likely]
