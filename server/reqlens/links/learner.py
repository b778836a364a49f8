"""What every link learner offers. To add one, implement `Learner` and name it in `track`."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reqlens.links.retrieval import Pairs
from reqlens.vectors import Flags, Floats, Integers

_LEAST_CUTOFF = 0.08
"""Where nothing is likely, the best expected F1 would still come from listing guesses."""


@dataclass(frozen=True)
class Answers:
    """In the order in which they were given, which every teammate's copy agrees on."""

    pairs: Pairs
    is_link: Flags

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, which: Integers) -> "Answers":
        return Answers(self.pairs[which], self.is_link[which])


class Model(Protocol):
    def probability(self, pairs: Pairs) -> Floats: ...

    def influence(self, pair: Pairs) -> Floats:
        """How far each answer moved one pair, up or down."""
        ...


@dataclass(frozen=True)
class Belief:
    model: Model
    pairs: Pairs
    """The pairs that it has an opinion on. Answered ones may be among them."""
    probability: Floats
    curiosity: Floats
    """How much each pair's answer would teach."""
    cutoff: float | None = None
    """None leaves it to the expected F1, which needs calibrated probabilities."""


class Learner(Protocol):
    """Is made for one `Retrieval`. Equal answers must give equal beliefs, whatever came before."""

    def believe(self, answers: Answers) -> Belief: ...


def best_cutoff(probability: Floats, known_links: int, unlisted_links: float) -> float:
    """The probability from which suggesting raises the expected F1 of the whole matrix."""
    ordered = np.sort(probability)[::-1].astype(np.float64)
    expected = known_links + ordered.sum() + unlisted_links
    found = known_links + np.concatenate([[0], ordered.cumsum()])
    count = int(np.argmax(found / (known_links + np.arange(len(found)) + expected + 1e-9)))
    return max(float(ordered[count - 1]), _LEAST_CUTOFF) if count else np.inf
