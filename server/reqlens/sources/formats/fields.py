"""The names that teams give to an item's fields, and the lists that they type into them."""

import re
from collections.abc import Iterator

from reqlens.model import Role, Span, Tag
from reqlens.sources import ids
from reqlens.sources.reading import Reading

YAML_KEY = re.compile(r"""["']?([^\s#:"'-][^:"']*?)["']?[ \t]*:(?!//)""")
TAG_KEYS = frozenset({"tags", "labels", "tag", "label"})
_KEYS_BY_ROLE = {
    Role.REFINES: """
        parent parents parentid parenttaskid covers refines derivedfrom derivesfrom derives
        satisfies fulfils fulfills tracesto traceto trace traces tracedto upstream links
    """,
    Role.IMPLEMENTS: "implements requirement requirements realizes realises usecase usecases",
    Role.VERIFIES: "verifies validates tests partiallyverifies fullyverifies",
    Role.REFINED_BY: "children child satisfiedby implementedby verifiedby refinedby testedby",
    Role.RELATES: "depends dependson dependencies related relatesto blocks blockedby seealso",
}
_ROLE_BY_KEY = {key: role for role, keys in _KEYS_BY_ROLE.items() for key in keys.split()}
_VALUE = re.compile(r"[^,;\n]+")
_PUNCTUATION = re.compile(r"[\W_]+")
_NO_TEXT = re.compile(r"\]\([^()]*+\)|\b\w++://\S+")
_CONDITION = re.compile(r"\[version ?== ?(\w+)\]")


def plain_key(label: str) -> str:
    """`Derived from`, `derived_from` and `derivedFrom` are one key."""
    return _PUNCTUATION.sub("", label).lower()


def link_role(key: str) -> Role | None:
    return _ROLE_BY_KEY.get(key)


def values(text: str, line: int, column: int) -> Iterator[tuple[str, Span]]:
    """The values of a list parted by commas or semicolons, whose text starts at `column`."""
    for found in _VALUE.finditer(text):
        if value := found[0].strip(" \t`"):
            start = column + found.start() + found[0].index(value)
            yield value, Span(line, start, start + len(value))


def tags(text: str, line: int, column: int) -> tuple[Tag, ...]:
    return tuple(Tag(value, span) for value, span in values(text, line, column))


def cite_ids(reading: Reading, owner: int, text: str, at: Span, role: Role | None) -> None:
    """Cites the ids in a field's value. With no role, the field may be about something else."""
    text = _NO_TEXT.sub(lambda found: " " * len(found[0]), text)
    for found in ids.TOKEN.finditer(text):
        name = found[0]
        if not ids.could_be_cited(name):
            continue
        span = Span(at.line, at.start + found.start(), at.start + found.end())
        looks_like_id = ids.is_numbered(name) or "~" in name or "__" in name
        is_scope = text.startswith("/", found.end())
        required = role not in (None, Role.RELATES) and looks_like_id and not is_scope
        reading.cite(owner, name, span, role or Role.RELATES, required=required)
        reading.citations[-1].within = ids.scope_before(text, found.start())
        if condition := _CONDITION.match(text, found.end()):
            reading.citations[-1].revision = condition[1]
