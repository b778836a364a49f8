"""Each tag's typical text: the mean of its items' tf-idf vectors, weighted by recency."""

import numpy as np

from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Sparse
from reqlens.tags.history import History

_USUAL_COSINE = 0.03
"""Counts as one more pair of items, so that a tag with a single item has a coherence."""


class Centroids:
    def __init__(self, history: History, texts: Sparse) -> None:
        """`texts` counts the terms of the history's newest items."""
        self._history = history
        start = len(history) - texts.shape[0]
        by_tag, recency = history.by_tag[:, start:], history.recency[start:]
        sums = by_tag @ vectors.scale_rows(history.weighted(texts), recency)
        squares = vectors.row_sums(vectors.with_values(sums, sums.data**2))
        self._by_term = vectors.scale_rows(sums, 1 / np.maximum(np.sqrt(squares), 1e-9)).T.tocsr()
        # A sum's squared length holds the cosine of every pair, also of each item with itself.
        own = by_tag @ recency**2
        pairs = (by_tag @ recency) ** 2 - own
        self.coherence: Floats = np.maximum(squares - own + _USUAL_COSINE, 0) / (pairs + 1)
        """How alike each tag's items are: high for a topic, and low for a stage of work."""

    def likeness(self, counts: Sparse) -> Floats:
        """The cosine of each text with each tag."""
        return np.asarray((self._history.weighted(counts) @ self._by_term).toarray())
