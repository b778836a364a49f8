"""The words that a document and a source share."""

from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.signals.base import signal
from reqlens.links.signals.scaling import (
    Cells,
    log_corpus_size,
    z_scores_per_document,
    z_scores_per_source,
)
from reqlens.numeric import tables, vectors
from reqlens.numeric.tables import Lazy
from reqlens.numeric.vectors import Floats, Sparse


@signal()
def match(inputs: Inputs) -> Lazy:
    """How far the document's tf-idf cosine stands out among all documents."""
    return inputs.shared(matches).__getitem__


@signal()
def best_source(inputs: Inputs) -> Lazy:
    """How far the source's tf-idf cosine stands out among all sources."""
    return inputs.shared(source_matches)


@signal()
def rare(inputs: Inputs) -> Lazy:
    """As `match`, with more weight on rare words."""
    return _match_with(inputs.corpus, idf_exponent=1.2)


@signal()
def common(inputs: Inputs) -> Lazy:
    """As `match`, with almost equal weight on all words."""
    return _match_with(inputs.corpus, idf_exponent=0.1)


@signal()
def title(inputs: Inputs) -> Lazy:
    """As `match`, against the source's title alone."""
    corpus = inputs.corpus
    titles = corpus.across(corpus.sources.titles)
    return z_scores_per_source(_products(corpus, corpus.document_vectors, titles))


@signal()
def coverage(inputs: Inputs) -> Lazy:
    """The share of the source's words that the document has."""
    corpus = inputs.corpus
    sources, documents = corpus.sources.counts, corpus.documents.counts
    wanted = vectors.with_values(sources, corpus.weights()[sources.indices])
    share = _products(corpus, vectors.present(documents), vectors.averaging(wanted, 1e-9))
    scores, scale = z_scores_per_source(share), log_corpus_size(corpus)
    return lambda rows: scores(rows) * scale


def cosines(inputs: Inputs) -> Floats:
    corpus = inputs.corpus
    return _products(corpus, corpus.document_vectors, corpus.source_vectors)


def matches(inputs: Inputs) -> Floats:
    table = inputs.shared(cosines)
    return tables.filled(z_scores_per_source(table), table.shape)


def source_matches(inputs: Inputs) -> Cells:
    return z_scores_per_document(inputs.shared(cosines))


def _match_with(corpus: Corpus, idf_exponent: float) -> Lazy:
    documents, sources = (
        corpus.across(side.counts, idf_exponent) for side in (corpus.documents, corpus.sources)
    )
    return z_scores_per_source(_products(corpus, documents, sources))


def _products(corpus: Corpus, documents: Sparse, sources: Sparse) -> Floats:
    """Where the sides overlap, an artifact's match with itself would drown all others."""
    table = tables.products(documents, sources)
    table[corpus.on_both_sides] = 0
    return table
