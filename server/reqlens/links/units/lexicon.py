"""What the words of a corpus weigh, and its sources as vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from reqlens.links.corpus import IDF_EXPONENT, TF_EXPONENT, Corpus
from reqlens.model import Artifact, Naming
from reqlens.numeric import tables, vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse
from reqlens.sources import places
from reqlens.text import words

_LONGEST_TEXT = 1000
_NEIGHBOURS = 6
_SIEVE_WIDTH = 1 << 11
_NUMBER = re.compile(r"\d+")
_CODE_WORD = re.compile(r"`(\w+)\W|\b((?:[A-Z]?[a-z]*+[A-Z_\d]|\d)\w++|\w++(?=\())")


class Lexicon:
    def __init__(self, corpus: Corpus, unit_counts: Sparse) -> None:
        self.items = corpus.sources.artifacts
        self.vocabulary = corpus.vocabulary
        self._analyzers = [words.analyzer(corpus.language_of(item)) for item in self.items]
        ids_ = self._counted(_words_of_id(item) for item in self.items)
        self.counts = _sorted(corpus.sources.counts + ids_)
        self.headings = _sorted(corpus.sources.titles + ids_)
        """The words of each source's title and id."""
        self.idf: Floats = (vectors.idf(self.counts) + vectors.idf(unit_counts)) / 2
        self.idf[0] = 0
        self.weights: Floats = self.idf**IDF_EXPONENT

    def __len__(self) -> int:
        return len(self.items)

    def vectors(self, counts: Sparse) -> Sparse:
        return vectors.weighted(counts, self.weights, TF_EXPONENT)

    def shares(self, counts: Sparse) -> Sparse:
        """Each word's share of its row, by how rare it is."""
        return vectors.averaging(vectors.with_values(counts, self.idf[counts.indices]), 0.5)

    @cached_property
    def texts(self) -> Sparse:
        return self.vectors(self.counts)

    @cached_property
    def entries(self) -> Sparse:
        """The number of each entry of `counts` and `texts`, from 1; 0 if it weighs nothing."""
        numbers = np.arange(1, self.counts.nnz + 1, dtype=np.int32)
        return vectors.with_values(self.counts, numbers * (self.texts.data > 0))

    def may_have(self, sources: Integers, words: Integers) -> Flags:
        """Rules out most pairs of a source and a word, far faster than looking each up."""
        return np.asarray(self._sieve.take(sources * _SIEVE_WIDTH + (words & _SIEVE_WIDTH - 1)))

    @cached_property
    def _sieve(self) -> Flags:
        sieve = np.zeros((len(self), _SIEVE_WIDTH), bool)
        rows = vectors.per_entry(self.counts, np.arange(len(self)))
        sieve[rows, self.counts.indices & _SIEVE_WIDTH - 1] = True
        return sieve

    @cached_property
    def is_used(self) -> Flags:
        return np.bincount(self.counts.indices, minlength=len(self.vocabulary)) > 0

    @cached_property
    def titles(self) -> Sparse:
        return self.vectors(self.headings)

    @cached_property
    def chapters(self) -> Sparse:
        return self.vectors(self._counted(item.chapter for item in self.items))

    @cached_property
    def paths(self) -> Sparse:
        return self.vectors(self._counted(item.path.rpartition(".")[0] for item in self.items))

    @cached_property
    def file_of(self) -> Integers:
        """Where each item has a file of its own, the folder stands for it."""
        is_shared = len({item.path for item in self.items}) * 2 <= len(self)
        return vectors.numbered(
            a.path if is_shared else places.folder_of(a.path) for a in self.items
        )

    @cached_property
    def chapter_of(self) -> Integers:
        return vectors.numbered((item.path, item.chapter) for item in self.items)

    @cached_property
    def nearest(self) -> Sparse:
        """The sources that are worded most like each."""
        return vectors.averaging(tables.nearest(self.texts, _NEIGHBOURS), 0.5)

    @cached_property
    def phrases(self) -> Sparse:
        """The pairs of neighbouring words, over all possible terms."""
        texts = (f"{_words_of_id(a)} {a.title} {a.text[:_LONGEST_TEXT]}" for a in self.items)
        rows = [list(each.terms(text)) for each, text in zip(self._analyzers, texts, strict=True)]
        return _sorted(vectors.neighbouring_pairs(vectors.members(list(map(words.term_set, rows)))))

    @cached_property
    def quoted(self) -> Sparse:
        """The names and numbers that look taken from code, over all possible terms.

        The fewer sources spell one out, the more it weighs.
        """
        texts = (f"{a.chapter} {a.title} {a.text[:_LONGEST_TEXT]}" for a in self.items)
        found = (dict.fromkeys(map("".join, _CODE_WORD.findall(text))) for text in texts)
        quoted = _sorted(vectors.members(list(map(words.name_set, found))))
        _, at, holders = np.unique(quoted.indices, return_inverse=True, return_counts=True)
        return vectors.with_values(quoted, (2 / np.log2(3 + holders[at])).astype(np.float32))

    def _counted(self, texts: Iterable[str]) -> Sparse:
        pairs = zip(self._analyzers, texts, strict=True)
        bags: Sequence[bytes] = [words.pack(Counter(each.terms(text))) for each, text in pairs]
        return _sorted(self.vocabulary.narrow(vectors.counts(bags)))


def _words_of_id(item: Artifact) -> str:
    """`pump.stops-when-dry` says much, and `SRS_PUMP_12` at least where to look."""
    if item.naming is Naming.DERIVED:
        return ""
    return _NUMBER.sub(" ", item.name.rpartition("~")[2])


def _sorted(matrix: Sparse) -> Sparse:
    """Looking up a cell is then a binary search."""
    matrix = matrix.astype(np.float32, copy=True)
    matrix.sum_duplicates()
    return matrix
