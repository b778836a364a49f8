"""Twins: spellings of one tag, such as `web-ui`, `webui` and `Web UI`, or `doc` and `docs`."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_SEPARATOR = re.compile(r"(?<!\d)[-_ ]+|[-_ ]+(?!\d)")
_PLURAL = re.compile(r"(?<=[a-z]{2}[a-rtv-z])(?<!i)s$|(?<=[a-z]ss)es$|(?<=[a-z]x)es$")
_NOT_PLURALS = frozenset({"windows", "https", "news", "macos", "canvas", "ios", "dns", "aws"})


@lru_cache(maxsize=1 << 16)
def key(tag: str) -> str:
    """The same for twins. Not a stem: `tests` and `testing` mean different things."""
    plain = _SEPARATOR.sub("", tag.casefold())
    return plain if plain in _NOT_PLURALS else _PLURAL.sub("", re.sub("ies$", "y", plain)) or tag


class Spellings:
    def __init__(self, applied: Iterable[str]) -> None:
        self.uses = Counter(applied)
        self.by_key: dict[str, list[str]] = {}
        """Each tag's spellings, the commonest first."""
        for name in sorted(self.uses, key=lambda name: (-self.uses[name], name.swapcase())):
            self.by_key.setdefault(key(name), []).append(name)

    def commonest(self, tag: str) -> str:
        return self.by_key.get(key(tag), [tag])[0]

    def total_uses(self, tag: str) -> int:
        return sum(self.uses[name] for name in self.by_key.get(key(tag), ()))

    def twins(self) -> list[list[str]]:
        return [names for names in self.by_key.values() if len(names) > 1]
