"""The ways in which a text can write a tag's name: `area/list-view` as "ListViews"."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain
from operator import add

from reqlens.tags import spelling
from reqlens.text.words import chunks

_PIECE = re.compile(r"[A-Z]+s?(?![^\W\dA-Z])|[A-Z]?[^\W\dA-Z]+|\d+")
_SCOPED = re.compile(r".*[/:]\W*(\w.+)")
_OPENING = re.compile(r"\W*(?:([\w -]{1,24})[:\]]|(\w*))")
_FAMILY = 3
"""So many tags with the same first word make that word a prefix, as in `area-cli`."""


@lru_cache(maxsize=1 << 16)
def subject(name: str) -> str:
    """Without a scope, such as `area/` or `type: `."""
    return found[1] if (found := _SCOPED.fullmatch(name)) else name


def prefixes(names: Collection[str]) -> set[str]:
    firsts = Counter(name.partition("-")[0] for name in names if "-" in name)
    return {first for first, count in firsts.items() if count >= _FAMILY}


def of_name(name: str) -> str:
    """The same whatever the letter case, separators and plurals."""
    return "".join(_words(name))


def in_text(text: str) -> Iterator[str]:
    """Every run of up to three words, in the form that `of_name` gives."""
    words = _words(text)
    pairs = list(map(add, words, words[1:], strict=False))
    return chain(words, pairs, map(add, pairs, words[2:], strict=False))


def opening(title: str) -> str:
    """A title's label, as in `CI: ...` or `[Web UI] ...`, or else its first word."""
    found = _OPENING.match(title.lower())
    return found[1] or found[2] if found else ""


def _words(text: str) -> list[str]:
    return list(chain.from_iterable(map(_pieces, chunks(text))))


@lru_cache(maxsize=1 << 16)
def _pieces(chunk: str) -> tuple[str, ...]:
    return tuple(map(spelling.key, _PIECE.findall(chunk)))
