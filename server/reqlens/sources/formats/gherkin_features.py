"""Gherkin: each scenario is a test, and its tags are both labels and links."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from reqlens.model import Artifact, Field, Kind, ListStyle, Naming, Role, Span, Tag
from reqlens.sources import ids
from reqlens.sources.code.markers import Markers
from reqlens.sources.reading import Reading, Unreadable, joined

type Node = dict[str, Any]

_SKIPPING = re.compile(r"@(?:skip(?:ped)?|ignored?|disabled|wip|pending|todo)", re.IGNORECASE)
_TAG_LINE = re.compile(r"\s*+\[\w+ ?-> ?[\w.~, -]+\]\s*")
_SCENARIO = re.compile(r"[#\s]*(?:Scenario|Example)[\w ]*:")


def read(reading: Reading) -> None:
    from gherkin.errors import ParserError
    from gherkin.parser import Parser
    from gherkin.token_scanner import TokenScanner

    reading.format = "Gherkin"
    try:
        # The leading line keeps the scanner from taking the text for the name of a file to open.
        document = Parser().parse(TokenScanner(f"\n{reading.text}"))
    except ParserError as error:
        first = getattr(error, "errors", [error])[0]
        line = getattr(first, "location", {}).get("line", 2) - 2
        cause = f"it is not valid Gherkin: {str(first).partition('): ')[2]}"
        raise Unreadable(cause, min(line, len(reading.lines) - 1)) from error
    feature = document.get("feature")
    for scenario, tags, background in _scenarios(feature, [], []) if feature else ():
        _add(reading, scenario, tags, background)
    _add_markers(reading, document["comments"])


def _scenarios(
    parent: Node, inherited: list[Node], background: list[Node]
) -> Iterator[tuple[Node, list[Node], list[Node]]]:
    tags = inherited + parent["tags"]
    for child in parent["children"]:
        if "background" in child:
            background = background + child["background"]["steps"]
        elif "rule" in child:
            yield from _scenarios(child["rule"], tags, background)
        else:
            yield child["scenario"], tags + child["scenario"]["tags"], background


def _add_markers(reading: Reading, comments: list[Node]) -> None:
    """A comment, or a tag in a description, belongs to its scenario, or else to the next."""
    markers, lines = Markers(reading), reading.lines
    ends = [scenario.last_line for scenario in reading.artifacts]
    described = {number for number, line in enumerate(lines) if _TAG_LINE.fullmatch(line)}
    numbers = sorted({c["location"]["line"] - 2 for c in comments} | described) if ends else []
    for _, group in groupby(enumerate(numbers), lambda entry: entry[1] - entry[0]):
        own = [number for _, number in group]
        first, run = own[0], lines[own[0] : own[-1] + 1]
        owner = min(bisect_left(ends, first), len(ends) - 1)
        for citation in markers.read_comments("\n".join(run), first, 0, owner):
            if any(_SCENARIO.match(line) for line in run[citation.span.line - first :]):
                citation.inactive = "it is commented out"
    markers.finish()


def _rows(rows: list[Node]) -> list[str]:
    return [" | ".join(cell["value"] for cell in row["cells"]) for row in rows]


def _arguments(step: Node) -> list[str]:
    return [
        step.get("docString", {}).get("content", ""),
        *_rows(step.get("dataTable", {}).get("rows", [])),
    ]


def _span(node: Node, skip: int, length: int) -> Span:
    start = node["location"]["column"] - 1 + skip
    return Span(node["location"]["line"] - 2, start, start + length)


def _add(reading: Reading, scenario: Node, tags: list[Node], background: list[Node]) -> None:
    keyword = _span(scenario, 0, len(scenario["keyword"]))
    start = reading.lines[keyword.line].rfind(scenario["name"])
    span = Span(keyword.line, start, start + len(scenario["name"])) if scenario["name"] else keyword
    rows = [row for table in scenario["examples"] for row in table["tableBody"]]
    text = [scenario["description"].strip()]
    text += [step["keyword"] + step["text"] for step in scenario["steps"]]
    text += _rows(rows)
    headers = [table["tableHeader"] for table in scenario["examples"] if "tableHeader" in table]
    parts = {
        "Background": [x for step in background for x in (step["text"], *_arguments(step))],
        "Arguments": [
            f"{n}: {x}"
            for n, step in enumerate(scenario["steps"], 1)
            for x in _arguments(step)
            if x
        ],
        "Examples": _rows(headers),
    }
    skipped = next((tag["name"] for tag in tags if _SKIPPING.fullmatch(tag["name"])), "")
    for table in scenario["examples"]:
        if not any(_SKIPPING.fullmatch(tag["name"]) for tag in table["tags"]):
            tags = tags + table["tags"]
    own_tags = [_span(tag, 0, 0) for tag in scenario["tags"]]
    named = [(tag["name"][1:], _span(tag, 1, len(tag["name"]) - 1)) for tag in tags]
    artifact = Artifact(
        name=scenario["name"] or scenario["keyword"],
        title=scenario["name"],
        text=joined(text),
        span=span,
        first_line=own_tags[0].line if own_tags else span.line,
        last_line=max(_span(node, 0, 0).line for node in (scenario, *scenario["steps"], *rows)),
        naming=Naming.DERIVED,
        scope=reading.path,
        fields=tuple((name, joined(lines)) for name, lines in parts.items() if any(lines)),
        inactive=f"it is skipped ({skipped})"
        if skipped
        else ""
        if scenario["steps"]
        else "it has no steps",
        tags=tuple(Tag(name, at) for name, at in named if name and not ids.is_numbered(name)),
    )
    if own_tags:
        artifact.tag_field = Field(own_tags[0].line, 0, own_tags[-1].line, ListStyle.AT_SIGNS)
        reading.link_fields.append(artifact.tag_field)
    owner = reading.add_item(artifact, reading.candidate(artifact.name, by_format=Kind.TEST))
    for name, at in named:
        if ids.could_be_cited(name):
            reading.cite(owner, name, at, Role.VERIFIES, required=False)
            reading.citations[-1].keyword = "@"  # so a slip of the hand is reported, as in a marker
