"""Sphinx-Needs, in reStructuredText and MyST.

Directive and link names are set in `conf.py`, which is never run. So any directive with an `:id:`
is an item, and any option whose values are known ids is a link.
"""

import re
from textwrap import dedent

from reqlens import limits
from reqlens.model import Artifact, Field, ListStyle, Naming, Span
from reqlens.sources import ids, relations
from reqlens.sources.formats import fields, openfasttrace
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading, Unreadable, joined

_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+?)::(?: +(.*))?$")
_FENCED_DIRECTIVE = re.compile(r"\s*(`{3,}|:{3,}|~{3,})\{([\w-]+)\} *(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(?= |$)")
_LITERAL = frozenset(
    {"code", "code-block", "sourcecode", "literalinclude", "parsed-literal", "raw"}
)
_TOO_DEEP = f"its directives are nested more than {limits.NESTING} deep"
_NOT_NEEDS = frozenset({"needextend", "needimport", "needservice"})


def read_rst(reading: Reading) -> None:
    lines = _without_examples(reading.typed_lines)
    starts = {
        number: found
        for number, line in enumerate(lines)
        if (found := _DIRECTIVE.match(line)) and found[1] not in _NOT_NEEDS
    }
    blocks = {
        number: (found[2] or "", _block_end(reading.typed_lines, number))
        for number, found in starts.items()
    }
    _read_blocks(reading, lines, blocks, {number: found[1] for number, found in starts.items()})
    reading.format = "Sphinx-Needs"
    if not reading.artifacts:
        reading.format = "OpenFastTrace"
        openfasttrace.read(MarkdownDocument(reading, lines))


def read_myst(document: MarkdownDocument) -> None:
    lines = document.lines
    blocks: dict[int, tuple[str, int]] = {}
    types: dict[int, str] = {}
    unclosed: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        if found := _FENCED_DIRECTIVE.match(line):
            unclosed.append((number, found[1]))
            if len(unclosed) > limits.NESTING:
                raise Unreadable(_TOO_DEEP, number)
            if found[2] not in _NOT_NEEDS:
                blocks[number], types[number] = (found[3], len(lines)), found[2]
        elif unclosed and line.strip() == unclosed[-1][1]:
            start, _ = unclosed.pop()
            if start in blocks:
                blocks[start] = blocks[start][0], number
    _read_blocks(document.reading, lines, blocks, types)


def _read_blocks(
    reading: Reading, lines: list[str], blocks: dict[int, tuple[str, int]], types: dict[int, str]
) -> None:
    """`blocks` gives each directive's title and end by its first line."""
    options = {start: _options(lines, start, end) for start, (_, end) in blocks.items()}
    needs = [start for start in blocks if "id" in options[start] or ids.kind_of(types[start])]
    for position, start in enumerate(needs):
        title, end = blocks[start]
        body = max([start, *(place.last_line for place in options[start].values())]) + 1
        own_lines = set(range(body, end))
        # A title may be wrapped over the lines before the first option.
        wrapped = lines[start + 1 : min((p.line for p in options[start].values()), default=0)]
        title = " ".join([title, *map(str.strip, wrapped)])
        for inner in needs[position + 1 :]:
            if inner >= end:
                break
            own_lines -= set(range(inner, blocks[inner][1] + (lines[inner].lstrip()[0] != ".")))
        text = dedent("\n".join(reading.lines[number] for number in sorted(own_lines)))
        heading = types[start], title.strip()
        _add_need(reading, lines, range(start, end), heading, joined([text]), options[start])


def _add_need(
    reading: Reading,
    lines: list[str],
    extent: range,
    heading: tuple[str, str],
    text: str,
    options: dict[str, Field],
) -> None:
    type_, title = heading

    def parts(key: str) -> list[tuple[str, Span]]:
        place = options.get(key)
        numbers = range(place.line, place.last_line + 1) if place else ()
        starts = ((n, place.column if place and n == place.line else 0) for n in numbers)
        return [(lines[n][column:], Span(n, column, column)) for n, column in starts]

    def values(key: str) -> list[tuple[str, Span]]:
        return [v for text, at in parts(key) for v in fields.values(text, at.line, at.start)]

    stated = values("id")
    name, span = stated[0] if stated else (title, Span(extent.start, 0, len(lines[extent.start])))
    if not name:
        return
    owner = reading.add(
        Artifact(
            name=name,
            kind=reading.kind(name, type_=type_),
            type=type_,
            title=title,
            text=text,
            span=span,
            first_line=extent.start,
            last_line=max(extent.start, extent.stop - 1),
            naming=Naming.GLOBAL if stated else Naming.DERIVED,
            revision=next((value for value, _ in values("version")), ""),
            tags=tuple(t for v, at in values("tags") for t in fields.tags(v, at.line, at.start)),
            tag_field=options.get("tags"),
        )
    )
    for key, place in options.items():
        if key not in ("id", "tags"):
            typed = " ".join(value for value, _ in parts(key))
            if key != "version":
                fields.describe(reading.artifacts[owner], key, typed)
            if relation := relations.of_field(key):
                reading.link_fields.append(place)
            for value, at in parts(key):
                fields.cite_ids(reading, owner, value, at, relation)


def _options(lines: list[str], start: int, end: int) -> dict[str, Field]:
    options: dict[str, Field] = {}
    last: Field | None = None
    for number in range(start + 1, end):
        line = lines[number]
        if found := _OPTION.match(line):
            last = Field(number, found.end(), number, ListStyle.COMMAS)
            options[relations.plain_key(found[1])] = last
        elif not line.strip() or (last and _indent(line) <= _indent(lines[last.line])):
            break
        elif last:
            last.last_line = number
    return options


def _without_examples(lines: list[str]) -> list[str]:
    """Empties literal blocks and comments."""
    kept = list(lines)
    for number, line in enumerate(kept):
        bare = line.strip()
        directive = _DIRECTIVE.match(line)
        if directive and _indent(line) > 4 * limits.NESTING:
            raise Unreadable(_TOO_DEEP, number)
        is_comment = not directive and (bare == ".." or bare.startswith(".. "))
        if directive[1] in _LITERAL if directive else is_comment or bare.endswith("::"):
            end = _block_end(kept, number)
            kept[number + 1 : end] = [""] * (end - number - 1)
    return kept


def _block_end(lines: list[str], start: int) -> int:
    """The line after the last one that is indented below `start`."""
    indent, end = _indent(lines[start]), start + 1
    for number in range(start + 1, len(lines)):
        if lines[number].strip():
            if _indent(lines[number]) <= indent:
                break
            end = number + 1
    return end


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
