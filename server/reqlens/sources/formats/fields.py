"""The names that teams give to an item's fields, and the lists that they type into them."""

import re
from collections.abc import Iterator

from reqlens.model import Artifact, Role, Span, Tag
from reqlens.sources import ids, meaning, relations
from reqlens.sources.reading import Reading
from reqlens.sources.relations import Relation

YAML_KEY = re.compile(r"""["']?([^\s#:"'-][^:"']*?)["']?[ \t]*:(?!//)""")
TAG_KEYS = frozenset({"tags", "labels", "tag", "label"})
_VALUE = re.compile(r"[^,;\n]+")
_NO_TEXT = re.compile(r"\]\([^()]*+\)|\b\w++://\S+")
_CONDITION = re.compile(r"\[version ?== ?(\w+)\]")
_REMARK = re.compile(r"\b(?:see|not|unlike|except|todo|e\.g)\b[^,;)]*$", re.IGNORECASE)
_LINK = re.compile(
    r"\[[^\[\]]*+\](?:\([^()]*+\))?|(?<![\w.-])[\w.-]++/\S*|#\d+"
    r"|(?<![\w.])\d++(?:\.\d++)++\b(?! ?[^\W\d])"
)
_NO_LINK = frozenset({"and", "none", "n", "a", "tbd"})


def values(text: str, line: int, column: int) -> Iterator[tuple[str, Span]]:
    """The values of a list parted by commas or semicolons, whose text starts at `column`."""
    for found in _VALUE.finditer(text):
        if value := found[0].strip(" \t`"):
            start = column + found.start() + found[0].index(value)
            yield value, Span(line, start, start + len(value))


def tags(text: str, line: int, column: int) -> tuple[Tag, ...]:
    return tuple(Tag(value, span) for value, span in values(text, line, column))


def holds_only_links(text: str) -> bool:
    rest = ids.TOKEN.sub(lambda w: "" if ids.is_id(w[0].strip("_")) else w[0], _LINK.sub(" ", text))
    words = ids.TOKEN.findall(rest.replace("_", "-").strip("- "))
    return all((w[0].isalpha() and ids.could_be_cited(w)) or w.lower() in _NO_LINK for w in words)


def describe(artifact: Artifact, label: str, value: str) -> None:
    """Takes in any field but its id, title and text. One that lists links may also say more."""
    key = relations.plain_key(label)
    if key not in TAG_KEYS and not (relations.of_field(key) and holds_only_links(value)):
        meaning.add_field(artifact, label, value)


def add_definitions(reading: Reading, use: re.Pattern[str], definition: re.Pattern[str]) -> None:
    """A footnote or a named value is part of the meaning of each item that uses it."""
    defined: dict[str, str] = {}
    for name, value in definition.findall(reading.text) if reading.artifacts else ():
        defined[name] = f"{defined.get(name, '')}\n{value}"
    for item in reading.artifacts if defined else ():
        for name in sorted(defined.keys() & use.findall(f"{item.title} {item.text}")):
            meaning.add_field(item, f"Definition of {name}", defined[name])


def cite_ids(reading: Reading, owner: int, text: str, at: Span, relation: Relation | None) -> None:
    """Cites the ids in a field's value. With no relation, it may be about something else."""
    text = ids.set_apart(_NO_TEXT.sub(lambda found: " " * len(found[0]), text))
    for found in ids.tokens(reading.id_pattern).finditer(text):
        name, within = found[0], ids.scope_before(text, found.start())
        if not (found.lastgroup or ids.could_be_cited(within + name)):
            continue
        span = Span(at.line, at.start + found.start(), at.start + found.end())
        looks_like_id = bool(found.lastgroup) or ids.is_id(name)
        is_scope = text.startswith("/", found.end())
        is_remark = _REMARK.search(text, max(0, found.start() - 60), found.start())
        own = relation if relation and not is_remark else (Role.RELATES, False)
        required = own[0] not in (Role.RELATES, Role.SUPERSEDES) and looks_like_id and not is_scope
        reading.cite(owner, name, span, *own, required=required)
        reading.citations[-1].within = within
        if condition := _CONDITION.match(text, found.end()):
            reading.citations[-1].revision = condition[1]
