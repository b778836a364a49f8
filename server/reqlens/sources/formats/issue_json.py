"""Tracker exports: GitHub's issue JSON, and beads' JSON lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from reqlens.model import Artifact, Kind, Naming, Role, Tag, line_span
from reqlens.sources.reading import Reading, Unreadable, joined
from reqlens.text.decoding import unify_line_ends

type Issue = dict[str, Any]

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_NUMBER_CITED = re.compile(r"(?<![\w/&])#(\d+)\b")
_STATUS_KEYS = ("state_reason", "stateReason", "status", "state")
_BEADS_TEXT = ("description", "design", "acceptance_criteria", "notes")


def read_github(reading: Reading) -> None:
    reading.format = "GitHub issues"
    for line, issue in _objects(reading.text):
        if "number" in issue and "title" in issue and "pull_request" not in issue:
            body = text_of(issue.get("body"))
            owner = _add(reading, issue, f"#{issue['number']}", body, line)
            for number in dict.fromkeys(_NUMBER_CITED.findall(body)):
                reading.cite(owner, f"#{number}", line_span(line), Role.RELATES, required=False)


def read_beads(reading: Reading) -> None:
    reading.format = "beads"
    latest: dict[str, tuple[int, Issue]] = {}
    for line, typed in enumerate(reading.lines):
        try:
            issue = json.loads(typed) if typed.strip() else None
        except (ValueError, RecursionError) as error:
            reading.fail(line, f"This line is not valid JSON ({error}).")
            continue
        if isinstance(issue, dict) and "id" in issue and "title" in issue:
            name = text_of(issue["id"])
            earlier = latest[name][1] if name in latest else {}
            if text_of(issue.get("updated_at")) >= text_of(earlier.get("updated_at")):
                latest[name] = line, issue  # a merge can leave an issue in the file twice
    for name, (line, issue) in latest.items():
        if issue.get("issue_type") == "message" or issue.get("status") == "tombstone":
            continue
        owner = _add(reading, issue, name, joined(text_of(issue.get(k)) for k in _BEADS_TEXT), line)
        span = line_span(line)
        for link in _listed(issue.get("dependencies")):
            if isinstance(link, dict):
                role = Role.REFINES if link.get("type") == "parent-child" else Role.RELATES
                reading.cite(owner, text_of(link.get("depends_on_id")), span, role, required=False)
        if spec := text_of(issue.get("spec_id")):
            reading.cite(owner, spec, span, Role.IMPLEMENTS, required=False)


def _objects(text: str) -> Iterator[tuple[int, Issue]]:
    """The objects of one array, or of several in a row as paged output has them."""
    decoder = json.JSONDecoder(parse_int=str)  # Python refuses to convert very long numbers
    position = line = counted = 0
    while (gap := _BETWEEN_OBJECTS.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise Unreadable(f"it is not valid JSON ({error.msg})", error.lineno - 1) from error
        if isinstance(value, dict):
            yield line, value


def _add(reading: Reading, issue: Issue, name: str, text: str, line: int) -> int:
    labels = (x.get("name") if isinstance(x, dict) else x for x in _listed(issue.get("labels")))
    return reading.add_item(
        Artifact(
            name=name,
            title=text_of(issue["title"]),
            text=text,
            span=line_span(line),
            first_line=line,
            last_line=line,
            naming=Naming.DERIVED,
            status=text_of(next(filter(None, map(issue.get, _STATUS_KEYS)), "")),
            created=text_of(issue.get("created_at") or issue.get("createdAt")),
            tags=tuple(Tag(text_of(label), line_span(line)) for label in labels if text_of(label)),
        ),
        reading.candidate(name, by_format=Kind.WORK_ITEM),
    )


def text_of(value: object) -> str:
    """JSON can spell half a surrogate pair, which nothing else can store or show."""
    text = "" if value is None else str(value)
    return unify_line_ends(text.encode(errors="replace").decode()).strip()


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
