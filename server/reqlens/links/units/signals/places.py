"""Where the source and the unit lie."""

import numpy as np

from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.signals.base import Measure, Signal, match, with_files
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Sparse
from reqlens.sources import places


@match()
def path_and_text(units: Units) -> Measure:
    """The cosine of the source and the unit's path."""
    return with_files(units.lexicon.texts, units.shared(_paths))


@match()
def paths(units: Units) -> Measure:
    """The cosine of the two paths."""
    return with_files(units.lexicon.paths, units.shared(_paths))


@Signal
def component(units: Units) -> Measure | None:
    """Where several top folders have sources: 1 in the source's own, and -1 in another of them."""
    items = units.lexicon.items
    numbers = vectors.numbered(each.path.partition("/")[0] for each in (*items, *units.files))
    of_sources, of_files = np.split(numbers, [len(items)])
    last = of_sources.max()

    def measure(batch: Batch) -> Floats:
        folder = of_files[batch.file]
        return np.where(folder == of_sources[batch.source], 1.0, -1.0 * (folder <= last))

    return measure if last else None


def _paths(units: Units) -> Sparse:
    folders = [places.folder_of(file.path) for file in units.files]
    of_folders = units.analysed(dict.fromkeys(folders))[vectors.numbered(folders)]
    return vectors.unit_rows(of_folders + units.file_names)
