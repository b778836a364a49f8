"""Simulated states of a project: some of its markers kept, or some of its suggestions answered."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from reqlens.links.learners.base import Answers, OtherLinks
from reqlens.links.learners.units import UnitLearner
from reqlens.links.pairs import Counterparts, ends_of
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Integers
from unit_cases import Case

type Side = tuple[Case, UnitLearner]
_NOTHING = np.zeros(0, np.int64)


def states(side: Side, other: Side | None, random: np.random.Generator) -> Iterator[Answers]:
    case, sources = side[0], len(side[0].corpus.source_artifacts)
    files = len(case.corpus.document_artifacts)
    # Markers are missing for whole requirements, in whole files, or here and there.
    for share in (0.3, 0.8):
        by_source = random.random(sources) < share
        for how in ("source", "file", "link"):
            own, theirs = (
                _kept(each[0], how, share, by_source, random) if each else _NOTHING
                for each in (side, other)
            )
            filed = case.file_keys[(random.random(files) < share)[ends_of(case.file_keys)[1]]]
            yield state(case, own, _NOTHING, other, theirs, filed)
    for share, depth in ((0.2, 1), (0.5, 2), (0.5, 5)):
        own, theirs = (
            likeliest(each, random.random(sources) < share, depth) if each else _NOTHING
            for each in (side, other)
        )
        yield state(case, _NOTHING, own, other, theirs)
    if other:
        yield state(case, _NOTHING, _NOTHING, other, other[0].keys)


def likeliest(side: Side, is_asked: Flags, depth: int) -> Integers:
    """The keys of some sources' likeliest pairs."""
    batch, log_odds = side[1].ranker.with_pool(_NOTHING)
    is_near = vectors.ranks_within(batch.source, expit(log_odds)) < depth
    return batch.keys[is_near & is_asked[batch.source]]


def state(
    case: Case,
    known: Integers,
    asked: Integers,
    other: Side | None,
    theirs: Integers,
    filed: Integers = _NOTHING,
) -> Answers:
    """Of `theirs`, the pairs on the other side, only the true links count."""
    shape = len(case.corpus.source_artifacts), len(case.corpus.targets)
    table = csr_array((np.ones(len(known), np.float32), ends_of(known)), shape)
    of_sources, documents = ends_of(filed)
    units, owners = case.corpus.targets_of(documents)
    shared = csr_array(
        (1 / np.bincount(owners)[owners], (of_sources[owners], units)), shape, np.float32
    )
    sources, targets = ends_of(np.intersect1d(theirs, other[0].keys) if other else _NOTHING)
    artifacts = [other[0].corpus.targets[target] for target in targets] if other else []
    linked = Counterparts(sources, artifacts, case.corpus.catalog)
    return Answers(
        case.pairs(asked), np.isin(asked, case.keys), OtherLinks(table, shared, linked, len(linked))
    )


def _kept(
    case: Case, how: str, share: float, by_source: Flags, random: np.random.Generator
) -> Integers:
    links = case.pairs(case.keys)
    if how == "source":
        return case.keys[by_source[links.source]]
    groups = links.document if how == "file" else np.arange(len(links))
    return np.asarray(case.keys[random.random(groups.max() + 1)[groups] < share])
