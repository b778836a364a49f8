"""Adds tags to an item with the smallest edit that does it."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Field, ListStyle, SourceFile, Span
from reqlens.sources.formats import outline

_PLAIN = re.compile(r"[^\W\d][\w./+-]*(?: [\w./+-]+)*")
_NOT_STRINGS = re.compile(r"y|n|yes|no|on|off|true|false|null", re.IGNORECASE)
_BREAKS_A_STRING = re.compile(r"[,;\"'\\]|: | #")
_EMPTY_VALUE = re.compile(r"""[ \t]*(?:~|null|""|'')?""")


def can_be_tagged(item: Artifact, file: SourceFile) -> bool:
    return item.tag_field is not None or file.format == "Markdown item"


def written(tag: str, style: ListStyle, quote: str = "") -> str:
    """A tag as it must be typed in a list. `quote` is the sort of quote that the list prefers."""
    if style is ListStyle.AT_SIGNS:
        return "@" + tag.replace(" ", "-")
    is_plain = _PLAIN.fullmatch(tag) and not _NOT_STRINGS.fullmatch(tag)
    if style is ListStyle.COMMAS or (is_plain and not quote):
        return tag
    return (
        "'" + tag.replace("'", "''") + "'" if quote == "'" else json.dumps(tag, ensure_ascii=False)
    )


def fits_in_a_string(tag: str) -> bool:
    return not _BREAKS_A_STRING.search(tag)


def addition(catalog: Catalog, buffer: Buffer, item: Artifact, tags: Sequence[str]) -> Edit:
    if not can_be_tagged(item, buffer.file):
        raise ReqlensError(
            f"{item.location}: {item.label} has no tags field that reqlens may edit."
        )
    field = item.tag_field
    if field is None:
        return _new_field(catalog, buffer, item, tags)
    own = [tag for tag in item.tags if field.line <= tag.span.line <= field.last_line]
    if not own:
        return _first_tags(buffer, item, field, tags)
    last = own[-1].span
    if not last.end:
        raise ReqlensError(f"{item.location}: write the tags as a list, each on one line.")
    line = buffer.line(last.line)
    before = line[last.start - 1 : last.start]
    quote = before if before in ("'", '"') else ""
    if field.style is ListStyle.YAML_INLINE:
        text = "".join(f", {written(tag, field.style, quote)}" for tag in tags)
        return _insertion(item, last.line, last.end + len(quote), text)
    if field.style is ListStyle.YAML_BLOCK:
        lead = line[: last.start - len(quote)]
        text = "".join(f"\n{lead}{written(tag, field.style, quote)}" for tag in tags)
        return _insertion(item, last.line, len(line), text)
    if not all(map(fits_in_a_string, tags)) or line[last.start : last.end] != own[-1].name:
        raise ReqlensError(f"{item.location}: write the tags as a list, and these can be added.")
    is_at_signs = field.style is ListStyle.AT_SIGNS
    text = "".join(f" {written(tag, field.style)}" if is_at_signs else f", {tag}" for tag in tags)
    return _insertion(item, last.line, last.end, text)


def _first_tags(buffer: Buffer, item: Artifact, field: Field, tags: Sequence[str]) -> Edit:
    listed = ", ".join(written(tag, field.style) for tag in tags)
    if field.style is ListStyle.YAML_INLINE:
        number = next(n for n in range(field.line, field.last_line + 1) if "[" in buffer.line(n))
        return _insertion(item, number, buffer.line(number).index("[") + 1, listed)
    if field.style is ListStyle.YAML_BLOCK:
        lead = buffer.line(field.last_line).rstrip()
        text = f"\n{lead}".join(f" {written(tag, field.style)}" for tag in tags)
        return Edit(
            item.path, Span(field.last_line, len(lead), len(buffer.line(field.last_line))), text
        )
    if field.style is ListStyle.YAML_STRING:
        line = buffer.line(field.line)
        empty = _EMPTY_VALUE.match(line, field.column)
        end = empty.end() if empty and empty[0].strip() else field.column
        return Edit(item.path, Span(field.line, field.column, end), f" [{listed}]")
    text = listed.replace(", ", " ") + " " if field.style is ListStyle.AT_SIGNS else f" {listed}"
    indent = len(buffer.line(field.line)) - len(buffer.line(field.line).lstrip())
    return _insertion(item, field.line, max(field.column, indent), text)


def _new_field(catalog: Catalog, buffer: Buffer, item: Artifact, tags: Sequence[str]) -> Edit:
    others = catalog.names.items[-500:]
    keys = Counter(
        other.tag_field.key for other in others if other.tag_field and other.tag_field.key
    )
    listed = ", ".join(written(tag, ListStyle.YAML_INLINE) for tag in tags)
    line = f"{max(keys, key=keys.__getitem__, default='tags')}: [{listed}]"
    if end := outline.front_matter_end(buffer.lines):
        return _insertion(item, end - 1, len(buffer.line(end - 1)), f"\n{line}")
    return _insertion(item, 0, 0, f"---\n{line}\n---\n")


def _insertion(item: Artifact, line: int, column: int, text: str) -> Edit:
    return Edit(item.path, Span(line, column, column), text)
