"""What a learner and its signals are given before any answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, Self

from reqlens.config import LinkSettings
from reqlens.links.corpus import Corpus
from reqlens.numeric.vectors import Sparse
from reqlens.progress import Scheduler
from reqlens.trace.contents import Contents


class Feed[Value](Protocol):
    """Data that is not in the files' text, such as a model's output. One serves a workspace."""

    def read(self, corpus: Corpus, contents: Contents, schedule: Scheduler) -> Value | None:
        """Is called after every change, and must give an equal value while the data is the same.

        Slow work goes to `schedule`. The value is None until that is done.
        """
        ...


type FeedValues = Mapping[type[Feed[Any]], Any]


class Sharing:
    @cached_property
    def _shared(self) -> dict[object, Any]:
        return {}

    def shared[Value](self, compute: Callable[[Self], Value]) -> Value:
        """Computes once what several signals need."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        value: Value = self._shared[compute]
        return value


@dataclass(frozen=True, eq=False)
class Inputs(Sharing):
    corpus: Corpus
    known: Sparse
    """The links that came without rejections beside them, such as markers. Documents by sources."""
    settings: LinkSettings = LinkSettings()  # noqa: RUF009
    fed: FeedValues = field(default_factory=dict)
    base: object = None
    """The learner of the whole corpus, if this one holds only the files edited since."""

    def value_of[Value](self, feed: type[Feed[Value]]) -> Value | None:
        return self.fed.get(feed)
