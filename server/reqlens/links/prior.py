"""The probability of each link from the files alone: retrieval, and the declared links."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.linalg.blas import saxpy
from scipy.special import expit

from reqlens import vectors
from reqlens.links.corpus import Corpus
from reqlens.links.signals import Signals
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
_CELLS_WORTH_A_THREAD = 500_000
_LINKS_TO_TEACH = 30
_SAMPLED_PAIRS = 20_000
_LOYALTY = 4.0
"""How strongly the weights that a project's own links teach are held to the defaults."""


class Prior:
    """Log odds with a row per document and a column per source."""

    def __init__(self, corpus: Corpus, known: Sparse, meaning: Floats | None = None) -> None:
        signals = Signals(corpus, known, meaning)
        _prepare(signals, corpus)
        fitted, sharper = (CODE, _SHARPER_CODE) if corpus.is_code else (PROSE, _SHARPER_PROSE)
        weights = {name: sharper * weight for name, weight in fitted.items()} | UNFITTED
        if known.nnz:
            weights |= DECLARED
        scores = _combined(signals, weights)
        if known.nnz >= _LINKS_TO_TEACH:
            scores = _combined(signals, _taught(signals, weights, scores, known))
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
        self.match = signals.match
        self.best_source = signals.best_source

    def log_odds(self, documents: Integers, sources: Integers) -> Floats:
        faintness = np.minimum(1, (self.cosine[documents, sources] + 0.001) / _FAINT_COSINE)
        return np.asarray(self.scores[documents, sources] + np.log(faintness))


def _combined(signals: Signals, weights: Mapping[str, float]) -> Floats:
    narrow = [name for name in weights if signals[name].shape != signals.cosine.shape]
    total = np.empty_like(signals.cosine)
    total[:] = sum(np.float32(weights[name]) * signals[name] for name in narrow)
    for name in (name for name in weights if name not in narrow):
        saxpy(signals[name].ravel(), total.ravel(), a=weights[name])
    return total


def _prepare(signals: Signals, corpus: Corpus) -> None:
    """Computes the costliest signals of a large project on two threads."""
    branches: tuple[Callable[[], object], ...] = (
        lambda: (signals.match, signals.namesakes, signals.adjacent_sources, signals.best_source),
        lambda: (signals.coverage, corpus.target_vectors, corpus.documents.texts, signals.callers),
    )
    if corpus.is_code and len(corpus.documents) * len(corpus.sources) > _CELLS_WORTH_A_THREAD:
        vectors.in_parallel(lambda branch: branch(), branches)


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


def intercept(total_with: Callable[[float], float], wanted: float) -> float:
    """What to add to some log odds so that their probabilities sum to `wanted`."""
    least, most = -40.0, 40.0
    for _ in range(16):
        middle = (least + most) / 2
        least, most = (least, middle) if total_with(middle) > wanted else (middle, most)
    return least


def _intercept_of_table(scores: Floats, known: Sparse, expected: float) -> float:
    flat = scores.ravel()
    stride = len(flat) // _SAMPLED_PAIRS | 1
    # The few high scores decide the sum and are all kept; a sample stands for the many low ones.
    sample = flat[::stride]
    bar = np.quantile(sample, 1 - 1 / stride).astype(np.float32)
    high, low, declared = flat[flat >= bar], sample[sample < bar], scores[known.nonzero()]

    def total_with(shift: float) -> float:
        everything = expit(high + shift).sum() + stride * expit(low + shift).sum()
        return float(everything - expit(declared + shift).sum())

    return intercept(total_with, min(expected, 0.6 * (len(flat) - known.nnz)))


def _taught(
    signals: Signals, defaults: Mapping[str, float], scores: Floats, known: Sparse
) -> dict[str, float]:
    """The weights that best tell the declared links from other pairs of the same documents.

    Nearly all other pairs are not links, so they serve as a background without counting as
    rejected: only the slopes are kept, never the share of links that the fit implies.
    """
    linked = known.nonzero()
    marked = np.unique(linked[0])
    odds = np.exp(0.5 * (scores[marked] - scores.max()), dtype=np.float64)
    chance = np.minimum(1, odds * _SAMPLED_PAIRS / odds.sum())
    is_drawn = np.random.default_rng(0).random(chance.shape) < chance
    rows, columns = np.nonzero(is_drawn & (known[marked].toarray() == 0))
    at = np.concatenate([linked[0], marked[rows]]), np.concatenate([linked[1], columns])
    tables = [np.broadcast_to(signals[name], scores.shape)[at] for name in defaults]
    features = np.column_stack([*tables, np.ones(len(at[0]))])
    is_link = np.arange(len(features)) < known.nnz
    # Sampling only shifts each pair's log odds by a known amount.
    offset = -np.log(chance[np.searchsorted(marked, at[0]), at[1]])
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
