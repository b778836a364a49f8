"""Which items need no coverage and give none: by their status, their type or their folder."""

import re

from reqlens.model import Artifact
from reqlens.sources import ids, meaning, places, rules

_NOT_NORMATIVE = re.compile(
    r"(?:^|[ _-])(?:heading|header|section|chapter|folder|info|information|informative|note|comment"
    r"|example|definition|document|person|team|release|fmea|dfa)$",
    re.IGNORECASE,
)
_ARCHITECTURE = re.compile(r"(?:^|_)(?:arc|view|diagram)(?:_|$)|^(?:comp|mod)$")
_BRACKETED = re.compile(r"^[\[(](\w+)[\])]|[\[(](\w+)[\])]$")
_ARCHIVES = frozenset({"archive", "archived", "deprecated", "obsolete", "superseded"})


def why_inactive(item: Artifact) -> str:
    if meaning.is_retired(item):
        return f"its status is {item.status}"
    if _NOT_NORMATIVE.search(item.type):
        return f"its type is {item.type}"
    is_drawn = _ARCHITECTURE.search(item.type) and not (item.needs or ids.kind_of(item.type))
    if is_drawn and not rules.NORMATIVE.search(item.text):
        return f"its type, {item.type}, is one of architecture, and it demands nothing"
    bracketed = _BRACKETED.search(item.title or item.text[:40])
    for mark in (bracketed and (bracketed[1] or bracketed[2]), (item.text or item.title)[:100]):
        if (
            mark
            and meaning.RETIRED.fullmatch(meaning.plain(mark).rstrip(")"))
            and len(mark.split()) < 5
        ):
            return f"it is marked as {meaning.plain(mark).rstrip(')').lower()}"
    if re.fullmatch(r"~~[^~]+~~", item.text or item.title):
        return "it is struck out"
    # A feature may well be called `archive`.
    is_a_feature = item.scope in _ARCHIVES
    folder = next((name for name in places.folders(item.path) if name in _ARCHIVES), "")
    return f"it lies in a folder named {folder}" if folder and not is_a_feature else ""
