"""An agent proposes, and a person confirms."""

from collections.abc import Sequence
from dataclasses import dataclass

from reqlens import prose
from reqlens.decisions.anchors import anchor_of
from reqlens.decisions.proposals import FORMAT, LONGEST_REASON, Proposal
from reqlens.decisions.records import time_after
from reqlens.errors import ReqlensError
from reqlens.model import Artifact, Shape
from reqlens.service import deciding
from reqlens.service.workspace import Workspace
from reqlens.trace import proposed
from reqlens.trace.link import Link, State, pair_of
from reqlens.trace.snapshot import Snapshot

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Confirmed:
    links: list[Link]
    left: list[str]
    """Why some were not confirmed."""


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
    if not others:
        raise ReqlensError("Name at least one target.")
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
            f"{source.id} → {target.id} is on record ({link.provenance}). "
            "If that is wrong, tell the user."
        )
    if linked and (cause := proposed.why_pointless(snapshot.contents, source, target)):
        raise ReqlensError(cause)
    waiting = snapshot.proposed.get(pair_of(source.id, target.id))
    return Proposal(
        format=FORMAT,
        client=prose.shortened(client, _LONGEST_NAME) or "an agent",
        time=time_after([waiting.proposal.time] if waiting and waiting.proposal else ()),
        source=anchor_of(source, snapshot.catalog),
        target=anchor_of(target, snapshot.catalog),
        linked=linked,
        reason=prose.shortened(reason, LONGEST_REASON),
        rulings=proposed.rulings_of(link),
    )


def confirm(workspace: Workspace, of: Artifact | None) -> Confirmed:
    """Accepts those for a link and rejects those against, as one action."""
    workspace.notice(())
    proposals = workspace.snapshot.proposed
    answers, left = [], []
    for link in (x for x in proposals.values() if not of or of.id in x.pair):
        assert link.proposal
        if link.state is State.DISPUTED:
            left.append(f"{link.source.id} → {link.target.id} is disputed. Settle it by name.")
        elif link.declarations and not link.proposal.linked:
            marker = link.declarations[0].location
            left.append(f"{marker}: to agree, remove the marker. {link.proposal}")
        else:
            answers.append((link.source, link.target, link.proposal.linked))
    deciding.decide(workspace, answers, proposed=proposals)
    links = workspace.snapshot.matrix.links
    return Confirmed([links[pair_of(source.id, target.id)] for source, target, _ in answers], left)
