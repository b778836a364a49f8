"""Pairs of a source and a target, by their numbers in a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact
from reqlens.numeric.vectors import Flags, Integers


@dataclass(frozen=True)
class Pairs:
    source: Integers
    target: Integers
    document: Integers
    """The one that holds the target."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: Integers | Flags | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    @property
    def keys(self) -> Integers:
        return key_of(self.source, self.target)

    def without(self, keys: Integers) -> Self:
        return self[~np.isin(self.keys, keys)]

    def in_chunks(self, size: int) -> Iterator[Self]:
        return (self[start : start + size] for start in range(0, max(1, len(self)), size))

    @classmethod
    def joined(cls, parts: Sequence[Pairs]) -> Self:
        return cls(*(np.concatenate([getattr(p, c.name) for p in parts]) for c in fields(cls)))


@dataclass(frozen=True)
class Counterparts:
    """Links from a corpus's sources to the other side: to tests if its targets are code."""

    source: Integers
    artifacts: Sequence[Artifact]
    catalog: Catalog
    """One that has them. A corpus outlasts changes on the other side, and so does its own."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, which: slice) -> Counterparts:
        return Counterparts(self.source[which], self.artifacts[which], self.catalog)


def ends_of(keys: Integers) -> tuple[Integers, Integers]:
    return keys >> 32, keys & 0xFFFFFFFF


def key_of(source: Integers, target: Integers) -> Integers:
    return source.astype(np.int64) << 32 | target
