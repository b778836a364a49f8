"""Ranks whole documents for each source, by a weighted sum of signals."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.ranking.weights import shipped
from reqlens.links.signals import words
from reqlens.links.signals.base import named
from reqlens.numeric import tables, vectors
from reqlens.numeric.tables import Lazy, Rows
from reqlens.numeric.vectors import Floats, Integers, Sparse

_FAINT_COSINE = 0.04
"""Below this a match is chance, however much it stands out among worse ones."""
_LINKS_TO_TEACH = 30
_SAMPLED_PAIRS = 20_000
_RIDGE = 4.0
"""How strongly the weights that a project's own links teach are held to the defaults."""


class DocumentRanker:
    """Log odds with a row per document and a column per source."""

    def __init__(self, inputs: Inputs) -> None:
        corpus, known = inputs.corpus, inputs.known
        self._similarity = inputs.shared(words.cosines)
        signals, weights = [], []
        for name, weight in shipped().applying_to(inputs).items():
            signal = named(name)
            if table := signal.compute(inputs):
                signals.append(table)
                weights.append(weight)
            if signal.similarity and (other := signal.similarity(inputs)) is not None:
                self._similarity = np.maximum(self._similarity, other)
        if known.nnz >= _LINKS_TO_TEACH:
            weights = _adapted(signals, weights, known)
        self.scores = tables.filled(_combined(signals, weights, known.shape), known.shape)
        self.scores[corpus.redundant_pairs] = -200
        self.expected_links = _expected_links(corpus, known)
        """Of those that are not known."""
        self.scores += _intercept_of_table(self.scores, known, self.expected_links)

    def log_odds(self, documents: Integers, sources: Integers) -> Floats:
        faintness = np.minimum(1, (self._similarity[documents, sources] + 0.001) / _FAINT_COSINE)
        return np.asarray(self.scores[documents, sources] + np.log(faintness))


def _combined(signals: Sequence[Lazy], weights: Sequence[float], shape: tuple[int, int]) -> Lazy:
    def band(rows: Rows) -> Floats:
        total = np.zeros((len(np.arange(shape[0])[rows]), shape[1]), np.float32)
        narrow = np.zeros((1, 1), np.float32)
        for signal, weight in zip(signals, weights, strict=True):
            part = np.float32(weight) * signal(rows)
            if part.shape == total.shape:
                total += part
            else:
                narrow = narrow + part
        return np.add(total, narrow, out=total)

    return band


def _expected_links(corpus: Corpus, known: Sparse) -> float:
    """The longer and fewer the requirements, the more files each touches.

    Between levels of prose, each item of the larger level has about one partner.
    """
    sources, documents = len(corpus.sources), len(corpus.documents)
    if corpus.is_code:
        per_source = 0.21 * float(vectors.row_sums(corpus.sources.counts).mean()) ** 0.75
        per_source = max(1, per_source * 2.2 / (1 + sources / 200))
    else:
        per_source = min(max(sources, documents), 1.8 * (sources * documents) ** 0.5) / sources
    per_source = min(per_source, 0.3 * documents + 0.4)
    both = len(corpus.on_both_sides[0])  # these pair once with each other, and not with themselves
    per_source *= 1 - both * (both + 1) / 2 / (sources * documents)
    if marked := len(np.unique(known.indices)):
        trust = min(1, 2 * marked / sources) * marked / (marked + 5)
        per_source += trust * (1.1 * known.nnz / marked - per_source)
    return float(max(per_source * sources - known.nnz, 0.05 * known.nnz))


def intercept(log_odds: Floats, weights: Floats, wanted: float) -> float:
    """What to add to some log odds so that the weighted sum of their probabilities is `wanted`."""
    against = np.exp(-log_odds.astype(np.float64))
    least, most = -40.0, 40.0
    for _ in range(16):
        middle = (least + most) / 2
        total = (weights / (1 + against * np.exp(-middle))).sum()
        least, most = (least, middle) if total > wanted else (middle, most)
    return least


def _intercept_of_table(scores: Floats, known: Sparse, expected: float) -> float:
    flat = scores.ravel()
    stride = len(flat) // _SAMPLED_PAIRS | 1
    # The few high scores decide the sum and are all kept; a sample stands for the many low ones.
    sample = flat[::stride]
    bar = np.quantile(sample, 1 - 1 / stride).astype(np.float32)
    parts = flat[flat >= bar], sample[sample < bar], scores[known.nonzero()]
    weights = np.repeat([1.0, stride, -1.0], [len(part) for part in parts])
    return intercept(np.concatenate(parts), weights, min(expected, 0.6 * (len(flat) - known.nnz)))


def _adapted(signals: Sequence[Lazy], defaults: Sequence[float], known: Sparse) -> list[float]:
    """The weights that best tell the known links from other pairs of the same documents.

    Nearly all other pairs are not links, so they serve as a background without counting as
    rejected: only the slopes are kept, never the share of links that the fit implies.
    """
    marked = np.flatnonzero(np.diff(known.indptr))
    known, scores = known[marked], _combined(signals, defaults, known.shape)(marked)
    odds = np.exp(0.5 * (scores - scores.max()), dtype=np.float64)
    chance = np.minimum(1, odds * _SAMPLED_PAIRS / odds.sum())
    is_drawn = np.random.default_rng(0).random(chance.shape) < chance
    at = tuple(np.hstack([known.nonzero(), np.nonzero(is_drawn & (known.toarray() == 0))]))
    values = [np.broadcast_to(signal(marked), scores.shape)[at] for signal in signals]
    features = np.column_stack([*values, np.ones(len(at[0]))])
    is_link = np.arange(len(features)) < known.nnz
    # Sampling only shifts each pair's log odds by a known amount.
    offset = -np.log(chance[at])
    start = np.array([*defaults, 0.0])
    start[-1] = np.log(known.nnz / len(features)) - np.mean(features @ start + offset)
    ridge = np.array([_RIDGE] * len(defaults) + [1e-3])
    weights = start.copy()
    for _ in range(20):
        probability = expit(features @ weights + offset)
        slope = features.T @ (probability - is_link) + ridge * (weights - start)
        curve = (features.T * (probability * (1 - probability))) @ features + np.diag(ridge)
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.abs(step).max())
    return [float(weight) for weight in weights[:-1]]
