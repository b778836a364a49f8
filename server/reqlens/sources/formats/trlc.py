"""TRLC: each record is an item, whose id is its package and its name. Models are not read."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from reqlens.model import Artifact, Naming, Role, Span
from reqlens.sources import relations
from reqlens.sources.formats import fields
from reqlens.sources.reading import Reading, Unreadable
from reqlens.text.decoding import line_starts

_TOKEN = re.compile(
    r"""//.* | /\*(?s:.*?)(?:\*/|\Z)
    | (?P<quotes>'{3}|"{3})(?P<long>(?s:.*?))(?P<closed>(?P=quotes)|\Z)
    | "(?P<short>(?:[^"\\\n]|\\.)*+)" | (?P<name>[A-Za-z]\w*+(?:\.\w++)*+)
    | (?P<other>[\w.]++|\S)""",
    re.VERBOSE,
)
_TITLES, _TEXTS = ("title", "summary"), ("text", "description", "statement")

Token = re.Match[str]


@dataclass
class _Record:
    type: Token
    name: Token
    chapter: str
    end: int = 0
    values: dict[str, list[Token]] = field(default_factory=dict)


def read(reading: Reading) -> None:
    reading.format = "TRLC"
    starts = line_starts(reading.lines)

    def span_of(token: Token) -> Span:
        line = bisect_right(starts, token.start()) - 1
        return Span(line, token.start() - starts[line], token.end() - starts[line])

    tokens = [token for token in _TOKEN.finditer(reading.text) if token.lastgroup]
    if tokens and tokens[-1]["closed"] == "":
        raise Unreadable("a text that opens here is never closed", span_of(tokens[-1]).line)
    package = tokens[1][0] if [token[0] for token in tokens[:2]][:-1] == ["package"] else ""
    for record in _records(tokens):
        if not record.end:
            line = span_of(record.name).line
            reading.fail(line, "This record is never closed; later ones were not read.")
        owner = reading.add_item(_item(record, package, span_of(record.name), starts))
        reading.chapters[owner] = record.chapter
        for key, value in record.values.items():
            relation = relations.role_named(key)
            for name in (token for token in value if token["name"] not in (None, "null")):
                is_local = "." not in name[0]
                # Without the model, `Kind.Static` could be a record or a literal of an enumeration.
                is_sure = relation[0] is not Role.RELATES and _is_link_field(key, value)
                cited = f"{package}.{name[0]}" if is_local else name[0]
                reading.cite(owner, cited, span_of(name), *relation, required=is_sure)


def _records(tokens: list[Token]) -> Iterator[_Record]:
    """`Type Name { key = value … }`, alone or inside `section "Title" { … }`."""
    chapters, value = [""], list[Token]()
    record: _Record | None = None
    for index, token in enumerate(tokens):
        if record and token[0] == "}":
            record.end = token.start()
            yield record
            record = None
        elif record and token[0] == "=" and value[-1:]:
            key, value = value.pop()[0], []
            record.values[key] = value
        elif record:
            value.append(token)
        elif token[0] == "{" and index > 1 and tokens[index - 2][0] == "section":
            chapters.append(_text_of(tokens[index - 1]))
        elif token[0] == "{" and index > 1:
            record, value = _Record(tokens[index - 2], tokens[index - 1], chapters[-1]), []
        elif token[0] == "}" and chapters[1:]:
            chapters.pop()
    yield from [record] if record else []


def _item(record: _Record, package: str, span: Span, starts: list[int]) -> Artifact:
    said = {
        key: "\n".join(_text_of(token) for token in value if token[0] not in "[,]")
        for key, value in record.values.items()
        if not _is_link_field(key, value)
    }
    prose = [key for key in said if any(map(_is_string, record.values[key]))]
    title = next((said.pop(key) for key in _TITLES if key in said), "")
    text = next((said.pop(key) for key in (*_TEXTS, *prose) if key in said), "")
    item = Artifact(
        name=f"{package}.{record.name[0]}".lstrip("."),
        type=record.type[0].rpartition(".")[2],
        title=" ".join(title.split()),
        text=text,
        span=span,
        first_line=span.line,
        last_line=max(span.line, bisect_right(starts, record.end) - 1),
        naming=Naming.GLOBAL,
        inactive="" if prose else "it has no text",
    )
    for key, value in said.items():
        is_status = relations.plain_key(key) == "status"
        fields.describe(item, key, value.rpartition(".")[2] if is_status else value)
    return item


def _is_link_field(key: str, value: list[Token]) -> bool:
    return bool(relations.of_field(relations.plain_key(key))) and not any(map(_is_string, value))


def _is_string(token: Token) -> bool:
    return token.lastgroup in ("closed", "short")


def _text_of(token: Token) -> str:
    if token["long"] is None:
        return token[0] if token["short"] is None else token["short"].replace('\\"', '"')
    first, _, rest = token["long"].partition("\n")
    return f"{first}\n{dedent(rest)}".strip()
