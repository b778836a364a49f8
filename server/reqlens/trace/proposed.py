"""The proposals that still wait for a person."""

from collections.abc import Iterable
from dataclasses import replace

from reqlens.decisions.proposals import Proposal
from reqlens.index.catalog import Catalog
from reqlens.trace.link import Link, Pair, State, pair_of
from reqlens.trace.matrix import Matrix


def still_open(proposals: Iterable[Proposal], catalog: Catalog, matrix: Matrix) -> dict[Pair, Link]:
    """The latest on each pair. One lapses when an end changes, and comes back with an undo."""
    found = {}
    for proposal in proposals:
        source, target = catalog.get(proposal.source.id), catalog.get(proposal.target.id)
        if not (source and target) or source.id == target.id:
            continue
        link = matrix.between(source, target)
        versions = proposal.source.version, proposal.target.version
        is_current = (source.version, target.version) == versions
        if is_current and is_in_doubt(link) and rulings_of(link) == proposal.rulings:
            link = link or Link(source, target, State.PROPOSED)
            found[pair_of(source.id, target.id)] = replace(link, proposal=proposal)
    return found


def is_in_doubt(link: Link | None) -> bool:
    return not link or link.stale or link.state is State.DISPUTED


def rulings_of(link: Link | None) -> tuple[str, ...]:
    return tuple(sorted(ruling.id for ruling in link.rulings)) if link else ()
