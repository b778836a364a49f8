"""An agent proposes, and a person confirms."""

from collections.abc import Sequence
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
from reqlens.trace.snapshot import Snapshot

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Confirmed:
    links: list[Link]
    left: list[Link]
    """Those against a declared link, which only an edit can drop."""


def propose(
    workspace: Workspace,
    item: Artifact,
    others: Sequence[Artifact],
    *,
    linked: bool,
    reason: str,
    client: str,
) -> list[Link]:
    """Stores a proposal for each of the others, or for none."""
    if not reason.strip() or len(reason) > LONGEST_REASON:
        raise ReqlensError(f"Give a reason of 1 to {LONGEST_REASON} characters.")
    workspace.propose(
        [_proposal(workspace.snapshot, item, other, linked, reason, client) for other in others]
    )
    return [workspace.snapshot.proposed[pair_of(item.id, other.id)] for other in others]


def _proposal(
    snapshot: Snapshot, first: Artifact, second: Artifact, linked: bool, reason: str, client: str
) -> Proposal:
    source, target = deciding.oriented(snapshot, first, second)
    link = snapshot.matrix.between(source, target)
    if source.id == target.id or source.shape is not Shape.ITEM:
        raise ReqlensError("A link joins a requirement or work item to something else.")
    if link and not proposed.is_in_doubt(link):
        raise ReqlensError(
            f"{source.id} → {target.id} is settled ({link.provenance}). A person must change it."
        )
    why_inactive = snapshot.contents.declared.why_inactive
    for end in (end for end in (source, target) if linked and why_inactive(end)):
        raise ReqlensError(f"A link to {end.id} would be no evidence: {why_inactive(end)}.")
    return Proposal(
        format=FORMAT,
        client=prose.shortened(client, _LONGEST_NAME) or "an agent",
        time=datetime.now(UTC).isoformat(timespec="microseconds"),
        source=End(source.id, source.version),
        target=End(target.id, target.version),
        linked=linked,
        reason=prose.shortened(reason, LONGEST_REASON),
        rulings=proposed.rulings_of(link),
    )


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
