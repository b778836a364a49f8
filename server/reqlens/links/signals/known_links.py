"""The known links around a pair. Its own is left out, so that the links can teach the weights."""

import numpy as np

from reqlens.links.inputs import Inputs
from reqlens.links.signals.base import signal
from reqlens.links.signals.neighbours import nearest_documents, nearest_sources, sum_of_adjacent
from reqlens.numeric import vectors
from reqlens.numeric.tables import Lazy
from reqlens.numeric.vectors import Floats, Sparse


@signal()
def similar_documents(inputs: Inputs) -> Lazy:
    """Documents that are worded like this one are linked to the source."""
    votes = inputs.shared(_votes_of_documents)
    means = vectors.row_sums(votes.T) / votes.shape[0]
    return lambda rows: votes[rows].toarray() - means


@signal()
def similar_sources(inputs: Inputs) -> Lazy:
    """The document is linked to sources that are worded like this one."""
    votes = (inputs.known @ inputs.shared(nearest_sources).T).sqrt()
    return lambda rows: _centred_rows(votes[rows].toarray())


@signal()
def adjacent_sources(inputs: Inputs) -> Lazy:
    """The document is linked to the sources just before or after this one."""
    return lambda rows: sum_of_adjacent(inputs.known[rows].toarray())


@signal()
def similar_pairs(inputs: Inputs) -> Lazy:
    """Similar documents are linked to similar or adjacent sources."""
    votes = inputs.shared(_votes_of_documents)
    similar = votes @ inputs.shared(nearest_sources).T
    return lambda rows: _centred_rows(
        sum_of_adjacent(votes[rows].toarray()) + similar[rows].toarray()
    )


@signal()
def linked_elsewhere(inputs: Inputs) -> Lazy:
    """The source is linked to some other document."""
    known, per_source = inputs.known, vectors.row_sums(inputs.known.T)
    return lambda rows: np.minimum(per_source - known[rows].toarray(), 1)


def _votes_of_documents(inputs: Inputs) -> Sparse:
    return (inputs.shared(nearest_documents) @ inputs.known).sqrt()


def _centred_rows(table: Floats) -> Floats:
    return np.asarray(table - table.mean(axis=1, keepdims=True))
