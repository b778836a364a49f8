"""Bags of terms as sparse matrices, and the arithmetic that both learners do on them."""

from collections.abc import Hashable, Iterable, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reqlens.text.words import TERM_SPACE

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]
Sparse = Any
"""A `csr_array`, for which scipy ships no types."""

_PAGE_BITS = 5
_PAGE = 1 << _PAGE_BITS
_LEVELS, _LEVEL_OF_TWO = 64, 1024


def counts(bags: Sequence[bytes], width: int = TERM_SPACE) -> Sparse:
    """One row per bag, one column per possible term."""
    pairs = np.frombuffer(b"".join(bags), np.int32).reshape(-1, 2)
    matrix = (pairs[:, 1].astype(np.float32), np.ascontiguousarray(pairs[:, 0]), _ends(bags) >> 3)
    return csr_array(matrix, shape=(len(bags), width))


def members(sets: Sequence[bytes]) -> Sparse:
    """As `counts`, for sets of terms."""
    terms = np.frombuffer(b"".join(sets), np.int32)
    matrix = (np.ones(len(terms), np.float32), terms, _ends(sets) >> 2)
    return csr_array(matrix, shape=(len(sets), TERM_SPACE))


def listed(rows: Sequence[Sequence[int]], width: int) -> Sparse:
    """A 1 in each row's listed columns."""
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, _ends(rows)), (len(rows), width))


def numbered(values: Iterable[Hashable]) -> Integers:
    """The same number for equal values, in the order in which they first come."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)


def one_hot(columns: Integers, width: int | None = None) -> Sparse:
    ones, ends = np.ones(len(columns), np.float32), np.arange(len(columns) + 1, dtype=np.int32)
    return csr_array((ones, columns, ends), (len(columns), width or columns.max(initial=0) + 1))


def neighbouring_pairs(sequences: Sparse) -> Sparse:
    """A term for each two entries that follow each other in a row."""
    terms = sequences.indices.astype(np.int64)
    mixed = ((terms * 1_000_003 + np.roll(terms, -1)) % TERM_SPACE).astype(np.int32)
    has_next = np.ones(len(terms), bool)
    has_next[sequences.indptr[1:][np.diff(sequences.indptr) > 0] - 1] = False
    pairs = csr_array((np.ones(len(mixed), np.float32), mixed, sequences.indptr), sequences.shape)
    return only(pairs, has_next)


def _ends(parts: Sequence[Sized]) -> Integers:
    ends = np.zeros(len(parts) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, parts), np.int32, len(parts)), out=ends[1:])
    return ends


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
        return np.asarray(self._page_starts.take(terms >> _PAGE_BITS) + (terms & (_PAGE - 1)))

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


def power(matrix: Sparse, exponent: float) -> Sparse:
    return with_values(matrix, matrix.data ** np.float32(exponent))


def only(matrix: Sparse, is_kept: Flags) -> Sparse:
    """Some of its entries."""
    kept = np.flatnonzero(is_kept)
    ends = np.searchsorted(kept, matrix.indptr).astype(np.int32)
    return csr_array((matrix.data.take(kept), matrix.indices.take(kept), ends), matrix.shape)


def per_entry(matrix: Sparse, per_row: NDArray[Any]) -> NDArray[Any]:
    return np.repeat(per_row, np.diff(matrix.indptr))


def cells(matrix: Sparse, rows: Integers, columns: Integers) -> Floats:
    """Quick only if the matrix has its columns in order."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0, np.float32)


def paired(left: Sparse, left_rows: Integers, right: Sparse, right_rows: Integers) -> Floats:
    """The dot product of each pair of rows. `right` should have the shorter ones."""
    rows = right[right_rows]
    products = rows.data * cells(left, per_entry(rows, left_rows), rows.indices)
    return sums(products, rows.indptr)


def sums(values: Floats, ends: Integers) -> Floats:
    """Of the runs of values between some ends."""
    rows = csr_array((values, np.zeros(len(values), np.int32), ends), (len(ends) - 1, 1))
    return row_sums(rows)


def row_sums(matrix: Sparse) -> Floats:
    return np.asarray(matrix @ np.ones(matrix.shape[1], matrix.dtype))


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    return with_values(matrix, matrix.data * per_entry(matrix, factors.astype(np.float32)))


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


def places_in(ascending: Integers, keys: Integers) -> Integers:
    """Where each key stands, or -1."""
    if not len(ascending):
        return np.full(len(keys), -1)
    at = np.minimum(np.searchsorted(ascending, keys), len(ascending) - 1)
    return np.where(ascending[at] == keys, at, -1)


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


def best_within(groups: Integers, values: Floats, count: int) -> Integers:
    """The positions of each group's largest values, which must lie between 0 and about 2."""
    # Counting by level finds the few that are worth sorting. Eight levels make a factor of two.
    levels = _LEVEL_OF_TWO - (values.view(np.int32) >> 20)
    levels = np.clip(levels, 0, _LEVELS - 1, out=levels).astype(np.int8)
    size, keys = int(groups.max(initial=0)) + 1, groups.astype(np.intp)
    keys *= _LEVELS
    keys += levels
    tally = np.bincount(keys, minlength=size * _LEVELS).reshape(size, _LEVELS)
    lowest = (np.cumsum(tally, axis=1, out=tally) < count).sum(axis=1, dtype=np.int8)
    near = np.flatnonzero(levels <= lowest[groups])
    return near[ranks_within(groups[near], values[near]) < count]


def best_unordered(values: Floats, count: int) -> Integers:
    """The positions of the largest values, and of those that tie with the last."""
    if 0 < count < len(values):
        return np.flatnonzero(values >= np.partition(values, -count)[-count])
    return np.arange(len(values))


def best_of(values: Floats, count: int) -> Integers:
    """The positions of the largest values, largest first. Ties go to the earlier position."""
    chosen = best_unordered(values, count)
    return chosen[np.argsort(-values[chosen], kind="stable")[:count]]
