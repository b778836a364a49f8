"""What every link learner offers."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from reqlens.links.pairs import Counterparts, Pairs
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse

_LEAST_CUTOFF = 0.08
"""Where nothing is likely, the best expected F1 would still come from listing guesses."""


@dataclass(frozen=True)
class OtherLinks:
    known: Sparse
    """Those that are no answers, such as markers. Sources by targets."""
    filed: Sparse
    """Likewise those to whole files, each shared among its file's units."""
    counterparts: Counterparts
    answered_from: int
    """The counterparts from this one on are answers."""

    def before_any_answer(self) -> OtherLinks:
        return replace(self, counterparts=self.counterparts[: self.answered_from])


@dataclass(frozen=True)
class Answers:
    """In the order in which they were given, which every teammate's copy agrees on."""

    pairs: Pairs
    is_link: Flags
    besides: OtherLinks | None = None
    """Only for a learner of units, which is not given the known links in advance."""

    def __len__(self) -> int:
        return len(self.pairs)


class Model(Protocol):
    def beyond(self, listed: Integers, depth: int) -> tuple[Pairs, Floats]:
        """More pairs than the `listed` keys, with their probabilities.

        Together they hold the `depth` likeliest partners of every artifact.
        """
        ...

    def influence(self, pair: Pairs) -> Floats:
        """How far each answer moved one pair, up or down. Those on the other side may follow."""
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
    prior: Floats | None = None
    """If set, the missing links are estimated from it, and not from `probability`."""


class Learner(Protocol):
    """Equal answers must give equal beliefs, whatever it was asked before."""

    def believe(self, answers: Answers) -> Belief: ...


def best_cutoff(probability: Floats, known_links: int, unlisted_links: float) -> float:
    """The probability from which suggesting raises the expected F1 of the whole matrix."""
    ordered = np.sort(probability)[::-1].astype(np.float64)
    expected = known_links + ordered.sum() + unlisted_links
    found = known_links + np.concatenate([[0], ordered.cumsum()])
    # A pair raises F1 if its probability is more than half of that F1.
    half_f1 = (found / (known_links + np.arange(len(found)) + expected + 1e-9)).max()
    return max(float(half_f1), _LEAST_CUTOFF)
