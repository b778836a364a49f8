"""One item per Markdown file, with its fields as front matter. Backlog.md is of this kind."""

import re
from collections.abc import Container
from functools import lru_cache

from reqlens.model import Artifact, Naming, Span, line_span
from reqlens.sources import ids, places, relations
from reqlens.sources.formats import fields, outline
from reqlens.sources.formats.yaml_entries import YamlEntry
from reqlens.sources.reading import Reading, joined
from reqlens.sources.rules import Candidate

_LEADING_ID = re.compile(rf"({ids.NUMBERED})(?![^\W_])[\s:：.–—-]*")
_DATE_KEYS = ("created", "createddate", "createdat", "date")
_PATH_KEYS = ("modifiedfiles", "files")
_SET_ASIDE = re.compile(r"(?:(?:^|/)\.?backlog/|/(?=[\w/]+/[\w.-]+ - ))(archive/\w+|drafts)/")
_HTML_COMMENT = re.compile(r"<!--(?<=^<!--)(?:(?!-->).)*-->[ \t]*$\n?", re.MULTILINE)
_LINES_TO_FIND_A_TITLE_IN = 40


@lru_cache(1)
def id_in_file_name(path: str) -> str:
    """`task-12 - Fix lid.md` gives `task-12`, and `login.md` gives `login`."""
    stem = places.stem(path)
    found = _LEADING_ID.match(stem)
    return found[1] if found and (ids.kind_of(found[1]) or found[1].isupper()) else stem


def add_item(
    reading: Reading, entries: dict[str, YamlEntry], body: int, candidate: Candidate
) -> int:
    """Adds the whole file as an item whose text starts on the line `body`."""
    stated_id = entries["id"].text if "id" in entries else ""
    name = stated_id or id_in_file_name(reading.path)
    title = entries["title"].text if "title" in entries else ""
    span = entries["id"].scalars[0].span if stated_id else line_span(0)
    text = reading.lines[body:]
    opening = reading.typed_lines[: body + _LINES_TO_FIND_A_TITLE_IN]
    if not title and (found := outline.headings(outline.without_examples(opening, body)[0])):
        heading = found[0]
        title = heading.text
        del text[heading.line - body]
        leading = _LEADING_ID.match(title)
        if leading and leading[1].casefold() == name.casefold():
            title = title[leading.end() :]
            if not stated_id:
                span = Span(heading.line, heading.column, heading.column + len(name))
    set_aside = _SET_ASIDE.search(reading.path)
    owner = reading.add_item(
        Artifact(
            name=name,
            title=" ".join(title.split()),
            text=_HTML_COMMENT.sub("", joined(text)),
            span=span,
            first_line=0,
            last_line=len(reading.lines) - 1,
            naming=Naming.FREE if stated_id else Naming.DERIVED,
            scope=set_aside[1] if set_aside else "",
            created=next((entries[key].text for key in _DATE_KEYS if key in entries), ""),
        ),
        candidate,
    )
    add_tags(reading.artifacts[owner], entries)
    add_fields(reading.artifacts[owner], entries, ("id", "title", *_PATH_KEYS))
    _add_links(reading, owner, entries)
    return owner


def add_tags(artifact: Artifact, entries: dict[str, YamlEntry]) -> None:
    for key, entry in entries.items():
        if key in fields.TAG_KEYS:
            artifact.tag_field = artifact.tag_field or entry.as_field(key)
            artifact.tags += entry.as_tags()


def add_fields(artifact: Artifact, entries: dict[str, YamlEntry], but: Container[str]) -> None:
    for key, entry in entries.items():
        if key not in but:
            fields.describe(artifact, key, "\n".join(scalar.value for scalar in entry.scalars))


def _add_links(reading: Reading, owner: int, entries: dict[str, YamlEntry]) -> None:
    for key, entry in entries.items():
        if key in _PATH_KEYS:
            for scalar in entry.scalars:
                reading.cite_file(owner, scalar.value, scalar.span, required=False)
        elif relation := relations.of_field(key):
            reading.link_fields.append(entry.as_field())
            for scalar in entry.scalars:
                earlier = len(reading.citations)
                fields.cite_ids(reading, owner, scalar.value, scalar.span, relation)
                for citation in reading.citations[earlier:] if not scalar.span.end else ():
                    citation.span = scalar.span
    # Backlog.md matches tasks by number: `task-4` still means BACK-4 after a change of prefix.
    own_prefix = re.match(r"[A-Za-z]+-(?=\d)", reading.artifacts[owner].name)
    if own_prefix and "backlog" in places.folders(reading.path):
        for citation in reading.citations:
            citation.name = re.sub(r"(?i)^task-", own_prefix[0], citation.name)
