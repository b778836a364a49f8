"""OpenSpec: `openspec/specs/<capability>/spec.md`. A requirement's name is its only id."""

import re

from reqlens.model import Kind, Naming, Span
from reqlens.sources.formats import sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_FOLDER = re.compile(r"(?:^|/)openspec/(?:specs/(.+)/spec\.md$)?", re.IGNORECASE)
_REQUIREMENT = re.compile(r"Requirement: *(\S.*)", re.IGNORECASE)


def read(document: MarkdownDocument) -> None:
    reading = document.reading
    if not (found := _FOLDER.search(reading.path)):
        return
    if not found[1]:
        reading.skipped = "only openspec/specs holds OpenSpec's current requirements"
        return
    for heading in document.headings:
        if requirement := _REQUIREMENT.match(heading.text):
            start, end = requirement.span(1)
            section = Section(
                name="-".join(re.findall(r"\w+", requirement[1].lower())) or requirement[1],
                title=requirement[1],
                span=Span(heading.line, heading.column + start, heading.column + end),
                first_line=heading.line,
                body=heading.line + 1,
                end=heading.end,
                kind=Kind.REQUIREMENT,
                naming=Naming.GLOBAL,
                scope=found[1],
            )
            sections.add(document, section)
