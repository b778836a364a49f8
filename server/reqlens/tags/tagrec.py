"""TagRec as Al-Kofahi et al. (2010) print it, in their equations 1 to 3, over the known tags."""

from collections.abc import Sequence

import numpy as np

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Sparse
from reqlens.tags.history import History
from reqlens.tags.learner import REASONS, Ranking, TagLearner

_RANKED = 50
_SATURATED = 0.995
_NEARLY_ONE = 1 - 1e-6


def correlations(history: History) -> Sparse:
    """The connection matrix, tags by terms."""
    words, names = vectors.present(history.counts), history.name_terms
    # An item contains a tag if it is tagged with it, or if its text has every word of it.
    in_text = (names @ words.T).tocsr()
    needed = np.repeat(np.diff(names.indptr), np.diff(in_text.indptr))
    in_text.data = (in_text.data == needed).astype(np.float32)
    in_text.eliminate_zeros()
    holding = vectors.present((in_text + history.tagging.T).tocsr())
    both = (holding @ words).tocsr()
    with_tag = np.repeat(vectors.row_sums(holding), np.diff(both.indptr))
    with_term = vectors.row_sums(words.T)[both.indices]
    with_either = with_tag + with_term - both.data
    jaccard = vectors.with_values(both, both.data / with_either)  # equation 1
    is_out_text = np.diff(in_text.indptr) == 0
    frequency = vectors.averaging((history.tagging.T @ history.counts).tocsr(), 1e-9)
    by_frequency = jaccard.multiply(frequency).tocsr()  # equation 2
    out_text = vectors.scale_rows(by_frequency, is_out_text * 1.0)
    return vectors.scale_rows(jaccard, ~is_out_text * 1.0) + out_text


class TagRec:
    def __init__(self, history: History, previous: TagLearner | None = None) -> None:
        self._history = history
        found = correlations(history)
        # Equation 3's product as a sum.
        theta = -np.log1p(-np.minimum(found.data.astype(np.float64), _NEARLY_ONE))
        self._by_tag = vectors.with_values(found, theta)
        self._by_term = self._by_tag.T.tocsr()

    def rank(self, items: Sequence[Artifact]) -> list[Ranking]:
        words = vectors.present(self._history.counted([item.terms for item in items]))
        rankings = []
        for item, sums in zip(items, (words @ self._by_term).toarray(), strict=True):
            sums[self._history.tags_of(item)] = 0
            # Many memberships round to 1. The paper leaves them unordered; the more used go first.
            membership = -np.expm1(-sums)
            best = vectors.best_of(np.minimum(membership, _SATURATED), _RANKED).tolist()
            rankings.append([(tag, float(membership[tag])) for tag in best if membership[tag]])
        return rankings

    def reasons(self, item: Artifact, tags: Sequence[int]) -> list[list[int]]:
        columns = self._history.counted([item.terms]).indices
        terms = self._history.vocabulary.terms[columns]
        table = self._by_term[columns][:, np.array(tags, int)].toarray().T
        return [
            [int(terms[at]) for at in vectors.best_of(row, REASONS) if row[at]] for row in table
        ]

    def defining_terms(self, tag: int, count: int) -> list[int]:
        row = self._by_tag[[tag]]
        columns = row.indices[vectors.best_of(row.data, count)]
        return [int(term) for term in self._history.vocabulary.terms[columns]]
