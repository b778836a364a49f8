"""What speaks for a link between a document and a source before anybody has answered.

Each signal is a table with a row per document and a column per source, or broadcasts to one.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from reqlens import vectors
from reqlens.links.corpus import Corpus
from reqlens.vectors import Floats, Sparse

_NEIGHBOURS = 8
_PER_SOURCE, _PER_DOCUMENT = 0, 1


class Signals:
    """Each is computed when first asked for, so one without a weight costs nothing."""

    def __init__(self, corpus: Corpus, known: Sparse, meaning: Floats | None = None) -> None:
        """`known` marks the declared links; `meaning` holds the cosines of sentence embeddings."""
        self._corpus = corpus
        self._known = known
        self._meaning = meaning

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(getattr(self, name), np.float32)

    # The words of the pair itself

    @cached_property
    def cosine(self) -> Floats:
        return self._compare(self._corpus.document_vectors, self._corpus.source_vectors)

    @cached_property
    def match(self) -> Floats:
        return standout(self.cosine)

    @cached_property
    def best_source(self) -> Floats:
        """How far the source stands out among all that the document could serve."""
        return _standardised(self.cosine, _PER_DOCUMENT)

    @cached_property
    def rare_words(self) -> Floats:
        return self._match_with(rarity_damping=1.2)

    @cached_property
    def all_words(self) -> Floats:
        return self._match_with(rarity_damping=0.1)

    @cached_property
    def title_words(self) -> Floats:
        corpus = self._corpus
        return standout(
            self._compare(corpus.document_vectors, corpus.across(corpus.sources.titles))
        )

    @cached_property
    def coverage(self) -> Floats:
        """The share of the source's words that the document has. It tells more among many."""
        sources, documents = self._corpus.sources.counts, self._corpus.documents.counts
        wanted = vectors.with_values(sources, self._corpus.weights()[sources.indices])
        table = standout(self._compare(vectors.present(documents), vectors.averaging(wanted, 1e-9)))
        table *= self._largeness
        return table

    @cached_property
    def meaning(self) -> Floats:
        return standout(self._meaning) if self._meaning is not None else np.zeros((1, 1))

    # How well the pair's neighbours match

    @cached_property
    def callers(self) -> Floats:
        return np.asarray(vectors.averaging(self._corpus.calls.T.tocsr(), 1) @ self.match)

    @cached_property
    def namesakes(self) -> Floats:
        """Documents with words of their names in common."""
        names = self._corpus.documents.names
        weight = names @ (names.T @ np.ones(names.shape[0], np.float32))
        table = names @ (names.T @ self.match)
        table -= self.match
        table /= np.maximum(weight - 1, 0)[:, None] + 0.5
        return np.asarray(table)

    @cached_property
    def similar_documents(self) -> Floats:
        return np.asarray(self._near_documents @ self.match)

    @cached_property
    def similar_sources(self) -> Floats:
        return np.asarray((self._near_sources @ self.match.T).T)

    @cached_property
    def adjacent_sources(self) -> Floats:
        return _beside(self.match)

    # The document alone, and where the two lie

    @cached_property
    def connections(self) -> Floats:
        calls = self._corpus.calls
        degree = np.log1p(vectors.row_sums(calls) + vectors.row_sums(calls.T))
        return np.asarray(degree - degree.mean())[:, None]

    @cached_property
    def length(self) -> Floats:
        scale = self._largeness if self._corpus.is_code else 1
        return self._corpus.documents.size[:, None] * scale

    @cached_property
    def same_component(self) -> Floats:
        """Both lie in one top folder, as in a repository where each part has its own documents."""
        sources, documents = (
            np.array([a.path.partition("/")[0] for a in side.artifacts])
            for side in (self._corpus.sources, self._corpus.documents)
        )
        _, numbers = np.unique(np.concatenate([sources, documents]), return_inverse=True)
        if len(set(sources) & set(documents)) < 2:
            return np.zeros((1, 1))
        return np.asarray(numbers[len(sources) :, None] == numbers[: len(sources)], np.float32)

    # Declared links. A pair's own link is left out, so that the links can teach the weights.

    @cached_property
    def like_linked_documents(self) -> Floats:
        return _centred(self._via_documents, _PER_SOURCE)

    @cached_property
    def like_linked_sources(self) -> Floats:
        return _centred(_saturating(self._known @ self._near_sources.T), _PER_DOCUMENT)

    @cached_property
    def beside_linked_sources(self) -> Floats:
        return _beside(self._known.toarray())

    @cached_property
    def like_neighbours_documents(self) -> Floats:
        """The document resembles those that are linked to similar or adjacent sources."""
        table = _beside(self._via_documents) + (self._near_sources @ self._via_documents.T).T
        return _centred(table, _PER_DOCUMENT)

    @cached_property
    def linked_elsewhere(self) -> Floats:
        known = self._known.toarray()
        return np.asarray(np.minimum(known.sum(axis=0) - known, 1))

    @cached_property
    def _via_documents(self) -> Floats:
        return _saturating(self._near_documents @ self._known)

    @cached_property
    def _near_documents(self) -> Sparse:
        return vectors.averaging(vectors.nearest(self._corpus.documents.texts, _NEIGHBOURS), 0.5)

    @cached_property
    def _near_sources(self) -> Sparse:
        return vectors.averaging(vectors.nearest(self._corpus.sources.texts, _NEIGHBOURS), 0.5)

    @property
    def _largeness(self) -> float:
        return float(np.clip(np.log(len(self._corpus.documents) / 100), -0.5, 2))

    def _compare(self, documents: Sparse, sources: Sparse) -> Floats:
        """Where the sides overlap, an artifact's match with itself would drown all others."""
        table = vectors.products(documents, sources)
        table[self._corpus.on_both_sides] = 0
        return table

    def _match_with(self, rarity_damping: float) -> Floats:
        corpus = self._corpus
        sides = (
            corpus.across(s.counts, rarity_damping) for s in (corpus.documents, corpus.sources)
        )
        return standout(self._compare(*sides))


def no_links(corpus: Corpus) -> Sparse:
    return csr_array((len(corpus.documents), len(corpus.sources)), dtype=np.float32)


def standout(table: Floats) -> Floats:
    """How far each document stands out for its source, with the long tail drawn in."""
    scores = _standardised(table, _PER_SOURCE)
    # The inverse hyperbolic sine, spelled out: numpy's own is ten times as slow.
    root = np.square(scores)
    root += 1
    scores += np.sqrt(root, out=root)
    return np.asarray(np.log(scores, out=scores))


def _standardised(table: Floats, axis: int) -> Floats:
    scores = _centred(table, axis)
    variance = (
        np.einsum("ij,ij->j" if axis == 0 else "ij,ij->i", scores, scores) / table.shape[axis]
    )
    # The second term keeps a nearly constant row from being blown up.
    spread = np.sqrt(variance) + 0.1 * np.sqrt(variance.mean()) + 1e-6
    scores /= np.expand_dims(spread, axis)
    return scores


def _centred(table: Floats, axis: int) -> Floats:
    return np.asarray(table - table.mean(axis=axis, keepdims=True))


def _saturating(table: Sparse) -> Floats:
    return np.asarray(np.sqrt(table.toarray()))


def _beside(table: Floats) -> Floats:
    """The sum over the sources just before and after each one."""
    result = np.zeros_like(table)
    result[:, 1:] = table[:, :-1]
    result[:, :-1] += table[:, 1:]
    return result
