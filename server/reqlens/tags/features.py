"""What speaks for giving each tag to an item: the inputs of the ranker."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse
from reqlens.tags import spelling
from reqlens.tags.connections import Connections
from reqlens.tags.history import History, order_of

CANDIDATES = 50
_SEARCHED_CHARACTERS = 4000
_LEAD = re.compile(r"\W*(?:([\w -]{1,24})[:\]]|(\w+))")
_WINDOWS = (4, 24, 200)
"""Over how many items around it the tags' popularity is measured."""
_RECENT = 60
_ERAS = 32


@dataclass(frozen=True)
class Candidates:
    """For a batch of items, with a row for each and a column for each of its candidate tags."""

    tags: Integers
    is_possible: Flags
    """False for a tag that the item has, or that no other item has."""
    features: dict[str, Floats]

    def table(self, names: Sequence[str]) -> Floats:
        """Items by candidates by the named features."""
        columns = np.broadcast_arrays(*(self.features[name] for name in names))
        return np.stack(columns, axis=2, dtype=np.float32)


@dataclass(frozen=True)
class _Moments:
    """Where some items stand in the history. Each array is one column."""

    place: Integers
    own_row: Integers
    gap: Floats
    """How many items would have been tagged, at the usual pace, since the nearest one that was."""


class FeatureExtractor:
    def __init__(self, history: History, connections: Connections) -> None:
        self._history = history
        self._connections = connections
        self._learned_tags = np.array([history.numbers[key] for key in connections.columns], int)
        self._lower_names = [name.lower() for name in history.names]
        self._by_tag = history.tagging.T.tocsr()
        tag_of_use = np.repeat(np.arange(len(history.names)), np.diff(self._by_tag.indptr))
        self._uses_in_order = tag_of_use * len(history) + self._by_tag.indices
        era_of_use = self._by_tag.indices * _ERAS // len(history)
        self._eras = np.bincount(np.unique(tag_of_use * _ERAS + era_of_use) // _ERAS)
        names = history.name_terms
        self._name_words = vectors.with_values(names, history.idf[names.indices] + 0.1)
        self._name_shares = vectors.averaging(self._name_words, 1e-9).T.tocsr()
        titles = history.counted([item.title_terms for item in history.items])
        self._by_title_term = history.weighted(titles).T.tocsr()
        self._naming = {"title": self._record(titles), "text": self._record(history.counts)}

    def candidates(self, items: Sequence[Artifact]) -> Candidates:
        history, when = self._history, self._moments(items)
        counts = history.counted([item.terms for item in items])
        titles = history.counted([item.title_terms for item in items])
        saved = self._tags_of(when.own_row, (when.own_row >= 0) * 1.0)
        uses = history.uses.astype(np.float32) - saved
        chosen, membership = np.zeros((2, *uses.shape), np.float32)
        for row, item in enumerate(items):
            chosen[row, history.tags_of(item)] = 1
            membership[row, self._learned_tags] = self._connections.membership(item)
        shares = {
            "membership": membership,
            "similar titles": self._similar_titles(titles, when),
            **{f"last {window} items": self._popularity(when, window) for window in _WINDOWS},
            "chosen tags": self._company(chosen, saved, uses),
        }
        named = {
            "title": (vectors.present(titles) @ self._name_shares).toarray(),
            "text": (vectors.present(counts) @ self._name_shares).toarray(),
        }
        is_possible = (uses > 0) & (chosen == 0)
        promise = sum(shares.values()) + membership + uses / len(history)
        promise += 0.1 * named["title"] * named["title"] + 0.02 * named["text"] * named["text"]
        count = min(CANDIDATES, uses.shape[1])
        tags = np.argpartition(np.where(is_possible, -promise, 1), count - 1, axis=1)[:, :count]

        def pick(table: Floats) -> Floats:
            return np.take_along_axis(table, tags, axis=1)

        features = {name: np.sqrt(pick(table)) for name, table in shares.items()}
        features["log membership"] = np.log(pick(membership) + 0.01) / 4
        features["log frequency"] = np.log((pick(uses) + 0.5) / (len(history) + 1)) / 5
        features["has tags"] = np.minimum(chosen.sum(axis=1, keepdims=True), 4) / 2
        for where, table in named.items():
            features |= self._naming_features(where, tags, pick(table))
        salience = history.weighted(counts) @ self._name_shares
        features["salience"] = np.sqrt(pick(salience.toarray()))
        features |= self._timing(tags, when) | self._spelled_out(items, tags)
        return Candidates(tags, np.take_along_axis(is_possible, tags, axis=1), features)

    def _moments(self, items: Sequence[Artifact]) -> _Moments:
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
        return _Moments(place, own_row, np.minimum(np.nan_to_num(gap, posinf=0), len(days)))

    def _record(self, holders: Sparse) -> tuple[Floats, Floats]:
        """For each tag: the items that hold the rarest word of its name, and those that have it.

        Recent items count more.
        """
        size = len(self._history)
        weights = 1 / (1 + np.arange(size, 0, -1) / (_RECENT + size / 8))
        words, columns = np.unique(self._name_words.copy().argmax(axis=1), return_inverse=True)
        narrow = vectors.present(holders[:, words])
        rows, tags = self._history.tagging.nonzero()
        right = np.bincount(tags, narrow[rows, columns[tags]] * weights[rows], len(columns))
        return (weights @ narrow)[columns], right.astype(np.float64)

    def _naming_features(self, where: str, tags: Integers, share: Floats) -> dict[str, Floats]:
        holders, right = self._naming[where]
        is_named = share > 0.99
        precision = (right[tags] + 0.2) / (holders[tags] + 1.5)
        return {
            f"{where} names part": share * ~is_named,
            f"{where} names it": is_named * 1.0,
            f"{where} naming was right": is_named * np.log(precision) / 3,
        }

    def _similar_titles(self, titles: Sparse, when: _Moments) -> Floats:
        found = self._history.weighted(titles) @ self._by_title_term
        rows = np.repeat(np.arange(titles.shape[0]), np.diff(found.indptr))
        distance = np.abs(found.indices - when.place[rows, 0])
        weights = found.data**2 / (1 + distance / (len(self._history) / 4 + 10))
        weights[found.indices == when.own_row[rows, 0]] = 0
        votes = vectors.averaging(vectors.with_values(found, weights.astype(np.float32)), 0.05)
        return np.asarray((votes @ self._history.tagging).toarray())

    def _spelled_out(self, items: Sequence[Artifact], tags: Integers) -> dict[str, Floats]:
        """What stems miss: `auth` in "authorisation", `3.1.0` in a log, `CI:` before a title."""
        found = []
        for item, numbers in zip(items, tags.tolist(), strict=True):
            title, text = item.title.lower(), item.text[:_SEARCHED_CHARACTERS].lower()
            lead = _LEAD.match(title)
            leading = self._history.numbers.get(spelling.key(lead[1] or lead[2])) if lead else None
            names = [self._lower_names[number] for number in numbers]
            found.append([
                [name[:5] in title for name in names],
                [name in title or name in text for name in names],
                [number == leading for number in numbers],
            ])  # fmt: skip
        tables = np.array(found, np.float32).swapaxes(0, 1)
        return dict(zip(("title starts it", "spelled out", "leads title"), tables, strict=True))

    def _tags_of(self, rows: Integers, weights: Floats) -> Floats:
        """For each item, the weighted sum of some rows of the tagging."""
        ends = np.arange(len(rows) + 1, dtype=np.int32) * np.int32(rows.shape[1])
        parts = (
            weights.ravel().astype(np.float32),
            np.maximum(rows, 0).ravel().astype(np.int32),
            ends,
        )
        picker = csr_array(parts, (len(rows), len(self._history)))
        return np.asarray((picker @ self._history.tagging).toarray())

    def _share(self, rows: Integers, weights: Floats) -> Floats:
        return self._tags_of(rows, weights / (weights.sum(axis=1, keepdims=True) + 1e-12))

    def _popularity(self, when: _Moments, window: int) -> Floats:
        offsets = np.arange(-3 * window, 3 * window)
        rows = when.place + offsets
        is_other = (rows >= 0) & (rows < len(self._history)) & (rows != when.own_row)
        weights = np.exp(-np.abs(offsets + 0.5) / (window + when.gap / 2))
        return self._share(rows * is_other, is_other * weights)

    def _company(self, chosen: Floats, saved: Floats, uses: Floats) -> Floats:
        """How often each tag goes with the ones that the item has."""
        if not chosen.any():
            return np.zeros_like(chosen)
        weights = csr_array(chosen / (uses + 1) / np.maximum(chosen.sum(axis=1, keepdims=True), 1))
        tags = np.unique(weights.indices)
        together = weights[:, tags] @ (self._by_tag[tags] @ self._history.tagging)
        own_share = (weights.toarray() * saved).sum(axis=1, keepdims=True)
        return np.asarray(np.maximum(together.toarray() - own_share * saved, 0))

    def _timing(self, tags: Integers, when: _Moments) -> dict[str, Floats]:
        """Tells a tag that is always in use from one that came and went, such as a release's."""
        size, rows = len(self._history), self._by_tag.indices
        first, last = self._by_tag.indptr[tags], self._by_tag.indptr[tags + 1] - 1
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
