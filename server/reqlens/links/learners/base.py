"""What every link learner offers."""

from dataclasses import dataclass
from typing import Protocol

from reqlens.links.pairs import Pairs
from reqlens.numeric.vectors import Flags, Floats, Integers


@dataclass(frozen=True)
class Answers:
    """In the order in which they were given, which every teammate's copy agrees on."""

    pairs: Pairs
    is_link: Flags

    def __len__(self) -> int:
        return len(self.pairs)


class Model(Protocol):
    def beyond(self, listed: Integers, depth: int) -> tuple[Pairs, Floats]:
        """More pairs than the `listed` keys, with their probabilities.

        Together they hold the `depth` likeliest partners of every artifact.
        """
        ...

    def influence(self, pair: Pairs) -> Floats:
        """How far each answer moved one pair, up or down."""
        ...


@dataclass(frozen=True)
class Belief:
    model: Model
    pairs: Pairs
    """The pairs that it has an opinion on. Answered ones may be among them."""
    probability: Floats
    informativeness: Floats
    """How much each pair's answer would teach."""
    cutoff: float | None = None
    """None leaves it to the expected F1, which needs calibrated probabilities."""
    unlisted_links: float = 0
    """How many links are probably not among the pairs."""


class Learner(Protocol):
    """Equal answers must give equal beliefs, whatever it was asked before."""

    def believe(self, answers: Answers) -> Belief: ...
