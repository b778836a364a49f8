"""The default learner: Gaussian-process classification over pairs.

Retrieval gives each pair's prior, so it is useful before any answer. Each answer then moves every
pair that the kernel finds alike.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from reqlens import tables, vectors
from reqlens.links.kernel import PairKernel, Shape
from reqlens.links.learner import Answers, Belief
from reqlens.links.retrieval import Pairs, Retrieval, key_of
from reqlens.vectors import Floats, Integers

_ANSWERS_IN_ONE_PIECE = 600
_ANSWERS_PER_PIECE = 200
"""Past the first limit, the sources are cut into runs that learn apart, for the cost is cubic."""
_CELLS_AT_ONCE = 400_000
_NEIGHBOURS = 6
_NEIGHBOURHOODS_AT_ONCE = 32
_TASTE_FOR_LINKS = 0.47
"""Finding a link teaches more than ruling one out, and is worth more to the reviewer."""


class Posterior:
    """Takes in one answer after another (assumed-density filtering)."""

    def __init__(self, kernel: PairKernel, answers: Answers) -> None:
        self._kernel = kernel
        self._asked = answers.pairs
        self._linked_documents = answers.pairs.document[answers.is_link]
        count = len(answers)
        self._pull = np.zeros(count)
        """The posterior mean is the prior's plus the kernel times this."""
        self._settled = np.zeros((count, count))
        """The posterior variance is the prior's less the square of this times the kernel."""
        if not count:
            return
        gram = kernel.between(answers.pairs, answers.pairs).astype(np.float64)
        means = self._prior_mean(answers.pairs, gram.diagonal())
        for step, is_link in enumerate(answers.is_link):
            self._absorb(step, gram[step, : step + 1], means[step], 1 if is_link else -1)

    def _absorb(self, step: int, likeness: Floats, prior_mean: float, sign: int) -> None:
        earlier = self._settled[:step, : step + 1]
        direction = -(earlier @ likeness) @ earlier
        direction[step] += 1
        spread = math.sqrt(max(float(likeness @ direction), 0) + self._kernel.shape.noise)
        expected = sign * float(prior_mean + likeness @ self._pull[: step + 1]) / spread
        surprise = math.exp(-(expected**2) / 2 - log_ndtr(expected)) / math.sqrt(2 * math.pi)
        self._pull[: step + 1] += direction * (sign * surprise / spread)
        gain = max(surprise * (expected + surprise), 0)
        self._settled[step, : step + 1] = direction * (math.sqrt(gain) / spread)

    def _prior_mean(self, pairs: Pairs, variance: Floats) -> Floats:
        """Scaled so that, with no answers, the probability is exactly retrieval's."""
        certainty = ndtri(np.clip(pairs.prior.astype(np.float64), 1e-12, 0.97))
        return np.asarray(certainty * np.sqrt(variance + self._kernel.shape.noise))

    def predict(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """Each pair's probability, and the variance of the score behind it."""
        chunks = pairs.in_chunks(_CELLS_AT_ONCE // max(1, len(self._asked)))
        probability, variance = zip(*tables.in_parallel(self._predict, chunks), strict=True)
        return np.concatenate(probability), np.concatenate(variance)

    def _predict(self, pairs: Pairs) -> tuple[Floats, Floats]:
        variance = self._kernel.variance(pairs)
        mean = self._prior_mean(pairs, variance)
        if len(self._asked) and len(pairs):
            likeness = self._kernel.between(pairs, self._asked)
            mean += likeness @ self._pull.astype(np.float32)
            settled = likeness @ self._settled.T.astype(np.float32)
            variance = np.maximum(variance - np.einsum("ij,ij->i", settled, settled), 0)
        certainty = mean / np.sqrt(variance + self._kernel.shape.noise)
        certainty -= self._kernel.shape.exclusion * np.isin(pairs.document, self._linked_documents)
        return ndtr(certainty), variance

    def influence(self, pair: Pairs) -> Floats:
        if not len(self._asked):
            return self._pull
        return np.asarray(self._kernel.between(pair, self._asked)[0] * self._pull)


@dataclass(frozen=True)
class _Piece:
    """What was learned for one run of sources."""

    posterior: Posterior
    pairs: Pairs
    probability: Floats
    variance: Floats


@dataclass(frozen=True)
class _Model:
    starts: list[int]
    pieces: list[_Piece]
    answer_numbers: list[Integers]
    answer_count: int

    def probability(self, pairs: Pairs) -> Floats:
        result = np.zeros(len(pairs))
        owners = np.searchsorted(self.starts, pairs.source, side="right") - 1
        for number, piece in enumerate(self.pieces):
            result[owners == number] = piece.posterior.predict(pairs[owners == number])[0]
        return result

    def influence(self, pair: Pairs) -> Floats:
        number = bisect_right(self.starts, pair.source[0]) - 1
        result = np.zeros(self.answer_count)
        result[self.answer_numbers[number]] = self.pieces[number].posterior.influence(pair)
        return result


class GaussianLearner:
    def __init__(self, retrieval: Retrieval, shape: Shape | None = None) -> None:
        self._retrieval = retrieval
        self._kernel = kernel = PairKernel(retrieval, shape)
        with tables.meanwhile(lambda: (kernel.documents, kernel.sources)):
            self._listed = retrieval.shortlist
        self._pieces: dict[tuple[range, bytes], _Piece] = {}
        self._near_documents: dict[int, Integers] = {}

    def believe(self, answers: Answers) -> Belief:
        limit = (
            _ANSWERS_IN_ONE_PIECE if len(answers) <= _ANSWERS_IN_ONE_PIECE else _ANSWERS_PER_PIECE
        )
        everything = range(len(self._retrieval.corpus.sources))
        runs = list(_cut(everything, np.arange(len(answers)), answers.pairs.source, limit))
        signatures = answers.pairs.keys * 2 + answers.is_link
        if not self._retrieval.is_complete:
            self._find_neighbours(answers.pairs.document[answers.is_link])
        pieces = {}
        for run, numbers in runs:
            key = run, signatures[numbers].tobytes()
            pieces[key] = self._pieces.get(key) or self._learn(run, answers[numbers])
        self._pieces = pieces
        learned = list(pieces.values())
        model = _Model([run.start for run, _ in runs], learned, [n for _, n in runs], len(answers))
        probability = np.concatenate([piece.probability for piece in learned])
        variance = np.concatenate([piece.variance for piece in learned])
        curiosity = probability**_TASTE_FOR_LINKS * (1 - probability) * variance
        return Belief(model, Pairs.joined([p.pairs for p in learned]), probability, curiosity)

    def _learn(self, run: range, answers: Answers) -> _Piece:
        listed = self._listed
        pairs = listed[(listed.source >= run.start) & (listed.source < run.stop)]
        if not self._retrieval.is_complete and answers.is_link.any():
            near = self._near(run, answers.pairs[answers.is_link])
            pairs = Pairs.joined([pairs, near[~np.isin(near.keys, pairs.keys)]])
        posterior = Posterior(self._kernel, answers)
        return _Piece(posterior, pairs, *posterior.predict(pairs))

    def _find_neighbours(self, documents: Integers) -> None:
        new = np.array(sorted(set(documents.tolist()) - self._near_documents.keys()), int)
        if len(new):
            likeness = self._kernel.documents
            # With so few at once, a document's result does not depend on which others are new.
            lots = np.array_split(new, -(-len(new) // _NEIGHBOURHOODS_AT_ONCE))
            found = tables.in_parallel(
                lambda lot: _closest(likeness.between(slice(None), lot)), lots
            )
            self._near_documents.update(zip(new.tolist(), np.concatenate(found), strict=True))

    def _near(self, run: range, links: Pairs) -> Pairs:
        """Pairs that retrieval passed over but that resemble accepted links."""
        documents = np.array([self._near_documents[number] for number in links.document.tolist()])
        sources = run.start + _closest(self._kernel.sources.between(np.array(run), links.source))
        keys = np.unique(key_of(documents[:, :, None], sources[:, None, :]))
        return self._retrieval.within(keys >> 32, keys & 0xFFFFFFFF)


def _closest(likeness: Floats) -> Integers:
    return np.array([vectors.best_of(column, _NEIGHBOURS) for column in likeness.T])


def _cut(
    run: range, numbers: Integers, sources: Integers, limit: int
) -> Iterator[tuple[range, Integers]]:
    """Halves the run until each part has few enough answers. A new answer then refits one part."""
    if len(numbers) <= limit or len(run) == 1:
        yield run, numbers[-_ANSWERS_IN_ONE_PIECE:]
        return
    half = len(run) // 2
    is_early = sources[numbers] < run[half]
    yield from _cut(run[:half], numbers[is_early], sources, limit)
    yield from _cut(run[half:], numbers[~is_early], sources, limit)
