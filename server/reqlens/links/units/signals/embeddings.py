"""The cosine of sentence embeddings, if the configuration names a model."""

import numpy as np

from reqlens.links.signals.embeddings import Embeddings
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.signals.base import Measure, match
from reqlens.numeric.vectors import Floats


@match(outdated_by=Embeddings)
def cosine(units: Units) -> Measure | None:
    if not (found := units.inputs.value_of(Embeddings)):
        return None

    def measure(batch: Batch) -> Floats:
        cosines = np.einsum("ij,ij->i", found.sources[batch.source], found.targets[batch.unit])
        return np.asarray(np.maximum(cosines, 0))

    return measure
