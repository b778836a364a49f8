"""How a source matches the names of a unit, of what holds it, and of what it uses."""

import numpy as np

from reqlens.links.units import relations
from reqlens.links.units.batch import Units
from reqlens.links.units.signals.base import Measure, match, with_files, with_units
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Sparse


@match()
def text(units: Units) -> Measure:
    """The cosine of the source and the unit's name."""
    return with_units(units.lexicon.texts, units.names)


@match()
def title(units: Units) -> Measure:
    return with_units(units.lexicon.titles, units.names)


@match()
def chapter(units: Units) -> Measure:
    return with_units(units.lexicon.chapters, units.names)


@match()
def coverage(units: Units) -> Measure:
    """The share of the name's words that the source has."""
    return with_units(vectors.present(units.lexicon.counts), units.lexicon.shares(units.names))


@match()
def title_coverage(units: Units) -> Measure:
    """The share of the title's words that the name has."""
    return with_units(units.lexicon.shares(units.lexicon.headings), vectors.present(units.names))


@match()
def phrases(units: Units) -> Measure:
    """How many neighbouring words of the name are neighbours in the source too."""
    pairs = vectors.neighbouring_pairs(units.name_terms)
    return with_units(vectors.present(units.lexicon.phrases), pairs * 0.25)


def _quoted_names(units: Units) -> tuple[Sparse, Sparse]:
    quoted = units.lexicon.quoted
    names = vectors.Vocabulary(quoted)
    own = names.narrow(units.whole_names)
    return names.narrow(quoted) * 0.2, vectors.only(own, own.indices > 0)


@match(_quoted_names)
def quoted(units: Units) -> Measure:
    """The source spells out the unit's name."""
    return with_units(units.lexicon.quoted, units.whole_names)


@match()
def identifiers(units: Units) -> Measure:
    """The names and numbers that the source spells out stand in the unit's code."""
    wanted, used = units.lexicon.quoted, units.identifiers
    is_quoted = np.zeros(wanted.shape[1], bool)
    is_quoted[wanted.indices] = True
    return with_units(vectors.unit_rows(wanted), vectors.only(used, is_quoted[used.indices]))


@match()
def holder(units: Units) -> Measure:
    """The cosine of the source and the name of the unit's class."""
    return with_units(units.lexicon.texts, units.shared(relations.holders) @ units.names)


@match()
def file(units: Units) -> Measure:
    return with_files(units.lexicon.texts, units.file_names)
