from dataclasses import dataclass
from enum import StrEnum

from reqlens.decisions.ledger import Ruling
from reqlens.decisions.records import Verdict
from reqlens.model import Artifact, Citation, Kind, Role

Pair = tuple[str, str]
Answer = tuple[Artifact, Artifact, bool]
"""Two artifacts, and whether they are linked."""

_ABSTRACTNESS = {kind: rank for rank, kind in enumerate(Kind)}


class State(StrEnum):
    DECLARED = "declared"
    ACCEPTED = "accepted"
    DISPUTED = "disputed"
    REJECTED = "rejected"
    SUGGESTED = "suggested"
    CANDIDATE = "candidate"


@dataclass(frozen=True, slots=True)
class Declaration:
    """A citation that names an artifact."""

    owner: Artifact
    citation: Citation
    cited: Artifact

    @property
    def is_outdated(self) -> bool:
        revisions = self.citation.revision, self.cited.revision
        return all(revisions) and revisions[0] != revisions[1]

    @property
    def location(self) -> str:
        return f"{self.owner.path}:{self.citation.span.line + 1}"


@dataclass(frozen=True, slots=True)
class Link:
    source: Artifact
    target: Artifact
    state: State
    probability: float | None = None
    """Only guesses have one."""
    stale: bool = False
    declarations: tuple[Declaration, ...] = ()
    rulings: tuple[Ruling, ...] = ()

    @property
    def pair(self) -> Pair:
        return pair_of(self.source.id, self.target.id)

    @property
    def is_evidence(self) -> bool:
        return self.state in (State.DECLARED, State.ACCEPTED)

    @property
    def roles(self) -> set[Role]:
        """What the target does for the source."""
        stated = {declaration.citation.role for declaration in self.declarations}
        # Reviewing a declaration confirms what it says, and no more.
        if stated == {Role.RELATES} and all(
            ruling.decision.verdict is Verdict.REVIEWED for ruling in self.rulings
        ):
            return stated
        if self.target.kind is Kind.TEST:
            return {Role.VERIFIES}
        if self.target.kind is Kind.CODE:
            return stated & {Role.IMPLEMENTS, Role.VERIFIES} or {Role.IMPLEMENTS}
        return {Role.RELATES if self.target.kind is Kind.WORK_ITEM else Role.REFINES}

    @property
    def provenance(self) -> str:
        """Where it is declared, and who decided it when."""
        places = [f"declared at {found.location}" for found in self.declarations[:1]]
        return "; ".join([*places, *(ruling.signature for ruling in self.rulings)])

    def partner(self, of: Artifact) -> Artifact:
        return self.target if self.source.id == of.id else self.source


def pair_of(first: str, second: str) -> Pair:
    """The same for a link whichever end is named first."""
    return (first, second) if first <= second else (second, first)


def abstract_first(first: Artifact, second: Artifact) -> tuple[Artifact, Artifact]:
    """Keeps the given order where the kinds say nothing."""
    in_order = _ABSTRACTNESS[first.kind] <= _ABSTRACTNESS[second.kind]
    return (first, second) if in_order else (second, first)
