"""The pairs worth thinking about, each with its probability before any answer.

Sources are matched with whole documents first. Only within a promising document are its functions
compared, so no table ever spans all code units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from reqlens import vectors
from reqlens.links.corpus import Corpus
from reqlens.links.prior import Prior
from reqlens.vectors import Flags, Floats, Integers, Sparse

_ALL_PAIRS_UP_TO = 30_000
_SHORTLIST = 12_000
_LEAST_PER_SOURCE = 8
_PER_DOCUMENT = 2
_SHARPNESS = 4
"""How fast a unit's share of its document's probability falls as it matches less than the best."""
_LEAST_SHARE = 0.12
_UNITS_PER_DOCUMENT = 4
_BESIDE_A_MARKER = 0.3
"""Whoever marked one function of a file would probably have marked the others that count."""
_COLUMNS_AT_ONCE = 16_000_000


@dataclass(frozen=True)
class Pairs:
    source: Integers
    target: Integers
    document: Integers
    prior: Floats

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: Integers | Flags | slice) -> "Pairs":
        return Pairs(*(getattr(self, column.name)[which] for column in fields(self)))

    @property
    def keys(self) -> Integers:
        return key_of(self.source, self.target)

    def in_chunks(self, size: int) -> Iterator["Pairs"]:
        return (self[start : start + size] for start in range(0, max(1, len(self)), size))

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        return Pairs(*(np.concatenate([getattr(p, c.name) for p in parts]) for c in fields(Pairs)))


def key_of(source: Integers, target: Integers) -> Integers:
    return source.astype(np.int64) << 32 | target


class Retrieval:
    def __init__(self, corpus: Corpus, known: Sparse, meaning: Floats | None = None) -> None:
        self.corpus = corpus
        self.prior = Prior(corpus, known, meaning)
        self._known = known
        self.is_complete = self.prior.scores.size <= _ALL_PAIRS_UP_TO
        """Whether every document is on the shortlist of every source."""
        per_source = max(_LEAST_PER_SOURCE, _SHORTLIST // len(corpus.sources))
        self.matches = self._best(len(corpus.documents) if self.is_complete else per_source)
        """The shortlist's documents and sources."""
        self.shortlist = self.within(*self.matches)
        listed = expit(self.prior.scores[self.matches]).sum()
        self.unlisted_links = (
            0.0 if self.is_complete else max(0, self.prior.expected_links - listed)
        )

    def wider(self, depth: int) -> Pairs:
        """Enough pairs to hold the `depth` likeliest partners of every artifact."""
        return self.within(*self._best(2 * depth + 5, 2 * depth + 5), prune=False)

    def within(self, documents: Integers, sources: Integers, *, prune: bool = True) -> Pairs:
        """The targets of each document that best match its source. Documents must ascend."""
        probability = expit(self.prior.log_odds(documents, sources))
        if not self.corpus.is_split:
            return Pairs(sources, documents, documents, probability)
        cosines = self._unit_cosines(documents, sources)
        match = np.repeat(np.arange(len(documents)), np.diff(cosines.indptr))
        shares = _shares(cosines)
        kept = np.flatnonzero(shares >= (_LEAST_SHARE if prune else 0))
        if prune:
            kept = kept[vectors.ranks_within(match[kept], shares[kept]) < _UNITS_PER_DOCUMENT]
        match = match[kept]
        prior = self._discounted(probability, documents, sources)[match] * shares[kept]
        return Pairs(sources[match], cosines.indices[kept], documents[match], prior)

    def at(self, sources: Integers, targets: Integers) -> Pairs:
        """Any pairs at all, such as those that somebody decided."""
        documents = self.corpus.document_of[targets]
        probability = expit(self.prior.log_odds(documents, sources))
        if self.corpus.is_split and len(sources):
            order = np.argsort(documents, kind="stable")
            cosines = self._unit_cosines(documents[order], sources[order])
            shares = vectors.with_values(cosines, _shares(cosines))[np.argsort(order), targets]
            probability = self._discounted(probability, documents, sources) * np.maximum(
                shares, 0.02
            )
        return Pairs(sources, targets, documents, probability)

    def _discounted(self, probability: Floats, documents: Integers, sources: Integers) -> Floats:
        if not self._known.nnz or not len(sources):
            return probability
        return np.where(self._known[documents, sources] > 0, _BESIDE_A_MARKER, 1) * probability

    def _best(
        self, per_source: int, per_document: int = _PER_DOCUMENT
    ) -> tuple[Integers, Integers]:
        scores = self.prior.scores
        is_listed = _is_among_best(scores, per_document)
        is_listed |= _is_among_best(np.ascontiguousarray(scores.T), per_source).T
        documents, sources = np.nonzero(is_listed)
        return documents, sources

    @cached_property
    def _source_words(self) -> tuple[Integers, int]:
        """Numbers the words that sources use, from 1."""
        is_used = np.bincount(
            self.corpus.source_vectors.indices, minlength=len(self.corpus.vocabulary)
        )
        numbers = np.cumsum(is_used > 0, dtype=np.int32)
        return np.where(is_used > 0, numbers, 0), int(numbers[-1]) + 1

    def _unit_cosines(self, documents: Integers, sources: Integers) -> Sparse:
        """A row for each document and source, with the cosines of that document's targets."""
        distinct, local = np.unique(documents, return_inverse=True)
        step = max(1, _COLUMNS_AT_ONCE // self._source_words[1])
        blocks = []
        for start in range(0, max(1, len(distinct)), step):
            rows = slice(*np.searchsorted(local, [start, start + step]))
            chosen = distinct[start : start + step]
            blocks.append(self._block_of_cosines(chosen, local[rows] - start, sources[rows]))
        return vstack(blocks, format="csr") if blocks[1:] else blocks[0]

    def _block_of_cosines(self, documents: Integers, local: Integers, sources: Integers) -> Sparse:
        """Giving each document columns of its own lets one product compare only within it."""
        corpus, (numbers, width) = self.corpus, self._source_words
        place = np.full(len(corpus.documents), -1)
        place[documents] = np.arange(len(documents))
        targets = np.flatnonzero(place[corpus.document_of] >= 0)

        def spread(rows: Sparse, owners: Integers) -> Sparse:
            offsets = np.repeat((owners * width).astype(np.int32), np.diff(rows.indptr))
            parts = rows.data, numbers.take(rows.indices) + offsets, rows.indptr
            return csr_array(parts, shape=(rows.shape[0], len(documents) * width))

        units = spread(corpus.target_vectors[targets], place[corpus.document_of[targets]])
        found = (units @ spread(corpus.source_vectors[sources], local).T).T.tocsr()
        shape = len(sources), len(corpus.targets)
        cosines = csr_array((found.data, targets[found.indices], found.indptr), shape=shape)
        # Where no word is shared, the document's first target stands for it.
        firsts = corpus.first_target[documents[local]]
        faint = np.full(len(sources), 1e-6, np.float32)
        return cosines + csr_array((faint, firsts, np.arange(len(sources) + 1)), shape=shape)


def _shares(cosines: Sparse) -> Floats:
    """The chance that a unit is linked, given that its document is."""
    if not cosines.nnz:
        return np.zeros(0, np.float32)
    best = np.maximum.reduceat(cosines.data, cosines.indptr[:-1])
    relative = vectors.scale_rows(cosines, 1 / best)
    weights = vectors.with_values(relative, relative.data**_SHARPNESS)
    return np.asarray(vectors.scale_rows(weights, 0.9 * vectors.row_sums(weights) ** -0.4).data)


def _is_among_best(table: Floats, count: int) -> Flags:
    """Marks about `count` of each row's largest values. Ties at the bar are left out."""
    if count >= table.shape[1]:
        return np.ones(table.shape, bool)
    bar = np.partition(table, -count - 1, axis=1)[:, -count - 1, None]
    is_best: Flags = table > bar
    is_best[np.arange(len(table)), table.argmax(axis=1)] = True
    return is_best
