"""OpenFastTrace: a line that holds only `type~name~revision`, titled by the heading above it."""

import re
from bisect import bisect_left

from reqlens.model import Kind, Naming, Span
from reqlens.sources import ids
from reqlens.sources.formats import outline, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_ID_LINE = re.compile(r"`{0,2}(([A-Za-z]+~\w[\w.-]*)~(\d+))`{0,2}\s*(?:<a .*)?$")


def read(document: MarkdownDocument) -> None:
    lines = document.lines
    found = [
        (n, id_) for n, line in enumerate(lines) if "~" in line and (id_ := _ID_LINE.match(line))
    ]
    if not found:
        return
    heading_lines = [heading.line for heading in document.headings]
    following = [number for number, _ in found[1:]] + [len(lines)]
    for (number, id_), next_item in zip(found, following, strict=True):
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
            kind=ids.kind_of(id_[2]) or Kind.REQUIREMENT,
            naming=Naming.GLOBAL,
        )
        sections.add(document, section)
