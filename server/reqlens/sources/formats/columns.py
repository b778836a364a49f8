"""Which column of a table holds what, for Markdown tables, CSV files and spreadsheets alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reqlens.config import Columns
from reqlens.model import Artifact, Kind, Role, Span
from reqlens.sources.formats import fields
from reqlens.sources.reading import Reading

# Each list runs from the surest header to the least sure.
_ID = """
    requirementid reqid uid id issuekey key identifier objectidentifier objectid itemid ref
    reference req no number kennung identifiant код 编号 編號 番号
""".split()
_TITLE = ("title", "summary", "name", "heading", "objectheading", "titel", "titolo")
_TEXT = """
    description text objecttext statement requirementtext requirementdescription requirement body
    details userstory beschreibung descrizione anforderung anforderungstext exigence requisito
    descripción descrição beschrijving beskrivning требование описание 需求描述 需求 描述 要件 説明
""".split()
_CREATED = ("created", "createdat", "createddate")
_TRACKER_HEADERS = frozenset({"issuekey", "assignee", "reporter", "sprint"})
_CUSTOM_FIELD = re.compile(r"custom field \((.*)\)", re.IGNORECASE)
_ISSUE_LINK = re.compile(r"(?:in|out)wardissuelink")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    span: Span


@dataclass(frozen=True)
class ColumnMap:
    id: int
    title: list[int]
    text: list[int]
    tags: list[int]
    links: dict[int, Role]
    created: list[int]
    issue_type: list[int]
    from_tracker: bool
    names_requirements: bool


def guess(header: Sequence[str], stated: Columns) -> ColumnMap | None:
    """None unless the row is a header with an id column, and a title or text column."""
    keys = [_key(name) for name in header]

    def find(names: Sequence[str]) -> list[int]:
        """All columns under the first of the names that occurs: Jira repeats headers."""
        name = next((name for name in names if name in keys), None)
        return [index for index, key in enumerate(keys) if key == name]

    def find_stated(names: Sequence[str]) -> list[int]:
        return [index for name in names if name for index in find([_key(name)])]

    id_columns = find_stated([stated.id]) if stated.id else find(_ID)
    title = find_stated([stated.title]) or find(_TITLE)
    text = find_stated(stated.text) or find(_TEXT)
    if not id_columns and not stated.id and keys[:1] == ["requirement"] and text != [0]:
        id_columns = [0]
    if not id_columns or not (title or text):
        return None
    taken = {*id_columns, *text}
    links = {
        index: role
        for index, key in enumerate(keys)
        if index not in taken
        and (role := Role.RELATES if _ISSUE_LINK.match(key) else fields.link_role(key))
    }
    names_requirements = any(keys[index].startswith("req") for index in taken)
    return ColumnMap(
        id=id_columns[0],
        title=title[:1],
        text=text,
        tags=find_stated(stated.tags) or find(("labels", "tags", "label", "tag")),
        links=dict.fromkeys(find_stated(stated.links), Role.REFINES) or links,
        created=find(_CREATED),
        issue_type=find(["issuetype"]),
        from_tracker=not names_requirements and not _TRACKER_HEADERS.isdisjoint(keys),
        names_requirements=names_requirements,
    )


def _key(header: str) -> str:
    custom = _CUSTOM_FIELD.fullmatch(header.strip())
    return fields.plain_key(custom[1] if custom else header)


def add_row(reading: Reading, mapping: ColumnMap, row: Sequence[Cell]) -> Artifact:
    def filled(indexes: Sequence[int]) -> list[Cell]:
        return [row[index] for index in indexes if index < len(row) and row[index].text]

    def text_of(indexes: Sequence[int]) -> str:
        return "\n".join(cell.text for cell in filled(indexes))

    name, span = row[mapping.id].text, row[mapping.id].span
    is_work = mapping.from_tracker and "requirement" not in text_of(mapping.issue_type).lower()
    kind = Kind.WORK_ITEM if is_work else Kind.REQUIREMENT
    artifact = Artifact(
        name=name,
        kind=reading.kind(
            name, kind if mapping.from_tracker or mapping.names_requirements else None
        ),
        title=" ".join(text_of(mapping.title).split()),
        text=text_of(mapping.text),
        span=span,
        first_line=span.line,
        last_line=span.line,
        created=text_of(mapping.created),
        tags=tuple(
            tag
            for cell in filled(mapping.tags)
            for tag in fields.tags(cell.text, cell.span.line, cell.span.start)
        ),
    )
    owner = reading.add(artifact)
    for index, role in mapping.links.items():
        for cell in filled([index]):
            fields.cite_ids(reading, owner, cell.text, cell.span, role)
    return artifact
