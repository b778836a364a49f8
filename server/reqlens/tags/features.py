"""What speaks for giving each tag to an item: the inputs of the ranker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from reqlens.model import Artifact
from reqlens.numeric.vectors import Flags, Floats, Integers
from reqlens.tags import phrases
from reqlens.tags.centroids import Centroids
from reqlens.tags.connections import Connections, membership
from reqlens.tags.history import History
from reqlens.tags.mentions import Mentions
from reqlens.tags.timing import Timeline

CANDIDATES = 300
_STUDIED_ITEMS = 3000
"""The texts of older items add little, and every save would pay for them."""


@dataclass(frozen=True)
class Candidates:
    """For a batch of items, with a row for each and a column for each of its candidate tags."""

    tags: Integers
    is_possible: Flags
    """False for a tag that the item has, or that no other item has."""
    baseline: Floats
    """The log-odds that the ranker starts from."""
    features: dict[str, Floats]

    def table(self, names: Sequence[str]) -> Floats:
        """Items by candidates by the named features."""
        columns = np.broadcast_arrays(*(self.features[name] for name in names))
        return np.stack(columns, axis=2, dtype=np.float32)


class FeatureExtractor:
    def __init__(self, history: History, connections: Connections) -> None:
        self._history = history
        self._connections = connections
        self._learned_tags = np.array([history.numbers[key] for key in connections.columns], int)
        self._timeline = Timeline(history)
        studied = slice(max(0, len(history) - _STUDIED_ITEMS), None)
        titles = history.counted([item.title_terms for item in history.items[studied]])
        texts = history.counts[studied]
        self._mentions = Mentions(history, titles, texts)
        self._centroids = Centroids(history, texts)

    def candidates(self, items: Sequence[Artifact]) -> Candidates:
        history, when = self._history, self._timeline.moments(items)
        counts = history.counted([item.terms for item in items])
        titles = history.counted([item.title_terms for item in items])
        chosen, saved, evidence = np.zeros((3, len(items), len(history.names)), np.float32)
        for row, (item, (own_row,)) in enumerate(zip(items, when.own_row, strict=True)):
            chosen[row, history.tags_of(item)] = 1
            saved[row, history.tags_of(history.items[own_row]) if own_row >= 0 else []] = 1
            evidence[row, self._learned_tags] = self._connections.evidence(item)
        uses = history.uses.astype(np.float32) - saved
        memberships = membership(evidence)
        likeness = self._centroids.likeness(counts)
        namings = self._mentions.namings(items, titles, counts)
        opens = self._mentions.spelled_out([phrases.opening(item.title) for item in items])
        shares = self._timeline.popularity(when)
        shares["chosen tags"] = self._company(chosen, saved, uses)
        is_possible = (uses > 0) & (chosen == 0)
        # A generous guess, which only has to get the right tags to the ranker.
        promise = sum(shares.values()) + 5 * shares["last 200 items"]
        promise += 2 * memberships + 0.3 * likeness + sum(x.promise() for x in namings)
        count = min(CANDIDATES, uses.shape[1])
        tags = np.argpartition(np.where(is_possible, -promise, 1), count - 1, axis=1)[:, :count]
        cells = np.arange(len(items))[:, None], tags

        baseline = np.log(memberships[cells] + 0.01)
        features = {name: np.sqrt(table[cells]) for name, table in shares.items()}
        features |= {
            "log membership": baseline / 4,
            "membership against the best": _against_the_best(memberships[cells], 0.02),
            "share of membership": memberships[cells] / (memberships.sum(axis=1)[:, None] + 0.05),
            "opens the title": opens[cells].astype(np.float32),
            "likeness against the best": _against_the_best(likeness[cells], 0.01),
            "coherence": 2 * np.sqrt(self._centroids.coherence[tags]),
            "log frequency": np.log((uses[cells] + 0.5) / (len(history) + 1)) / 5,
            "has tags": np.minimum(chosen.sum(axis=1, keepdims=True), 4) / 2,
        }
        for naming in namings:
            features |= naming.features(cells)
        features |= self._timeline.features(tags, when)
        return Candidates(tags, is_possible[cells], baseline, features)

    def _company(self, chosen: Floats, saved: Floats, uses: Floats) -> Floats:
        """How often each tag goes with the ones that the item has."""
        if not chosen.any():
            return np.zeros_like(chosen)
        weights = csr_array(chosen / (uses + 1) / np.maximum(chosen.sum(axis=1, keepdims=True), 1))
        tags = np.unique(weights.indices)
        together = weights[:, tags] @ (self._history.by_tag[tags] @ self._history.tagging)
        own_share = (weights.toarray() * saved).sum(axis=1, keepdims=True)
        return np.asarray(np.maximum(together.toarray() - own_share * saved, 0))


def _against_the_best(scores: Floats, restraint: float) -> Floats:
    """Unlike a score itself, this means the same in a small project as in a large one."""
    return np.asarray(scores / (scores.max(axis=1, keepdims=True) + restraint))
