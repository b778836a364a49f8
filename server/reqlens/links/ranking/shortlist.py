"""The pairs of whole files or items worth thinking about, each with its prior probability."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from reqlens.links.inputs import Inputs
from reqlens.links.pairs import Pairs
from reqlens.links.ranking.documents import DocumentRanker
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Floats, Integers

_ALL_PAIRS_UP_TO = 30_000
_SHORTLIST = 12_000
_LEAST_PER_SOURCE = 8
_RULED_OUT = 1e-20


@dataclass(frozen=True)
class RankedPairs(Pairs):
    prior: Floats

    def above(self, least: float = _RULED_OUT) -> RankedPairs:
        return self[self.prior > least]


class Shortlist:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.corpus = corpus = inputs.corpus
        self._known = inputs.known
        with tables.meanwhile(corpus.prepare):
            self.ranker = DocumentRanker(inputs)
        self.is_complete = self.ranker.scores.size <= _ALL_PAIRS_UP_TO
        """Whether every document is on the shortlist of every source."""
        per_source = max(_LEAST_PER_SOURCE, _SHORTLIST // len(corpus.sources))
        self.matches = self._best(len(corpus.documents) if self.is_complete else per_source, 1)
        """The shortlist's documents and sources."""

    @cached_property
    def pairs(self) -> RankedPairs:
        pairs = self.at(*self.matches)
        if self.is_complete:
            return pairs.above()
        # The least likely are left off a list that has grown long.
        most = 2 * max(_SHORTLIST, len(self.matches[0]))
        negligible = np.partition(pairs.prior, -most)[-most] if len(pairs) > most else 0
        return pairs.above(max(negligible, _RULED_OUT))

    @cached_property
    def unlisted_links(self) -> float:
        """How many links are probably not on the shortlist."""
        if self.is_complete:
            return 0
        listed = expit(self.ranker.scores[self.matches][self._known[self.matches] == 0]).sum()
        return float(max(0, self.ranker.expected_links - listed))

    def wider(self, depth: int) -> RankedPairs:
        """Enough pairs to hold the `depth` likeliest partners of every artifact."""
        return self.at(*self._best(2 * depth + 5, 2 * depth + 5)).above()

    def at(self, documents: Integers, sources: Integers) -> RankedPairs:
        prior = expit(self.ranker.log_odds(documents, sources))
        return RankedPairs(sources, documents, documents, prior)

    def _best(self, per_source: int, per_document: int) -> tuple[Integers, Integers]:
        scores = self.ranker.scores
        is_listed = (scores >= _threshold(scores, per_source)) | (
            scores >= _threshold(scores.T, per_document)[:, None]
        )
        documents, sources = np.divmod(np.flatnonzero(is_listed), scores.shape[1])
        if len(documents) < scores.size:  # ties at a threshold must not let whole rows in
            values = scores[documents, sources]
            is_kept = vectors.ranks_within(sources, values) < per_source
            is_kept |= vectors.ranks_within(documents, values) < per_document
            return documents[is_kept], sources[is_kept]
        return documents, sources


def _threshold(table: Floats, count: int) -> Floats:
    """For each column, a value that at least `count` of its entries reach, and not many more."""
    if count >= len(table):
        return np.full(table.shape[1], -np.inf)
    if count == 1:
        return np.asarray(table.max(axis=0))
    size = max(1, len(table) // (16 * count))
    groups = len(table) // size
    maxima = table[: groups * size].reshape(size, groups, -1).max(axis=0)
    return np.asarray(np.partition(maxima, -count, axis=0)[-count])
