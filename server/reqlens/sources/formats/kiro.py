"""Kiro: `.kiro/specs/<feature>/`. A criterion's id is its requirement's number and its own."""

import re
from collections.abc import Iterator

from reqlens.model import Field, Kind, ListStyle, Role, Span
from reqlens.sources.formats import outline, sections
from reqlens.sources.formats.sections import Document, Section

_FILE = re.compile(r"(?:^|/)\.kiro/specs/(.+)/(\w+)\.md$", re.IGNORECASE)
# The word before the number is translated in some projects.
_REQUIREMENT = re.compile(r"([^\W\d]+[ -]?(\d+))(?![\d.]\d)[\s:：.–—-]*(.*)")
_CRITERION = re.compile(r"(?:\d+\.)?(\d+)[.)]? +(.*)")
_TASK = re.compile(r"\s*[-*] \[.\]\*? +(\d+(?:\.\d+)*)\.? +(.*)")
_TASK_LINKS = re.compile(r"\s*[-*] +[_*]+[^\W\d_][^:_*]*:(?=[\sR\d])")
_NUMBERS = re.compile(r"R?(\d+(?:\.\d+)?)(?: ?[–—-] ?R?(\d+(?:\.\d+)?))?")
_LONGEST_RANGE = 50


def read(document: Document) -> None:
    if not (found := _FILE.search(document.reading.path)):
        return
    feature, name = found[1], found[2].lower()
    if name == "requirements":
        for heading in document.headings:
            _read_requirement(document, heading, feature)
    elif name == "tasks":
        _read_tasks(document, feature)
    else:
        document.reading.skipped = "of Kiro's files, only requirements and tasks define items"


def numbers(line: str, number: int, start: int) -> Iterator[tuple[str, Span]]:
    """The ids in a list such as `3.1, 4.2-4.4`."""
    for found in _NUMBERS.finditer(line, start):
        span = Span(number, *found.span())
        head, _, first = found[1].rpartition(".")
        other_head, _, last = (found[2] or found[1]).rpartition(".")
        if head == other_head and len(last) < 9 and 0 < int(last) - int(first[:9]) < _LONGEST_RANGE:
            prefix = f"{head}." if head else ""
            yield from ((f"{prefix}{n}", span) for n in range(int(first), int(last) + 1))
        else:
            yield from ((name, span) for name in found.groups() if name)


def _read_requirement(document: Document, heading: outline.Heading, feature: str) -> None:
    found = _REQUIREMENT.match(heading.text)
    if not found or heading.level not in (2, 3):
        return
    criteria = [
        (number, criterion)
        for number in range(heading.line + 1, heading.end)
        if (criterion := _CRITERION.match(document.lines[number]))
    ]
    inner = [h.line for h in document.headings if heading.line < h.line < heading.end]
    story = Section(
        name=found[2],
        title=found[3],
        span=Span(heading.line, heading.column, heading.column + found.end(1)),
        first_line=heading.line,
        body=heading.line + 1,
        end=min([heading.end, *inner, *(number for number, _ in criteria)]),
        kind=Kind.REQUIREMENT,
        scope=feature,
    )
    sections.add(document, story)
    for number, criterion in criteria:
        section = Section(
            name=f"{story.name}.{criterion[1]}",
            lead=document.reading.lines[number][criterion.start(2) :],
            span=Span(number, 0, criterion.end(1)),
            first_line=number,
            body=number + 1,
            end=sections.end_of_bullet(document.lines, number),
            kind=Kind.REQUIREMENT,
            scope=feature,
        )
        owner = sections.add(document, section)
        document.reading.cite(owner, story.name, section.span, Role.REFINES, required=True)


def _read_tasks(document: Document, feature: str) -> None:
    reading, lines = document.reading, document.lines
    tasks = [(number, task) for number, line in enumerate(lines) if (task := _TASK.match(line))]
    following = [number for number, _ in tasks[1:]] + [len(lines)]
    for (number, task), next_task in zip(tasks, following, strict=False):
        section = Section(
            name=f"task-{task[1]}",
            title=task[2],
            span=Span(number, *task.span(1)),
            first_line=number,
            body=number + 1,
            end=min(next_task, sections.end_of_bullet(lines, number)),
            kind=Kind.WORK_ITEM,
            scope=feature,
        )
        owner = sections.add(document, section)
        for below in range(section.body, section.end):
            if label := _TASK_LINKS.match(lines[below]):
                reading.link_fields.append(Field(below, label.end(), below, ListStyle.COMMAS))
                for name, span in numbers(lines[below], below, label.end()):
                    reading.cite(owner, name, span, Role.IMPLEMENTS, required=True)
