"""From a snapshot to suggestions, redoing only the work that the snapshot has outdated."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Feed, FeedValues
from reqlens.links.learners.registry import LINK_LEARNERS, LinkLearnerEntry
from reqlens.links.ranking.weights import shipped
from reqlens.links.recommender import Recommender
from reqlens.links.suggestions import Suggestions
from reqlens.links.units import weights as unit_weights
from reqlens.model import Shape, SourceFile
from reqlens.progress import Scheduler, run_now
from reqlens.trace.contents import Contents
from reqlens.trace.directions import Direction
from reqlens.trace.link import Link, State, abstract_first
from reqlens.trace.matrix import Matrix
from reqlens.trace.snapshot import Snapshot

_CELLS_PER_CORPUS = 12_000_000
_UNITS_RANKED_AFRESH, _UNITS_IN_A_PATCH = 4000, 1500
_MENTIONED = 0.9
"""Not fitted: it only puts a mention before the learner's own guesses."""


class Feeds:
    """One of each feed that a signal reads."""

    def __init__(self) -> None:
        self._feeds: dict[type[Feed[Any]], Feed[Any]] = {}

    def read(
        self, corpus: Corpus, contents: Contents, learner: LinkLearnerEntry, schedule: Scheduler
    ) -> FeedValues:
        weights = unit_weights.shipped() if learner.ranks_units(corpus) else shipped()
        wanted = weights.feeds() if learner.uses_signals else []
        feeds = {feed: self._feeds.setdefault(feed, feed()) for feed in wanted}
        return {type_: feed.read(corpus, contents, schedule) for type_, feed in feeds.items()}


@dataclass(frozen=True)
class _Basis:
    """All that a corpus is made from."""

    direction: Direction
    files: list[SourceFile]

    def edited_since(self, earlier: _Basis) -> set[str]:
        old = {file.path: file for file in earlier.files}
        return {
            file.path for file in self.files if old.pop(file.path, None) is not file
        } | old.keys()

    def only(self, paths: set[str]) -> _Basis:
        targets = self.direction.targets_by_path
        files = [file for file in self.files if file.path in paths]
        direction = replace(
            self.direction, targets_by_path={f.path: targets[f.path] for f in files}
        )
        return _Basis(direction, files)


@dataclass
class _Part:
    basis: _Basis
    corpus: Corpus
    made_from: tuple[object, ...] = ()
    recommender: Recommender | None = None


@dataclass(frozen=True)
class _Patched:
    """A part as it was, and one of the files that have been edited since."""

    part: _Part
    edited: Collection[str] = ()
    patch: _Part | None = None


class LinkAdvisor:
    """One thread at a time may call it. Another may run the jobs that it has scheduled."""

    def __init__(self) -> None:
        self._contents: Contents | None = None
        self._parts: list[_Patched] = []
        self._feeds = Feeds()

    def advise(
        self, snapshot: Snapshot, schedule: Scheduler = run_now, *, may_patch: bool = False
    ) -> Suggestions:
        """With `may_patch`, a large workspace has only its edited files ranked again."""
        contents, matrix = snapshot.contents, snapshot.matrix
        if contents is not self._contents or (self._is_patched and not may_patch):
            self._parts = [self._part_for(basis, contents, may_patch) for basis in _bases(contents)]
            self._contents = contents
        known, answers = known_and_answered(matrix)
        predictions = []
        for each in self._parts:
            whole = self._recommender(each.part, known, contents, schedule)
            predictions.append(
                whole.predict(answers, matrix, contents.catalog).without(each.edited)
            )
            if each.patch:
                patch = self._recommender(each.patch, known, contents, schedule, whole)
                predictions.append(patch.predict(answers, matrix, contents.catalog))
        return Suggestions(predictions, _mentioned(snapshot), is_patched=self._is_patched)

    @property
    def _is_patched(self) -> bool:
        return any(each.edited for each in self._parts)

    def _part_for(self, basis: _Basis, contents: Contents, may_patch: bool) -> _Patched:
        learner = LINK_LEARNERS[contents.config.links.learner]
        for part in (each.part for each in self._parts):
            old, new = part.basis.direction, basis.direction
            if (old.name, old.sources, old.refined) != (new.name, new.sources, new.refined):
                continue
            if part.basis == basis:
                return _Patched(part)
            is_large = len(part.corpus.targets) > _UNITS_RANKED_AFRESH
            if may_patch and is_large and learner.ranks_units(part.corpus):
                edited = basis.edited_since(part.basis)
                patch = basis.only(edited)
                corpus = Corpus(patch.direction, contents.catalog, is_split=True)
                if len(corpus.targets) <= _UNITS_IN_A_PATCH:
                    return _Patched(part, edited, _Part(patch, corpus) if patch.files else None)
        return _Patched(_Part(basis, Corpus(basis.direction, contents.catalog)))

    def _recommender(
        self,
        part: _Part,
        known: list[Link],
        contents: Contents,
        schedule: Scheduler,
        base: Recommender | None = None,
    ) -> Recommender:
        corpus, settings = part.corpus, contents.config.links
        learner = LINK_LEARNERS[settings.learner]
        known = [] if learner.ranks_units(corpus) else known  # it takes them with the answers
        own = [link for link in known if corpus.has(link.source) and corpus.has(link.target)]
        fed = self._feeds.read(corpus, contents, learner, schedule)
        made_from = sorted(link.pair for link in own), settings, fed, base
        if not part.recommender or part.made_from != made_from:
            part.recommender = Recommender(learner, corpus, own, settings, fed, base=base)
            part.made_from = made_from
        return part.recommender


def known_and_answered(matrix: Matrix) -> tuple[list[Link], list[Link]]:
    """The links that are only known to be right, and the answers, oldest first.

    Markers and most imported matrices list links and no rejections. Taken as answers, they would
    teach that everything is linked.
    """
    known: list[Link] = []
    answers: list[Link] = []
    for link in matrix:
        if link.state is not State.DISPUTED:
            is_known = link.state is State.DECLARED or link.rulings[0].is_imported
            (known if is_known else answers).append(link)
    return known, sorted(answers, key=lambda link: link.rulings[0].order)


def _mentioned(snapshot: Snapshot) -> list[Link]:
    """Whoever wrote an id into a comment thought of that item, whatever they said of it."""
    declared = snapshot.contents.declared
    links = (
        Link(*abstract_first(found.cited, found.owner), State.SUGGESTED, _MENTIONED, mention=found)
        for found in declared.mentions
        if not (found.owner.inactive or declared.why_inactive(found.cited))
    )
    return list({x.pair: x for x in links if x.pair not in snapshot.matrix.links}.values())


def _bases(contents: Contents) -> Iterator[_Basis]:
    """Splits a direction's sources where its tables would otherwise grow too large."""
    files = contents.catalog.files
    for direction in contents.directions:
        paths = direction.targets_by_path
        is_prose = next(iter(paths.values()))[0].shape is Shape.ITEM
        documents = len(direction.targets if is_prose else paths)
        parts = -(-len(direction.sources) * documents // _CELLS_PER_CORPUS)
        size = -(-len(direction.sources) // parts)
        for start in range(0, len(direction.sources), size):
            part = replace(direction, sources=direction.sources[start : start + size])
            yield _Basis(part, [files[path] for path in paths])
