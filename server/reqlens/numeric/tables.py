"""Dense tables, worked on a band of rows at a time.

Intermediate results then need only a band's memory, and two threads can share the work.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import numpy as np
from scipy.sparse import csr_array

from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse

type Rows = slice | Integers
type Lazy = Callable[[Rows], Floats]
"""A table that computes the rows that it is asked for."""


_BAND_CELLS = 350_000
_LEAST_BAND_ROWS = 64
_DENSE_CELLS = 4_000_000
_DENSE_ADVANTAGE = 100
_FEW_ROWS = 64
"""Up to here, making one side dense is quicker than a sparse product."""

_helper = ThreadPoolExecutor(1, "tables")


def in_parallel[Given, Result](
    job: Callable[[Given], Result], inputs: Iterable[Given]
) -> list[Result]:
    """The helper joins in when it is free. numpy and scipy release the interpreter's lock."""
    listed = list(inputs)
    numbers = iter(range(len(listed)))
    results: dict[int, Result] = {}

    def take_turns() -> None:
        for number in numbers:
            results[number] = job(listed[number])

    with meanwhile(take_turns) if len(listed) > 1 else nullcontext():
        take_turns()
    return [results[number] for number in range(len(listed))]


@contextmanager
def meanwhile(job: Callable[[], object]) -> Iterator[None]:
    """Offers the helper a job that the block can do without, so a busy helper holds up nobody."""
    offer = _helper.submit(job)
    try:
        yield
    finally:
        if not offer.cancel():
            offer.result()


def filled(table: Lazy, shape: tuple[int, int]) -> Floats:
    whole = np.empty(shape, np.float32)
    in_parallel(lambda rows: np.copyto(whole[rows], table(rows)), _bands(*shape))
    return whole


def _bands(height: int, width: int) -> list[slice]:
    step = max(_LEAST_BAND_ROWS, _BAND_CELLS // max(1, width))
    return [slice(start, start + step) for start in range(0, height, step)]


def products(left: Sparse, right: Sparse) -> Floats:
    """The dot product of every row of `left` with every row of `right`."""
    if right.shape[0] * right.shape[1] <= _DENSE_CELLS and right.shape[0] <= _FEW_ROWS:
        return np.asarray(left @ right.T.toarray(order="C"))
    return filled(_lazy_products(left, right), (left.shape[0], right.shape[0]))


def _lazy_products(left: Sparse, right: Sparse) -> Lazy:
    """A few common terms cause most of the work, and a dense product does theirs far faster."""
    work = np.multiply(*(np.bincount(m.indices, minlength=left.shape[1]) for m in (left, right)))
    is_common = work > left.shape[0] * right.shape[0] / _DENSE_ADVANTAGE
    common = np.flatnonzero(is_common)
    dense = right[:, common].toarray().T
    rare = vectors.with_values(right, right.data * ~is_common[right.indices]).T.tocsr()
    rare.eliminate_zeros()

    def band(rows: Rows) -> Floats:
        part = left[rows]
        table = part[:, common].toarray() @ dense
        table += (part @ rare).toarray()
        return np.asarray(table)

    return band


def nearest(rows: Sparse, count: int) -> Sparse:
    """Each row's similarity to its `count` nearest other rows."""
    size = rows.shape[0]
    count = min(count, size - 1)
    columns, values = np.zeros((size, count), np.int32), np.zeros((size, count), np.float32)
    similarity = _lazy_products(rows, rows)

    def search(band: slice) -> None:
        table = similarity(band)
        np.fill_diagonal(table[:, band], 0)
        columns[band] = best = np.argpartition(-table, count - 1, axis=1)[:, :count]
        values[band] = np.take_along_axis(table, best, axis=1)

    in_parallel(search, _bands(size if count else 0, size))
    return csr_array((values.ravel(), columns.ravel(), np.arange(size + 1) * count), (size, size))
