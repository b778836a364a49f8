"""A project's tagged items as matrices, oldest first. Every tag learner starts from here."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from operator import attrgetter, itemgetter

import numpy as np
from scipy.sparse import csr_array

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers, Sparse
from reqlens.sources import ids
from reqlens.tags import spelling
from reqlens.text.words import analyzer, pack

_TF_EXPONENT = 0.7
_RECENT = 60
_JIRA_DATES = ("%d/%b/%y %I:%M %p", "%d/%b/%y %H:%M", "%d/%b/%y")


@lru_cache(maxsize=1 << 18)
def age_order(created: str, path: str, line: int) -> tuple[float, str, int]:
    """Sorts items oldest first. Those with no date come last, in the order of their numbers."""
    return _day(created), ids.natural_order(path), line


def _day(created: str) -> float:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(created)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400
    for pattern in _JIRA_DATES if created else ():
        with suppress(ValueError):
            return datetime.strptime(created, pattern).replace(tzinfo=UTC).timestamp() / 86400
    return np.inf


def order_of(item: Artifact) -> tuple[float, str, int]:
    return age_order(item.created, item.path, item.line if item.first_line else 0)


class History:
    def __init__(self, items: Sequence[Artifact], language: str) -> None:
        self.language, self.analyzer = language, analyzer(language)
        dated = sorted([(order_of(item), item) for item in items if item.tags], key=itemgetter(0))
        self.items = [item for _, item in dated]
        self.days: Floats = np.array([order[0] for order, _ in dated])
        self._rows = {item.id: row for row, item in enumerate(self.items)}
        applied = [tag.name for item in self.items for tag in item.tags]
        self.spellings = spelling.Spellings(applied)
        self.names = [names[0] for names in self.spellings.by_key.values()]
        """Each tag in its commonest spelling, the most used first."""
        self.numbers = {key: number for number, key in enumerate(self.spellings.by_key)}
        self.tagging = self._tagging(applied)
        """Items by tags."""
        counts = vectors.counts([item.terms for item in self.items])
        name_counts = vectors.counts([_name_bag(name, language) for name in self.names])
        self.vocabulary = vectors.Vocabulary(counts, name_counts)
        self.counts = self.vocabulary.narrow(counts)
        self.name_terms = self.vocabulary.narrow(name_counts)
        self.idf = vectors.idf(self.counts)

    def __len__(self) -> int:
        return len(self.items)

    def counted(self, bags: Sequence[bytes]) -> Sparse:
        return self.vocabulary.narrow(vectors.counts(bags))

    def weighted(self, counts: Sparse) -> Sparse:
        return vectors.weighted(counts, self.idf, _TF_EXPONENT)

    def tags_of(self, item: Artifact) -> list[int]:
        found = (self.numbers.get(spelling.key(tag.name)) for tag in item.tags)
        return sorted({number for number in found if number is not None})

    def place_of(self, item: Artifact) -> int:
        """How many tagged items are older."""
        return bisect_left(self.items, order_of(item), key=order_of)

    def row_of(self, item: Artifact) -> int:
        """Where the saved version of an item is, or -1 if that has no tags."""
        return self._rows.get(item.id, -1)

    @cached_property
    def uses(self) -> Integers:
        return np.bincount(self.tagging.indices, minlength=len(self.names))

    @cached_property
    def by_tag(self) -> Sparse:
        """Tags by items."""
        return self.tagging.T.tocsr()

    @cached_property
    def first_uses(self) -> Integers:
        return np.asarray(self.by_tag.indices[self.by_tag.indptr[:-1]])

    @cached_property
    def recency(self) -> Floats:
        """A weight for each item, which falls from 1 with age."""
        ages = np.arange(len(self), 0, -1, dtype=np.float32)
        return np.asarray(1 / (1 + ages / (_RECENT + len(self) / 8)))

    def _tagging(self, applied: Sequence[str]) -> Sparse:
        numbers = {name: self.numbers[spelling.key(name)] for name in self.spellings.uses}
        columns = np.fromiter(map(numbers.__getitem__, applied), np.int32, len(applied))
        ends = np.cumsum([0, *map(len, map(attrgetter("tags"), self.items))], dtype=np.int32)
        parts = np.ones(len(columns), np.float32), columns, ends
        tagging = csr_array(parts, shape=(len(self.items), len(self.names)))
        tagging.sum_duplicates()
        return vectors.present(tagging)


@lru_cache(maxsize=1 << 16)
def _name_bag(name: str, language: str) -> bytes:
    return pack(dict.fromkeys(analyzer(language).terms(name), 1))
