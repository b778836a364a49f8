"""One direction's learner, speaking in artifacts rather than in numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from reqlens import vectors
from reqlens.config import LinkSettings
from reqlens.links.corpus import Corpus
from reqlens.links.gaussian import GaussianLearner
from reqlens.links.learner import Answers, Learner, Model, best_cutoff
from reqlens.links.retrieval import Pairs, Retrieval, key_of
from reqlens.model import Artifact, Shape
from reqlens.trace.link import Link, State
from reqlens.vectors import Flags, Floats, Integers

_RULED_OUT = 1e-20
_NOTICEABLE_INFLUENCE = 0.1


def learner_for(settings: LinkSettings, retrieval: Retrieval, seed: int) -> Learner:
    if settings.learner == "paper":
        from reqlens.links.paper import PaperLearner, Recipe

        return PaperLearner(retrieval, Recipe(settings.classifier, settings.rebalancing, seed))
    return GaussianLearner(retrieval)


class Track:
    def __init__(
        self,
        corpus: Corpus,
        known: Sequence[Link],
        settings: LinkSettings,
        meaning: Floats | None = None,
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
        self.retrieval = Retrieval(corpus, marks, meaning)
        self._learner = learner_for(settings, self.retrieval, seed)
        self._priors: dict[int, float] = {}

    def guess(self, answers: Sequence[Link], decided: Iterable[Link]) -> "Guesses":
        """`decided` are all links not to be suggested, the answers among them."""
        numbered = self._numbered(answers)
        own_answers = [link for link, _, _ in numbered]
        is_link = np.array([link.is_evidence for link in own_answers], bool)
        sources, targets = (np.array([row[n] for row in numbered], np.int64) for n in (1, 2))
        belief = self._learner.believe(Answers(self._answered(sources, targets), is_link))
        closed, linked = self._closed(decided)
        is_open = _is_open(belief.pairs, closed)
        probability = belief.probability[is_open]
        unlisted = self.retrieval.unlisted_links
        return Guesses(
            track=self,
            model=belief.model,
            answers=own_answers,
            closed=closed,
            pairs=belief.pairs[is_open],
            probability=probability,
            curiosity=belief.curiosity[is_open],
            cutoff=belief.cutoff or best_cutoff(probability, linked, unlisted),
            missing=float(probability.sum() + unlisted),
        )

    def numbers(self, first: Artifact, second: Artifact) -> tuple[int, int] | None:
        """The source and target numbers of two artifacts. A split file is its first target."""
        key = first.id, second.id
        if key not in self._numbers:
            self._numbers[key] = self._look_up(first, second)
        return self._numbers[key]

    def _look_up(self, first: Artifact, second: Artifact) -> tuple[int, int] | None:
        corpus = self.corpus
        for source, target in ((first, second), (second, first)):
            number = corpus.source_numbers.get(source.id)
            if number is not None and (other := corpus.target_number(target)) is not None:
                return number, other
        return None

    def _numbered(self, links: Iterable[Link]) -> list[tuple[Link, int, int]]:
        return [(x, *found) for x in links if (found := self.numbers(x.source, x.target))]

    def _answered(self, sources: Integers, targets: Integers) -> Pairs:
        keys = key_of(sources, targets).tolist()
        if new := [at for at, key in enumerate(keys) if key not in self._priors]:
            found = self.retrieval.at(sources[new], targets[new])
            self._priors.update(zip(found.keys.tolist(), found.prior.tolist(), strict=True))
        priors = np.array([self._priors[key] for key in keys])
        return Pairs(sources, targets, self.corpus.document_of[targets], priors)

    def _closed(self, decided: Iterable[Link]) -> tuple[Integers, int]:
        """The pairs not to suggest, and how many are linked.

        A link to a class also settles its methods, and one to a method its class.
        """
        keys, linked = [], 0
        for link, source, target in self._numbered(decided):
            end, is_evidence = link.target, link.is_evidence
            if is_evidence or (end.shape is Shape.FILE and self.corpus.is_split):
                if (key := (target, end.id)) not in self._nested:
                    self._nested[key] = self.corpus.nested_with(target, end)
                keys += [source << 32 | number for number in self._nested[key]]
            else:
                keys.append(source << 32 | target)
            linked += is_evidence
        return np.array(keys, np.int64), linked


def _is_open(pairs: Pairs, closed: Integers) -> Flags:
    return ~np.isin(pairs.keys, closed) & (pairs.prior > _RULED_OUT)


@dataclass(frozen=True)
class Guesses:
    """What a track believes of its undecided pairs."""

    track: Track
    model: Model
    answers: list[Link]
    closed: Integers
    pairs: Pairs
    probability: Floats
    curiosity: Floats
    cutoff: float
    missing: float
    """How many of the undecided pairs are probably links."""

    def links(self, chosen: Integers) -> list[Link]:
        return self._links(self.pairs[chosen], self.probability[chosen], may_suggest=True)

    def suggested(self) -> list[Link]:
        return self.links(np.flatnonzero(self.probability >= self.cutoff))

    def likeliest(self, count: int) -> list[Link]:
        """Each artifact's `count` likeliest partners, however unlikely they are."""
        more = self.track.retrieval.wider(count)
        more = more[_is_open(more, np.concatenate([self.closed, self.pairs.keys]))]
        pairs = Pairs.joined([self.pairs, more])
        probability = np.concatenate([self.probability, self.model.probability(more)])
        ranks = (vectors.ranks_within(end, probability) for end in (pairs.source, pairs.target))
        chosen = np.flatnonzero(np.minimum(*ranks) < count)
        own, other = chosen[chosen < len(self.pairs)], chosen[chosen >= len(self.pairs)]
        return self.links(own) + self._links(pairs[other], probability[other], may_suggest=False)

    def influences(self, link: Link) -> list[tuple[Link, float]]:
        """The answers that moved a pair noticeably, the strongest first."""
        if not (numbers := self.track.numbers(link.source, link.target)):
            return []
        sources, targets = np.array(numbers[:1]), np.array(numbers[1:])
        pair = Pairs(sources, targets, self.track.corpus.document_of[targets], np.zeros(1))
        effects = self.model.influence(pair)
        strongest = vectors.best_of(np.abs(effects), 3)
        found = [(self.answers[number], float(effects[number])) for number in strongest]
        return [(answer, effect) for answer, effect in found if abs(effect) > _NOTICEABLE_INFLUENCE]

    def _links(self, pairs: Pairs, probability: Floats, *, may_suggest: bool) -> list[Link]:
        sources, targets = self.track.corpus.sources.artifacts, self.track.corpus.targets
        cutoff = self.cutoff if may_suggest else np.inf
        rows = zip(pairs.source.tolist(), pairs.target.tolist(), probability.tolist(), strict=True)
        return [
            Link(sources[s], targets[t], State.SUGGESTED if p >= cutoff else State.CANDIDATE, p)
            for s, t, p in rows
        ]
