"""The items of Sphinx-Needs and of sphinx-traceability.

Directive and link names are set in `conf.py`, which is never run. So any directive with an `:id:`
is an item, and any option whose values are known ids is a link.
"""

import re
from dataclasses import dataclass, field
from hashlib import sha1
from textwrap import dedent

from reqlens.model import Artifact, Field, Naming, Role, Span
from reqlens.sources import ids, relations
from reqlens.sources.formats import fields
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.reading import Reading, joined
from reqlens.sources.relations import Relation

_NOT_NEEDS = frozenset({"needextend", "needimport", "needservice"})
_CHANGING_OTHERS = ("item-link", "item-relink", "needextend")
_ITEMS = ("item", "checklist-item")
_DEFAULT_PREFIXES = {"req": "R_", "spec": "S_", "impl": "I_", "test": "T_", "need": "N_"}
_EXPRESSION = re.compile(r"\[\[.*?\]\]|(?<=\w)\[(?!version ?==)[^\]]*+\]")
_LISTED_ID = re.compile(r"(?:^|(?<=[,;\[])|(?<=^ )|(?<=[,;-] )) *+([A-Z]\w{4,}+)(?= *(?:[,;\]]|$))")
_HYPHENATED = re.compile(r"[A-Z_]+-[A-Z_-]+")
_LIST_ENTRY = re.compile(r"( *)[*-] +(?:\((?P<id>[\w.-]+)\) *)?(?P<text>.*)")
_LIST_OPTIONS = re.compile(r"\(\((.*?)\)\)")
_LIST_OPTION = re.compile(r"""(\w+)= *["']([^"']*)""")


@dataclass
class Directive:
    type: str
    title: str
    start: int
    end: int
    """The line after its content."""
    after: int
    """The line after its closing fence, if it has one."""
    body: int = 0
    options: dict[str, Field] = field(default_factory=dict)

    def parts(self, key: str, lines: list[str]) -> list[tuple[str, Span]]:
        """An option's value on each of its lines."""
        place = self.options.get(key)
        numbers = range(place.line, place.last_line + 1) if place else ()
        starts = ((n, place.column if place and n == place.line else 0) for n in numbers)
        return [(lines[n][column:], Span(n, column, column)) for n, column in starts]

    def values(self, key: str, lines: list[str]) -> list[tuple[str, Span]]:
        bare = (
            (re.sub(r"""^ *- |["'\[\]]""", _blank, text), at) for text, at in self.parts(key, lines)
        )
        return [value for text, at in bare for value in fields.values(text, at.line, at.start)]


def add_items(document: MarkdownDocument, directives: list[Directive]) -> None:
    reading, lines = document.reading, document.lines
    needs = [d for d in directives if d.type not in _NOT_NEEDS and _is_an_item(d)]
    for position, need in enumerate(needs):
        own_lines = set(range(need.body, need.end))
        for inner in (needs[index] for index in range(position + 1, len(needs))):
            if inner.start >= need.end:
                break
            own_lines -= set(range(inner.start, inner.after))
        text = dedent("\n".join(reading.lines[number] for number in sorted(own_lines)))
        flags = [value.lower() for value, _ in need.values("delete", lines)]
        if "delete" not in need.options or flags in (["false"], ["no"]):
            _add_need(reading, lines, need, joined([text]))
    for directive in directives:
        if directive.type == "list2need":
            _add_list(document, directive)
        elif directive.type in _CHANGING_OTHERS:
            cause = f"`{directive.type}` is not applied. Write its options into the items."
            reading.miss(Span(directive.start, 0, 0), cause, cause=cause)


def _is_an_item(directive: Directive) -> bool:
    is_known = directive.type in (*_ITEMS, *_DEFAULT_PREFIXES) or ids.kind_of(directive.type)
    return "id" in directive.options or bool(is_known)


def _generated_id(type_: str, title: str) -> str:
    """As Sphinx-Needs makes it, for one of its own types, under its default settings."""
    digest = sha1(title.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return _DEFAULT_PREFIXES[type_] + digest[:5].upper() if type_ in _DEFAULT_PREFIXES else ""


def _add_need(reading: Reading, lines: list[str], need: Directive, text: str) -> None:
    title, stated = need.title.strip(), need.values("id", lines)
    is_own_type = need.type not in _DEFAULT_PREFIXES and ids.is_numbered(title.partition(" ")[0])
    if title and not stated and (need.type in _ITEMS or is_own_type):
        name, _, title = title.partition(" ")
        start = max(0, lines[need.start].find(f" {name}") + 1)
        stated = [(name, Span(need.start, start, min(start + len(name), len(lines[need.start]))))]
    name, span = stated[0] if stated else (title, Span(need.start, 0, len(lines[need.start])))
    if not name:
        return
    item = Artifact(
        name=name if stated else _generated_id(need.type, title) or name,
        type=need.type,
        title=title.strip(),
        text=text,
        span=span,
        first_line=need.start,
        last_line=max(need.start, need.end - 1),
        naming=Naming.GLOBAL if stated else Naming.DERIVED,
        revision=next((value for value, _ in need.values("version", lines)), ""),
        tags=tuple(
            t for v, at in need.values("tags", lines) for t in fields.tags(v, at.line, at.start)
        ),
        tag_field=need.options.get("tags"),
    )
    owner = reading.add_item(item)
    for key, place in need.options.items():
        if key not in ("id", "tags", "delete"):
            parts = need.parts(key, lines)
            if key != "version":
                fields.describe(item, key, " ".join(value for value, _ in parts))
            if relation := relations.of_field(key):
                reading.link_fields.append(place)
            for value, at in parts:
                cite(reading, owner, value, at, relation)


def cite(reading: Reading, owner: int, value: str, at: Span, relation: Relation | None) -> None:
    """Conditions and functions name no target. An id needs no digit, if it is listed alone."""
    value, earlier = _EXPRESSION.sub(_blank, value), len(reading.citations)
    fields.cite_ids(reading, owner, value, at, relation)
    if not relation:
        return
    cited = {citation.span.start: citation for citation in reading.citations[earlier:]}
    is_required = relation[0] not in (Role.RELATES, Role.SUPERSEDES)
    for found in _LISTED_ID.finditer(value):
        span = Span(at.line, at.start + found.start(1), at.start + found.end(1))
        if span.start in cited:
            cited[span.start].required |= is_required
        else:
            reading.cite(
                owner, found[1], span, *relation, required=is_required and found[1].isupper()
            )
    for citation in cited.values():  # `REQ_1.a` and `RQT-STOP`
        is_id = ids.is_id(citation.name.rpartition(".")[0]) or _HYPHENATED.fullmatch(citation.name)
        citation.required |= is_required and bool(is_id) and fields.holds_only_links(value)


def _add_list(document: MarkdownDocument, directive: Directive) -> None:
    """Each level of the list has a type, and each entry is a part of the one above it."""
    reading, lines = document.reading, document.lines
    types = [value for value, _ in directive.values("types", lines)] or ["req"]
    entries = [
        (n, e) for n in range(directive.body, directive.end) if (e := _LIST_ENTRY.match(lines[n]))
    ]
    around: list[tuple[int, str]] = []
    for (number, entry), end in zip(
        entries, [*(n for n, _ in entries[1:]), directive.end], strict=False
    ):
        while around and around[-1][0] >= len(entry[1]):
            around.pop()
        typed = joined([entry["text"], *map(str.strip, reading.lines[number + 1 : end])])
        text, type_ = _LIST_OPTIONS.sub("", typed).strip(), types[min(len(around), len(types) - 1)]
        title = re.split(r"[.\n]", text)[0]
        item = Artifact(
            name=entry["id"] or _generated_id(type_, title) or title,
            type=type_, title=title, text=text, first_line=number, last_line=end - 1,
            span=Span(number, *(entry.span("id") if entry["id"] else (0, 0))),
            naming=Naming.GLOBAL if entry["id"] else Naming.DERIVED,
        )  # fmt: skip
        owner = reading.add_item(item)
        for key, value in _LIST_OPTION.findall(" ".join(_LIST_OPTIONS.findall(typed))):
            fields.describe(item, key, value)
            earlier = len(reading.citations)
            cite(reading, owner, value, item.span, relations.of_field(relations.plain_key(key)))
            for citation in reading.citations[earlier:]:
                citation.span = Span(number, 0, 0)
        if around:
            reading.nest(owner, around[-1][1])
        around.append((len(entry[1]), item.name))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
