"""OpenFastTrace: a line that holds only `type~name~revision`, titled by the heading above it."""

import re
from bisect import bisect_left, bisect_right

from reqlens.model import Naming, Role, Span
from reqlens.sources.formats import outline, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_ID_LINE = re.compile(r"`{0,2}(([A-Za-z]+~\w[\w.-]*)~(\d+))(?:`{1,2}(?! *[,:a-z])|\s*(?:<.*)?$)")
_FORWARD = re.compile(
    r"[\s*+`-]*(?P<type>[A-Za-z]+) *--> *(?P<needs>[A-Za-z]+(?: *, *[A-Za-z]+)*) *: *"
    r"(?P<id>[A-Za-z]+~(?P<name>\w[\w.-]*)~(?P<revision>\d+))"
)


def read(document: MarkdownDocument) -> None:
    lines = document.lines
    found = [
        (n, id_) for n, line in enumerate(lines) if "~" in line and (id_ := _ID_LINE.match(line))
    ]
    forwards = [
        (n, m) for n, line in enumerate(lines) if "-->" in line and (m := _FORWARD.match(line))
    ]
    if not (found or forwards):
        return
    heading_lines = [heading.line for heading in document.headings]
    starts = [*sorted(number for number, _ in found + forwards), len(lines)]
    for number, id_ in found:
        next_item = starts[bisect_right(starts, number)]
        index = bisect_left(heading_lines, number)
        heading = document.headings[index - 1] if index else None
        between = lines[heading.line + 1 : number] if heading else []
        if any(line.strip() and not outline.is_underline(line) for line in between):
            heading = None
        section = Section(
            name=id_[2],
            revision=id_[3],
            title=heading.text if heading else "",
            span=Span(number, *id_.span(1)),
            first_line=heading.line if heading else number,
            body=number + 1,
            end=min([next_item, *heading_lines[index : index + 1]]),
            naming=Naming.GLOBAL,
            type=id_[2].partition("~")[0],
        )
        sections.add(document, section)
    for number, forward in forwards:
        _add_forward(document, number, forward)


def _add_forward(document: MarkdownDocument, number: int, found: re.Match[str]) -> None:
    """`arch --> dsn : req~a~1` stands for an item `arch~a~1` that covers it and needs `dsn`."""
    section = Section(
        name=f"{found['type']}~{found['name']}",
        revision=found["revision"],
        title=f"Forwards {found['id']}",
        span=Span(number, *found.span("type")),
        first_line=number,
        body=number + 1,
        end=number + 1,
        naming=Naming.GLOBAL,
        type=found["type"],
    )
    reading, owner = document.reading, sections.add(document, section)
    reading.artifacts[owner].needs = tuple(re.findall(r"[A-Za-z]+", found["needs"]))
    reading.cite(owner, found["id"], Span(number, *found.span("id")), Role.REFINES, required=True)
