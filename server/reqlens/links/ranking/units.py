"""Which classes and functions of a promising file are the linked ones."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from reqlens.links.corpus import Corpus
from reqlens.links.ranking.documents import DocumentRanker, intercept
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse

# The public sets link whole files, so these are set by hand; the manual says against what.
_FILE = 0.8
_SUREST_FILE = 2.0
"""A file that is certainly linked still says little about which of its units is."""
_BEST_IN_FILE = 2.0
_BEST_FOR_SOURCE = 1.5
_BEST_FOR_UNIT = 1.5
_CONVINCING_COSINE = 0.3
"""However it compares with the others, a unit that shares a word or two is not likely."""
_LINKS_PER_UNIT = 1.1
_BESIDE_A_MARKER = -0.7
"""Whoever marked one function of a file would probably have marked the others that count."""

_NEAR_THE_BEST = 0.55
_UNITS_PER_MATCH = 4
_COLUMNS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Units:
    """Some targets of some matches, where a match is a document and a source."""

    match: Integers
    target: Integers
    cosine: Floats
    relative: Floats
    """The cosine against the best one of the same match."""

    def __getitem__(self, which: Integers) -> "Units":
        return Units(
            self.match[which], self.target[which], self.cosine[which], self.relative[which]
        )

    def best(self) -> "Units":
        near = self[np.flatnonzero(self.relative >= _NEAR_THE_BEST)]
        return near[
            np.flatnonzero(vectors.ranks_within(near.match, near.cosine) < _UNITS_PER_MATCH)
        ]


class UnitRanker:
    def __init__(
        self,
        corpus: Corpus,
        ranker: DocumentRanker,
        known: Sparse,
        documents: Integers,
        sources: Integers,
    ) -> None:
        """The documents and sources are the shortlist, against which all other pairs are judged."""
        self._corpus, self._ranker, self._known = corpus, ranker, known
        is_used = np.bincount(corpus.source_vectors.indices, minlength=len(corpus.vocabulary)) > 0
        self._word_numbers = np.cumsum(is_used, dtype=np.int32) * is_used
        self._width = int(is_used.sum()) + 1
        self.shortlist = listed = self.compare(documents, sources).best()
        self._best_for_source = np.full(len(corpus.sources), 0.1, np.float32)
        self._best_for_unit = np.full(len(corpus.targets), 0.1, np.float32)
        np.maximum.at(self._best_for_source, sources[listed.match], listed.cosine)
        np.maximum.at(self._best_for_unit, listed.target, listed.cosine)
        self.share_of_links = min(
            1, _LINKS_PER_UNIT * len(corpus.targets) / (ranker.expected_links + known.nnz)
        )
        """Short functions serve fewer requirements than whole files do."""
        unmarked = ranker.scores[documents, sources][known[documents, sources] == 0]
        expected = self.share_of_links * float(expit(unmarked).sum())
        scores = self._scores(listed, documents, sources)
        self._intercept = intercept(scores, _cap(listed), expected)

    def probability(self, units: Units, documents: Integers, sources: Integers) -> Floats:
        log_odds = self._scores(units, documents, sources) + self._intercept
        return np.asarray(expit(log_odds) * _cap(units))

    def _scores(self, units: Units, documents: Integers, sources: Integers) -> Floats:
        log_odds = self._ranker.log_odds(documents, sources)
        of_file = _FILE * np.where(
            log_odds > 0, _SUREST_FILE * np.tanh(log_odds / _SUREST_FILE), log_odds
        )
        if self._known.nnz:
            of_file += _BESIDE_A_MARKER * self._known[documents, sources]
        for_source = np.minimum(units.cosine / self._best_for_source[sources[units.match]], 1)
        for_unit = np.minimum(units.cosine / self._best_for_unit[units.target], 1)
        own = _BEST_FOR_SOURCE * for_source + _BEST_FOR_UNIT * for_unit
        return np.asarray(
            of_file[units.match] + own + _BEST_IN_FILE * np.log(units.relative + 0.05)
        )

    def compare(self, documents: Integers, sources: Integers) -> Units:
        """Each match's targets that share a word with its source. Documents must ascend."""
        distinct, local = np.unique(documents, return_inverse=True)
        step = max(1, _COLUMNS_AT_ONCE // self._width)

        def block(start: int) -> Sparse:
            rows = slice(*np.searchsorted(local, [start, start + step]))
            return self._cosines(distinct[start : start + step], local[rows] - start, sources[rows])

        cosines = vstack(tables.in_parallel(block, range(0, len(distinct), step)), format="csr")
        match = np.repeat(np.arange(len(documents)), np.diff(cosines.indptr))
        best = np.maximum.reduceat(cosines.data, cosines.indptr[:-1])
        return Units(match, cosines.indices, cosines.data, cosines.data / best[match])

    def _cosines(self, documents: Integers, local: Integers, sources: Integers) -> Sparse:
        """Giving each document columns of its own lets one product compare only within it."""
        corpus = self._corpus
        targets, owners = corpus.targets_of(documents)

        def spread(rows: Sparse, owners: Integers) -> Sparse:
            offsets = np.repeat((owners * self._width).astype(np.int32), np.diff(rows.indptr))
            parts = rows.data, self._word_numbers.take(rows.indices) + offsets, rows.indptr
            return csr_array(parts, shape=(rows.shape[0], len(documents) * self._width))

        units = spread(corpus.target_vectors[targets], owners)
        found = (units @ spread(corpus.source_vectors[sources], local).T).T.tocsr()
        shape = len(sources), len(corpus.targets)
        cosines = csr_array((found.data, targets[found.indices], found.indptr), shape=shape)
        # Where no word is shared, the document's first target stands for it.
        faint = np.full(len(sources), 1e-6, np.float32)
        firsts = corpus.first_target[documents[local]]
        return cosines + csr_array((faint, firsts, np.arange(len(sources) + 1)), shape=shape)


def _cap(units: Units) -> Floats:
    return np.asarray(0.92 * np.tanh((units.cosine + 0.01) / _CONVINCING_COSINE * 1.5))
