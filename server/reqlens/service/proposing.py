"""An agent proposes, and a person confirms."""

from dataclasses import dataclass
from datetime import UTC, datetime

from reqlens import prose
from reqlens.decisions.proposals import FORMAT, LONGEST_REASON, End, Proposal
from reqlens.errors import ReqlensError
from reqlens.model import Artifact, Shape
from reqlens.service import deciding
from reqlens.service.workspace import Workspace
from reqlens.trace import proposed
from reqlens.trace.link import Link, pair_of

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Confirmed:
    links: list[Link]
    left: list[Link]
    """Those against a declared link, which only an edit can drop."""


def propose(
    workspace: Workspace,
    first: Artifact,
    second: Artifact,
    *,
    linked: bool,
    reason: str,
    client: str,
) -> Link:
    snapshot = workspace.snapshot
    source, target = deciding.oriented(snapshot, first, second)
    link = snapshot.matrix.between(source, target)
    if not reason.strip() or len(reason) > LONGEST_REASON:
        raise ReqlensError(f"Give a reason of 1 to {LONGEST_REASON} characters.")
    if source.id == target.id or source.shape is not Shape.ITEM:
        raise ReqlensError("A link joins a requirement or work item to something else.")
    if link and not proposed.is_in_doubt(link):
        raise ReqlensError(
            f"That pair is settled ({link.provenance}). Only a person can change it."
        )
    why_inactive = snapshot.contents.declared.why_inactive
    for end in (end for end in (source, target) if linked and why_inactive(end)):
        raise ReqlensError(f"A link to {end.id} would be no evidence: {why_inactive(end)}.")
    proposal = Proposal(
        format=FORMAT,
        client=prose.shortened(client, _LONGEST_NAME) or "an agent",
        time=datetime.now(UTC).isoformat(timespec="microseconds"),
        source=End(source.id, source.version),
        target=End(target.id, target.version),
        linked=linked,
        reason=prose.shortened(reason, LONGEST_REASON),
        rulings=proposed.rulings_of(link),
    )
    workspace.propose(proposal)
    return workspace.snapshot.proposed[pair_of(source.id, target.id)]


def confirm(workspace: Workspace, of: Artifact | None) -> Confirmed:
    """Accepts those for a link and rejects those against, as one action."""
    workspace.notice(())
    waiting = (x for x in workspace.snapshot.proposed.values() if not of or of.id in x.pair)
    answers, left = [], []
    for link in waiting:
        assert link.proposal
        if link.declarations and not link.proposal.linked:
            left.append(link)
        else:
            answers.append((link.source, link.target, link.proposal.linked))
    deciding.decide(workspace, answers)
    links = workspace.snapshot.matrix.links
    return Confirmed([links[pair_of(source.id, target.id)] for source, target, _ in answers], left)
