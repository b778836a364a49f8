"""Each side of a marked project as a case to fit on or to score, and the measures of a ranking."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean

import numpy as np
from scipy.sparse import csr_array

from marked_projects import Pair, Project
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import FeedValues, Inputs
from reqlens.links.pairs import Pairs, ends_of, key_of
from reqlens.links.units.signals.history import Commits
from reqlens.model import Shape, UnitKind
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers
from reqlens.progress import run_now
from reqlens.trace.directions import Direction

LEAST_LINKS = 30
_SOURCES_OF_A_PART = 25
_DEPTH = 10
MEASURES = ("First", "Five", "MAP", "F1", "Excess")


@dataclass(frozen=True, eq=False)
class Case:
    project: Project
    direction: Direction
    fed: FeedValues
    share: float = 1
    """How much it counts in a fit. Only whole projects, with their history, are scored."""

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.direction, self.project.snapshot.catalog)

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.corpus, csr_array((0, 0)), fed=self.fed)

    @cached_property
    def links(self) -> list[Pair]:
        """A marker in a header stands for a definition elsewhere, and so does not count."""
        targets = {
            target.id
            for target in self.corpus.targets
            if (target.shape, target.unit_kind) != (Shape.FILE, UnitKind.RECORD)
        }
        truth = sorted(self.project.truth)
        return [(s, t) for s, t in truth if s in self.corpus.source_numbers and t in targets]

    @cached_property
    def keys(self) -> Integers:
        numbers = {target.id: number for number, target in enumerate(self.corpus.targets)}
        ends = [(self.corpus.source_numbers[s], numbers[t]) for s, t in self.links]
        return key_of(*np.array(ends, np.int64).reshape(-1, 2).T)

    @cached_property
    def file_keys(self) -> Integers:
        """Of sources and documents, for the markers on whole files that are split into units."""
        corpus, of_units = self.corpus, {target.id for target in self.corpus.targets}
        sources, files = corpus.source_numbers, corpus.document_numbers
        marked = (p for p in sorted(self.project.truth) if p[0] in sources and p[1] in files)
        ends = [(sources[source], files[path]) for source, path in marked if path not in of_units]
        return key_of(*np.array(ends, np.int64).reshape(-1, 2).T)

    @cached_property
    def is_marked(self) -> Flags:
        """For each source, whether the whole project has a marker for it on this side."""
        catalog, kind = self.project.snapshot.catalog, self.corpus.targets[0].kind
        marked = {
            s for s, t in self.project.truth if (unit := catalog.get(t)) and unit.kind is kind
        }
        return np.array([source.id in marked for source in self.corpus.source_artifacts])

    @cached_property
    def is_unit(self) -> Flags:
        return np.array([target.shape is not Shape.FILE for target in self.corpus.targets])

    def pairs(self, keys: Integers) -> Pairs:
        sources, targets = ends_of(keys)
        return Pairs(sources, targets, self.corpus.document_of[targets])


def sides(project: Project) -> list[Case]:
    contents, commits = project.snapshot.contents, Commits()
    found = [Case(project, direction, {}) for direction in contents.directions]
    return [
        replace(case, fed={Commits: commits.read(case.corpus, contents, run_now)})
        for case in found
        if case.corpus.is_split and len(case.links) >= LEAST_LINKS
    ]


def variations(case: Case) -> Iterator[Case]:
    """Other workspaces have no history or no order, are half written, or are much smaller."""
    yield replace(case, fed={}, share=0.3)
    chance, sources = random.Random(0), case.corpus.source_artifacts
    shuffled = chance.sample(sources, len(sources))
    yield Case(case.project, replace(case.direction, sources=shuffled), {}, 0.2)
    written = {
        p: found for p, found in case.direction.targets_by_path.items() if chance.random() < 0.4
    }
    yield Case(case.project, replace(case.direction, targets_by_path=written), case.fed, 0.2)
    for fed in (case.fed, {}):
        middle = case.corpus.source_numbers[chance.choice(case.links)[0]]
        part = sources[max(0, middle - _SOURCES_OF_A_PART // 2) :][:_SOURCES_OF_A_PART]
        ids, by_path = {source.id for source in part}, case.direction.targets_by_path
        paths = {target.partition("::")[0] for source, target in case.links if source in ids}
        paths.update(chance.sample(sorted(by_path), min(len(by_path), len(paths) // 2 + 1)))
        targets = {path: by_path[path] for path in sorted(paths)}
        small = Case(
            case.project, replace(case.direction, sources=part, targets_by_path=targets), fed, 0.2
        )
        yield small


def within_five(pairs: Pairs, probability: Floats, truth: Integers) -> float:
    """The share of the linked sources whose five likeliest targets hold a right one."""
    is_found = np.isin(pairs.keys, truth) & (vectors.ranks_within(pairs.source, probability) < 5)
    return 100 * len(set(pairs.source[is_found])) / len(set(ends_of(truth)[0]))


def measures(case: Case, pairs: Pairs, probability: Floats, cutoff: float) -> list[float]:
    """Those that `MEASURES` names, for classes and functions. The manual defines them."""
    truth, kept = case.keys[case.is_unit[ends_of(case.keys)[1]]], case.is_unit[pairs.target]
    pairs, probability, (sources, targets) = pairs[kept], probability[kept], ends_of(truth)
    is_right, is_suggested = np.isin(pairs.keys, truth), probability >= cutoff
    first = (is_right & (vectors.ranks_within(pairs.target, probability) == 0)).sum()
    ranks, found = vectors.ranks_within(pairs.source, probability) + 1, defaultdict(list)
    for at in np.flatnonzero(is_right & (ranks <= _DEPTH)):
        found[pairs.source[at]].append(ranks[at])
    precision = mean(
        float(sum(n / rank for n, rank in enumerate(sorted(found[source]), 1)) / min(count, _DEPTH))
        for source, count in Counter(sources.tolist()).items()
    )
    excess = (probability - is_right)[probability >= 0.3]
    return [
        100 * first / len(set(targets)),
        within_five(pairs, probability, truth),
        100 * precision,
        200 * (is_right & is_suggested).sum() / (is_suggested.sum() + len(truth)),
        100 * float(excess.mean()) if len(excess) else 0,
    ]
