"""What every tag learner offers."""

from collections.abc import Sequence
from typing import Protocol

from reqlens.model import Artifact

type Ranking = list[tuple[int, float]]
"""Tags by their numbers in the history, with strengths from 0 to 1, the strongest first."""


class TagLearner(Protocol):
    def rank(self, items: Sequence[Artifact]) -> list[Ranking]:
        """Leaves out the tags that each item has."""
        ...

    def reasons(self, item: Artifact, tags: Sequence[int]) -> list[list[int]]:
        """For each tag, the item's terms that speak most for it."""
        ...

    def defining_terms(self, tag: int, count: int) -> list[int]: ...


REASONS = 3
