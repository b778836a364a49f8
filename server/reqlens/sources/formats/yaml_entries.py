"""The top-level entries of a YAML mapping, with positions and with every scalar as typed.

Works on the parser's events, so no value is converted (`no`, `010`) and no object is built. An
entry that is invalid, as it is while somebody types it, is read as well as can be and spares the
others.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import yaml

from reqlens import limits
from reqlens.model import Field, ListStyle, Span, Tag, line_span
from reqlens.sources import relations
from reqlens.sources.formats import fields
from reqlens.sources.reading import Reading, Unreadable

# YAML refuses these, or counts them as line ends where editors do not.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LOOSE_VALUE = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,\[\]"'](?:[^,\[\]]*[^\s,\[\]])?)""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_BULLET = re.compile(r"\s*-(?:\s|$)")
_TOO_DEEP = f"its YAML is nested more than {limits.NESTING} deep"


@dataclass(frozen=True, slots=True)
class Scalar:
    value: str
    span: Span
    """Has no columns if the value is wrapped over several lines."""
    key: str = ""
    """Its key, if it stands in a nested mapping."""


@dataclass(slots=True)
class YamlEntry:
    line: int
    column: int
    """Where the value starts, just after the colon."""
    last_line: int
    style: ListStyle = ListStyle.YAML_STRING
    scalars: list[Scalar] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.scalars[0].value.strip() if self.scalars else ""

    def as_field(self, key: str = "") -> Field:
        return Field(self.line, self.column, self.last_line, self.style, key)

    def as_tags(self) -> tuple[Tag, ...]:
        if self.style is ListStyle.YAML_STRING and self.scalars:
            only = self.scalars[0]
            tags = fields.tags(only.value, only.span.line, only.span.start)
            return tags if only.span.end else tuple(Tag(tag.name, only.span) for tag in tags)
        named = (s for s in self.scalars if s.key in ("", "name") and s.value.strip())
        return tuple(Tag(scalar.value.strip(), scalar.span) for scalar in named)


def read(reading: Reading, start: int, end: int) -> dict[str, YamlEntry]:
    """The entries on the lines from `start` up to `end`, by plain key."""
    lines = [_UNPRINTABLE.sub(" ", line) for line in reading.lines[start:end]]
    try:
        return dict(_entries(lines, start))
    except yaml.YAMLError:
        pass
    keys = [number for number, line in enumerate(lines) if fields.YAML_KEY.match(line[:200])]
    entries: dict[str, YamlEntry] = {}
    for first, after in pairwise([*keys, len(lines)]):
        try:
            entries.update(_entries(lines[first:after], start + first))
        except yaml.YAMLError as error:
            cause = str(getattr(error, "problem", None) or error)
            if "nesting depth" in cause:  # the parser looks ahead, and may meet its own limit first
                raise Unreadable(_TOO_DEEP, start + first) from error
            reading.warn(start + first, f"Invalid YAML ({cause}); the value was read as typed.")
            entries.update([_loose_entry(lines[first:after], start + first)])
    return entries


def _entries(lines: list[str], offset: int) -> Iterator[tuple[str, YamlEntry]]:
    events = iter(yaml.parse("\n".join(lines), Loader=yaml.CBaseLoader))
    for event in events:
        if isinstance(event, yaml.NodeEvent):
            if not isinstance(event, yaml.MappingStartEvent):
                raise yaml.YAMLError("expected 'key: value'")
            break
    values = _Values(events, offset)
    event = next(events, yaml.MappingEndEvent())
    while not isinstance(event, yaml.MappingEndEvent):
        if not isinstance(event, yaml.ScalarEvent) or not event.end_mark:
            raise yaml.YAMLError("expected a plain key")
        line, after_key = event.end_mark.line, event.end_mark.column
        entry = YamlEntry(offset + line, lines[line].find(":", after_key) + 1, offset + line)
        entry.scalars = values.take(next(events), depth=0)
        key, event = event.value, next(events)
        following = event.start_mark if isinstance(event, yaml.ScalarEvent) else None
        _measure(entry, lines[line : max(line + 1, following.line) if following else None])
        yield relations.plain_key(key), entry


class _Values:
    """Flattens one value after another into scalars."""

    def __init__(self, events: Iterator[yaml.Event], offset: int) -> None:
        self._events = events
        self._offset = offset
        self._anchored: dict[str | None, list[Scalar]] = {}
        self._aliased = 0

    def take(self, event: yaml.Event, depth: int) -> list[Scalar]:
        assert isinstance(event, yaml.NodeEvent)
        assert event.start_mark
        line, column = self._offset + event.start_mark.line, event.start_mark.column
        if depth > limits.NESTING:
            raise Unreadable(_TOO_DEEP, line)
        if isinstance(event, yaml.AliasEvent):
            return self._expand(event.anchor, line)
        if isinstance(event, yaml.ScalarEvent):
            start = column + (event.style in ('"', "'"))
            is_null = not event.style and event.value in ("", "~", "null")
            end = event.end_mark
            is_one_line = end is not None and end.line == event.start_mark.line
            stop = end.column + column - start if end else 0
            span = Span(line, start, stop) if is_one_line else line_span(line)
            scalars = [] if is_null else [Scalar(event.value, span)]
        else:
            scalars = self._take_collection(isinstance(event, yaml.MappingStartEvent), depth + 1)
        self._anchored[event.anchor] = scalars
        return scalars

    def _take_collection(self, is_mapping: bool, depth: int) -> list[Scalar]:
        """In a mapping, a key is kept as a scalar too, under the key `:`."""
        scalars: list[Scalar] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            found = self.take(event, depth)
            if is_mapping:
                key = found[0].value if found else ""
                inner = self.take(next(self._events), depth)
                found = [Scalar(s.value, s.span, ":") for s in found[:1]]
                found += [Scalar(s.value, s.span, s.key or key) for s in inner]
            scalars += found
        return scalars

    def _expand(self, anchor: str | None, line: int) -> list[Scalar]:
        scalars = self._anchored.get(anchor, [])
        self._aliased += len(scalars)
        if self._aliased > limits.YAML_ALIASED_VALUES:
            limit = limits.YAML_ALIASED_VALUES
            raise Unreadable(f"its YAML aliases expand to more than {limit:,} values", line)
        return scalars


def _measure(entry: YamlEntry, lines: list[str]) -> None:
    """Finds the entry's last line and list style. `lines` starts with the line of its key."""
    rest = _COMMENT.sub("", lines[0][entry.column :]).strip()
    first_below = ""
    for number, line in enumerate(lines[1:], entry.line + 1):
        if line[:1] not in " \t-]#":
            break
        if line.strip() and not line.lstrip().startswith("#"):
            entry.last_line = number
            first_below = first_below or line
    if (rest or first_below.lstrip()).startswith("["):
        entry.style = ListStyle.YAML_INLINE
    elif not rest and _BULLET.match(first_below):
        entry.style = ListStyle.YAML_BLOCK


def _loose_entry(lines: list[str], offset: int) -> tuple[str, YamlEntry]:
    key = fields.YAML_KEY.match(lines[0])
    assert key
    entry = YamlEntry(offset, key.end(), offset)
    _measure(entry, lines)
    if entry.style is ListStyle.YAML_STRING:
        value = lines[0][key.end() :].strip().strip("\"'")
        start = lines[0].index(value, key.end())
        entry.scalars = [Scalar(value, Span(offset, start, start + len(value)))]
        return relations.plain_key(key[1]), entry
    for number, line in enumerate(lines[: entry.last_line - offset + 1], offset):
        lead = key if number == offset else _BULLET.match(line)
        for found in _LOOSE_VALUE.finditer(_COMMENT.sub("", line), lead.end() if lead else 0):
            group = found.lastindex or 0
            entry.scalars.append(Scalar(found[group], Span(number, *found.span(group))))
    return relations.plain_key(key[1]), entry
