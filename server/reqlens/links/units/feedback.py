"""What links and rejections say of the pairs near them. Pairs that are far away stay as they are.

A feature's name is that of a table and a relation: `linked.chapter.file` sums the links between
the source's chapter and the unit's file, and `other.called` those of the same source on the
other side that call the unit.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from reqlens.links.pairs import Counterparts, key_of
from reqlens.links.units import counterparts, relations
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.relations import Nearness
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse

_LEADING = "other.called", "other.calling", "linked.same.adjacent", "linked.adjacent.same"
"""These can speak for a pair that shares no word."""
_LEADS_PER_SOURCE = 6
_SATURATION = 3


@dataclass(frozen=True)
class Decided:
    """Each table has a row per source and a column per unit."""

    known: Sparse
    filed: Sparse
    accepted: Sparse
    rejected: Sparse
    """Each by how likely it had seemed."""
    other: Counterparts


class Feedback:
    def __init__(self, units: Units, decided: Decided, names: Iterable[str]) -> None:
        self._units, self._decided = units, decided
        self._spreads = {name: found for name in names if (found := self._spread(name))}

    def sum(self, batch: Batch, weights: Mapping[str, float]) -> Floats:
        total = np.zeros(len(batch), np.float32)
        for name in filter(self._spreads.__contains__, weights):
            at, values = self._spreads[name].at(batch)
            total[at] += weights[name] * _saturated(values)
        return total

    def leads(self) -> Integers:
        """The keys of the pairs that the links point to."""
        keys: list[Integers] = [np.zeros(0, np.int64)]
        for spread in filter(None, map(self._spreads.get, _LEADING)):
            found = spread.everywhere().tocoo()
            best = vectors.best_within(found.row, found.data, _LEADS_PER_SOURCE)
            keys.append(key_of(found.row[best], found.col[best]))
        return np.unique(np.concatenate(keys))

    def shares(self, source: int, unit: int) -> dict[str, tuple[Integers, Floats]]:
        """Each feature's value at one pair, split among the keys of the table's entries."""
        found = {}
        for name, spread in self._spreads.items():
            entries = spread.values
            rows = vectors.per_entry(entries, np.arange(entries.shape[0]))
            parts = spread.of_sources.to(source, rows) * entries.data
            if not len(near := np.flatnonzero(parts)):
                continue
            parts = parts[near] * spread.of_units.to(unit, entries.indices[near])
            if total := parts.sum():
                keys = key_of(rows[near], entries.indices[near])
                found[name] = keys, parts * (_saturated(total) / total)
        return found

    def _spread(self, name: str) -> relations.Spread | None:
        table, _, relation = name.partition(".")
        if not (values := self._tables[table]).nnz:
            return None
        if table != "other":
            return relations.Spread(values, *relations.named(self._units, relation))
        near = counterparts.RELATIONS[relation](self._units, self._decided.other)
        same: Nearness = self._units.shared(relations.OF_SOURCES["same"])
        return relations.Spread(values, same, near) if near else None

    @cached_property
    def _tables(self) -> dict[str, Sparse]:
        decided, sources = self._decided, self._decided.other.source
        ones, shape = np.ones(len(sources), np.float32), (len(self._units.lexicon), len(sources))
        return {
            "known": _tempered(decided.known),
            "filed": _tempered(decided.filed),
            "accepted": _tempered(decided.accepted),
            "linked": _tempered(decided.known + decided.accepted),
            "rejected": decided.rejected,
            "other": _tempered(csr_array((ones, (sources, np.arange(len(sources)))), shape)),
        }


def _tempered(links: Sparse) -> Sparse:
    """The more links a source has, the less each one says."""
    return vectors.scale_rows(links, np.maximum(vectors.row_sums(links), 1) ** -0.5)


def _saturated(values: Floats) -> Floats:
    return np.asarray(np.sqrt(values / (1 + values / _SATURATION)))
