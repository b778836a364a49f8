from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from reqlens.decisions.ledger import Ruling
from reqlens.decisions.proposals import Proposal
from reqlens.decisions.records import Verdict
from reqlens.model import Artifact, Citation, Kind, Role, Shape, UnitKind

type Pair = tuple[str, str]
type Answer = tuple[Artifact, Artifact, bool]
"""Two artifacts, and whether they are linked."""

_ABSTRACTNESS = {kind: rank for rank, kind in enumerate(Kind)}


class State(StrEnum):
    DECLARED = "declared"
    ACCEPTED = "accepted"
    DISPUTED = "disputed"
    REJECTED = "rejected"
    PROPOSED = "proposed"
    SUGGESTED = "suggested"
    CANDIDATE = "candidate"


@dataclass(frozen=True, slots=True)
class Declaration:
    """A citation that names an artifact."""

    owner: Artifact
    citation: Citation
    cited: Artifact
    path: str
    """Of the citation. A prototype's marker is not in the file of the function that it is for."""

    @property
    def is_outdated(self) -> bool:
        revisions = self.citation.revision, self.cited.revision
        return all(revisions) and revisions[0] != revisions[1]

    @property
    def has_old_stamp(self) -> bool:
        stamps = self.citation.stamp, self.cited.stamp
        return all(stamps) and stamps[0] != stamps[1]

    @property
    def location(self) -> str:
        return f"{self.path}:{self.citation.span.line + 1}"


@dataclass(frozen=True, slots=True)
class Difference:
    """One reason why a link is stale."""

    artifact: Artifact
    summary: str
    lines: tuple[str, ...] = ()
    """Those that went (`-`) and came (`+`), if git has the earlier text."""
    marker: Declaration | None = None
    """Set if the marker is what needs looking at."""


@dataclass(frozen=True)
class Link:
    source: Artifact
    target: Artifact
    state: State
    probability: float | None = None
    """Only guesses have one."""
    differences: tuple[Difference, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    inactive: str = ""
    """Why it is no evidence, though it is declared or accepted."""
    mention: Declaration | None = None
    """What makes it a suggestion, if not the learner."""
    proposal: Proposal | None = None
    """An agent's verdict that nobody has answered. The matrix never has one."""
    is_sideways: bool = False
    """It was accepted between items of which the second is not below the first."""

    @property
    def pair(self) -> Pair:
        return pair_of(self.source.id, self.target.id)

    @property
    def stale(self) -> bool:
        return bool(self.differences)

    @property
    def is_linked(self) -> bool:
        return self.state in (State.DECLARED, State.ACCEPTED)

    @property
    def is_evidence(self) -> bool:
        """It counts as coverage unless it is stale."""
        return self.is_linked and not self.inactive

    @property
    def condition(self) -> str:
        """Its state, unless that would hide that it is no current evidence."""
        return "inactive" if self.inactive else "stale" if self.stale else self.state.value

    @property
    def is_partial(self) -> bool:
        return self._is_only_declared and all(d.citation.is_partial for d in self.declarations)

    @property
    def _is_only_declared(self) -> bool:
        """Reviewing a declaration confirms what it says, and no more."""
        verdicts = {ruling.decision.verdict for ruling in self.rulings}
        return bool(self.declarations) and Verdict.ACCEPTED not in verdicts

    @cached_property
    def roles(self) -> set[Role]:
        """What the target does for the source."""
        stated = {declaration.citation.role for declaration in self.declarations}
        is_aside = self._is_only_declared and stated <= {Role.RELATES, Role.SUPERSEDES}
        if is_aside or self.is_sideways:
            return {Role.RELATES}
        if self.target.kind is Kind.TEST:
            return {Role.VERIFIES}
        if self.target.kind is Kind.CODE:
            return stated & {Role.IMPLEMENTS, Role.VERIFIES} or {Role.IMPLEMENTS}
        if self.target.kind in (Kind.WORK_ITEM, Kind.STUB):
            return {Role.RELATES}
        return stated if stated == {Role.VERIFIES} else {Role.REFINES}

    @property
    def is_trace(self) -> bool:
        """Current evidence in a role that covers something."""
        return self.is_evidence and not self.stale and self.roles != {Role.RELATES}

    @property
    def reservation(self) -> str:
        """What makes it weaker evidence than a link to one function or test."""
        if self.is_partial:
            return "partial"
        if self.target.shape is Shape.FILE:
            return "whole file"
        is_fixture = self.target.unit_kind in (UnitKind.HELPER, UnitKind.RECORD)
        return "fixture" if is_fixture and self.target.kind is Kind.TEST else ""

    @property
    def provenance(self) -> str:
        """Where it is declared, who decided it when, and why it does not count."""
        if self.state is State.PROPOSED:
            return str(self.proposal)
        parts = [f"declared at {found.location}" for found in self.declarations[:1]]
        parts += [ruling.signature for ruling in self.rulings] or ["not reviewed"]
        parts += [self.reservation, self.inactive and f"no evidence: {self.inactive}"]
        return "; ".join(filter(None, parts))

    def partner(self, of: Artifact) -> Artifact:
        return self.target if self.source.id == of.id else self.source


def pair_of(first: str, second: str) -> Pair:
    """The same for a link whichever end is named first."""
    return (first, second) if first <= second else (second, first)


def abstract_first(first: Artifact, second: Artifact) -> tuple[Artifact, Artifact]:
    """Keeps the given order where the kinds say nothing."""
    in_order = _ABSTRACTNESS[first.kind] <= _ABSTRACTNESS[second.kind]
    return (first, second) if in_order else (second, first)
