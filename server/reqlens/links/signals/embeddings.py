"""The cosine of sentence embeddings, if the configuration names a model."""

import re
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.sentence_model import LONGEST_INPUT, SentenceModel
from reqlens.links.signals.base import signal
from reqlens.links.signals.scaling import z_scores_per_source
from reqlens.model import Artifact, Shape
from reqlens.numeric.tables import Lazy
from reqlens.numeric.vectors import Floats
from reqlens.progress import Job, Scheduler
from reqlens.text.words import analyzer
from reqlens.trace.contents import Contents

_TEXTS_WORTH_WAITING_FOR = 10
_COSINE_OF_UNRELATED_TEXTS = 0.3


@dataclass(frozen=True, eq=False)
class Vectors:
    targets: Floats
    sources: Floats


class Embeddings:
    def __init__(self) -> None:
        self._model: SentenceModel | None = None
        self._vectors: WeakKeyDictionary[Corpus, Vectors] = WeakKeyDictionary()

    def read(self, corpus: Corpus, contents: Contents, schedule: Scheduler) -> Vectors | None:
        if not (name := contents.config.links.embeddings):
            return None
        if not self._model or self._model.name != name:
            self._model = SentenceModel(name, contents.root)
            self._vectors.clear()
        if corpus not in self._vectors:
            model = self._model
            targets, sources = (
                [_text_of(a, contents.language_of(a.path)) for a in side]
                for side in (corpus.targets, corpus.source_artifacts)
            )
            if missing := model.missing(targets + sources):
                is_quick = model.is_loaded and len(missing) <= _TEXTS_WORTH_WAITING_FOR
                schedule(Job("Embedding", partial(model.compute, missing), is_quick))
            if all(map(model.has, missing)):
                self._vectors[corpus] = Vectors(model.table(targets), model.table(sources))
        return self._vectors.get(corpus)


def _cosines(inputs: Inputs) -> Floats | None:
    found = inputs.value_of(Embeddings)
    return np.asarray(found.targets @ found.sources.T) if found else None


def _above_chance(inputs: Inputs) -> Floats | None:
    table = inputs.shared(_cosines)
    return None if table is None else table - _COSINE_OF_UNRELATED_TEXTS


@signal(outdated_by=Embeddings, similarity=_above_chance)
def match(inputs: Inputs) -> Lazy | None:
    """How far the document's cosine stands out among all documents."""
    table = inputs.shared(_cosines)
    return None if table is None else z_scores_per_source(table)


def _text_of(artifact: Artifact, language: str) -> str:
    """Code is given as the words of its name and body, which a model of prose can read."""
    if artifact.shape is Shape.ITEM:
        is_titled = not artifact.opens_with_title
        return (f"{artifact.title}. " * is_titled + artifact.text)[: 8 * LONGEST_INPUT]
    body = re.sub(
        r"\A\s*/\*.*?\*/|^(?:import|package|#include).*?$", "", artifact.text, flags=re.S | re.M
    )
    words = analyzer(language).spellings(f"{artifact.name} {body[:20_000]}")
    return " ".join(list(words.values())[:LONGEST_INPUT])
