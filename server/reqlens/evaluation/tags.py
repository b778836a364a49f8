"""Replays a tracker's history: learns from its older items, and is scored on the newest fifth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np
from msgspec.structs import replace

from reqlens import vectors
from reqlens.errors import ReqlensError
from reqlens.model import Artifact
from reqlens.tags.history import History, order_of
from reqlens.tags.learned import Learned, Ranker
from reqlens.tags.tagrec import TagRec

Rank = Callable[[Sequence[Artifact]], list[list[int]]]
Fit = Callable[[History], Rank]

_LEAST_ITEMS = 10
_RANKED = 50
_BATCH = 256
_REFITS = {"learned": 200, "popularity": 200, "tagrec": 20, "svm": 3}
"""How often each learns at most in live mode. The slow ones must make do with less."""


@dataclass(frozen=True)
class Score:
    learner: str
    mode: str
    items: int
    k: int
    recall_at_k: float
    precision_at_k: float
    precision_at_1: float
    mrr: float


def fitter(name: str, ranker: Ranker | None = None) -> Fit:
    latest: list[Learned] = []

    def fit(history: History) -> Rank:
        if name == "popularity":
            return lambda items: (
                [vectors.best_of(history.uses * 1.0, _RANKED).tolist()] * len(items)
            )
        if name == "svm":
            return _fit_svm(history)
        if name == "learned":
            latest[:] = [Learned(history, latest[0] if latest else None, ranker)]
        learner = latest[0] if latest else TagRec(history)
        return lambda items: [[tag for tag, _ in ranking] for ranking in learner.rank(items)]

    return fit


def _fit_svm(history: History) -> Rank:
    """One linear SVM per tag, on tf-idf."""
    from sklearn.svm import LinearSVC

    texts, by_tag = history.weighted(history.counts), history.tagging.T.tocsr()
    weights = np.zeros((texts.shape[1], by_tag.shape[0]), np.float32)
    biases = np.ones(by_tag.shape[0])
    for tag in np.flatnonzero(history.uses < len(history)):
        model = LinearSVC(random_state=0).fit(texts, by_tag[[tag]].toarray()[0])
        weights[:, tag], biases[tag] = model.coef_[0], model.intercept_[0]

    def rank(items: Sequence[Artifact]) -> list[list[int]]:
        scores = (
            history.weighted(history.counted([item.terms for item in items])) @ weights + biases
        )
        return [vectors.best_of(row, _RANKED).tolist() for row in scores]

    return rank


def tagged_by_age(items: Sequence[Artifact]) -> list[Artifact]:
    tagged = sorted((item for item in items if item.tags), key=order_of)
    if len(tagged) < _LEAST_ITEMS:
        raise ReqlensError(f"A replay needs {_LEAST_ITEMS} tagged items; there are {len(tagged)}.")
    return tagged


def replay(
    tagged: Sequence[Artifact], language: str, fit: Fit, refits: int
) -> Iterator[tuple[list[str], set[str]]]:
    """Each new item's ranking and real tags, both without letter case."""
    split = int(len(tagged) * 0.8)
    step = -(-(len(tagged) - split) // refits)
    for known in range(split, len(tagged), step):
        history = History(tagged[:known], language)
        rank, new = fit(history), tagged[known : known + step]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            rankings = rank([replace(item, tags=()) for item in batch])
            for item, ranking in zip(batch, rankings, strict=True):
                truth = {tag.name.casefold() for tag in item.tags}
                yield [history.names[tag].casefold() for tag in ranking], truth


def score(
    items: Sequence[Artifact],
    language: str,
    learner: str,
    mode: str,
    k: int,
    ranker: Ranker | None = None,
) -> Score:
    """`mode` is "frozen", or "live" to learn each item after ranking it."""
    refits = _REFITS[learner] if mode == "live" else 1
    results = replay(tagged_by_age(items), language, fitter(learner, ranker), refits)
    hits = [([tag in truth for tag in ranking], len(truth)) for ranking, truth in results]
    return Score(
        learner=learner,
        mode=mode,
        items=len(hits),
        k=k,
        recall_at_k=100 * mean(sum(row[:k]) / wanted for row, wanted in hits),
        precision_at_k=100 * mean(sum(row[:k]) / k for row, _ in hits),
        precision_at_1=100 * mean(sum(row[:1]) for row, _ in hits),
        mrr=100 * mean(1 / (row.index(True) + 1) if True in row else 0 for row, _ in hits),
    )
