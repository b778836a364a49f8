"""A signal prepares itself for a corpus, and then gives each pair of any batch a number."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from reqlens.links.inputs import Feed
from reqlens.links.units.batch import Batch, Units
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Sparse

type Measure = Callable[[Batch], Floats]
type Preparation = Callable[[Units], Measure | None]
"""Gives None where the signal has nothing to say about a corpus."""
type Leads = Callable[[Units], tuple[Sparse, Sparse] | None]


@dataclass(frozen=True)
class Signal:
    prepare: Preparation
    is_match: bool = False
    """It is 0 or more, and also counts by how it compares with each end's other pairs."""
    leads: Leads | None = None
    """Vectors of the sources and of the units, whose products point to pairs worth scoring."""
    outdated_by: type[Feed[Any]] | None = None


def match(
    leads: Leads | None = None, outdated_by: type[Feed[Any]] | None = None
) -> Callable[[Preparation], Signal]:
    return lambda prepare: Signal(prepare, True, leads, outdated_by)


def named(name: str) -> Signal:
    """`family.function`, as the weights file has it."""
    family, function = name.split(".")
    found: Signal = getattr(import_module(f"{__package__}.{family}"), function)
    return found


def with_units(of_sources: Sparse, of_units: Sparse) -> Measure:
    """The dot product of the source's row and the unit's."""
    return lambda batch: vectors.paired(of_sources, batch.source, of_units, batch.unit)


def with_files(of_sources: Sparse, of_files: Sparse) -> Measure:
    return lambda batch: vectors.paired(of_sources, batch.source, of_files, batch.file)


def per_unit(values: Floats) -> Measure:
    return lambda batch: values[batch.unit]


def per_source(values: Floats) -> Measure:
    return lambda batch: values[batch.source]
