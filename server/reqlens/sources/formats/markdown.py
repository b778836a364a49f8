"""Decides which of the Markdown dialects a file is written in."""

import re

from reqlens.model import Kind
from reqlens.sources import ids, rules
from reqlens.sources.formats import (
    directives,
    fields,
    front_matter,
    kiro,
    markdown_items,
    openfasttrace,
    openspec,
    outline,
    speckit,
    strictdoc,
    tracey,
    yaml_entries,
)
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading

_TRACKER_KEYS = frozenset({"assignee", "assignees", "labels"})
_BACKLOG_NOTES = re.compile(
    r"(?:^|/)(?:\.?backlog/(?:archive/)?(?:docs|decisions|milestones)/"
    r"|(?:docs/(?:.*/)?doc|decisions/decision|milestones/m)-\d+ - )"
)
_FOOTNOTE = re.compile(r"\[\^([\w-]++)\]")
_FOOTNOTE_TEXT = re.compile(rf"^{_FOOTNOTE.pattern}:(.*(?:\n(?![\[#]).+)*)", re.MULTILINE)
_BY_PATH = {"Kiro": kiro.read, "OpenSpec": openspec.read, "spec-kit": speckit.read}
_BY_SYNTAX = {
    "OpenFastTrace": openfasttrace.read,
    "Sphinx-Needs": directives.read_myst,
    "StrictDoc": strictdoc.read_markdown,
    "tracey": tracey.read,
    "Markdown": markdown_items.read,
}


def read(reading: Reading) -> None:
    lines = reading.typed_lines
    end = outline.front_matter_end(lines)
    entries = yaml_entries.read(reading, outline.front_matter_start(lines), end) if end else {}
    body = end + 1 if end and lines[end : end + 1] and lines[end][:3] in ("---", "...") else end
    if not reading.group and _BACKLOG_NOTES.search(reading.path):
        reading.skipped = "Backlog.md keeps notes here, not tasks"
        return
    page = _as_one_item(reading, entries)
    kind, rule = rules.decide(page)
    if not (reading.whole_file or (entries and kind is Kind.WORK_ITEM)):
        own_lines, unclosed = outline.without_examples(lines, body)
        if unclosed is not None and _hides_items(reading, unclosed):
            reading.miss_the_rest(unclosed)
        if _read_many(MarkdownDocument(reading, own_lines), page.name if "id" in entries else ""):
            if "[^" in reading.text:
                fields.add_definitions(reading, _FOOTNOTE, _FOOTNOTE_TEXT)
            return
    if kind:
        reading.format = "Markdown item"
        front_matter.add_item(reading, entries, body, page)
    else:
        reading.problems = [problem for problem in reading.problems if problem.code == "unread"]
        reading.skipped = f"no heading, bullet or row defines an item, and {rules.explained(rule)}"


def _read_many(document: MarkdownDocument, own_id: str) -> bool:
    reading = document.reading
    for name, reader in _BY_PATH.items():
        reader(document)
        if reading.artifacts or reading.skipped:
            reading.format = name
            reading.own_lines = [] if reading.skipped else document.lines
            return True
    reading.own_lines = document.lines
    if ids.is_numbered(own_id) and len(markdown_items.ids_in_headings(document) - {own_id}) < 2:
        return False
    return document.read_dialects(_BY_SYNTAX)


def _hides_items(reading: Reading, line: int) -> bool:
    below = reading.typed_lines[line:]
    return any(rules.NORMATIVE.search(text) or markdown_items.opens_with_id(text) for text in below)


def _as_one_item(reading: Reading, entries: dict[str, yaml_entries.YamlEntry]) -> rules.Candidate:
    return reading.candidate(
        entries["id"].text if "id" in entries else front_matter.id_in_file_name(reading.path),
        form=rules.Form.PAGE,
        type=next((entries[key].text for key in ("kind", "type") if key in entries), ""),
        keys=entries.keys(),
        is_tracked=not _TRACKER_KEYS.isdisjoint(entries),
        text=reading.text,
    )
