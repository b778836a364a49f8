"""How well the words match for the neighbours of a document or a source."""

import numpy as np

from reqlens.links.inputs import Inputs
from reqlens.links.signals.base import signal
from reqlens.links.signals.words import matches
from reqlens.numeric import tables, vectors
from reqlens.numeric.tables import Lazy
from reqlens.numeric.vectors import Floats, Sparse

_NEIGHBOURS = 8


@signal()
def callers(inputs: Inputs) -> Lazy:
    """The mean match of the documents that call this one."""
    return _product(vectors.averaging(inputs.corpus.calls.T.tocsr(), 1), inputs.shared(matches))


@signal()
def similar_names(inputs: Inputs) -> Lazy:
    """The mean match of the documents whose names share words with this one's."""
    names, table = inputs.corpus.documents.names, inputs.shared(matches)
    names = names[:, np.unique(names.indices)]
    others = np.maximum(names @ vectors.row_sums(names.T) - 1, 0)[:, None] + 0.5
    words = names.T.tocsr()
    by_word = tables.filled(_product(words, table), (words.shape[0], table.shape[1]))
    return lambda rows: (names[rows] @ by_word - table[rows]) / others[rows]


@signal()
def similar_documents(inputs: Inputs) -> Lazy:
    """The mean match of the documents that are worded like this one."""
    return _product(inputs.shared(nearest_documents), inputs.shared(matches))


@signal()
def similar_sources(inputs: Inputs) -> Lazy:
    """The document's mean match with the sources that are worded like this one."""
    nearest, table = inputs.shared(nearest_sources), inputs.shared(matches)
    return lambda rows: (nearest @ table[rows].T).T


@signal()
def adjacent_sources(inputs: Inputs) -> Lazy:
    """The document's match with the sources just before and after this one."""
    table = inputs.shared(matches)
    return lambda rows: sum_of_adjacent(table[rows])


def nearest_documents(inputs: Inputs) -> Sparse:
    return vectors.averaging(tables.nearest(inputs.corpus.documents.texts, _NEIGHBOURS), 0.5)


def nearest_sources(inputs: Inputs) -> Sparse:
    return vectors.averaging(tables.nearest(inputs.corpus.sources.texts, _NEIGHBOURS), 0.5)


def sum_of_adjacent(table: Floats) -> Floats:
    result = np.zeros_like(table)
    result[:, 1:] = table[:, :-1]
    result[:, :-1] += table[:, 1:]
    return result


def _product(weights: Sparse, table: Floats) -> Lazy:
    return lambda rows: weights[rows] @ table
