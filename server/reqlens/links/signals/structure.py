"""What the document is, and where it and the source lie."""

import numpy as np

from reqlens.links.corpus import Side
from reqlens.links.inputs import Inputs
from reqlens.links.signals.base import signal
from reqlens.links.signals.scaling import log_corpus_size
from reqlens.numeric import vectors
from reqlens.numeric.tables import Lazy


@signal()
def connections(inputs: Inputs) -> Lazy:
    """How many documents call this one or are called by it, in logs and against the mean."""
    calls = inputs.corpus.calls
    degree = np.log1p(vectors.row_sums(calls) + vectors.row_sums(calls.T))
    centred = degree - degree.mean()
    return lambda rows: centred[rows, None]


@signal()
def length(inputs: Inputs) -> Lazy:
    corpus = inputs.corpus
    scale = log_corpus_size(corpus) if corpus.is_code else 1
    return lambda rows: corpus.documents.size[rows, None] * scale


@signal()
def same_component(inputs: Inputs) -> Lazy | None:
    """Both lie in one top folder, as in a repository where each part has its own documents."""
    sources = _top_folders(inputs.corpus.sources)
    documents = _top_folders(inputs.corpus.documents) if len(set(sources)) > 1 else []
    if len(set(sources) & set(documents)) < 2:
        return None
    _, numbers = np.unique(documents + sources, return_inverse=True)
    of_documents, of_sources = np.split(numbers, [len(documents)])
    return lambda rows: (of_documents[rows, None] == of_sources).astype(np.float32)


def _top_folders(side: Side) -> list[str]:
    return [artifact.path.partition("/")[0] for artifact in side.artifacts]
