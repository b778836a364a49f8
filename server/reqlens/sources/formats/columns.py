"""Which column of a table holds what, for Markdown tables, CSV files and spreadsheets alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reqlens.config import Columns
from reqlens.model import Artifact, Role, Span
from reqlens.sources import relations
from reqlens.sources.formats import fields
from reqlens.sources.reading import Reading
from reqlens.sources.relations import Relation

# Each list runs from the surest header to the least sure.
_ID = """
    requirementid reqid uid id issuekey key identifier objectidentifier objectid itemid ref
    reference req no number kennung identifiant код 编号 編號 番号
""".split()
_ID_ENDING = re.compile(r"(?:req\w*|item|spec|要件|要求|需求)(?:id|no|nr|num|number|编号|番号)")
_TITLE = ("title", "summary", "name", "heading", "objectheading", "titel", "titolo")
_TEXT = """
    description text objecttext statement requirementtext requirementdescription requirement body
    details userstory beschreibung descrizione anforderung anforderungstext exigence requisito
    descripción descrição beschrijving beskrivning требование описание 需求描述 需求 描述
    要件 説明 内容
""".split()
_CREATED = ("created", "createdat", "createddate")
_TRACKER_HEADERS = frozenset({"issuekey", "assignee", "reporter", "sprint", "workitemtype"})
_DISCUSSION = ("comment", "log work", "attachment")
_CUSTOM_FIELD = re.compile(r"custom field \((.*)\)", re.IGNORECASE)
_TRACKER_PARENTS = ("parentkey", "epiclink")
_LEVEL_TITLE = re.compile(r"title\d")
_ISSUE_LINK = re.compile(r"(?:in|out)wardissuelink")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    span: Span


@dataclass(frozen=True)
class ColumnMap:
    header: Sequence[str]
    id: int
    title: list[int]
    text: list[int]
    tags: list[int]
    links: dict[int, Relation]
    parents: list[int]
    """A tracker's. An export often leaves the parent itself out."""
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

    known = [*_ID, *filter(_ID_ENDING.fullmatch, keys)]
    id_columns = find_stated([stated.id]) if stated.id else find(known)
    # A tree from Azure Boards has a column of titles for each level.
    levels = [index for index, key in enumerate(keys) if _LEVEL_TITLE.fullmatch(key)]
    title = (find_stated([stated.title]) or find(_TITLE))[:1] or levels
    text = find_stated(stated.text) or find(_TEXT)
    if not id_columns and not stated.id and keys[:1] == ["requirement"] and text != [0]:
        id_columns = [0]
    if not id_columns or not (title or text):
        return None
    taken = {*id_columns, *text}
    links = {
        index: relation
        for index, key in enumerate(keys)
        if index not in taken
        and (
            relation := (Role.RELATES, False) if _ISSUE_LINK.match(key) else relations.of_field(key)
        )
    }
    names_requirements = any(keys[index].startswith("req") for index in taken)
    return ColumnMap(
        header=[_name(name) for name in header],
        id=id_columns[0],
        title=title,
        text=text,
        tags=find_stated(stated.tags) or find(("labels", "tags", "label", "tag")),
        links=dict.fromkeys(find_stated(stated.links), (Role.REFINES, False)) or links,
        parents=[index for index, key in enumerate(keys) if key in _TRACKER_PARENTS],
        created=find(_CREATED),
        issue_type=find(["issuetype", "workitemtype", "objecttype", "artifacttype"]),
        from_tracker=not names_requirements and not _TRACKER_HEADERS.isdisjoint(keys),
        names_requirements=names_requirements,
    )


def _name(header: str) -> str:
    custom = _CUSTOM_FIELD.fullmatch(header.strip())
    return custom[1] if custom else header


def _key(header: str) -> str:
    return relations.plain_key(_name(header))


def add_row(reading: Reading, mapping: ColumnMap, row: Sequence[Cell]) -> Artifact:
    def filled(indexes: Sequence[int]) -> list[Cell]:
        return [row[index] for index in indexes if index < len(row) and row[index].text]

    def text_of(indexes: Sequence[int]) -> str:
        return "\n".join(cell.text for cell in filled(indexes))

    name, span = row[mapping.id].text, row[mapping.id].span
    type_ = text_of(mapping.issue_type)
    is_tracked = mapping.from_tracker and "requirement" not in type_.lower()
    artifact = Artifact(
        name=name,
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
    taken = {mapping.id, *mapping.title, *mapping.text, *mapping.tags, *mapping.parents}
    for index, cell in enumerate(row):
        label = mapping.header[index] if index < len(mapping.header) else f"Column {index + 1}"
        is_links = index in mapping.links and fields.holds_only_links(cell.text)
        is_talk = mapping.from_tracker and label.lower() in _DISCUSSION
        if cell.text and not (index in taken or is_links or is_talk):
            fields.describe(artifact, label, cell.text)
    owner = reading.add_item(artifact, reading.candidate(name, type=type_, is_tracked=is_tracked))
    numbered = [i for i in mapping.links if name.isdecimal() and text_of([i]).isdecimal()]
    for index in (*mapping.parents, *numbered):
        relation = mapping.links.get(index, (Role.REFINES, False))
        for cell in filled([index]):
            reading.cite(owner, cell.text, cell.span, *relation, required=False)
    for index, relation in mapping.links.items():
        for cell in filled([index]):
            fields.cite_ids(reading, owner, cell.text, cell.span, relation)
    return artifact
