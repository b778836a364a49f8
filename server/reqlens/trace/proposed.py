"""The proposals that still wait for a person."""

from collections.abc import Iterable
from dataclasses import replace

from reqlens.decisions import anchors
from reqlens.decisions.proposals import Proposal
from reqlens.model import Artifact
from reqlens.trace.contents import Contents
from reqlens.trace.link import Link, Pair, State, pair_of
from reqlens.trace.matrix import Matrix


def still_open(
    proposals: Iterable[Proposal], contents: Contents, matrix: Matrix
) -> dict[Pair, Link]:
    """The latest on each pair. One lapses when an end changes, and comes back with an undo."""
    latest = {}
    for proposal in proposals:
        source = anchors.unchanged(proposal.source, contents.catalog)
        target = source and anchors.unchanged(proposal.target, contents.catalog)
        if not (source and target) or source.id == target.id:
            continue
        link = matrix.between(source, target)
        if is_in_doubt(link) and rulings_of(link) == proposal.rulings:
            link = link or Link(source, target, State.PROPOSED)
            latest[pair_of(source.id, target.id)] = replace(link, proposal=proposal)
    return {
        pair: link
        for pair, link in latest.items()
        if not (link.proposal and link.proposal.linked)
        or not why_pointless(contents, link.source, link.target)
    }


def why_pointless(contents: Contents, *ends: Artifact) -> str:
    """Why nobody should be asked to accept a link between them."""
    causes = ((end, contents.declared.why_inactive(end)) for end in ends)
    return next((f"A link to {end.id} would be no evidence: {x}." for end, x in causes if x), "")


def is_in_doubt(link: Link | None) -> bool:
    return not link or link.stale or link.state is State.DISPUTED


def rulings_of(link: Link | None) -> tuple[str, ...]:
    return tuple(sorted(ruling.id for ruling in link.rulings)) if link else ()
