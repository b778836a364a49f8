from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.decisions import anchors
from reqlens.decisions.ledger import Ruling
from reqlens.decisions.records import Anchor, Verdict
from reqlens.model import Artifact


@dataclass(frozen=True, slots=True)
class Placed:
    """A ruling with the artifacts that its anchors mean today. None is one that has gone."""

    ruling: Ruling
    source: Artifact | None
    target: Artifact | None

    @property
    def verdict(self) -> Verdict:
        return self.ruling.decision.verdict

    def ends(self) -> Iterator[tuple[Anchor, Artifact]]:
        decision = self.ruling.decision
        for anchor, artifact in ((decision.source, self.source), (decision.target, self.target)):
            if anchor and artifact:
                yield anchor, artifact

    def lost(self) -> list[Anchor]:
        decision = self.ruling.decision
        ends = (decision.source, self.source), (decision.target, self.target)
        return [anchor for anchor, artifact in ends if anchor and not artifact]

    @property
    def is_current(self) -> bool:
        return all(anchors.is_current(*end) for end in self.ends())

    @property
    def has_lapsed(self) -> bool:
        """A rejection holds until an end has changed substantially."""
        is_rejection = self.verdict is Verdict.REJECTED
        return is_rejection and any(anchors.has_changed_substantially(*end) for end in self.ends())
