"""The default learner where files are split into functions.

The ranker gives each pair's prior. Links and answers then move only the pairs near them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from reqlens.links.inputs import Inputs
from reqlens.links.learners.base import Answers, Belief, OtherLinks, best_cutoff
from reqlens.links.pairs import Pairs, key_of
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.feedback import Decided, Feedback
from reqlens.links.units.ranker import UnitRanker
from reqlens.links.units.weights import Weights, shipped
from reqlens.model import Shape, UnitKind
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse

_LISTED = 12_000
_SUREST = 0.97
"""Only a person is certain."""
_DAMPED = 0.05
"""Keeps test helpers and headers below any cutoff, even where nothing matches better."""


@dataclass(frozen=True)
class _Model:
    ranker: UnitRanker
    weights: dict[str, float]
    feedback: Feedback
    asked: Pairs
    links: OtherLinks

    def scored(self) -> tuple[Batch, Floats]:
        """The ranker's own pairs first, and then those that the links point to."""
        batch, prior = self.ranker.with_pool(self.feedback.leads())
        return batch, self._probability(batch, prior)

    def beyond(self, listed: Integers, depth: int) -> tuple[Pairs, Floats]:
        batch, prior = self.ranker.with_pool(
            np.union1d(self.feedback.leads(), self.ranker.wider(depth))
        )
        is_new = ~np.isin(batch.keys, listed)
        return batch.pairs[is_new], self._probability(batch, prior)[is_new]

    def influence(self, pair: Pairs) -> Floats:
        """Only of the answers that have its source, or lie in its file."""
        asked, other = self.asked, self.links.counterparts
        numbers = np.arange(self.links.answered_from, len(other))
        is_related = np.append(
            (asked.source == pair.source[0]) | (asked.document == pair.document[0]),
            other.source[numbers] == pair.source[0],
        )
        found = np.zeros(len(is_related))
        if not is_related.any():
            return found
        own = {key: at for at, key in enumerate(asked.keys.tolist())}
        theirs = key_of(other.source[numbers], numbers).tolist()
        others = {key: at for at, key in enumerate(theirs, len(asked))}
        for name, (keys, shares) in self.feedback.shares(pair.source[0], pair.target[0]).items():
            places = others if name.startswith("other") else own
            for key, share in zip(keys.tolist(), shares.tolist(), strict=True):
                if key in places:
                    found[places[key]] += self.weights[name] * share
        return np.asarray(found * is_related)

    def _probability(self, batch: Batch, prior: Floats) -> Floats:
        probability = np.minimum(expit(prior + self.feedback.sum(batch, self.weights)), _SUREST)
        return np.asarray(probability * batch.units.shared(_damping)[batch.unit])


def _damping(units: Units) -> Floats:
    return units.each(
        _DAMPED
        if a.unit_kind is UnitKind.HELPER
        or (a.unit_kind is UnitKind.RECORD and a.shape is Shape.FILE)
        else 1
        for a in units.artifacts
    )


@dataclass(frozen=True)
class _Start:
    """What holds before any answer. The cutoff and the missing links rest on it, to stay steady."""

    key: tuple[object, ...]
    keys: Integers
    probability: Floats
    cutoff: float


class UnitLearner:
    def __init__(self, inputs: Inputs, seed: int = 0, weights: Weights | None = None) -> None:
        self._weights = weights or shipped()
        self._base = inputs.base if isinstance(inputs.base, UnitLearner) else None
        base = self._base.ranker if self._base else None
        self.ranker: UnitRanker = UnitRanker(inputs, self._weights, base)
        self._start: _Start | None = None

    def believe(self, answers: Answers) -> Belief:
        model = self.model(answers)
        start = self._start_of(model.links.before_any_answer())
        batch, probability = model.scored()
        listed = vectors.best_unordered(probability, _LISTED)
        pairs, probability = batch.pairs[listed], probability[listed]
        prior = np.append(start.probability, [0.0])[vectors.places_in(start.keys, pairs.keys)]
        return Belief(
            model=model,
            pairs=pairs,
            probability=probability,
            informativeness=probability * (1 - probability),
            cutoff=start.cutoff,
            unlisted_links=float(start.probability.sum(dtype=float) - prior.sum(dtype=float)),
            prior=prior,
        )

    def model(self, answers: Answers) -> _Model:
        asked, is_link, links = answers.pairs, answers.is_link, answers.besides
        assert links

        def table(values: Floats, which: Flags) -> Sparse:
            at = asked.source[which].astype(np.int32), asked.target[which].astype(np.int32)
            return csr_array((values[which].astype(np.float32), at), links.known.shape)

        accepted = table(np.ones(len(asked)), is_link)
        rejected = table(expit(self.ranker.at(asked.keys)), ~is_link)
        decided = Decided(links.known, links.filed, accepted, rejected, links.counterparts)
        feedback = Feedback(self.ranker.units, decided, self._weights.feedback)
        return _Model(self.ranker, self._weights.feedback, feedback, asked, links)

    def _start_of(self, links: OtherLinks) -> _Start:
        known, other = (links.known + links.filed).tocoo(), links.counterparts
        known_keys = key_of(known.row, known.col)
        key = known_keys.tobytes(), known.data.tobytes(), other.source.tobytes(), other.artifacts
        if not self._start or self._start.key != key:
            nothing = Answers(self.ranker.pool.pairs[:0], np.zeros(0, bool), links)
            batch, probability = self.model(nothing).scored()
            probability[np.isin(batch.keys, known_keys)] = 0
            base = self._base._start if self._base else None
            cutoff = base.cutoff if base else best_cutoff(probability, round(known.data.sum()), 0)
            order = np.argsort(batch.keys, kind="stable")
            self._start = _Start(key, batch.keys[order], probability[order], cutoff)
        return self._start
