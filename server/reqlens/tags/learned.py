"""The default tag learner: learned fuzzy membership, with a small ranker on top."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from scipy.special import expit

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats
from reqlens.tags.connections import Connections
from reqlens.tags.features import Candidates, FeatureExtractor
from reqlens.tags.history import History
from reqlens.tags.learner import REASONS, Ranking, TagLearner

_RANKED = 50


class TagRanker(msgspec.Struct):
    """A network with one hidden layer that corrects the membership.

    benchmarks/fit_tag_ranker.py fits the one that ships.
    """

    inputs: dict[str, list[float]]
    """For each feature, its weight in each hidden unit."""
    biases: list[float]
    outputs: list[float]
    intercept: float

    def probability(self, candidates: Candidates) -> Floats:
        weights = np.array(list(self.inputs.values()), np.float32)
        hidden = np.tanh(
            candidates.table(list(self.inputs)) @ weights + np.array(self.biases, np.float32)
        )
        correction = hidden @ np.array(self.outputs, np.float32) + self.intercept
        return np.asarray(expit(candidates.baseline + correction))


@cache
def shipped_ranker() -> TagRanker:
    return msgspec.json.decode(
        files("reqlens.tags").joinpath("ranker.json").read_bytes(), type=TagRanker
    )


class LearnedMembership:
    def __init__(
        self, history: History, previous: TagLearner | None = None, ranker: TagRanker | None = None
    ) -> None:
        self._history = history
        self._keys = list(history.numbers)
        self._ranker = ranker
        earlier = previous._connections if isinstance(previous, LearnedMembership) else None
        self._connections: Connections = Connections(history.items, history.analyzer, earlier)
        self.extractor = FeatureExtractor(history, self._connections)

    def rank(self, items: Sequence[Artifact]) -> list[Ranking]:
        candidates = self.extractor.candidates(items)
        ranker = self._ranker or shipped_ranker()
        strengths = np.where(candidates.is_possible, ranker.probability(candidates), 0)
        order = np.lexsort((candidates.tags, -strengths), axis=1)[:, :_RANKED]
        tags = np.take_along_axis(candidates.tags, order, axis=1)
        strengths = np.take_along_axis(strengths, order, axis=1)
        return [
            [(tag, strength) for tag, strength in zip(*row, strict=True) if strength]
            for row in zip(tags.tolist(), strengths.tolist(), strict=True)
        ]

    def reasons(self, item: Artifact, tags: Sequence[int]) -> list[list[int]]:
        columns = [self._connections.columns.get(self._keys[tag]) for tag in tags]
        terms, shares = self._connections.contributions(item, [c or 0 for c in columns])
        best = np.argsort(-shares, axis=0, kind="stable")[:REASONS]
        is_telling = np.take_along_axis(shares, best, axis=0) > 0.001
        found = np.where(is_telling, terms[best], -1).T.tolist()
        return [
            [] if column is None else [term for term in own if term >= 0]
            for column, own in zip(columns, found, strict=True)
        ]

    def defining_terms(self, tag: int, count: int) -> list[int]:
        terms, strengths = self._connections.strengths(self._keys[tag])
        return [int(terms[at]) for at in vectors.best_of(strengths, count) if strengths[at] > 0]
