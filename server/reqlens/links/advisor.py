"""From a snapshot to suggestions, redoing only the work that the snapshot has outdated."""

from collections.abc import Iterator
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


@dataclass
class _Part:
    basis: _Basis
    corpus: Corpus
    made_from: tuple[object, ...] = ()
    recommender: Recommender | None = None


class LinkAdvisor:
    """One thread at a time may call it. Another may run the jobs that it has scheduled."""

    def __init__(self) -> None:
        self._contents: Contents | None = None
        self._parts: list[_Part] = []
        self._feeds = Feeds()

    def advise(self, snapshot: Snapshot, schedule: Scheduler = run_now) -> Suggestions:
        contents = snapshot.contents
        if contents is not self._contents:
            self._parts = [self._part_for(basis, contents) for basis in _bases(contents)]
            self._contents = contents
        known, answers = known_and_answered(snapshot.matrix)
        recommenders = [self._recommender(part, known, contents, schedule) for part in self._parts]
        predictions = [each.predict(answers, snapshot.matrix) for each in recommenders]
        return Suggestions(predictions, _mentioned(snapshot))

    def _part_for(self, basis: _Basis, contents: Contents) -> _Part:
        same = next((part for part in self._parts if part.basis == basis), None)
        return same or _Part(basis, Corpus(basis.direction, contents.catalog))

    def _recommender(
        self, part: _Part, known: list[Link], contents: Contents, schedule: Scheduler
    ) -> Recommender:
        corpus, settings = part.corpus, contents.config.links
        learner = LINK_LEARNERS[settings.learner]
        known = [] if learner.ranks_units(corpus) else known  # it takes them with the answers
        own = [link for link in known if corpus.has(link.source) and corpus.has(link.target)]
        fed = self._feeds.read(corpus, contents, learner, schedule)
        made_from = sorted(link.pair for link in own), settings, fed
        if not part.recommender or part.made_from != made_from:
            part.recommender = Recommender(learner, corpus, own, settings, fed)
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
