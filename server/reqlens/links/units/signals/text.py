"""The words that a source shares with a unit's body, and with the file around it."""

import numpy as np

from reqlens.links.corpus import TF_EXPONENT
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.signals.base import Measure, match
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse

_USUAL_WORDS = 80


def _leads(units: Units) -> tuple[Sparse, Sparse]:
    """A cosine alone would pass over long functions, which serve the most requirements."""
    lengths = np.minimum(vectors.row_sums(units.counts) / _USUAL_WORDS, 6) ** 0.35
    return units.lexicon.texts, vectors.scale_rows(units.shared_bodies, lengths)


@match(_leads)
def body(units: Units) -> Measure:
    """The tf-idf cosine."""
    return _cosine(units.lexicon.texts.data)


@match()
def title(units: Units) -> Measure:
    """As `body`, of the source's title and id."""
    return _cosine(_aligned(units, units.lexicon.titles, np.arange(len(units.lexicon))))


@match()
def coverage(units: Units) -> Measure:
    """The share of the source's words that the unit has."""
    shares = units.lexicon.shares(units.lexicon.counts).data
    return lambda batch: batch.in_common(shares, 1)


@match()
def rare(units: Units) -> Measure:
    """As `coverage`, with most weight on the rarest words."""
    shares = vectors.weighted(units.lexicon.counts, units.lexicon.idf**2, TF_EXPONENT).data ** 2
    return lambda batch: batch.in_common(shares, 1)


@match()
def own_words_of_unit(units: Units) -> Measure:
    """As `body`, without the words that much of the unit's file has."""
    spread = _share_of_group(units.shared_bodies, units.file_of)

    def measure(batch: Batch) -> Floats:
        common = batch.common
        usual = vectors.cells(spread, vectors.per_entry(common, batch.file), common.indices)
        return batch.in_common(units.lexicon.texts.data, common.data * np.square(1 - usual) ** 2)

    return measure


@match()
def own_words_of_source(units: Units) -> Measure:
    """As `body`, without the words that much of the source's chapter has."""
    texts, chapter_of = units.lexicon.texts, units.lexicon.chapter_of
    usual = _aligned(units, _share_of_group(texts, chapter_of), chapter_of)
    return _cosine(
        vectors.unit_rows(vectors.with_values(texts, texts.data * (1 - usual) ** 2)).data
    )


@match()
def file(units: Units) -> Measure:
    """As `body`, of the unit's whole file."""
    table = units.shared(_file_cosines)
    return lambda batch: table[batch.file, batch.source]


@match()
def chapter_with_file(units: Units) -> Measure:
    """The mean of `file` over the source's chapter."""
    return _file_with_group(units, units.lexicon.chapter_of)


@match()
def document_with_file(units: Units) -> Measure:
    return _file_with_group(units, units.lexicon.file_of)


def _cosine(of_sources: Floats) -> Measure:
    return lambda batch: batch.in_common(of_sources, batch.common.data)


def _aligned(units: Units, matrix: Sparse, row_of: Integers) -> Floats:
    """The matrix's value for each entry of the lexicon."""
    counts = units.lexicon.counts
    return vectors.cells(matrix, vectors.per_entry(counts, row_of), counts.indices)


def _file_cosines(units: Units) -> Floats:
    return tables.products(units.weighted([f.terms for f in units.files]), units.lexicon.texts)


def _file_with_group(units: Units, group_of: Integers) -> Measure:
    means = vectors.averaging(vectors.one_hot(group_of).T.tocsr(), 0)
    table = units.shared(_file_cosines) @ means.T
    return lambda batch: table[batch.file, group_of[batch.source]]


def _share_of_group(rows: Sparse, group_of: Integers) -> Sparse:
    """For each group and word, the share of the group's other rows that have it too."""
    holders = (vectors.one_hot(group_of).T.tocsr() @ vectors.present(rows)).sorted_indices()
    holders.data -= 1
    return vectors.scale_rows(holders, 1 / np.bincount(group_of))
