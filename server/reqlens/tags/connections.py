"""TagRec's connection matrix, learned instead of counted.

With θ = -log(1 - C), the paper's equation 3 reads μ = 1 - exp(-x·θ), where x holds the weights of
an item's words. Each tagged item, oldest first, moves θ one step towards its own tags.
Unlike the paper's, θ may be negative: "Android" in a title speaks against the tag `ios`.
"""

from collections import deque
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from reqlens.model import Artifact
from reqlens.numeric.vectors import Floats, Integers
from reqlens.tags import phrases, spelling
from reqlens.text.words import Analyzer, term_of

_REMEMBERED_ITEMS = 4000
_FORGOTTEN_AT_ONCE = 1000
"""Older items would be overwritten anyway. Dropping them in lots lets most saves take one step."""
_UNDOABLE_STEPS = 300
"""People edit recent items. An edit to an older one starts the learning afresh."""
_STEP = 0.3
_HALF_STEP_AT = 0.3
"""The membership at which a step is half as long as at 0."""
_NAME_WEIGHT = 0.4
_NEGLIGIBLE = 0.004
_OPENING_WEIGHT = 0.3


class _Lesson(NamedTuple):
    rows: Integers
    counts: Integers
    tags: list[int]
    new_tags: list[tuple[int, list[int]]]
    """The column of each tag that is used for the first time, and the rows of its name's words."""


class _Step(NamedTuple):
    """What it takes to undo a lesson."""

    rows: Integers
    columns: Integers
    replaced: Floats


class Connections:
    """Never changes. It takes up its predecessor at the first item that differs."""

    def __init__(
        self, items: Sequence[Artifact], analyzer: Analyzer, previous: Connections | None = None
    ) -> None:
        surplus = max(0, len(items) - _REMEMBERED_ITEMS)
        self._items = list(items[surplus - surplus % _FORGOTTEN_AT_ONCE :])
        self._analyzer = analyzer
        self._seen = self._shared_with(previous) if previous else 0
        earlier = previous if self._seen else None
        self._shapes: list[tuple[int, int]] = earlier._shapes[: self._seen] if earlier else []
        """The size of θ after each item."""
        height, width = self._shapes[-1] if earlier else (0, 0)
        self._rows: dict[int, int] = dict(islice(earlier._rows.items(), height)) if earlier else {}
        self.columns: dict[str, int] = (
            dict(islice(earlier.columns.items(), width)) if earlier else {}
        )
        lessons = [self._admit(item) for item in self._items[self._seen :]]
        self._theta = np.zeros((len(self._rows), len(self.columns)), np.float32)
        self._holders = np.zeros(len(self._rows), np.float32)
        self._steps: deque[_Step] = deque(maxlen=_UNDOABLE_STEPS)
        if earlier:
            self._take_up(earlier, height, width)
        for lesson in lessons:
            self._learn(lesson)

    def evidence(self, item: Artifact) -> Floats:
        """x·θ, for each tag that has a column."""
        _, rows, weights = self._words(item)
        return np.asarray(weights @ self._theta[rows])

    def contributions(self, item: Artifact, columns: list[int]) -> tuple[Integers, Floats]:
        """The item's terms, and what each adds to some tags."""
        terms, rows, weights = self._words(item)
        is_word = terms >= 0
        cells = np.ix_(rows[is_word], np.array(columns, int))
        return terms[is_word], weights[is_word, None] * self._theta[cells]

    def strengths(self, key: str) -> tuple[Integers, Floats]:
        """Every term, and how much it says for a tag in a typical item."""
        if key not in self.columns:
            return np.zeros(0, int), np.zeros(0)
        terms = np.array(list(self._rows), int)
        strengths = self._theta[:, self.columns[key]] * np.log1p(self._holders)
        return terms[terms >= 0], strengths[terms >= 0]

    def _shared_with(self, previous: Connections) -> int:
        """How many of the predecessor's lessons can stand."""
        pairs = zip(previous._items, self._items, strict=False)
        count = sum(1 for _ in takewhile(lambda pair: _teach_the_same(*pair), pairs))
        can_undo = len(previous._items) - count <= len(previous._steps)
        return count if can_undo and previous._analyzer is self._analyzer else 0

    def _take_up(self, previous: Connections, height: int, width: int) -> None:
        self._theta[:height, :width] = previous._theta[:height, :width]
        self._holders[:height] = previous._holders[:height]
        self._steps.extend(previous._steps)
        for _ in previous._items[self._seen :]:
            rows, columns, replaced = self._steps.pop()
            rows, replaced = rows[rows < height], replaced[np.ix_(rows < height, columns < width)]
            self._theta[np.ix_(rows, columns[columns < width])] = replaced
            self._holders[rows] -= 1

    def _admit(self, item: Artifact) -> _Lesson:
        """Gives the item's words their rows, and its tags their columns."""
        new_tags = []
        for tag in item.tags:
            if (key := spelling.key(tag.name)) not in self.columns:
                self.columns[key] = len(self.columns)
                words = dict.fromkeys(self._analyzer.terms(phrases.subject(tag.name)))
                new_tags.append(
                    (self.columns[key], [self._rows.setdefault(w, len(self._rows)) for w in words])
                )
        terms, counts = _inputs(item)
        rows = np.array([self._rows.setdefault(term, len(self._rows)) for term in terms], int)
        tags = [self.columns[spelling.key(tag.name)] for tag in item.tags]
        self._shapes.append((len(self._rows), len(self.columns)))
        return _Lesson(rows, counts, tags, new_tags)

    def _learn(self, lesson: _Lesson) -> None:
        rows, counts, tags, new_tags = lesson
        _, width = self._shapes[self._seen]
        for column, name_rows in new_tags:
            self._theta[name_rows, column] = _NAME_WEIGHT / max(1, len(name_rows))
        self._seen += 1
        self._holders[rows] += 1
        weights = self._weights(self._holders[rows], counts)
        predicted = membership(weights @ self._theta[rows, :width])
        error = -predicted
        error[tags] += 1
        moved = np.flatnonzero(np.abs(error) > _NEGLIGIBLE)
        step = _STEP * error[moved] / (1 + predicted[moved] / _HALF_STEP_AT)
        cells = (rows * self._theta.shape[1])[:, None] + moved
        replaced = self._theta.take(cells)
        self._theta.put(cells, replaced + weights[:, None] * step)
        self._steps.append(_Step(rows, moved, replaced))

    def _words(self, item: Artifact) -> tuple[Integers, Integers, Floats]:
        terms, counts = _inputs(item)
        rows = np.array([self._rows.get(term, -1) for term in terms], int)
        is_known = rows >= 0
        holders = np.zeros(len(rows), np.float32)
        holders[is_known] = self._holders[rows[is_known]]
        weights = self._weights(holders + 1, counts)
        return np.array(terms)[is_known], rows[is_known], weights[is_known]

    def _weights(self, holders: Floats, counts: Integers) -> Floats:
        """IDF is taken over the items seen so far, so that later items change no earlier step."""
        weights = np.sqrt(np.log((self._seen + 2) / (holders + 0.5)))
        words = weights[:-1]
        words *= counts**0.7
        words /= max(float(words @ words), 1e-9) ** 0.5
        weights[-1] = _OPENING_WEIGHT
        return np.asarray(weights)


def membership(evidence: Floats) -> Floats:
    return np.asarray(1 - np.exp(-np.maximum(evidence, 0)))


def _inputs(item: Artifact) -> tuple[list[int], Integers]:
    """The item's terms and their counts. One more term, a negative one, is the title's opening."""
    bag = np.frombuffer(item.terms, np.int32)
    return [*bag[::2].tolist(), ~term_of(phrases.opening(item.title))], bag[1::2]


def _teach_the_same(first: Artifact, second: Artifact) -> bool:
    if first is second:
        return True
    tags, other_tags = ([tag.name for tag in item.tags] for item in (first, second))
    return (first.terms, first.title, tags) == (second.terms, second.title, other_tags)
