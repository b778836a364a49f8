"""StrictDoc: `.sdoc` files, and Markdown with `**UID**:` lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from reqlens.model import Artifact, Field, ListStyle, Naming, Role, Span, line_span
from reqlens.sources import relations
from reqlens.sources.formats import fields, sections
from reqlens.sources.formats.sections import MarkdownDocument, Section
from reqlens.sources.reading import Reading, joined, opening_words

_NODE = re.compile(r"\[\[?(/?[A-Z][A-Z_0-9]*)\]?\]\s*$")
_FIELD = re.compile(r"(- |  )?([A-Z][A-Za-z_0-9-]*): ?")
_MARKDOWN_UID = re.compile(r"\*\*UID(?:\*\*:|:\*\*) *`?([^\s\\`]+)", re.IGNORECASE)
_LINE_RANGE = re.compile(r"(\d{1,9}), *(\d{1,9})")
_NOT_ITEMS = frozenset({"DOCUMENT", "GRAMMAR", "TEXT", "SECTION", "DOCUMENT_FROM_FILE", "FREETEXT"})
_TEXT_FIELDS = ("STATEMENT", "DESCRIPTION", "CONTENT", "RATIONALE")
_OWN_FIELDS = (*_TEXT_FIELDS, "TITLE", "LEVEL", "RELATIONS", "REFS")

type Value = tuple[str, Span]


@dataclass
class _Node:
    tag: str
    first_line: int
    last_line: int
    values: dict[str, Value] = field(default_factory=dict)
    relations: list[dict[str, Value]] = field(default_factory=list)

    def text(self, key: str) -> str:
        return self.values[key][0] if key in self.values else ""


def read(reading: Reading) -> None:
    reading.format = "StrictDoc"
    chapters = [""]
    for node in _nodes(reading):
        if node.tag in ("DOCUMENT", "SECTION"):
            chapters.append(node.text("TITLE"))
        elif node.tag == "/SECTION" and chapters[1:]:
            chapters.pop()
        elif node.tag not in _NOT_ITEMS and not node.tag.startswith("/"):
            reading.chapters[len(reading.artifacts)] = chapters[-1]
            _add(reading, node)


def read_markdown(document: MarkdownDocument) -> None:
    if "**UID" not in document.reading.text:
        return
    following = [heading.line for heading in document.headings[1:]] + [len(document.lines)]
    for heading, end in zip(document.headings, following, strict=False):
        for number in range(heading.line + 1, end):
            if heading.level > 1 and (uid := _MARKDOWN_UID.match(document.lines[number])):
                section = Section(
                    name=uid[1],
                    title=heading.text,
                    span=Span(number, *uid.span(1)),
                    first_line=heading.line,
                    body=heading.line + 1,
                    end=end,
                    naming=Naming.GLOBAL,
                )
                sections.add(document, section)
                break


def _nodes(reading: Reading) -> Iterator[_Node]:
    node = _Node("DOCUMENT", 0, 0)
    numbered = enumerate(reading.lines)
    for number, line in numbered:
        if opening := _NODE.match(line):
            yield node
            node = _Node(opening[1], number, number)
        elif found := _FIELD.match(line):
            value = line[found.end() :].strip()
            start = line.index(value, found.end())
            span = Span(number, start, start + len(value))
            node.last_line = number
            if value == ">>>":
                value = _multiline(reading, numbered, node)
            if found[1] == "- ":
                node.relations.append({})
            if found[1] and node.relations:
                node.relations[-1][found[2]] = value, span
            else:
                earlier, at = node.values.get(found[2], ("", span))  # COMMENT may be repeated
                node.values[found[2]] = f"{earlier}\n{value}" if earlier else value, at
    yield node


def _multiline(reading: Reading, numbered: Iterator[tuple[int, str]], node: _Node) -> str:
    """Text between `>>>` and `<<<`, which may itself look like nodes."""
    text: list[str] = []
    for number, line in numbered:
        if line.rstrip() == "<<<":
            node.last_line = number
            return joined(text)
        text.append(line)
    reading.fail(node.last_line, "This >>> is never closed by <<<; later items were not read.")
    return joined(text)


def _add(reading: Reading, node: _Node) -> None:
    text = joined(node.text(key) for key in _TEXT_FIELDS if key in node.values)
    name = node.text("UID") or node.text("MID") or node.text("TITLE") or opening_words(text)
    if not name:
        return
    artifact = Artifact(
        name=name,
        alias=node.text("MID"),
        type=node.tag,
        title=node.text("TITLE"),
        text=text,
        span=node.values["UID"][1] if node.text("UID") else line_span(node.first_line),
        first_line=node.first_line,
        last_line=node.last_line,
        naming=Naming.GLOBAL if node.text("UID") else Naming.DERIVED,
    )
    for key, (value, _) in node.values.items():
        if key not in _OWN_FIELDS:
            fields.describe(artifact, key, value)
    if "TAGS" in node.values:
        _add_tags(reading.lines, artifact, *node.values["TAGS"])
    owner = reading.add_item(artifact, reading.candidate(node.text("UID"), type=node.tag))
    for relation in node.relations:
        _add_relation(reading, owner, relation)


def _add_tags(lines: list[str], artifact: Artifact, typed: str, at: Span) -> None:
    if lines[at.line][at.start : at.end] != ">>>":
        artifact.tags = fields.tags(typed.partition("\n")[0], at.line, at.start)
        artifact.tag_field = Field(at.line, len("TAGS:"), at.line, ListStyle.COMMAS)
        return
    below = range(at.line + 1, artifact.last_line + 1)
    block = takewhile(lambda number: lines[number].rstrip() != "<<<", below)
    artifact.tags = tuple(tag for n in block for tag in fields.tags(lines[n], n, 0))


def _add_relation(reading: Reading, owner: int, relation: dict[str, Value]) -> None:
    sort = relation["TYPE"][0].lower() if "TYPE" in relation else ""
    target = relation.get("VALUE") or relation.get("PATH")
    if not target:
        return
    name, span = target
    role = relations.role_named(relation["ROLE"][0])[0] if "ROLE" in relation else None
    if sort == "file":
        symbol = next((relation[k][0] for k in ("FUNCTION", "CLASS", "ID") if k in relation), "")
        reading.cite_file(
            owner, name, span, required=True, symbol=symbol, role=role or Role.IMPLEMENTS
        )
        if extent := _LINE_RANGE.fullmatch(relation.get("LINE_RANGE", ("",))[0]):
            reading.citations[-1].lines = int(extent[1]) - 1, int(extent[2]) - 1
    elif sort in ("parent", "child"):
        reading.link_fields.append(Field(span.line, len("  VALUE:"), span.line, ListStyle.COMMAS))
        if name:
            reading.cite(owner, name, span, role or Role.REFINES, sort == "child", required=True)
