"""The link learners by name. Importing this loads none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reqlens.links.inputs import Inputs
    from reqlens.links.learners.base import Learner


@dataclass(frozen=True)
class LinkLearnerEntry:
    factory: str
    """`module:class` of a `Learner`, which is made from `Inputs` and a seed."""
    uses_signals: bool = False
    random_share: float = 0
    """For evaluation: it starts each budget afresh, with this share of pairs drawn at random."""
    most_refits: int | None = None
    """For evaluation: a slow learner takes a budget's answers in this many batches."""

    def load(self) -> Callable[["Inputs", int], "Learner"]:
        factory: Callable[[Inputs, int], Learner] = resolve_name(self.factory)
        return factory


LINK_LEARNERS = {
    "kernel": LinkLearnerEntry(
        "reqlens.links.learners.gaussian:GaussianLearner", uses_signals=True
    ),
    "paper": LinkLearnerEntry(
        "reqlens.links.learners.paper:PaperLearner", random_share=0.5, most_refits=10
    ),
}
