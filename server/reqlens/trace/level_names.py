"""What an item's type or id says about its level, before any link is looked at."""

import re
from functools import lru_cache
from typing import NamedTuple

from reqlens.model import Artifact, Kind
from reqlens.sources import ids

_CUSTOMARY_ORDER = (
    "stk stkh stakeholder urs crs customer haz hazard risk",
    "feat feature",
    "sys syrs sysreq system sss prs",
    "sw swr swreq srs software hw hwr hardware comp component hlr",
    "llr dsn swdd sdd design spec arch",
)
_RANKS = {word: rank for rank, words in enumerate(_CUSTOMARY_ORDER) for word in words.split()}
_PLAIN = frozenset("req rq rqt requirement fr nfr sr".split())
_WORD = re.compile(r"[a-z]+")


class Sort(NamedTuple):
    """Items that are alike in type and prefix."""

    level: str
    """Empty where nothing names one."""
    prefix: str
    rank: int | None = None
    """Its customary place from the top, if it has one."""


def sort_of(item: Artifact, format_: str) -> Sort:
    prefix = _prefix_of(item.name)
    if item.kind is not Kind.REQUIREMENT:
        return Sort(item.kind.value.replace("-", " "), prefix, -1)
    is_need = ("Sphinx" in format_ or format_ == "needs.json") and not item.type.endswith("item")
    is_typed = is_need or "~" in item.name
    return _sort(item.type.casefold(), prefix, is_typed)


@lru_cache(1 << 16)
def _prefix_of(name: str) -> str:
    return ids.family(name) if ids.is_id(name) else ""


@lru_cache(4096)
def _sort(type_: str, prefix: str, is_typed: bool) -> Sort:
    words = _WORD.findall(type_)
    if is_typed and words:
        is_known = all(word in _RANKS or word in _PLAIN for word in words)
        return Sort(type_, prefix, _named(words)[1] if is_known else None)
    name, rank = _named(_WORD.findall(prefix))
    # A tracker's `Functional` is no level, and neither is its `Design Constraint`.
    if name in ("", "REQ") and len(set(words) - _PLAIN) == 1 and set(words) & _RANKS.keys():
        return Sort(type_, prefix, _named(words)[1])
    return Sort(name, prefix, rank)


def _named(words: list[str]) -> tuple[str, int | None]:
    """By the first word of a level. Any other word, as in `REQ_NET`, names a component."""
    if word := next((word for word in words if word in _RANKS), ""):
        return word.upper(), _RANKS[word]
    return ("REQ", _RANKS["srs"]) if _PLAIN.intersection(words) else ("", None)
