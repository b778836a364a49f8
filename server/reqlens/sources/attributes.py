"""An item's short properties, such as its status and safety level, for columns and filters."""

import re

from reqlens.model import Artifact
from reqlens.sources import relations

_LONGEST_VALUE, _MOST_WORDS = 40, 3
_LINE = re.compile(
    r"^(?:[-*] )?[*_]{0,2}(\w+(?:[ -]\w+){0,2})[*_]{0,2}:[*_]{0,2} +([^\n]{1,40}?)[ *_\\]*$",
    re.MULTILINE,
)
_REMARKS = frozenset({"note", "rationale", "comment", "example", "description", "partof"})
_METHOD_KEY = re.compile(r"(?:req\w*)?verif(?:y|ied|ication)(?:by|methods?|type)?")
_METHODS = {
    **dict.fromkeys(("inspection", "review", "i", "r"), "inspection"),
    **dict.fromkeys(("analysis", "a"), "analysis"),
    **dict.fromkeys(("demonstration", "d"), "demonstration"),
}
_FILLERS = frozenset({"by", "and", "code", "design", "document", "static", "manual", "visual"})


def of(item: Artifact) -> dict[str, str]:
    """By their names in lower case. Markdown keeps them in the text, as `Safety: ASIL B`."""
    lines = ((name, value.removesuffix(".")) for name, value in _LINE.findall(item.text))
    typed = (
        (n, value)
        for n, value in lines
        if value[:1].isalnum() and len(value.split()) <= _MOST_WORDS
    )
    found = {"type": item.type, "status": item.status}
    for name, value in (*item.fields, *item.bookkeeping, *typed):
        key = relations.plain_key(name)
        is_short = len(value) <= _LONGEST_VALUE and "\n" not in value
        if is_short and key not in _REMARKS and not relations.of_field(key):
            name = name.strip().casefold().replace("_", " ")
            found[name] = found.get(name) or value.strip()
    return {name: value for name, value in found.items() if value}


def verification_method(item: Artifact) -> str:
    """Inspection, analysis or demonstration, if the item asks for that and for nothing else."""
    stated = (*item.fields, *(_LINE.findall(item.text) if ":" in item.text else ()))
    values = (value for name, value in stated if _METHOD_KEY.fullmatch(relations.plain_key(name)))
    words = [w for v in values for w in re.findall(r"\w+", v.lower()) if w not in _FILLERS]
    return _METHODS[words[0]] if words and _METHODS.keys() >= set(words) else ""
