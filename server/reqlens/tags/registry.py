"""The tag learners by name. Importing this loads none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reqlens.tags.history import History
    from reqlens.tags.learner import TagLearner

type Factory = Callable[[History, TagLearner | None], TagLearner]
"""Is given the learner of an earlier history, whose work it may take up."""


@dataclass(frozen=True)
class TagLearnerEntry:
    factory: str
    """`module:class` of a `TagLearner`."""
    most_refits: int = 200
    """For evaluation in live mode: the new items are learned in this many batches."""

    def load(self) -> Factory:
        factory: Factory = resolve_name(self.factory)
        return factory


TAG_LEARNERS = {
    "learned": TagLearnerEntry("reqlens.tags.learned:LearnedMembership"),
    "tagrec": TagLearnerEntry("reqlens.tags.tagrec:TagRec", most_refits=20),
}
