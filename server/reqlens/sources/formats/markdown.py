"""Decides which of the Markdown dialects a file is written in."""

import re

from reqlens.model import Kind
from reqlens.sources import ids, places
from reqlens.sources.formats import (
    front_matter,
    kiro,
    markdown_items,
    openfasttrace,
    openspec,
    outline,
    speckit,
    sphinx_needs,
    strictdoc,
    yaml_entries,
)
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading

_TRACKER_KEYS = frozenset({"assignee", "assignees", "labels"})
_BACKLOG_NOTES = re.compile(r"(?:^|/)\.?backlog/(?:archive/)?(?:docs|decisions|milestones)/")


def read(reading: Reading) -> None:
    lines = reading.typed_lines
    end = outline.front_matter_end(lines)
    entries = yaml_entries.read(reading, outline.front_matter_start(lines), end) if end else {}
    body = end + 1 if end and lines[end : end + 1] and lines[end][:3] in ("---", "...") else end
    kind = _kind_as_one_item(reading, entries)
    if not reading.group and _BACKLOG_NOTES.search(reading.path):
        reading.skipped = "Backlog.md keeps notes here, not tasks"
        return
    if not (reading.whole_file or (entries and kind is Kind.WORK_ITEM)):
        document = MarkdownDocument(reading, outline.without_examples(lines, body))
        if _read_many(document, own_id=entries["id"].text if "id" in entries else ""):
            return
    if kind:
        reading.format = "Markdown item"
        front_matter.add_item(reading, entries, body, kind)
    else:
        reading.problems.clear()
        reading.skipped = "no front matter, heading, bullet or table row in it defines an item"


def _read_many(document: MarkdownDocument, own_id: str) -> bool:
    reading = document.reading
    if ids.is_numbered(own_id):
        defined = markdown_items.ids_in_headings(document)
        if len(defined - {own_id}) < 2:
            return False
    for name, reader in (
        ("Kiro", kiro.read),
        ("OpenSpec", openspec.read),
        ("spec-kit", speckit.read),
        ("OpenFastTrace", openfasttrace.read),
        ("Sphinx-Needs", sphinx_needs.read_myst),
        ("StrictDoc", strictdoc.read_markdown),
        ("Markdown", markdown_items.read),
    ):
        reader(document)
        if reading.artifacts or reading.skipped:
            reading.format = name
            return True
    return False


def _kind_as_one_item(reading: Reading, entries: dict[str, yaml_entries.YamlEntry]) -> Kind | None:
    """The file's kind if it is read as one item, or None if it is just a page."""
    path = reading.path
    if places.is_front_page(path) and not reading.whole_file and "id" not in entries:
        return None
    if reading.group:
        return reading.group.kind
    for key in ("kind", "type"):
        stated = re.sub(r"[ _]", "-", entries[key].text.lower()) if key in entries else ""
        if stated in (Kind.REQUIREMENT, Kind.USE_CASE, Kind.WORK_ITEM):
            return Kind(stated)
    name = entries["id"].text if "id" in entries else front_matter.id_in_file_name(path)
    by_folder = places.kind_of_folder(path)
    is_id = ids.is_numbered(name)
    if by_folder is Kind.WORK_ITEM:
        return by_folder if entries or re.search(r"\d", places.stem(path)) else None
    if kind := (ids.kind_of(name) if is_id else None) or by_folder:
        return kind
    if _TRACKER_KEYS & entries.keys():
        return Kind.WORK_ITEM
    if is_id and "id" in entries and places.sounds_like_specification(path):
        return Kind.REQUIREMENT
    if "tags" in entries and (is_id or not places.is_web_page(path)):
        return Kind.WORK_ITEM
    return Kind.REQUIREMENT if is_id and "id" in entries and name.isupper() else None
