"""What speaks for a link between a document and a source before anybody has answered.

Each signal is a table with a row per document and a column per source, or broadcasts to one.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from reqlens import tables, vectors
from reqlens.links.corpus import Corpus, Side
from reqlens.tables import Lazy, Rows
from reqlens.vectors import Floats, Integers, Sparse

_NEIGHBOURS = 8
_PER_SOURCE, _PER_DOCUMENT = 0, 1


class Signals:
    """Each is prepared when first asked for, so one without a weight costs nothing."""

    def __init__(self, corpus: Corpus, known: Sparse, meaning: Floats | None = None) -> None:
        """`known` marks the declared links; `meaning` holds the cosines of sentence embeddings."""
        self._corpus = corpus
        self._known = known
        self._meaning = meaning
        self.cosine = self._compare(corpus.document_vectors, corpus.source_vectors)
        self.standout = tables.filled(_standout(self.cosine), self.cosine.shape)
        """How far each document's cosine stands out for its source."""

    def __getitem__(self, name: str) -> Lazy:
        signal: Lazy = getattr(self, name)
        return signal

    # The words of the pair itself

    def match(self, rows: Rows) -> Floats:
        return self.standout[rows]

    @cached_property
    def best_source(self) -> Callable[[Rows | tuple[Integers, Integers]], Floats]:
        """How far the source stands out among all that the document could serve."""
        cosine = self.cosine
        means, spreads = (
            np.broadcast_to(column[:, None], cosine.shape)
            for column in _scale(cosine, _PER_DOCUMENT)
        )
        return lambda at: (cosine[at] - means[at]) / spreads[at]

    @cached_property
    def rare_words(self) -> Lazy:
        return self._match_with(rarity_damping=1.2)

    @cached_property
    def all_words(self) -> Lazy:
        return self._match_with(rarity_damping=0.1)

    @cached_property
    def title_words(self) -> Lazy:
        titles = self._corpus.across(self._corpus.sources.titles)
        return _standout(self._compare(self._corpus.document_vectors, titles))

    @cached_property
    def coverage(self) -> Lazy:
        """The share of the source's words that the document has. It tells more among many."""
        sources, documents = self._corpus.sources.counts, self._corpus.documents.counts
        wanted = vectors.with_values(sources, self._corpus.weights()[sources.indices])
        share = self._compare(vectors.present(documents), vectors.averaging(wanted, 1e-9))
        standout, largeness = _standout(share), self._largeness
        return lambda rows: standout(rows) * largeness

    @cached_property
    def meaning(self) -> Lazy:
        return _nothing if self._meaning is None else _standout(self._meaning)

    # How well the pair's neighbours match

    @cached_property
    def callers(self) -> Lazy:
        return _product(vectors.averaging(self._corpus.calls.T.tocsr(), 1), self.standout)

    @cached_property
    def namesakes(self) -> Lazy:
        """Documents with words of their names in common."""
        names, standout = self._corpus.documents.names, self.standout
        names = names[:, np.unique(names.indices)]
        others = np.maximum(names @ vectors.row_sums(names.T) - 1, 0)[:, None] + 0.5
        words = names.T.tocsr()
        by_word = tables.filled(_product(words, standout), (words.shape[0], standout.shape[1]))
        return lambda rows: (names[rows] @ by_word - standout[rows]) / others[rows]

    @cached_property
    def similar_documents(self) -> Lazy:
        return _product(self._near_documents, self.standout)

    @cached_property
    def similar_sources(self) -> Lazy:
        near, standout = self._near_sources, self.standout
        return lambda rows: (near @ standout[rows].T).T

    def adjacent_sources(self, rows: Rows) -> Floats:
        return _beside(self.standout[rows])

    # The document alone, and where the two lie

    @cached_property
    def connections(self) -> Lazy:
        calls = self._corpus.calls
        degree = np.log1p(vectors.row_sums(calls) + vectors.row_sums(calls.T))
        centred = degree - degree.mean()
        return lambda rows: centred[rows, None]

    def length(self, rows: Rows) -> Floats:
        scale = self._largeness if self._corpus.is_code else 1
        return self._corpus.documents.size[rows, None] * scale

    @cached_property
    def same_component(self) -> Lazy:
        """Both lie in one top folder, as in a repository where each part has its own documents."""
        sources = _top_folders(self._corpus.sources)
        documents = _top_folders(self._corpus.documents) if len(set(sources)) > 1 else []
        if len(set(sources) & set(documents)) < 2:
            return _nothing
        _, numbers = np.unique(documents + sources, return_inverse=True)
        of_documents, of_sources = np.split(numbers, [len(documents)])
        return lambda rows: (of_documents[rows, None] == of_sources).astype(np.float32)

    # Declared links. A pair's own link is left out, so that the links can teach the weights.

    @cached_property
    def like_linked_documents(self) -> Lazy:
        via = self._via_documents
        means = vectors.row_sums(via.T) / via.shape[0]
        return lambda rows: via[rows].toarray() - means

    @cached_property
    def like_linked_sources(self) -> Lazy:
        via = (self._known @ self._near_sources.T).sqrt()
        return lambda rows: _centred_rows(via[rows].toarray())

    @cached_property
    def beside_linked_sources(self) -> Lazy:
        known = self._known
        return lambda rows: _beside(known[rows].toarray())

    @cached_property
    def like_neighbours_documents(self) -> Lazy:
        """The document resembles those that are linked to similar or adjacent sources."""
        via = self._via_documents
        similar = via @ self._near_sources.T
        return lambda rows: _centred_rows(_beside(via[rows].toarray()) + similar[rows].toarray())

    @cached_property
    def linked_elsewhere(self) -> Lazy:
        known, per_source = self._known, vectors.row_sums(self._known.T)
        return lambda rows: np.minimum(per_source - known[rows].toarray(), 1)

    @cached_property
    def _via_documents(self) -> Sparse:
        return (self._near_documents @ self._known).sqrt()

    @cached_property
    def _near_documents(self) -> Sparse:
        return vectors.averaging(tables.nearest(self._corpus.documents.texts, _NEIGHBOURS), 0.5)

    @cached_property
    def _near_sources(self) -> Sparse:
        return vectors.averaging(tables.nearest(self._corpus.sources.texts, _NEIGHBOURS), 0.5)

    @property
    def _largeness(self) -> float:
        return float(np.clip(np.log(len(self._corpus.documents) / 100), -0.5, 2))

    def _compare(self, documents: Sparse, sources: Sparse) -> Floats:
        """Where the sides overlap, an artifact's match with itself would drown all others."""
        table = tables.products(documents, sources)
        table[self._corpus.on_both_sides] = 0
        return table

    def _match_with(self, rarity_damping: float) -> Lazy:
        corpus = self._corpus
        sides = (
            corpus.across(s.counts, rarity_damping) for s in (corpus.documents, corpus.sources)
        )
        return _standout(self._compare(*sides))


def no_links(corpus: Corpus) -> Sparse:
    return csr_array((len(corpus.documents), len(corpus.sources)), dtype=np.float32)


def _top_folders(side: Side) -> list[str]:
    return [artifact.path.partition("/")[0] for artifact in side.artifacts]


def _nothing(rows: Rows) -> Floats:
    return np.zeros((1, 1), np.float32)


def _product(weights: Sparse, table: Floats) -> Lazy:
    return lambda rows: weights[rows] @ table


def _standout(table: Floats) -> Lazy:
    """How far each document stands out for its source, with the long tail drawn in."""
    means, spreads = _scale(table, _PER_SOURCE)

    def band(rows: Rows) -> Floats:
        scores = table[rows] - means
        scores /= spreads
        # The inverse hyperbolic sine, spelled out: numpy's own is ten times as slow.
        root = np.square(scores)
        root += 1
        scores += np.sqrt(root, out=root)
        return np.asarray(np.log(scores, out=scores))

    return band


def _scale(table: Floats, axis: int) -> tuple[Floats, Floats]:
    """Means and spreads."""
    means = table.mean(axis=axis)
    squares = np.einsum("ij,ij->j" if axis == 0 else "ij,ij->i", table, table)
    variance = np.maximum(squares / table.shape[axis] - means**2, 0)
    # The second term keeps a nearly constant row from being blown up.
    return means, np.sqrt(variance) + 0.1 * np.sqrt(variance.mean()) + 1e-6


def _centred_rows(table: Floats) -> Floats:
    return np.asarray(table - table.mean(axis=1, keepdims=True))


def _beside(table: Floats) -> Floats:
    """The sum over the sources just before and after each one."""
    result = np.zeros_like(table)
    result[:, 1:] = table[:, :-1]
    result[:, :-1] += table[:, 1:]
    return result
