"""Which requirements are worded alike, and which words two artifacts share."""

from collections.abc import Sequence

import numpy as np

from reqlens.links.corpus import TF_EXPONENT
from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.text.words import unpack

_RELATED_FROM = 0.12
_COMMON_SHARE = 0.4


class Wording:
    def __init__(self, items: Sequence[Artifact]) -> None:
        self.items = items
        counts = vectors.counts([item.terms for item in items])
        self._vocabulary = vectors.Vocabulary(counts)
        counts = self._vocabulary.narrow(counts)
        self._idf = vectors.idf(counts)
        self._by_term = vectors.weighted(counts, self._idf, TF_EXPONENT).T.tocsr()

    def most_alike(
        self, artifact: Artifact, count: int, least: float = _RELATED_FROM
    ) -> list[Artifact]:
        counts = self._vocabulary.narrow(vectors.counts([artifact.terms]))
        vector = vectors.weighted(counts, self._idf, TF_EXPONENT)
        cosines = (vector @ self._by_term).toarray()[0]
        best = (self.items[at] for at in vectors.best_of(cosines, count + 1) if cosines[at] > least)
        return [item for item in best if item.id != artifact.id][:count]

    def shared_terms(self, first: Artifact, second: Artifact) -> list[int]:
        """The most telling first, and without those that most requirements use."""
        ours, theirs = unpack(first.terms), unpack(second.terms)
        terms = np.array(sorted(ours.keys() & theirs.keys()), np.int32)
        idf = self._idf[self._vocabulary.columns(terms)]
        weights = idf * np.sqrt([min(ours[term], theirs[term]) for term in terms.tolist()])
        is_telling = (idf > -np.log(_COMMON_SHARE)) | (len(self.items) < 20)
        order = vectors.best_of(weights, len(terms))
        return [int(terms[at]) for at in order if is_telling[at]] or terms[order].tolist()
