"""One direction's learner, speaking in artifacts rather than in numbers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from reqlens.config import LinkSettings
from reqlens.index.catalog import Catalog
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import FeedValues, Inputs
from reqlens.links.learners.base import Answers, Learner, Model, OtherLinks, best_cutoff
from reqlens.links.learners.registry import LinkLearnerEntry
from reqlens.links.pairs import Counterparts, Pairs
from reqlens.model import Artifact, Kind, Shape
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse
from reqlens.trace.link import Link, State

_NOTICEABLE_INFLUENCE = 0.1


class Recommender:
    def __init__(
        self,
        learner: LinkLearnerEntry,
        corpus: Corpus,
        known: Sequence[Link],
        settings: LinkSettings,
        fed: FeedValues,
        seed: int = 0,
        base: Recommender | None = None,
    ) -> None:
        """`known` are links that came without any rejections beside them, such as markers.

        With a `base`, the corpus holds only the files that were edited since that was made.
        """
        self.corpus, self._ranks_units = corpus, learner.ranks_units(corpus)
        self._numbers: dict[tuple[str, str], tuple[int, int] | None] = {}
        self._nested: dict[tuple[int, str], list[int]] = {}
        ends = sorted({(corpus.document_of[t], s) for _, s, t in self._numbered(known)})
        at = np.array(ends, np.int32).reshape(-1, 2).T
        shape = len(corpus.document_artifacts), len(corpus.source_artifacts)
        marks = csr_array((np.ones(len(ends), np.float32), (at[0], at[1])), shape=shape)
        inputs = Inputs(corpus, marks, settings, fed, base._learner if base else None)
        self._learner: Learner = learner.load(corpus)(inputs, seed)

    def predict(
        self, answers: Sequence[Link], decided: Iterable[Link], catalog: Catalog
    ) -> Predictions:
        """`decided` are all links not to be suggested, the answers among them."""
        decided = list(decided)
        numbered = [row for row in self._numbered(answers) if not self._is_split(row[0].target)]
        own_answers = [link for link, _, _ in numbered]
        other_answers = self._on_the_other_side(answers) if self._ranks_units else []
        is_link = np.array([link.is_linked for link in own_answers], bool)
        sources, targets = (np.array([row[n] for row in numbered], np.int64) for n in (1, 2))
        asked = Pairs(sources, targets, self.corpus.document_of[targets])
        besides = None
        if self._ranks_units:
            answered = {link.pair for link in (*own_answers, *other_answers)}
            known = [link for link in decided if link.is_linked and link.pair not in answered]
            besides = self._other_links(known, other_answers, catalog)
        belief = self._learner.believe(Answers(asked, is_link, besides))
        closed, linked = self._closed(decided)
        is_open = ~np.isin(belief.pairs.keys, closed) & self.corpus.is_active[belief.pairs.target]
        probability = belief.probability[is_open]
        expected = belief.probability if belief.prior is None else belief.prior
        return Predictions(
            recommender=self,
            model=belief.model,
            given=(answers, decided, catalog),
            answers=own_answers + other_answers,
            closed=closed,
            pairs=belief.pairs[is_open],
            probability=probability,
            informativeness=belief.informativeness[is_open],
            cutoff=belief.cutoff or best_cutoff(probability, linked, belief.unlisted_links),
            missing=float(expected[is_open].sum() + belief.unlisted_links),
        )

    def numbers(self, first: Artifact, second: Artifact) -> tuple[int, int] | None:
        """The source and target numbers of two artifacts. A split file is its first target."""
        key = first.id, second.id
        if key not in self._numbers:
            self._numbers[key] = self._look_up(first, second)
        return self._numbers[key]

    def _look_up(self, first: Artifact, second: Artifact) -> tuple[int, int] | None:
        corpus = self.corpus
        found = [
            (number, other)
            for source, target in ((first, second), (second, first))
            if (number := corpus.source_numbers.get(source.id)) is not None
            and (other := corpus.target_number(target)) is not None
        ]
        # Where the sides overlap both orders fit, and the one with the later target is the listed.
        return max(found, key=lambda numbers: numbers[1], default=None)

    def _numbered(self, links: Iterable[Link]) -> list[tuple[Link, int, int]]:
        return [(x, *found) for x in links if (found := self.numbers(x.source, x.target))]

    def _is_split(self, artifact: Artifact) -> bool:
        is_file = artifact.shape is Shape.FILE and self.corpus.is_split
        return is_file and len(self.corpus.catalog.in_file(artifact.path)) > 1

    def _other_links(self, known: list[Link], answers: list[Link], catalog: Catalog) -> OtherLinks:
        links = self._on_the_other_side(known) + answers
        sources = np.array([self.corpus.source_numbers[x.source.id] for x in links], np.int32)
        counterparts = Counterparts(sources, [link.target for link in links], catalog)
        of_units = self._table(link for link in known if not self._is_split(link.target))
        of_files = self._table(link for link in known if self._is_split(link.target))
        return OtherLinks(of_units, of_files, counterparts, len(links) - len(answers))

    def _on_the_other_side(self, links: Iterable[Link]) -> list[Link]:
        corpus = self.corpus
        wanted = Kind.CODE if corpus.targets[0].kind is Kind.TEST else Kind.TEST
        return [
            link
            for link in links
            if link.target.kind is wanted
            and link.is_linked
            and link.source.id in corpus.source_numbers
            and not self.numbers(link.source, link.target)
        ]

    def _table(self, links: Iterable[Link]) -> Sparse:
        """Sources by targets. A link to a whole file is shared among its units."""
        cells: list[tuple[float, int, int]] = []
        for link, source, target in self._numbered(links):
            is_split = self._is_split(link.target)
            targets = set(self._nested_with(target, link.target)) if is_split else {target}
            cells += [(1 / len(targets), source, each) for each in targets]
        values, *at = np.array(cells).reshape(-1, 3).T
        shape = len(self.corpus.source_artifacts), len(self.corpus.targets)
        return csr_array((values.astype(np.float32), np.array(at, np.int32)), shape)

    def _nested_with(self, target: int, artifact: Artifact) -> list[int]:
        if (key := (target, artifact.id)) not in self._nested:
            self._nested[key] = self.corpus.nested_with(target, artifact)
        return self._nested[key]

    def _closed(self, decided: Iterable[Link]) -> tuple[Integers, int]:
        """The pairs not to suggest, and how many are linked.

        A link to a class also settles its methods, one to a method its class, and one from a
        clause its item.
        """
        keys, linked = [], 0
        for link, source, target in self._numbered(decided):
            settles_more = link.is_linked or self._is_split(link.target)
            targets = self._nested_with(target, link.target) if settles_more else [target]
            sources = [source, *self.corpus.whole_of(source)] if link.is_linked else [source]
            keys += [each << 32 | number for each in sources for number in targets]
            linked += link.is_linked
        return np.array(keys, np.int64), linked


@dataclass(frozen=True)
class Predictions:
    """What a recommender believes of its undecided pairs."""

    recommender: Recommender
    model: Model
    given: tuple[Sequence[Link], list[Link], Catalog]
    """What they were predicted from."""
    answers: list[Link]
    closed: Integers
    pairs: Pairs
    probability: Floats
    informativeness: Floats
    cutoff: float
    missing: float
    """How many of the undecided pairs are probably links."""
    left_out: Collection[str] = ()
    """The files whose targets are not listed."""

    def without(self, paths: Collection[str]) -> Predictions:
        if not paths:
            return self
        kept = self._is_outside(self.pairs, paths)
        return replace(
            self,
            pairs=self.pairs[kept],
            probability=self.probability[kept],
            informativeness=self.informativeness[kept],
            missing=max(0, self.missing - float(self.probability[~kept].sum())),
            left_out=paths,
        )

    def supposing(self, links: Sequence[Link]) -> Predictions:
        """As if these were answered too."""
        answers, decided, catalog = self.given
        found = self.recommender.predict([*answers, *links], [*decided, *links], catalog)
        return found.without(self.left_out)

    def partners(self, source: Artifact) -> list[Link]:
        """All targets of a source on which it has an opinion, however unlikely."""
        if (number := self.recommender.corpus.source_numbers.get(source.id)) is None:
            return []
        more, theirs = self._beyond(1)
        at = more.source == number
        listed = self.links(np.flatnonzero(self.pairs.source == number))
        return listed + self._links(more[at], theirs[at], may_suggest=False)

    def links(self, chosen: Integers) -> list[Link]:
        return self._links(self.pairs[chosen], self.probability[chosen], may_suggest=True)

    def suggested(self) -> list[Link]:
        return self.links(np.flatnonzero(self.probability >= self.cutoff))

    def likeliest(self, count: int) -> list[Link]:
        """Each artifact's `count` likeliest partners, however unlikely they are."""
        more, theirs = self._beyond(count)
        pairs, probability = Pairs.joined([self.pairs, more]), np.append(self.probability, theirs)
        ranks = (vectors.ranks_within(end, probability) for end in (pairs.source, pairs.target))
        chosen = np.flatnonzero(np.minimum(*ranks) < count)
        own, other = chosen[chosen < len(self.pairs)], chosen[chosen >= len(self.pairs)]
        return self.links(own) + self._links(pairs[other], probability[other], may_suggest=False)

    def influences(self, link: Link) -> list[tuple[Link, float]]:
        """The answers that moved a pair noticeably, the strongest first."""
        if not (numbers := self.recommender.numbers(link.source, link.target)):
            return []
        sources, targets = np.array(numbers[:1]), np.array(numbers[1:])
        pair = Pairs(sources, targets, self.recommender.corpus.document_of[targets])
        effects = self.model.influence(pair)
        strongest = vectors.best_of(np.abs(effects), 3)
        found = [(self.answers[number], float(effects[number])) for number in strongest]
        return [(answer, effect) for answer, effect in found if abs(effect) > _NOTICEABLE_INFLUENCE]

    def _beyond(self, depth: int) -> tuple[Pairs, Floats]:
        more, theirs = self.model.beyond(np.concatenate([self.closed, self.pairs.keys]), depth)
        kept = (
            self._is_outside(more, self.left_out) & self.recommender.corpus.is_active[more.target]
        )
        return more[kept], theirs[kept]

    def _is_outside(self, pairs: Pairs, paths: Collection[str]) -> Flags:
        documents = self.recommender.corpus.document_artifacts
        is_outside: Flags = np.array([each.path not in paths for each in documents], bool)
        return is_outside[pairs.document]

    def _links(self, pairs: Pairs, probability: Floats, *, may_suggest: bool) -> list[Link]:
        sources, targets = (
            self.recommender.corpus.source_artifacts,
            self.recommender.corpus.targets,
        )
        cutoff = self.cutoff if may_suggest else np.inf
        rows = zip(pairs.source.tolist(), pairs.target.tolist(), probability.tolist(), strict=True)
        return [
            Link(sources[s], targets[t], State.SUGGESTED if p >= cutoff else State.CANDIDATE, p)
            for s, t, p in rows
        ]
