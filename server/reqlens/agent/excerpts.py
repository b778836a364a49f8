"""The lines of a unit from which an agent can judge a link."""

import re
from collections.abc import Iterator
from textwrap import dedent

from reqlens import prose
from reqlens.model import Kind, Shape
from reqlens.service import review
from reqlens.service.sheets import Row

_WHOLE = 24
_WINDOWS, _ABOVE, _BELOW = 3, 1, 4
_ASSERTIONS = 4
_WIDTH = 160
_ASSERTION = re.compile(r"\b(?:assert|expect\(|EXPECT_|ASSERT_|verify|require\.)")


def of(row: Row) -> Iterator[str]:
    """A short unit whole. Of a long one: its name, the best matches, and a test's last checks."""
    unit = row.link.target
    lines = unit.text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    chosen = set(filled)
    if len(filled) > _WHOLE:
        chosen = set(_around_matches(review.words_by_line(row.passage)))
        chosen |= {unit.line - unit.first_line} if unit.shape is not Shape.FILE else set()
        checks = (n for n in filled if unit.kind is Kind.TEST and _ASSERTION.search(lines[n]))
        chosen |= {n + step for n in list(checks)[-_ASSERTIONS:] for step in (0, 1)}
    shown = sorted(chosen.intersection(filled))
    texts = dedent("\n".join(lines[number] for number in shown)).split("\n")
    for before, number, text in zip([-1, *shown], [*shown, len(lines)], [*texts, ""], strict=False):
        if hidden := sum(before < other < number for other in filled):
            yield f"… {prose.counted(hidden, 'line')}"
        if text:
            yield text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"


def _around_matches(words: list[set[str]]) -> Iterator[int]:
    """Each window is where the most words stand that no earlier one shows."""
    shown: set[str] = set()
    starts = [number for number, own in enumerate(words) if own]

    def new_at(start: int) -> set[str]:
        return set[str]().union(*words[start : start + _BELOW + 1]) - shown

    for _ in range(_WINDOWS):
        best = max(starts, key=lambda start: len(new_at(start)), default=0)
        yield from range(best - _ABOVE, best + _BELOW + 1)
        shown |= new_at(best)
        starts = [start for start in starts if abs(start - best) > _BELOW]
