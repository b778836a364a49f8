"""The 16 query-quality metrics of Mills et al. (2017), which Du et al. (2020) use as features."""

import numpy as np

from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse

NAMES = (
    "AvgIDF", "MaxIDF", "DevIDF", "AvgICTF", "MaxICTF", "DevICTF", "AvgEntropy", "MedEntropy",
    "MaxEntropy", "DevEntropy", "QS", "SCS", "AvgVAR", "MaxVAR", "SumVAR", "CS",
)  # fmt: skip
_TERMS_AT_ONCE = 500


def metrics(queries: Sparse, collection: Sparse) -> Floats:
    """A row per query. A term that the collection lacks counts as if it occurred once."""
    size = collection.shape[0]
    by_term = collection.T.tocsr().astype(np.float64)
    holders = np.diff(by_term.indptr)
    occurrences = np.maximum(vectors.row_sums(by_term), 1)
    idf, ictf = np.log(size / np.maximum(holders, 1)), np.log(size / occurrences)
    entropy = np.where(holders > 0, _entropy(by_term, occurrences) / np.log(max(size, 2)), 1)
    variation = _variation(by_term, idf, vectors.row_sums(collection))
    coherence = _coherence(
        by_term, vectors.weighted(collection, idf + 1, 1), np.unique(queries.indices)
    )
    share_in_collection = occurrences / max(collection.data.sum(), 1)
    table = np.zeros((queries.shape[0], len(NAMES)))
    for row in np.flatnonzero(np.diff(queries.indptr)):
        part = slice(*queries.indptr[row : row + 2])
        terms, share = queries.indices[part], queries.data[part] / queries.data[part].sum()
        table[row] = (
            *(idf[terms].mean(), idf[terms].max(), idf[terms].std()),
            *(ictf[terms].mean(), ictf[terms].max(), ictf[terms].std()),
            *(entropy[terms].mean(), np.median(entropy[terms])),
            *(entropy[terms].max(), entropy[terms].std()),
            len(np.unique(by_term[terms].indices)) / size,
            share @ np.log(share / share_in_collection[terms]),
            *(variation[terms].mean(), variation[terms].max(), variation[terms].sum()),
            coherence[terms].mean(),
        )
    return table


def _per_entry(by_term: Sparse, values: Floats) -> Floats:
    return np.repeat(values, np.diff(by_term.indptr))


def _entropy(by_term: Sparse, occurrences: Floats) -> Floats:
    shares = by_term.data / _per_entry(by_term, occurrences)
    return vectors.row_sums(vectors.with_values(by_term, -shares * np.log(shares)))


def _variation(by_term: Sparse, idf: Floats, lengths: Floats) -> Floats:
    """The standard deviation of each term's weight over the documents that hold it."""
    weights = np.log1p(by_term.data) * _per_entry(by_term, idf) / lengths[by_term.indices]
    holders = np.maximum(np.diff(by_term.indptr), 1)
    mean, mean_square = (
        vectors.row_sums(vectors.with_values(by_term, values)) / holders
        for values in (weights, weights**2)
    )
    return np.asarray(np.sqrt(np.maximum(mean_square - mean**2, 0)))


def _coherence(by_term: Sparse, documents: Sparse, terms: Integers) -> Floats:
    """The mean cosine between the documents that hold each term.

    For unit vectors, the sum over all ordered pairs is the squared length of their sum, less n.
    """
    result = np.zeros(by_term.shape[0])
    holding = vectors.present(by_term)
    for start in range(0, len(terms), _TERMS_AT_ONCE):
        chosen = terms[start : start + _TERMS_AT_ONCE]
        sums, count = holding[chosen] @ documents, np.diff(by_term.indptr)[chosen]
        over_pairs = vectors.row_sums(vectors.with_values(sums, sums.data**2)) - count
        result[chosen] = np.where(count > 1, over_pairs / np.maximum(count * (count - 1.0), 1), 0)
    return result
