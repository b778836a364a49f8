"""Kiro: `.kiro/specs/<feature>/`. A criterion's id is its requirement's number and its own."""

import re

from reqlens.model import Field, Kind, ListStyle, Role, Span
from reqlens.sources import criteria
from reqlens.sources.formats import outline, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_FILE = re.compile(r"(?:^|/)\.kiro/specs/(.+)/(\w+)\.md$", re.IGNORECASE)
# The word before the number is translated in some projects.
_REQUIREMENT = re.compile(r"((?:[^\W\d]+[ -]?)?(\d+))(?![\d.]\d)[\s:：.–—-]*(.*)")
_CRITERION = re.compile(r"(?:(?P<of>\d+)\.)?(?P<own>\d+)(?(of)[.)]?|[.)]) +(?P<text>.*)")
_TASK = re.compile(r"\s*[-*] \[.\]\*? +(\d+(?:\.\d+)*)\.? +(.*)")
_PREFIXED = re.compile(r"R\d")


def read(document: MarkdownDocument) -> None:
    if not (found := _FILE.search(document.reading.path)):
        return
    feature, name = found[1], found[2].lower()
    if name == "requirements":
        for heading in document.headings:
            _read_requirement(document, heading, feature)
    elif name == "bugfix":
        _read_bugfix(document, feature)
    elif name == "tasks":
        _read_tasks(document, feature)
    else:
        document.reading.skipped = (
            "of Kiro's files, only requirements, bug fixes and tasks define items"
        )


def _read_requirement(document: MarkdownDocument, heading: outline.Heading, feature: str) -> None:
    found = _REQUIREMENT.match(heading.text)
    if not found or heading.level not in (2, 3):
        return
    numbered = [
        (number, criterion)
        for number in range(heading.line + 1, heading.end)
        if (criterion := _CRITERION.match(document.lines[number]))
        and criterion["of"] in (None, found[2])
    ]
    if found[1].isdigit() and not (numbered and heading.level == 3):
        return  # a numbered chapter
    following = [number for number, _ in numbered[1:]] + [heading.end]
    extents = [
        range(number, sections.end_of_bullet(document.lines, number, stop))
        for (number, _), stop in zip(numbered, following, strict=False)
    ]
    below = range(heading.line + 1, extents[0].start if extents else heading.end)
    headings = [range(n, n + 1) for n in below if document.lines[n].startswith("#")][-1:]
    story = Section(
        name=found[2],
        title=found[3],
        span=Span(heading.line, heading.column, heading.column + found.end(1)),
        first_line=heading.line,
        body=heading.line + 1,
        end=heading.end,
        inner=headings + extents,
        kind=Kind.REQUIREMENT,
        scope=feature,
    )
    sections.add(document, story)
    for (_, criterion), extent in zip(numbered, extents, strict=True):
        owner = _add_criterion(document, criterion, story.name, extent, feature)
        document.reading.nest(owner, story.name)


def _read_bugfix(document: MarkdownDocument, feature: str) -> None:
    lines = document.lines
    found = [(n, c) for n, line in enumerate(lines) if (c := _CRITERION.match(line)) and c["of"]]
    following = [number for number, _ in found[1:]] + [len(lines)]
    for (number, criterion), stop in zip(found, following, strict=False):
        extent = range(number, sections.end_of_bullet(lines, number, stop))
        owner = _add_criterion(document, criterion, criterion["of"], extent, feature)
        if re.search("current|defect", document.heading_above(number), re.IGNORECASE):
            document.reading.artifacts[owner].inactive = "it describes the defect"


def _add_criterion(
    document: MarkdownDocument, found: re.Match[str], of: str, extent: range, feature: str
) -> int:
    section = Section(
        name=f"{of}.{found['own']}",
        lead=document.reading.lines[extent.start][found.start("text") :],
        span=Span(extent.start, 0, found.end("own")),
        first_line=extent.start,
        body=extent.start + 1,
        end=extent.stop,
        kind=Kind.REQUIREMENT,
        scope=feature,
    )
    return sections.add(document, section)


def _read_tasks(document: MarkdownDocument, feature: str) -> None:
    lines = document.lines
    tasks = [(number, task) for number, line in enumerate(lines) if (task := _TASK.match(line))]
    following = [number for number, _ in tasks[1:]] + [len(lines)]
    for (number, task), next_task in zip(tasks, following, strict=False):
        section = Section(
            name=f"task-{task[1]}",
            title=task[2],
            span=Span(number, *task.span(1)),
            first_line=number,
            body=number + 1,
            end=sections.end_of_bullet(lines, number, next_task),
            kind=Kind.WORK_ITEM,
            scope=feature,
        )
        _add_task(document, section)


def _add_task(document: MarkdownDocument, section: Section) -> None:
    reading, lines = document.reading, document.lines
    earlier = len(reading.citations)
    owner = sections.add(document, section)
    # `R4.1` would pass for an id of its own.
    reading.citations[earlier:] = [
        citation for citation in reading.citations[earlier:] if not _PREFIXED.match(citation.name)
    ]
    for number in range(section.first_line, section.end):
        for label in criteria.LABEL_IN_TASK.finditer(lines[number]):
            reading.link_fields.append(Field(number, label.end(), number, ListStyle.COMMAS))
            for name, span in criteria.listed(lines[number], label.end(), number):
                reading.cite(owner, name, span, Role.IMPLEMENTS, required=True)
