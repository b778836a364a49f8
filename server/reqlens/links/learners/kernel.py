"""How much one pair's answer says about another pair: it is alike in its source and its target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from scipy.special import expit

from reqlens.links.corpus import Side
from reqlens.links.pairs import Pairs
from reqlens.links.ranking.shortlist import Shortlist
from reqlens.links.signals import words
from reqlens.numeric import tables, vectors
from reqlens.numeric.tables import Rows
from reqlens.numeric.vectors import Floats, Integers, Sparse

_OUTLYING = 3


@dataclass(frozen=True)
class Distances:
    """How much a difference in each respect sets two artifacts of one side apart."""

    words: float
    shared_words: float
    """Only the words that the other side uses too."""
    name: float
    partners: float
    """The artifacts on the other side that it is likely linked to."""
    matches: float
    """The artifacts on the other side whose words it matches."""
    size: float
    calls: float = 0
    folder: float = 0.15
    """Set by judgement, as the public sets have no folders."""


@dataclass(frozen=True)
class Hyperparameters:
    """The variance of each part of the kernel, against 1 for pairs alike at both ends."""

    sources: Distances
    targets: Distances
    everywhere: float
    along_source: float
    along_target: float
    broad: float
    """For pairs that are only roughly alike at both ends."""
    best_source: float
    length: float
    noise: float
    exclusion: float = 0
    """How much less likely a target's other links become once it has one. No kernel can say so."""


# From benchmarks/fit_kernel.py, then adjusted by whole simulated reviews (benchmarks/links.py).
FOR_CODE = Hyperparameters(
    Distances(words=0.322, shared_words=0.632, name=0.058, partners=0.38, matches=0.851,
              size=0.126),
    Distances(words=0.835, shared_words=0.054, name=0.203, partners=0.054, matches=0.107,
              size=0.193, calls=0.877),
    everywhere=0.04, along_source=0.019, along_target=0.018, broad=0.07,
    best_source=0.025, length=0.016, noise=0.023,
)  # fmt: skip
FOR_PROSE = Hyperparameters(
    Distances(words=0.058, shared_words=0.345, name=0.046, partners=0.748, matches=3.416,
              size=1.15),
    Distances(words=0.235, shared_words=1.402, name=1.84, partners=0.385, matches=0.342,
              size=0.396),
    everywhere=0.015, along_source=0.014, along_target=0.015, broad=0.036,
    best_source=0.029, length=0.028, noise=0.019, exclusion=0.35,
)  # fmt: skip


class SideKernel:
    """A Gaussian kernel on one side's artifacts."""

    def __init__(self, side: Side, parts: list[tuple[float, Sparse]], size_weight: float) -> None:
        scaled = [part * np.float32(np.sqrt(weight)) for weight, part in parts if weight]
        size = csr_array(side.size[:, None] * np.float32(np.sqrt(size_weight)))
        self._features = hstack([*scaled, size], format="csr", dtype=np.float32)
        squares = vectors.with_values(self._features, self._features.data**2)
        self._half_squares = vectors.row_sums(squares) / 2

    def between(self, rows: Rows, columns: Integers) -> Floats:
        table = tables.products(self._features[rows], self._features[columns])
        table -= self._half_squares[rows, None]
        table -= self._half_squares[columns]
        return np.asarray(np.exp(np.minimum(table, 0, out=table), out=table))


class PairKernel:
    def __init__(self, shortlist: Shortlist, parameters: Hyperparameters | None = None) -> None:
        self._shortlist = shortlist
        self._corpus = shortlist.corpus
        self.parameters = parameters or (FOR_CODE if self._corpus.is_code else FOR_PROSE)

    @cached_property
    def sources(self) -> SideKernel:
        partners, matches = (profile.T.tocsr() for profile in self._profiles)
        return self._side_kernel(self._corpus.sources, self.parameters.sources, partners, matches)

    @cached_property
    def documents(self) -> SideKernel:
        return self._side_kernel(self._corpus.documents, self.parameters.targets, *self._profiles)

    def between(self, rows: Pairs, columns: Pairs) -> Floats:
        parameters = self.parameters
        source, source_rows = _distinct(self.sources, rows.source, columns.source)
        document, document_rows = _distinct(self.documents, rows.document, columns.document)
        table = (source + parameters.along_target)[source_rows]
        table *= (document + parameters.along_source)[document_rows]
        broad = (parameters.broad * np.sqrt(np.sqrt(source)))[source_rows]
        broad *= np.sqrt(np.sqrt(document))[document_rows]
        table += broad
        table += self._traits(rows) @ self._traits(columns).T
        return np.asarray(table)

    def variance(self, pairs: Pairs) -> Floats:
        parameters = self.parameters
        alike = (1 + parameters.along_target) * (1 + parameters.along_source) + parameters.broad
        return np.asarray(alike + (self._traits(pairs) ** 2).sum(axis=1))

    def _traits(self, pairs: Pairs) -> Floats:
        """What a project may value more or less than the prior does."""
        parameters, (means, spreads) = self.parameters, self._trait_scales
        traits = (self._raw_traits(pairs.document, pairs.source) - means) / spreads
        traits = np.minimum(traits, _OUTLYING)  # or an outlier would look like the best question
        weights = np.sqrt([parameters.everywhere, parameters.best_source, parameters.length])
        return np.asarray(np.column_stack([np.ones(len(pairs)), traits]) * weights, np.float32)

    def _raw_traits(self, documents: Integers, sources: Integers) -> Floats:
        best_source = self._shortlist.inputs.shared(words.source_matches)((documents, sources))
        return np.column_stack([best_source, self._corpus.documents.size[documents]])

    @cached_property
    def _trait_scales(self) -> tuple[Floats, Floats]:
        """Means and spreads among the likely links."""
        matches = self._shortlist.matches
        traits = self._raw_traits(*matches)
        weights = expit(self._shortlist.ranker.log_odds(*matches)) + 1e-9
        means = np.average(traits, axis=0, weights=weights)
        return means, np.sqrt(np.average((traits - means) ** 2, axis=0, weights=weights)) + 0.1

    @cached_property
    def _profiles(self) -> tuple[Sparse, Sparse]:
        ranker, at = self._shortlist.ranker, self._shortlist.matches
        partners = np.sqrt(expit(ranker.log_odds(*at)))
        matches = np.maximum(self._shortlist.inputs.shared(words.matches)[at], 0) ** 2
        shape = ranker.scores.shape
        return csr_array((partners, at), shape), csr_array((matches, at), shape)

    def _side_kernel(
        self, side: Side, distances: Distances, partners: Sparse, matches: Sparse
    ) -> SideKernel:
        numbers = np.arange(len(side))
        parts = [
            (distances.words, side.texts),
            (distances.shared_words, self._corpus.shared_only(side.counts)),
            (distances.name, side.names),
            (distances.partners, vectors.unit_rows(partners)),
            (distances.matches, vectors.unit_rows(matches)),
            (distances.folder, csr_array((np.ones(len(side), np.float32), (numbers, side.places)))),
        ]
        if distances.calls:
            calls = self._corpus.calls
            circle = 2 * calls + calls.T + eye_array(len(side), dtype=np.float32)
            parts.append((distances.calls, vectors.unit_rows(circle.tocsr())))
        return SideKernel(side, parts, distances.size)


def _distinct(kernel: SideKernel, rows: Integers, columns: Integers) -> tuple[Floats, Integers]:
    """The kernel between the distinct rows and the columns, and where each row is among those."""
    distinct, places = np.unique(rows, return_inverse=True)
    others, other_places = np.unique(columns, return_inverse=True)
    return kernel.between(distinct, others).take(other_places, axis=1), places
