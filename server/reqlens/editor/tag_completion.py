"""Completes tags in an item's tags field, however half-typed it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from reqlens import prose
from reqlens.editor.results import Completion
from reqlens.edits import tags
from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Field, ListStyle, Span
from reqlens.service import tagging
from reqlens.service.view import View
from reqlens.sources.formats.sections import BULLET
from reqlens.tags import spelling

_NEW_TAGS = 5
_MATCHES = 50
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_REST_OF_A_TAG = re.compile(r"""[^\s,;\]|"'#]+(?: [^\s,;\]|"'#]+)*""")
_DONE_IN_BRACKETS = re.compile(rf"""(?:\s*\[)?(?:\s*(?:{_QUOTED}|[^,\]"'#][^,\]#]*?)?\s*,)*+\s*""")


@dataclass(frozen=True)
class _Slot:
    """The tag under the cursor."""

    span: Span
    typed: str
    quote: str
    lead: str
    """A space, where the syntax wants one that is not there yet."""
    is_inside_string: bool = False


def complete(view: View, buffer: Buffer, line: int, column: int) -> list[Completion] | None:
    """None unless the cursor is in a tags field."""
    for item in buffer.file.artifacts:
        field = item.tag_field
        if field and field.line <= line <= field.last_line:
            slot = _slot(buffer.line(line), line, column, field)
            return _offer(view, item, field, slot) if slot else None
    return None


def _slot(text: str, line: int, column: int, field: Field) -> _Slot | None:
    start = field.column if line == field.line else 0
    if column < start:
        return None
    before = text[:column]
    if field.style is ListStyle.AT_SIGNS:
        start = max(before.rfind(" "), before.rfind("\t")) + 1
        end = column + len(re.split(r"\s", text[column:], maxsplit=1)[0]) * (start < column)
        return _Slot(Span(line, start, end), before[start:].lstrip("@"), "", "")
    if field.style is ListStyle.YAML_INLINE:
        done = _DONE_IN_BRACKETS.match(before, start)
        is_open = line > field.line or "[" in before[start:]
        if not (done and is_open):
            return None
        start = done.end()
    elif line > field.line and (bullet := BULLET.match(before)):
        start = bullet.end()
    elif field.style is ListStyle.YAML_BLOCK:
        return None
    else:
        start = max(start, before.rfind(",") + 1, before.rfind(";") + 1)
        start += len(before[start:]) - len(before[start:].lstrip())
    typed = before[start:]
    quote = typed[0] if typed[:1] in ("'", '"') and field.style is not ListStyle.COMMAS else ""
    if quote in typed[1:] if quote else re.search(r"\]|(?:^|\s)#", typed):
        return None
    lead = " " if before[:start].endswith((":", ",", "-", ";")) else ""
    in_string = field.style is ListStyle.YAML_STRING and bool(
        quote or before[field.column : start].strip()
    )
    # A completion replaces all of the tag that the cursor is in.
    rest = _REST_OF_A_TAG.match(text, column) if typed[len(quote) :] else None
    column = rest.end() if rest else column
    if in_string:
        return _Slot(
            Span(line, start + len(quote), column),
            typed[len(quote) :],
            "",
            lead * (not quote),
            True,
        )
    end = column + (bool(quote) and text[column : column + 1] == quote)
    return _Slot(Span(line, start, end), typed[len(quote) :], quote, lead)


def _offer(view: View, item: Artifact, field: Field, slot: _Slot) -> list[Completion]:
    is_bare = slot.is_inside_string or field.style is ListStyle.COMMAS
    has_sign = field.style is ListStyle.AT_SIGNS and slot.span.end > slot.span.start
    return [
        Completion(
            label=name,
            text=slot.lead + (name if is_bare else tags.written(name, field.style, slot.quote)),
            span=slot.span,
            detail=strength,
            note=note,
            filter_text=("@" if has_sign else slot.quote) + name,
        )
        for name, strength, note in _candidates(view, _without_typed(item, slot), slot.typed)
        if not is_bare or tags.fits_in_a_string(name)
    ]


def _without_typed(item: Artifact, slot: _Slot) -> Artifact:
    """A half-typed tag is not one that the item has."""
    if not slot.typed:
        return item
    inside = slot.span.line, slot.span.start + len(slot.quote) + 1
    return replace(item, tags=tuple(tag for tag in item.tags if not tag.span.holds(*inside)))


def _candidates(view: View, item: Artifact, typed: str) -> Iterator[tuple[str, str, str]]:
    """Name, strength and note: of the likely tags, the project's other tags, then new ones."""
    if not view.taggers:
        return
    tagger = view.taggers.of(item.kind)
    history = tagger.history
    taken = {spelling.key(tag.name) for tag in item.tags}
    for tag in tagger.suggest(item, tagging.dismissed_for(view, item)):
        taken.add(spelling.key(tag.name))
        yield tag.name, prose.percent(tag.strength), ", ".join(tag.words)
    if typed or len(history.names) < 2 * _MATCHES:
        matches = (name for name in history.names if typed.casefold() in name.casefold())
        for name in islice((x for x in matches if spelling.key(x) not in taken), _MATCHES):
            yield name, "", f"used {prose.counted(history.spellings.total_uses(name), 'time')}"
    for new in tagger.new_tags(item, _NEW_TAGS):
        yield new.name, "new", "a word of this item"
