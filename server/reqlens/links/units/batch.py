"""A corpus's targets as vectors, and batches of pairs to score."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reqlens.index.catalog import short_name
from reqlens.links.inputs import Inputs, Sharing
from reqlens.links.pairs import Pairs, key_of
from reqlens.links.units.lexicon import Lexicon
from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse
from reqlens.text import words


class Units(Sharing):
    def __init__(self, inputs: Inputs, lexicon: Lexicon | None = None) -> None:
        """Without a lexicon, they make their own."""
        self.inputs = inputs
        self.corpus = corpus = inputs.corpus
        self.artifacts, self.files = corpus.targets, corpus.document_artifacts
        self.file_of = corpus.document_of
        bags = vectors.counts(corpus.target_terms())
        self.counts = (lexicon or corpus).vocabulary.narrow(bags)
        self.lexicon = lexicon or Lexicon(corpus, self.counts)

    def __len__(self) -> int:
        return len(self.artifacts)

    def weighted(self, bags: Sequence[bytes]) -> Sparse:
        return self.lexicon.vectors(self.lexicon.vocabulary.narrow(vectors.counts(bags)))

    def analysed(self, texts: Iterable[str]) -> Sparse:
        terms = words.analyzer(self.corpus.language_of(self.files[0])).terms
        return self.weighted([words.pack(Counter(terms(text))) for text in texts])

    def each(self, values: Iterable[float]) -> Floats:
        return np.fromiter(values, np.float32, len(self))

    @cached_property
    def bodies(self) -> Sparse:
        return self.lexicon.vectors(self.counts)

    @cached_property
    def shared_bodies(self) -> Sparse:
        """Without the words that no source has."""
        return vectors.only(self.bodies, self.lexicon.is_used[self.bodies.indices])

    @cached_property
    def name_terms(self) -> Sparse:
        """In the order of each name, over all possible terms."""
        return vectors.counts([unit.title_terms for unit in self.artifacts])

    @cached_property
    def names(self) -> Sparse:
        return self.lexicon.vectors(self.lexicon.vocabulary.narrow(self.name_terms))

    @cached_property
    def file_names(self) -> Sparse:
        return self.weighted([file.title_terms for file in self.files])

    @cached_property
    def whole_names(self) -> Sparse:
        return whole_names(self.artifacts)

    @cached_property
    def identifiers(self) -> Sparse:
        return vectors.members([unit.identifiers for unit in self.artifacts])


def whole_names(units: Iterable[Artifact]) -> Sparse:
    """The name by which other code would call each, over all possible terms."""
    names = words.name_set([short_name(unit.name, unit.shape) for unit in units])
    return vectors.one_hot(np.frombuffer(names, np.int32), words.TERM_SPACE)


@dataclass(frozen=True, eq=False)
class Batch:
    units: Units
    source: Integers
    unit: Integers

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def file(self) -> Integers:
        return self.units.file_of[self.unit]

    @cached_property
    def keys(self) -> Integers:
        return key_of(self.source, self.unit)

    @property
    def pairs(self) -> Pairs:
        return Pairs(self.source, self.unit, self.file)

    @property
    def common(self) -> Sparse:
        """For each pair, the part of the unit's body whose words the source has."""
        return self._matched[0]

    @cached_property
    def _matched(self) -> tuple[Sparse, Integers]:
        """With the lexicon's entry for each of those words."""
        rows, lexicon = self.units.shared_bodies[self.unit], self.units.lexicon
        rows = vectors.only(
            rows, lexicon.may_have(vectors.per_entry(rows, self.source), rows.indices)
        )
        entries = vectors.cells(lexicon.entries, vectors.per_entry(rows, self.source), rows.indices)
        return vectors.only(rows, entries > 0), entries[entries > 0].astype(np.int64) - 1

    def in_common(self, of_sources: Floats, of_units: Floats | float) -> Floats:
        """Sums over the common words. The values go with the lexicon's entries, and `common`'s."""
        return vectors.sums(of_sources[self._matched[1]] * of_units, self.common.indptr)
