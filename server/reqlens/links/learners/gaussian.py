"""The default learner for whole files and items: Gaussian-process classification over pairs.

The ranker gives each pair's prior, so it is useful before any answer. Each answer then moves every
pair that the kernel finds alike.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from reqlens.links.inputs import Inputs
from reqlens.links.learners.base import Answers, Belief
from reqlens.links.learners.kernel import Hyperparameters, PairKernel
from reqlens.links.pairs import Pairs, ends_of, key_of
from reqlens.links.ranking.shortlist import RankedPairs, Shortlist
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Flags, Floats, Integers

_ANSWERS_IN_ONE_BLOCK = 600
_ANSWERS_PER_BLOCK = 200
"""Past the first limit, each block of sources gets its own posterior, for the cost is cubic."""
_CELLS_AT_ONCE = 400_000
_NEIGHBOURS = 6
_NEIGHBOURHOODS_AT_ONCE = 32
_PREFERENCE_FOR_LINKS = 0.47
"""Finding a link teaches more than ruling one out, and is worth more to the reviewer."""


class Posterior:
    """Takes in one answer after another (assumed-density filtering)."""

    def __init__(self, kernel: PairKernel, asked: RankedPairs, is_link: Flags) -> None:
        self._kernel = kernel
        self._asked = asked
        self._linked_documents = asked.document[is_link]
        count = len(asked)
        self._alpha = np.zeros(count)
        """The posterior mean is the prior's plus the kernel times this."""
        self._factor = np.zeros((count, count))
        """The posterior variance is the prior's less the square of this times the kernel."""
        if not count:
            return
        gram = kernel.between(asked, asked).astype(np.float64)
        means = self._prior_mean(asked, gram.diagonal())
        for step, sign in enumerate(np.where(is_link, 1, -1).tolist()):
            self._absorb(step, gram[step, : step + 1], means[step], sign)

    def _absorb(self, step: int, covariance: Floats, prior_mean: float, sign: int) -> None:
        earlier = self._factor[:step, : step + 1]
        direction = -(earlier @ covariance) @ earlier
        direction[step] += 1
        spread = math.sqrt(max(float(covariance @ direction), 0) + self._kernel.parameters.noise)
        expected = sign * float(prior_mean + covariance @ self._alpha[: step + 1]) / spread
        surprise = math.exp(-(expected**2) / 2 - log_ndtr(expected)) / math.sqrt(2 * math.pi)
        self._alpha[: step + 1] += direction * (sign * surprise / spread)
        gain = max(surprise * (expected + surprise), 0)
        self._factor[step, : step + 1] = direction * (math.sqrt(gain) / spread)

    def _prior_mean(self, pairs: RankedPairs, variance: Floats) -> Floats:
        """Scaled so that, with no answers, the probability is exactly the prior."""
        certainty = ndtri(np.clip(pairs.prior.astype(np.float64), 1e-12, 0.97))
        return np.asarray(certainty * np.sqrt(variance + self._kernel.parameters.noise))

    def predict(self, pairs: RankedPairs) -> tuple[Floats, Floats]:
        """Each pair's probability, and the variance of the score behind it."""
        chunks = pairs.in_chunks(_CELLS_AT_ONCE // max(1, len(self._asked)))
        probability, variance = zip(*tables.in_parallel(self._predict, chunks), strict=True)
        return np.concatenate(probability), np.concatenate(variance)

    def _predict(self, pairs: RankedPairs) -> tuple[Floats, Floats]:
        variance = self._kernel.variance(pairs)
        mean = self._prior_mean(pairs, variance)
        if len(self._asked) and len(pairs):
            covariance = self._kernel.between(pairs, self._asked)
            mean += covariance @ self._alpha.astype(np.float32)
            explained = covariance @ self._factor.T.astype(np.float32)
            variance = np.maximum(variance - np.einsum("ij,ij->i", explained, explained), 0)
        certainty = mean / np.sqrt(variance + self._kernel.parameters.noise)
        certainty -= self._kernel.parameters.exclusion * np.isin(
            pairs.document, self._linked_documents
        )
        return ndtr(certainty), variance

    def influence(self, pair: Pairs) -> Floats:
        if not len(self._asked):
            return self._alpha
        return np.asarray(self._kernel.between(pair, self._asked)[0] * self._alpha)


@dataclass(frozen=True)
class _Block:
    """What was learned for one range of sources."""

    posterior: Posterior
    pairs: Pairs
    probability: Floats
    variance: Floats


@dataclass(frozen=True)
class _Model:
    shortlist: Shortlist
    starts: list[int]
    blocks: list[_Block]
    answer_numbers: list[Integers]
    answer_count: int

    def beyond(self, listed: Integers, depth: int) -> tuple[Pairs, Floats]:
        pairs = self.shortlist.wider(depth).without(listed)
        probability = np.zeros(len(pairs))
        owners = np.searchsorted(self.starts, pairs.source, side="right") - 1
        for number, block in enumerate(self.blocks):
            probability[owners == number] = block.posterior.predict(pairs[owners == number])[0]
        return pairs, probability

    def influence(self, pair: Pairs) -> Floats:
        number = bisect_right(self.starts, pair.source[0]) - 1
        result = np.zeros(self.answer_count)
        result[self.answer_numbers[number]] = self.blocks[number].posterior.influence(pair)
        return result


class GaussianLearner:
    def __init__(
        self, inputs: Inputs, seed: int = 0, parameters: Hyperparameters | None = None
    ) -> None:
        self._shortlist = Shortlist(inputs)
        self._kernel = kernel = PairKernel(self._shortlist, parameters)
        with tables.meanwhile(lambda: (kernel.documents, kernel.sources)):
            self._listed = self._shortlist.pairs
        self._blocks: dict[tuple[range, bytes], _Block] = {}
        self._near_documents: dict[int, Integers] = {}

    def believe(self, answers: Answers) -> Belief:
        limit = (
            _ANSWERS_IN_ONE_BLOCK if len(answers) <= _ANSWERS_IN_ONE_BLOCK else _ANSWERS_PER_BLOCK
        )
        everything = range(len(self._shortlist.corpus.sources))
        runs = list(_cut(everything, np.arange(len(answers)), answers.pairs.source, limit))
        signatures = answers.pairs.keys * 2 + answers.is_link
        if not self._shortlist.is_complete:
            self._find_neighbours(answers.pairs.document[answers.is_link])
        asked, blocks = self._shortlist.at(answers.pairs.document, answers.pairs.source), {}
        for run, numbers in runs:
            key = run, signatures[numbers].tobytes()
            known = self._blocks.get(key)
            blocks[key] = known or self._learn(run, asked[numbers], answers.is_link[numbers])
        self._blocks = blocks
        learned, starts = list(blocks.values()), [run.start for run, _ in runs]
        probability = np.concatenate([block.probability for block in learned])
        variance = np.concatenate([block.variance for block in learned])
        return Belief(
            model=_Model(self._shortlist, starts, learned, [n for _, n in runs], len(answers)),
            pairs=Pairs.joined([block.pairs for block in learned]),
            probability=probability,
            informativeness=probability**_PREFERENCE_FOR_LINKS * (1 - probability) * variance,
            unlisted_links=self._shortlist.unlisted_links,
        )

    def _learn(self, run: range, asked: RankedPairs, is_link: Flags) -> _Block:
        listed = self._listed
        pairs = listed[(listed.source >= run.start) & (listed.source < run.stop)]
        if not self._shortlist.is_complete and is_link.any():
            pairs = RankedPairs.joined([pairs, self._near(run, asked[is_link]).without(pairs.keys)])
        posterior = Posterior(self._kernel, asked, is_link)
        return _Block(posterior, pairs, *posterior.predict(pairs))

    def _find_neighbours(self, documents: Integers) -> None:
        new = np.array(sorted(set(documents.tolist()) - self._near_documents.keys()), int)
        if len(new):
            kernel = self._kernel.documents
            # With so few at once, a document's result does not depend on which others are new.
            batches = np.array_split(new, -(-len(new) // _NEIGHBOURHOODS_AT_ONCE))
            found = tables.in_parallel(
                lambda batch: _closest(kernel.between(slice(None), batch)), batches
            )
            self._near_documents.update(zip(new.tolist(), np.concatenate(found), strict=True))

    def _near(self, run: range, links: Pairs) -> RankedPairs:
        """Pairs that the shortlist passed over but that resemble accepted links."""
        documents = np.array([self._near_documents[number] for number in links.document.tolist()])
        sources = run.start + _closest(self._kernel.sources.between(np.array(run), links.source))
        keys = np.unique(key_of(documents[:, :, None], sources[:, None, :]))
        return self._shortlist.at(*ends_of(keys)).above()


def _closest(covariance: Floats) -> Integers:
    return np.array([vectors.best_of(column, _NEIGHBOURS) for column in covariance.T])


def _cut(
    run: range, numbers: Integers, sources: Integers, limit: int
) -> Iterator[tuple[range, Integers]]:
    """Halves the run until each part has few enough answers. A new answer then refits one part."""
    if len(numbers) <= limit or len(run) == 1:
        yield run, numbers[-_ANSWERS_IN_ONE_BLOCK:]
        return
    half = len(run) // 2
    is_early = sources[numbers] < run[half]
    yield from _cut(run[:half], numbers[is_early], sources, limit)
    yield from _cut(run[half:], numbers[~is_early], sources, limit)
