"""spec-kit: `specs/<feature>/spec.md` and `tasks.md`. Ids start afresh in every feature."""

import re

from reqlens.model import Kind, Role, Span
from reqlens.sources import places
from reqlens.sources.formats import markdown_items, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

_FILE = re.compile(r"(?:^|/)specs/(\d+-[^/]+)/.*\.md$", re.IGNORECASE)
_STORY = re.compile(r"(User Story (\d+))[\s:–—-]*(.*?)(?:\(Priority.*)?$", re.IGNORECASE)
_TASK = re.compile(r"\s*[-*] \[.\] \**(T\d+[a-z]?)\**:? +((?:\[\w+\] *)*)(.*)")
_STORY_LABEL = re.compile(r"US\d+")
_PATH = re.compile(r"(?<![\w./-])[\w.-]+(?:/[\w.-]+)+\.\w+")
_PLACEHOLDER = re.compile(
    r"\[(?:specific capability|key interaction|data requirement|behavior|measurable metric"
    r"|brief title|user satisfaction metric|business metric)",
    re.IGNORECASE,
)


def read(document: MarkdownDocument) -> None:
    reading = document.reading
    if not (found := _FILE.search(reading.path)):
        return
    feature = found[1]
    document.lines = ["" if _PLACEHOLDER.search(line) else line for line in document.lines]
    name = places.stem(reading.path).lower()
    if name == "tasks":
        _read_tasks(document, feature)
    elif name == "spec":
        _read_stories(document, feature)
        markdown_items.read(document, feature)
    elif (reading.path.lower().split(feature.lower())[-1]).startswith(
        ("/plan.", "/research.", "/quickstart.", "/data-model.", "/checklists/", "/contracts/")
    ):
        reading.skipped = "spec-kit's plans and checklists cite requirements but define none"


def _read_stories(document: MarkdownDocument, feature: str) -> None:
    for heading in document.headings:
        if story := _STORY.match(heading.text):
            section = Section(
                name=f"US{story[2]}",
                title=story[3],
                span=Span(heading.line, heading.column, heading.column + story.end(1)),
                first_line=heading.line,
                body=heading.line + 1,
                end=heading.end,
                kind=Kind.USE_CASE,
                scope=feature,
            )
            sections.add(document, section)


def _read_tasks(document: MarkdownDocument, feature: str) -> None:
    reading = document.reading
    for number, line in enumerate(document.lines):
        if not (task := _TASK.match(line)):
            continue
        section = Section(
            name=task[1],
            title=task[3],
            span=Span(number, *task.span(1)),
            first_line=number,
            body=number + 1,
            end=sections.end_of_bullet(document.lines, number, len(document.lines)),
            kind=Kind.WORK_ITEM,
            scope=feature,
        )
        owner = sections.add(document, section)
        for story in _STORY_LABEL.finditer(line, *task.span(2)):
            span = Span(number, *story.span())
            reading.cite(owner, story[0], span, Role.IMPLEMENTS, required=True)
        for path in _PATH.finditer(line, task.start(3)):
            reading.cite_file(owner, path[0], Span(number, *path.span()), required=False)
