"""The commits that wrote both the source and the unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import diags_array

from reqlens.git import commands
from reqlens.index.catalog import Catalog
from reqlens.links.corpus import Corpus
from reqlens.links.units.batch import Units
from reqlens.links.units.signals.base import (
    Leads,
    Measure,
    Signal,
    match,
    per_unit,
    with_files,
    with_units,
)
from reqlens.model import Artifact
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Floats, Sparse
from reqlens.progress import Job, Progress, Scheduler
from reqlens.trace.authorship import Authorship
from reqlens.trace.contents import Contents

_FEW_LINES, _FEW_SOURCES = 200, 5
"""In a commit that writes more, less has to do with the rest."""
_NEARBY_COMMITS = range(-3, 12)


class Commits:
    def __init__(self) -> None:
        self._state: list[int] = []
        self._head = ""
        self._found: tuple[str, Authorship] | None = None

    def read(self, corpus: Corpus, contents: Contents, schedule: Scheduler) -> Authorship | None:
        """That of an earlier commit serves until the new one's is there."""
        if not (git := contents.discovery.git):
            return None
        if (state := git.state()) != self._state:
            self._state, self._head = state, commands.commit_of(contents.root, "HEAD")
        if self._head and not (self._found and self._found[0] == self._head):
            schedule(Job("Reading git history", partial(self._load, self._head, contents)))
        return self._found[1] if self._found else None

    def _load(self, head: str, contents: Contents, progress: Progress) -> None:
        if not (self._found and self._found[0] == head):
            found = Authorship(contents, head, progress)
            found.bags(contents.catalog.code.artifacts, contents.catalog)  # while nobody waits
            self._found = head, found


@dataclass(frozen=True)
class _Shares:
    """The square root of each commit's share of an artifact. A commit that cites it counts too."""

    authorship: Authorship
    focus: Floats
    """For each commit: 1 for a small one, and less for a large one."""
    sources: Sparse
    cited: Sparse
    """Marks the commits that name each source."""
    focused: Sparse
    """As `sources`, with large commits weighted down."""
    units: Sparse


def shares_of(found: Authorship, artifacts: Sequence[Artifact], catalog: Catalog) -> Sparse:
    lines = vectors.counts(found.bags(artifacts, catalog), len(found.sizes))
    return vectors.power(vectors.averaging(lines, 1e-9), 0.5)


def shares(units: Units) -> _Shares | None:
    if not (found := units.inputs.value_of(Commits)):
        return None
    items, catalog = units.lexicon.items, units.corpus.catalog
    citing = vectors.listed(
        [found.citing.get(a.name.casefold(), ()) for a in items], len(found.sizes)
    )
    cited = vectors.power(vectors.averaging(citing, 1e-9), 0.5)
    sources = vectors.unit_rows((shares_of(found, items, catalog) + cited).sorted_indices())
    crowd = 1 + vectors.row_sums(vectors.power(sources, 2).T) / _FEW_SOURCES
    focus = (1 + np.array(found.sizes, np.float32) / _FEW_LINES) ** -0.25
    focused = vectors.with_values(sources, sources.data * (focus / np.sqrt(crowd))[sources.indices])
    return _Shares(
        found, focus, sources, citing, focused, shares_of(found, units.artifacts, catalog)
    )


def _leads(units: Units) -> tuple[Sparse, Sparse] | None:
    found = units.shared(shares)
    return (found.focused * 0.5, found.units) if found else None


def _from_git(
    leads: Leads | None = None,
) -> Callable[[Callable[[Units, _Shares], Measure]], Signal]:
    def define(prepare: Callable[[Units, _Shares], Measure]) -> Signal:
        return match(leads, Commits)(
            lambda units: prepare(units, found) if (found := units.shared(shares)) else None
        )

    return define


@_from_git()
def together(units: Units, found: _Shares) -> Measure:
    return with_units(found.sources, found.units)


@_from_git(_leads)
def in_a_small_commit(units: Units, found: _Shares) -> Measure:
    return with_units(found.focused, found.units)


@_from_git()
def cited(units: Units, found: _Shares) -> Measure:
    """The share of the unit that was written by commits which name the source."""
    weights = vectors.with_values(found.cited, found.focus[found.cited.indices])
    return with_units(weights, vectors.power(found.units, 2))


@_from_git()
def nearby(units: Units, found: _Shares) -> Measure:
    """The unit was written soon after the source, or just before it."""
    count = found.units.shape[1]
    steps = [step for step in _NEARBY_COMMITS if abs(step) < count]
    weights = [(1 + abs(step)) ** -0.5 * bool(step) for step in steps]
    spread = diags_array(weights, offsets=steps, shape=(count, count), dtype=np.float32)
    return with_units((found.focused @ spread.tocsr()).sorted_indices(), found.units)


@_from_git()
def subjects(units: Units, found: _Shares) -> Measure:
    """The source's words against the subjects of the unit's commits."""
    lexicon = units.lexicon
    said = lexicon.vectors(lexicon.vocabulary.narrow(vectors.counts(found.authorship.subjects)))
    table, parts = tables.products(lexicon.texts, said), vectors.power(found.units, 2)
    return with_units(table, parts)


@_from_git()
def file(units: Units, found: _Shares) -> Measure:
    """The source's commits wrote something in the unit's file."""
    files = vectors.one_hot(units.file_of).T.tocsr() @ found.units
    return with_files(found.focused, vectors.present(files))


@Signal
def revisions(units: Units) -> Measure | None:
    found = units.shared(shares)
    return per_unit(np.log1p(np.diff(found.units.indptr))) if found else None
