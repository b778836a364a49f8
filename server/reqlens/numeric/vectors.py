"""Bags of terms as sparse matrices, and the arithmetic that both learners do on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reqlens.text.words import TERM_SPACE

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Sparse = Any
"""A `csr_array`, for which scipy ships no types."""

_PAGE_BITS = 5
_PAGE = 1 << _PAGE_BITS


def counts(bags: Sequence[bytes]) -> Sparse:
    """One row per bag, one column per possible term."""
    pairs = np.frombuffer(b"".join(bags), np.int32).reshape(-1, 2)
    ends = np.zeros(len(bags) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, bags), np.int32, len(bags)) >> 3, out=ends[1:])
    matrix = (pairs[:, 1].astype(np.float32), np.ascontiguousarray(pairs[:, 0]), ends)
    return csr_array(matrix, shape=(len(bags), TERM_SPACE))


class Vocabulary:
    """The terms that some matrices use, numbered from 1. All other terms share column 0."""

    def __init__(self, *matrices: Sparse) -> None:
        is_used = np.zeros(TERM_SPACE, bool)
        for matrix in matrices:
            is_used[matrix.indices] = True
        self.terms: Integers = np.concatenate([[-1], np.flatnonzero(is_used)])
        # A column for every possible term would take 16 MB. Only pages that are in use get room.
        pages = np.unique(self.terms[1:] >> _PAGE_BITS)
        self._page_starts = np.zeros(TERM_SPACE >> _PAGE_BITS, np.int32)
        self._page_starts[pages] = np.arange(1, len(pages) + 1) * _PAGE
        self._columns = np.zeros((len(pages) + 1) * _PAGE, np.int32)
        self._columns[self._slots(self.terms[1:])] = np.arange(1, len(self.terms))

    def __len__(self) -> int:
        return len(self.terms)

    def columns(self, terms: Integers) -> Integers:
        return self._columns.take(self._slots(terms))

    def _slots(self, terms: Integers) -> Integers:
        return self._page_starts.take(terms >> _PAGE_BITS) + (terms & (_PAGE - 1))

    def narrow(self, matrix: Sparse) -> Sparse:
        parts = _shared(matrix.data), self.columns(matrix.indices), _shared(matrix.indptr)
        return csr_array(parts, shape=(matrix.shape[0], len(self)))


def idf(matrix: Sparse) -> Floats:
    """Each column's inverse document frequency."""
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.asarray(np.log((matrix.shape[0] + 1) / (holders + 0.5)), np.float32)


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    return csr_array((values, _shared(matrix.indices), _shared(matrix.indptr)), shape=matrix.shape)


def _shared(array: NDArray[Any]) -> NDArray[Any]:
    """Even `sum` makes scipy sort a matrix in place, which would scramble those it shares with."""
    array.flags.writeable = False
    return array


def present(matrix: Sparse) -> Sparse:
    """A 1 wherever there is an entry."""
    return with_values(matrix, np.ones(len(matrix.data), np.float32))


def row_sums(matrix: Sparse) -> Floats:
    return np.asarray(matrix @ np.ones(matrix.shape[1], matrix.dtype))


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    spread = np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return with_values(matrix, matrix.data * spread)


def unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(row_sums(with_values(matrix, matrix.data**2)))
    return scale_rows(matrix, 1 / np.maximum(lengths, 1e-9))


def weighted(matrix: Sparse, weights: Floats, tf_exponent: float) -> Sparse:
    """Rows of length 1, from counts raised to a power and multiplied by their terms' weights."""
    values = matrix.data ** np.float32(tf_exponent) * weights.take(matrix.indices)
    return unit_rows(with_values(matrix, values))


def averaging(matrix: Sparse, restraint: float) -> Sparse:
    """Rows that sum to nearly 1. `restraint` keeps a single weak neighbour from counting fully."""
    return scale_rows(matrix, 1 / (row_sums(matrix) + restraint))


def ranks_within(groups: Integers, values: Floats) -> Integers:
    """Each value's place among those of its group, from 0 for the largest."""
    # One key for both sorts several times as fast. A float's bits rise with its magnitude.
    bits = np.abs(values).astype(np.float32).view(np.int32)
    order = np.argsort(
        (groups.astype(np.int64) << 32) - np.where(values < 0, -bits, bits), kind="stable"
    )
    sizes = np.bincount(groups)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def best_of(values: Floats, count: int) -> Integers:
    """The positions of the largest values, largest first. Ties go to the earlier position."""
    if 0 < count < len(values):
        chosen = np.flatnonzero(values >= np.partition(values, -count)[-count])
        return chosen[np.argsort(-values[chosen], kind="stable")[:count]]
    return np.argsort(-values, kind="stable")[:count]
