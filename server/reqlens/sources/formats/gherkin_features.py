"""Gherkin: each scenario is a test, and its tags are both labels and links."""

from collections.abc import Iterator
from typing import Any

from reqlens.model import Artifact, Field, Kind, ListStyle, Naming, Role, Span, Tag
from reqlens.sources import ids
from reqlens.sources.reading import Reading, Unreadable, joined

Node = dict[str, Any]


def read(reading: Reading) -> None:
    from gherkin.errors import ParserError
    from gherkin.parser import Parser
    from gherkin.token_scanner import TokenScanner

    reading.format = "Gherkin"
    try:
        # The leading line keeps the scanner from taking the text for the name of a file to open.
        feature = Parser().parse(TokenScanner(f"\n{reading.text}")).get("feature")
    except ParserError as error:
        first = getattr(error, "errors", [error])[0]
        line = getattr(first, "location", {}).get("line", 2) - 2
        cause = f"it is not valid Gherkin: {str(first).partition('): ')[2]}"
        raise Unreadable(cause, min(line, len(reading.lines) - 1)) from error
    for scenario, tags in _scenarios(feature, []) if feature else ():
        _add(reading, scenario, tags)


def _scenarios(parent: Node, inherited: list[Node]) -> Iterator[tuple[Node, list[Node]]]:
    tags = inherited + parent["tags"]
    for child in parent["children"]:
        if "rule" in child:
            yield from _scenarios(child["rule"], tags)
        elif "scenario" in child:
            yield child["scenario"], tags + child["scenario"]["tags"]


def _span(node: Node, skip: int, length: int) -> Span:
    start = node["location"]["column"] - 1 + skip
    return Span(node["location"]["line"] - 2, start, start + length)


def _add(reading: Reading, scenario: Node, tags: list[Node]) -> None:
    keyword = _span(scenario, 0, len(scenario["keyword"]))
    start = reading.lines[keyword.line].rfind(scenario["name"])
    span = Span(keyword.line, start, start + len(scenario["name"])) if scenario["name"] else keyword
    rows = [row for table in scenario["examples"] for row in table["tableBody"]]
    text = [scenario["description"].strip()]
    text += [step["keyword"] + step["text"] for step in scenario["steps"]]
    text += [" | ".join(cell["value"] for cell in row["cells"]) for row in rows]
    own_tags = [_span(tag, 0, 0) for tag in scenario["tags"]]
    named = [(tag["name"][1:], _span(tag, 1, len(tag["name"]) - 1)) for tag in tags]
    artifact = Artifact(
        name=scenario["name"] or scenario["keyword"],
        kind=reading.group.kind if reading.group else Kind.TEST,
        title=scenario["name"],
        text=joined(text),
        span=span,
        first_line=own_tags[0].line if own_tags else span.line,
        last_line=max(_span(node, 0, 0).line for node in (scenario, *scenario["steps"], *rows)),
        naming=Naming.DERIVED,
        scope=reading.path,
        tags=tuple(Tag(name, at) for name, at in named if name and not ids.is_numbered(name)),
    )
    if own_tags:
        artifact.tag_field = Field(own_tags[0].line, 0, own_tags[-1].line, ListStyle.AT_SIGNS)
        reading.link_fields.append(artifact.tag_field)
    owner = reading.add(artifact)
    for name, at in named:
        if ids.could_be_cited(name):
            reading.cite(owner, name, at, Role.VERIFIES, required=False)
