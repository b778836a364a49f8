"""Tests that a sentence names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from reqlens.model import Artifact, SourceFile
from reqlens.trace.cases.files import ByPath, Files, Fit, within
from reqlens.trace.cases.names import declared_name, unescaped

_TABLE = re.compile(r"\.(?:each|for)\b")
_GAP = re.compile(r"\$\{[^}]*\}")
_TABLE_GAP = re.compile(rf"{_GAP.pattern}|%[%sdifjoOp#$]|\$[\w#]+(?:\.\w+)*")
_COUNTS = ("%d", "%i", "%f", "%#", "%$", "$#")
ANY_TEXT, ANY_NUMBER = "\0", "\1"
_NUMBER = r"(?:-?\d[\de+-]*+(?:\.\d[\de+-]*+)?n?|NaN|-?Infinity)"


def _spoken(title: str) -> str:
    """Runners join a title to those of its groups with a space or an arrow."""
    return " ".join(word for word in title.split() if word not in (">", "›"))


class Titles:
    """Tests that a sentence names, which may have gaps for the values of a table."""

    def __init__(self, titled: Iterable[tuple[Artifact, SourceFile]]) -> None:
        self._by_title: dict[str, ByPath] = defaultdict(dict)
        for test, file in titled:
            self._by_title[_spoken(title_of(test, file))].setdefault(test.path, []).append(test)
        fixed = {
            title: [word for word in title.split() if word.isprintable()]
            for title in self._by_title
            if ANY_TEXT in title or ANY_NUMBER in title
        }
        counts = Counter(word for words in fixed.values() for word in words)
        self._by_rarest_word: dict[str, list[str]] = defaultdict(list)
        for title, words in fixed.items():
            self._by_rarest_word[min(words, key=counts.__getitem__, default="")].append(title)
        self._pattern = cache(_pattern)

    def fitting(self, title: str, files: Files | None) -> Iterator[Fit]:
        spoken = _spoken(title)
        yield from within(self._by_title.get(spoken, {}), files)
        # A title that is all gaps fits any case, so only a file can speak for it.
        words = [*spoken.split(), *([] if files is None else [""])]
        for word in dict.fromkeys(words) if self._by_rarest_word else ():
            for gapped in self._by_rarest_word.get(word, ()):
                fits = within(self._by_title[gapped], files)
                if fits and self._pattern(gapped).fullmatch(spoken):
                    yield from (Fit(fit.test, fit.root, is_by_pattern=True) for fit in fits)


def title_of(test: Artifact, file: SourceFile) -> str:
    """With `ANY_TEXT` or `ANY_NUMBER` where the runner fills in a value."""
    title = test.alias or declared_name(test, file)
    if "%" in title or "$" in title:
        has_tables = _TABLE.search(file.artifacts[0].text)
        title = (_TABLE_GAP if has_tables else _GAP).sub(_gap, title)
    return unescaped(title)


def _gap(found: re.Match[str]) -> str:
    return "%" if found[0] == "%%" else ANY_NUMBER if found[0] in _COUNTS else ANY_TEXT


def _pattern(gapped: str) -> re.Pattern[str]:
    first, *rest = (re.escape(p).replace(ANY_NUMBER, _NUMBER) for p in gapped.split(ANY_TEXT))
    # Each gap ends as early as it can and stays so, or many gaps would take very long.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + "".join(f".*{part}" for part in rest[-1:]))
