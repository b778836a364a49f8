"""What the tag learners are measured against. These rank, and explain nothing."""

from collections.abc import Sequence

import numpy as np

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats
from reqlens.tags.history import History
from reqlens.tags.learner import Ranking

_RANKED = 50


class Popularity:
    def __init__(self, history: History, previous: object = None) -> None:
        self._ranking = _best(history.uses / len(history))

    def rank(self, items: Sequence[Artifact]) -> list[Ranking]:
        return [self._ranking] * len(items)


class Svm:
    """One linear SVM per tag, on tf-idf."""

    def __init__(self, history: History, previous: object = None) -> None:
        from sklearn.svm import LinearSVC

        self._history = history
        texts, by_tag = history.weighted(history.counts), history.tagging.T.tocsr()
        self._weights = np.zeros((texts.shape[1], by_tag.shape[0]), np.float32)
        self._biases = np.ones(by_tag.shape[0])
        for tag in np.flatnonzero(history.uses < len(history)):
            model = LinearSVC(random_state=0).fit(texts, by_tag[[tag]].toarray()[0])
            self._weights[:, tag], self._biases[tag] = model.coef_[0], model.intercept_[0]

    def rank(self, items: Sequence[Artifact]) -> list[Ranking]:
        texts = self._history.weighted(self._history.counted([item.terms for item in items]))
        return [_best(row) for row in texts @ self._weights + self._biases]


def _best(scores: Floats) -> Ranking:
    return [(int(tag), float(scores[tag])) for tag in vectors.best_of(scores, _RANKED)]
