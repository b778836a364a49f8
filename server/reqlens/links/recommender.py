"""One direction's learner, speaking in artifacts rather than in numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from reqlens.config import LinkSettings
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import FeedValues, Inputs
from reqlens.links.learners.base import Answers, Model
from reqlens.links.learners.registry import LinkLearnerEntry
from reqlens.links.pairs import Pairs
from reqlens.model import Artifact, Shape
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers
from reqlens.trace.link import Link, State

_NOTICEABLE_INFLUENCE = 0.1
_LEAST_CUTOFF = 0.08
"""Where nothing is likely, the best expected F1 would still come from listing guesses."""


class Recommender:
    def __init__(
        self,
        learner: LinkLearnerEntry,
        corpus: Corpus,
        known: Sequence[Link],
        settings: LinkSettings,
        fed: FeedValues,
        seed: int = 0,
    ) -> None:
        """`known` are links that came without any rejections beside them, such as markers."""
        self.corpus = corpus
        self._numbers: dict[tuple[str, str], tuple[int, int] | None] = {}
        self._nested: dict[tuple[int, str], list[int]] = {}
        ends = sorted({(corpus.document_of[t], s) for _, s, t in self._numbered(known)})
        at = np.array(ends, np.int32).reshape(-1, 2).T
        shape = len(corpus.documents), len(corpus.sources)
        marks = csr_array((np.ones(len(ends), np.float32), (at[0], at[1])), shape=shape)
        self._learner = learner.load()(Inputs(corpus, marks, settings, fed), seed)

    def predict(self, answers: Sequence[Link], decided: Iterable[Link]) -> "Predictions":
        """`decided` are all links not to be suggested, the answers among them."""
        numbered = self._numbered(answers)
        own_answers = [link for link, _, _ in numbered]
        is_link = np.array([link.is_linked for link in own_answers], bool)
        sources, targets = (np.array([row[n] for row in numbered], np.int64) for n in (1, 2))
        asked = Pairs(sources, targets, self.corpus.document_of[targets])
        belief = self._learner.believe(Answers(asked, is_link))
        closed, linked = self._closed(decided)
        is_open = ~np.isin(belief.pairs.keys, closed)
        probability = belief.probability[is_open]
        return Predictions(
            recommender=self,
            model=belief.model,
            answers=own_answers,
            closed=closed,
            pairs=belief.pairs[is_open],
            probability=probability,
            informativeness=belief.informativeness[is_open],
            cutoff=belief.cutoff or _best_cutoff(probability, linked, belief.unlisted_links),
            missing=float(probability.sum() + belief.unlisted_links),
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

    def _closed(self, decided: Iterable[Link]) -> tuple[Integers, int]:
        """The pairs not to suggest, and how many are linked.

        A link to a class also settles its methods, and one to a method its class.
        """
        keys, linked = [], 0
        for link, source, target in self._numbered(decided):
            end, is_linked = link.target, link.is_linked
            if is_linked or (end.shape is Shape.FILE and self.corpus.is_split):
                if (key := (target, end.id)) not in self._nested:
                    self._nested[key] = self.corpus.nested_with(target, end)
                keys += [source << 32 | number for number in self._nested[key]]
            else:
                keys.append(source << 32 | target)
            linked += is_linked
        return np.array(keys, np.int64), linked


def _best_cutoff(probability: Floats, known_links: int, unlisted_links: float) -> float:
    """The probability from which suggesting raises the expected F1 of the whole matrix."""
    ordered = np.sort(probability)[::-1].astype(np.float64)
    expected = known_links + ordered.sum() + unlisted_links
    found = known_links + np.concatenate([[0], ordered.cumsum()])
    count = int(np.argmax(found / (known_links + np.arange(len(found)) + expected + 1e-9)))
    return max(float(ordered[count - 1]), _LEAST_CUTOFF) if count else np.inf


@dataclass(frozen=True)
class Predictions:
    """What a recommender believes of its undecided pairs."""

    recommender: Recommender
    model: Model
    answers: list[Link]
    closed: Integers
    pairs: Pairs
    probability: Floats
    informativeness: Floats
    cutoff: float
    missing: float
    """How many of the undecided pairs are probably links."""

    def links(self, chosen: Integers) -> list[Link]:
        return self._links(self.pairs[chosen], self.probability[chosen], may_suggest=True)

    def suggested(self) -> list[Link]:
        return self.links(np.flatnonzero(self.probability >= self.cutoff))

    def likeliest(self, count: int) -> list[Link]:
        """Each artifact's `count` likeliest partners, however unlikely they are."""
        more, theirs = self.model.beyond(np.concatenate([self.closed, self.pairs.keys]), count)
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

    def _links(self, pairs: Pairs, probability: Floats, *, may_suggest: bool) -> list[Link]:
        sources, targets = (
            self.recommender.corpus.sources.artifacts,
            self.recommender.corpus.targets,
        )
        cutoff = self.cutoff if may_suggest else np.inf
        rows = zip(pairs.source.tolist(), pairs.target.tolist(), probability.tolist(), strict=True)
        return [
            Link(sources[s], targets[t], State.SUGGESTED if p >= cutoff else State.CANDIDATE, p)
            for s, t, p in rows
        ]
