"""The link learners by name. Importing this loads none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reqlens.links.corpus import Corpus
    from reqlens.links.inputs import Inputs
    from reqlens.links.learners.base import Learner


@dataclass(frozen=True)
class LinkLearnerEntry:
    factory: str
    """`module:class` of a `Learner`, which is made from `Inputs` and a seed."""
    for_units: str = ""
    """Another for corpora whose files are split into functions, if it has one."""
    uses_signals: bool = False
    random_share: float = 0
    """For evaluation: it starts each budget afresh, with this share of pairs drawn at random."""
    most_refits: int | None = None
    """For evaluation: a slow learner takes a budget's answers in this many batches."""

    def ranks_units(self, corpus: Corpus) -> bool:
        return bool(self.for_units) and corpus.is_split

    def load(self, corpus: Corpus) -> Callable[[Inputs, int], Learner]:
        name = self.for_units if self.ranks_units(corpus) else self.factory
        factory: Callable[[Inputs, int], Learner] = resolve_name(name)
        return factory


LINK_LEARNERS = {
    "kernel": LinkLearnerEntry(
        "reqlens.links.learners.gaussian:GaussianLearner",
        "reqlens.links.learners.units:UnitLearner",
        uses_signals=True,
    ),
    "paper": LinkLearnerEntry(
        "reqlens.links.learners.paper:PaperLearner", random_share=0.5, most_refits=10
    ),
}
