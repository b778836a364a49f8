"""A signal is a table with a row per document and a column per source, or broadcasts to one."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from reqlens.links.inputs import Feed, Inputs
from reqlens.numeric.tables import Lazy
from reqlens.numeric.vectors import Floats

type Computation = Callable[[Inputs], Lazy | None]
"""Gives None where the signal has nothing to say about a corpus."""
type Similarity = Callable[[Inputs], Floats | None]


@dataclass(frozen=True)
class Signal:
    name: str
    """`family.function`, as the weights file has it."""
    compute: Computation
    outdated_by: type[Feed[Any]] | None
    """What it reads besides the corpus and the known links, which outdate every signal."""
    similarity: Similarity | None
    """For a signal that can relate two texts which share no word: a stand-in for their cosine."""


def signal(
    *, outdated_by: type[Feed[Any]] | None = None, similarity: Similarity | None = None
) -> Callable[[Computation], Signal]:
    def define(compute: Computation) -> Signal:
        family = compute.__module__.rpartition(".")[2]
        return Signal(f"{family}.{compute.__name__}", compute, outdated_by, similarity)

    return define


def named(name: str) -> Signal:
    family, function = name.split(".")
    found: Signal = getattr(import_module(f"{__package__}.{family}"), function)
    return found
