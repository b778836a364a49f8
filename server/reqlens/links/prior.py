"""The probability of each link from the files alone: retrieval, and the declared links."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from reqlens import tables, vectors
from reqlens.links.corpus import Corpus
from reqlens.links.signals import Signals
from reqlens.tables import Lazy, Rows
from reqlens.vectors import Floats, Integers, Sparse

# benchmarks/fit_retrieval.py fits these three. Each key is one of the `Signals`.
CODE = {
    "match": 0.34, "best_source": 0.38, "coverage": 0.42, "callers": 0.79, "namesakes": 0.31,
    "adjacent_sources": 0.24, "connections": 0.57, "length": 0.17,
}  # fmt: skip
PROSE = {
    "rare_words": 0.61, "all_words": 0.6, "best_source": 0.59, "title_words": 0.53,
    "similar_sources": 0.46, "similar_documents": 0.63, "length": 0.5,
}  # fmt: skip
DECLARED = {
    "like_linked_documents": 2.42, "like_linked_sources": 0.69, "beside_linked_sources": 0.69,
    "like_neighbours_documents": 0.06, "linked_elsewhere": 0.55,
}  # fmt: skip
# The public sets have neither folders nor a say on these, so they are set by judgement.
UNFITTED = {"same_component": 1.0, "meaning": 0.7}

_SHARPER_CODE, _SHARPER_PROSE = 1.248, 1.08
"""Undo the shrinkage of the fit, which leaves the probabilities too timid."""
_FAINT_COSINE = 0.04
"""Below this a match is chance, however much it stands out among worse ones."""
_LINKS_TO_TEACH = 30
_SAMPLED_PAIRS = 20_000
_LOYALTY = 4.0
"""How strongly the weights that a project's own links teach are held to the defaults."""


class Prior:
    """Log odds with a row per document and a column per source."""

    def __init__(self, corpus: Corpus, known: Sparse, meaning: Floats | None = None) -> None:
        signals = Signals(corpus, known, meaning)
        fitted, sharper = (CODE, _SHARPER_CODE) if corpus.is_code else (PROSE, _SHARPER_PROSE)
        weights = {name: sharper * weight for name, weight in fitted.items()} | UNFITTED
        if known.nnz:
            weights |= DECLARED
        if known.nnz >= _LINKS_TO_TEACH:
            weights = _taught(signals, weights, known)
        scores = tables.filled(_combined(signals, weights), known.shape)
        documents, sources = corpus.on_both_sides
        first, second = np.triu_indices(len(sources))
        scores[documents[first], sources[second]] = -200  # each such pair counts once
        self.expected_links = _expected_links(corpus, known)
        """Of those that are not declared."""
        scores += _intercept_of_table(scores, known, self.expected_links)
        # Texts that mean the same need share no word.
        self.cosine = (
            signals.cosine if meaning is None else np.maximum(signals.cosine, meaning - 0.3)
        )
        self.scores = scores
        self.match = signals.standout
        self.best_source = signals.best_source

    def log_odds(self, documents: Integers, sources: Integers) -> Floats:
        faintness = np.minimum(1, (self.cosine[documents, sources] + 0.001) / _FAINT_COSINE)
        return np.asarray(self.scores[documents, sources] + np.log(faintness))


def _combined(signals: Signals, weights: Mapping[str, float]) -> Lazy:
    weighted = [(np.float32(weight), signals[name]) for name, weight in weights.items()]

    def band(rows: Rows) -> Floats:
        total, narrow = np.zeros_like(signals.cosine[rows]), np.zeros((1, 1), np.float32)
        for weight, signal in weighted:
            part = weight * signal(rows)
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


def _taught(signals: Signals, defaults: Mapping[str, float], known: Sparse) -> dict[str, float]:
    """The weights that best tell the declared links from other pairs of the same documents.

    Nearly all other pairs are not links, so they serve as a background without counting as
    rejected: only the slopes are kept, never the share of links that the fit implies.
    """
    marked = np.flatnonzero(np.diff(known.indptr))
    known, scores = known[marked], _combined(signals, defaults)(marked)
    odds = np.exp(0.5 * (scores - scores.max()), dtype=np.float64)
    chance = np.minimum(1, odds * _SAMPLED_PAIRS / odds.sum())
    is_drawn = np.random.default_rng(0).random(chance.shape) < chance
    at = tuple(np.hstack([known.nonzero(), np.nonzero(is_drawn & (known.toarray() == 0))]))
    values = [np.broadcast_to(signals[name](marked), scores.shape)[at] for name in defaults]
    features = np.column_stack([*values, np.ones(len(at[0]))])
    is_link = np.arange(len(features)) < known.nnz
    # Sampling only shifts each pair's log odds by a known amount.
    offset = -np.log(chance[at])
    start = np.array([*defaults.values(), 0.0])
    start[-1] = np.log(known.nnz / len(features)) - np.mean(features @ start + offset)
    loyalty = np.array([_LOYALTY] * len(defaults) + [1e-3])
    weights = start.copy()
    for _ in range(20):
        probability = expit(features @ weights + offset)
        slope = features.T @ (probability - is_link) + loyalty * (weights - start)
        curve = (features.T * (probability * (1 - probability))) @ features + np.diag(loyalty)
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.abs(step).max())
    return dict(zip(defaults, weights.tolist(), strict=False))
