"""Which tags were in use at the time of an item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from reqlens.model import Artifact
from reqlens.numeric.vectors import Floats, Integers
from reqlens.tags.history import History, order_of

_WINDOWS = (4, 24, 200)
"""Over how many items around it the tags' popularity is measured."""
_ERAS = 32


class Moments(NamedTuple):
    """Where some items stand in the history. Each array is one column."""

    place: Integers
    own_row: Integers
    gap: Floats
    """How many items would have been tagged, at the usual pace, since the nearest one that was."""


class Timeline:
    def __init__(self, history: History) -> None:
        self._history = history
        by_tag = history.by_tag
        tag_of_use = np.repeat(np.arange(len(history.names)), np.diff(by_tag.indptr))
        self._uses_in_order = tag_of_use * len(history) + by_tag.indices
        era_of_use = by_tag.indices * _ERAS // len(history)
        is_first_in_era = np.diff(tag_of_use * _ERAS + era_of_use, prepend=-1) > 0
        self._eras = np.bincount(tag_of_use[is_first_in_era])
        self._offsets = np.concatenate([np.arange(-3 * size, 3 * size) for size in _WINDOWS])
        self._window_sizes = 6 * np.array(_WINDOWS)

    def moments(self, items: Sequence[Artifact]) -> Moments:
        history, days = self._history, self._history.days
        place = np.array([[history.place_of(item)] for item in items])
        own_row = np.array([[history.row_of(item)] for item in items])
        day = np.array([[order_of(item)[0]] for item in items])
        before = np.maximum(place - 1, 0)
        after = np.minimum(place + (own_row == place), len(days) - 1)
        earlier = np.maximum(before - 100, 0)
        with np.errstate(invalid="ignore"):  # an item with no date has an infinite one
            pace = (before - earlier) / (days[before] - days[earlier] + 1)
            gap = np.minimum(np.abs(day - days[before]), np.abs(day - days[after])) * pace
        return Moments(place, own_row, np.minimum(np.nan_to_num(gap, posinf=0), len(days)))

    def popularity(self, when: Moments) -> dict[str, Floats]:
        """Each tag's share of the items around each item, for every window."""
        rows = when.place + self._offsets
        is_other = (rows >= 0) & (rows < len(self._history)) & (rows != when.own_row)
        reach = np.repeat(_WINDOWS, self._window_sizes) + when.gap / 2
        weights = (is_other * np.exp(-np.abs(self._offsets + 0.5) / reach)).ravel()
        # One product serves all windows: scipy's overhead is most of the cost for a single item.
        ends = np.cumsum([0, *np.tile(self._window_sizes, len(rows))], dtype=np.int32)
        parts = weights.astype(np.float32), (rows * is_other).ravel().astype(np.int32), ends
        picker = csr_array(parts, (len(ends) - 1, len(self._history)))
        shares = (picker @ self._history.tagging).toarray()
        shares /= np.add.reduceat(weights, ends[:-1])[:, None] + 1e-12
        return {
            f"last {size} items": shares[at :: len(_WINDOWS)] for at, size in enumerate(_WINDOWS)
        }

    def features(self, tags: Integers, when: Moments) -> dict[str, Floats]:
        """Tells a tag that is always in use from one that came and went, such as a release's."""
        size, by_tag = len(self._history), self._history.by_tag
        rows, first, last = by_tag.indices, by_tag.indptr[tags], by_tag.indptr[tags + 1] - 1
        after = np.searchsorted(self._uses_in_order, tags * size + when.place)
        around = rows[np.clip(after + np.arange(-2, 2)[:, None, None], first, last)]
        idle = (
            np.where(around == when.own_row, size, np.abs(around - when.place)).min(axis=0)
            + when.gap
        )
        trim = (last - first + 1) // 8
        life = rows[last - trim] - rows[first + trim]
        return {
            "idle": np.log1p(idle) / 5,
            "life against idle": life / (life + idle + 3),
            "eras": np.log1p(self._eras[tags]) / 3,
            "gap": np.log1p(when.gap) / 5,
        }
