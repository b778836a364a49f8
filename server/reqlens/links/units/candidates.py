"""The pairs worth scoring: each end's best few by a rough measure."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import hstack

from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.signals.base import Signal
from reqlens.numeric import tables, vectors

_MOST_PRODUCTS = 3_000_000
"""Past this the commonest words are left out. They cause most of the work, and say least."""


def best(units: Units, signals: Iterable[Signal], per_unit: int, per_source: int) -> Batch:
    leads = [found for signal in signals if signal.leads and (found := signal.leads(units))]
    of_sources, of_units = (hstack(side, format="csr") for side in zip(*leads, strict=True))
    width = of_sources.shape[1]
    work = np.multiply(*(np.bincount(m.indices, minlength=width) for m in (of_sources, of_units)))
    order = np.argsort(work, kind="stable")
    is_used = np.zeros(width, bool)
    is_used[order[np.cumsum(work[order]) <= _MOST_PRODUCTS]] = True
    rough = of_units @ vectors.only(of_sources, is_used[of_sources.indices]).T
    unit, source = vectors.per_entry(rough, np.arange(len(units), dtype=np.int32)), rough.indices
    ends = (unit, per_unit), (source, per_source)
    kept = np.union1d(
        *tables.in_parallel(lambda e: vectors.best_within(e[0], rough.data, e[1]), ends)
    )
    kept = kept[np.argsort(source[kept], kind="stable")]  # which puts their keys in order
    return Batch(units, source[kept], unit[kept])
