"""Puts signals on a scale that means the same in every project."""

from collections.abc import Callable

import numpy as np

from reqlens.links.corpus import Corpus
from reqlens.numeric.tables import Lazy, Rows
from reqlens.numeric.vectors import Floats, Integers

type Cells = Callable[[Rows | tuple[Integers, Integers]], Floats]
"""A table that computes the rows, or the single cells, that it is asked for."""


def z_scores_per_source(table: Floats) -> Lazy:
    """Each cell's z-score in its column, through asinh to draw in the long tail."""
    means, deviations = _moments(table, axis=0)

    def band(rows: Rows) -> Floats:
        scores = table[rows] - means
        scores /= deviations
        # Spelled out, since numpy's own asinh is ten times as slow.
        root = np.square(scores)
        root += 1
        scores += np.sqrt(root, out=root)
        return np.asarray(np.log(scores, out=scores))

    return band


def z_scores_per_document(table: Floats) -> Cells:
    """Each cell's z-score in its row."""
    means, deviations = (
        np.broadcast_to(column[:, None], table.shape) for column in _moments(table, axis=1)
    )
    return lambda at: (table[at] - means[at]) / deviations[at]


def log_corpus_size(corpus: Corpus) -> float:
    """For signals that tell more among many documents. It is 0 for a hundred."""
    return float(np.clip(np.log(len(corpus.documents) / 100), -0.5, 2))


def _moments(table: Floats, axis: int) -> tuple[Floats, Floats]:
    """Means and standard deviations."""
    means = table.mean(axis=axis)
    squares = np.einsum("ij,ij->j" if axis == 0 else "ij,ij->i", table, table)
    variance = np.maximum(squares / table.shape[axis] - means**2, 0)
    # The second term keeps a nearly constant row from being blown up.
    return means, np.sqrt(variance) + 0.1 * np.sqrt(variance.mean()) + 1e-6
