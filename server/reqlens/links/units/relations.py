"""The ways in which two sources, or two units, are near each other.

What is likely or known of one pair says something of the pairs that are near it at both ends.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from reqlens.links.units.batch import Batch, Units
from reqlens.model import Shape
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse
from reqlens.sources import places

_ADJACENT = {1: 0.5, 2: 0.25}
_MOST_NAMESAKES = 3
"""Of more, a call could mean any."""


@dataclass(frozen=True)
class Nearness:
    """How near one is to another is the product of its row of `left` and the other's of `right`."""

    left: Sparse
    right: Sparse

    def to(self, one: int, others: Integers) -> Floats:
        row = np.zeros(self.left.shape[1], np.float32)
        entries = slice(*self.left.indptr[one : one + 2])
        row[self.left.indices[entries]] = self.left.data[entries]
        return np.asarray(self.right[others] @ row)


class Spread:
    """Sums a table of sources by units around each pair, weighted by nearness at both ends."""

    def __init__(self, values: Sparse, of_sources: Nearness, of_units: Nearness) -> None:
        self.values, self.of_sources, self.of_units = values, of_sources, of_units
        self._table = of_sources.right.T.tocsr() @ (values @ of_units.right)
        left = of_sources.left
        if left.nnz == left.shape[0] == left.data.sum():  # the members of a group share one row
            self._row_of = left.indices
        else:
            self._table, self._row_of = left @ self._table, np.arange(left.shape[0])
        self._table.sort_indices()

    def at(self, batch: Batch) -> tuple[Integers, Floats]:
        """The pairs for which it may be more than 0, and their sums."""
        has_any = np.diff(self._table.indptr)[self._row_of] > 0
        at = np.flatnonzero(has_any.take(batch.source))
        rows = self._row_of[batch.source[at]]
        return at, vectors.paired(self._table, rows, self.of_units.left, batch.unit[at])

    def everywhere(self) -> Sparse:
        return (self.of_units.left @ self._table[self._row_of].T).T


@dataclass(frozen=True)
class _Calls:
    names: vectors.Vocabulary
    own: Sparse
    """Each unit's name, weighted down if others have it too."""
    named: Sparse
    """The other units' names in each function."""
    callers: Floats
    """For each name."""


def calls(units: Units) -> _Calls:
    names = vectors.Vocabulary(units.whole_names)
    own, used = names.narrow(units.whole_names), names.narrow(units.identifiers)
    namesakes = np.bincount(own.indices, minlength=len(names))
    is_clear = (namesakes > 0) & (namesakes <= _MOST_NAMESAKES)
    is_function = np.array([unit.shape is Shape.FUNCTION for unit in units.artifacts])
    is_other = used.indices != vectors.per_entry(used, own.indices)
    named = vectors.only(
        used, is_clear[used.indices] & is_other & vectors.per_entry(used, is_function)
    )
    callers = np.bincount(named.indices, minlength=len(names)).astype(np.float32)
    return _Calls(names, vectors.scale_rows(own, 1 / namesakes[own.indices]), named, callers)


def _each(count: int) -> Sparse:
    return eye_array(count, format="csr", dtype=np.float32)


def _adjacent(group_of: Integers) -> Nearness:
    count = len(group_of)
    steps = [step for step in _ADJACENT if step < count]
    bands = [(group_of[step:] == group_of[:-step]) * _ADJACENT[step] for step in steps]
    after = diags_array([np.zeros(count), *bands], offsets=[0, *steps], dtype=np.float32)
    return Nearness((after + after.T).tocsr(), _each(count))


def _group(group_of: Integers, *, mean: bool = False) -> Nearness:
    members = vectors.one_hot(group_of)
    sizes = np.bincount(group_of)[group_of]
    return Nearness(members, vectors.scale_rows(members, 1 / sizes) if mean else members)


def holders(units: Units) -> Sparse:
    """Row `a` marks the class that `a` is a method of."""
    artifacts = units.artifacts
    classes = {(a.path, a.name): at for at, a in enumerate(artifacts) if a.shape is Shape.CLASS}
    around = ((a.path, a.name.partition("(")[0].rpartition(".")[0]) for a in artifacts)
    found = np.array([classes.get(holder, -1) for holder in around])
    held = np.flatnonzero(found >= 0)
    return csr_array((np.ones(len(held), np.float32), (held, found[held])), (len(units),) * 2)


def _callees(units: Units) -> Nearness:
    found = units.shared(calls)
    return Nearness(vectors.averaging(found.named, 1), found.own)


def _callers(units: Units) -> Nearness:
    found = units.shared(calls)
    return Nearness(
        vectors.scale_rows(found.own, 1 / (1 + found.callers[found.own.indices])), found.named
    )


def _folder(units: Units) -> Nearness:
    return _group(vectors.numbered(places.folder_of(f.path) for f in units.files)[units.file_of])


type Relation = Callable[[Units], Nearness]
OF_SOURCES: dict[str, Relation] = {
    "same": lambda units: _group(np.arange(len(units.lexicon))),
    "adjacent": lambda units: _adjacent(units.lexicon.file_of),
    "chapter": lambda units: _group(units.lexicon.chapter_of, mean=True),
    "document": lambda units: _group(units.lexicon.file_of, mean=True),
    "similar": lambda units: Nearness(units.lexicon.nearest, _each(len(units.lexicon))),
    "any": lambda units: _group(np.zeros(len(units.lexicon), np.int32)),
    "all": lambda units: _group(np.zeros(len(units.lexicon), np.int32), mean=True),
}
OF_UNITS: dict[str, Relation] = {
    "same": lambda units: _group(np.arange(len(units))),
    "adjacent": lambda units: _adjacent(units.file_of),
    "file": lambda units: _group(units.file_of),
    "folder": _folder,
    "class": lambda units: Nearness(units.shared(holders), _each(len(units))),
    "methods": lambda units: Nearness(_each(len(units)), units.shared(holders)),
    "callees": _callees,
    "callers": _callers,
    "name": lambda units: Nearness(units.names, units.names),
    "file_name": lambda units: Nearness(*[units.file_names[units.file_of]] * 2),
    "any": lambda units: _group(np.zeros(len(units), np.int32)),
}


def named(units: Units, name: str) -> tuple[Nearness, Nearness]:
    """`adjacent.file` is for adjacent sources, and units of the same file."""
    of_sources, of_units = name.split(".")
    return units.shared(OF_SOURCES[of_sources]), units.shared(OF_UNITS[of_units])
