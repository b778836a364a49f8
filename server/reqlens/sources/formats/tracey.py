"""tracey: a paragraph or block quote that opens with `r[name]`, or `r[name+2]` once revised."""

import re
from collections.abc import Container

from reqlens.model import Kind, Naming, Span
from reqlens.sources.formats import fields, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section

USUAL_PREFIX = "r"
NAME = r"(?P<name>[A-Za-z][\w-]*+(?:\.[\w-]++)*+)(?:\+(?P<revision>\d{1,9}))?"
_DEFINITION = re.compile(
    rf"(?P<quote>> ?)?(?P<prefix>[a-z\d]{{1,12}})\[{NAME}(?P<options>(?: \w+=[^\s\]]+)*+)\](?: |$)"
)


def scope_of(prefix: str) -> str:
    """Each specification of a project has a prefix of its own."""
    return "" if prefix == USUAL_PREFIX else prefix


def read(document: MarkdownDocument) -> None:
    lines = document.lines
    found = {
        number: rule
        for number, line in enumerate(lines)
        if "[" in line and (rule := _DEFINITION.match(line)) and _opens_a_block(lines, number)
        and (rule["prefix"] == USUAL_PREFIX or "." in rule["name"])
    }  # fmt: skip
    for number, rule in found.items():
        section = Section(
            name=rule["name"],
            revision=rule["revision"] or "1",
            lead=document.reading.lines[number][rule.end() :],
            span=Span(number, *rule.span("name")),
            first_line=number,
            body=number + 1,
            end=_end_of(document.reading.lines, number, found),
            kind=Kind.REQUIREMENT,
            naming=Naming.GLOBAL,
            scope=scope_of(rule["prefix"]),
            type=f"{rule['prefix']}[]",
            quoted=bool(rule["quote"]),
        )
        item = document.reading.artifacts[sections.add(document, section)]
        for option in rule["options"].split():
            fields.describe(item, *option.split("=", 1))


def _opens_a_block(lines: list[str], number: int) -> bool:
    above = lines[number - 1] if number else ""
    return not above.strip("> ") or above[0] == "#" or lines[number][0] == ">" != above[0]


def _end_of(lines: list[str], start: int, found: Container[int]) -> int:
    """The line after the paragraph or the block quote."""
    is_quoted = lines[start][0] == ">"
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if number in found or not line.strip() or (line[0] == "#" and not is_quoted):
            return number
    return len(lines)
