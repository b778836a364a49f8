"""Which requirements are implemented and tested. Only current evidence counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from reqlens.model import Artifact, Role
from reqlens.sources import clauses
from reqlens.trace import needs
from reqlens.trace.directions import traced_items
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot


class Status(StrEnum):
    YES = "yes"
    THROUGH_CHILDREN = "through children"
    """It has no link of its own, but every requirement that refines it is covered."""
    NOT_NEEDED = "not needed"
    """Its format's own rules ask for none."""
    PARTIAL = "partial"
    STALE = "stale"
    NO = "no"

    @property
    def is_covered(self) -> bool:
        return self in (Status.YES, Status.THROUGH_CHILDREN)

    @property
    def is_missing(self) -> bool:
        return not self.is_covered and self is not Status.NOT_NEEDED


@dataclass(frozen=True)
class Covered:
    requirement: Artifact
    implemented: Status
    tested: Status


def coverage(snapshot: Snapshot) -> list[Covered]:
    why_inactive = snapshot.contents.declared.why_inactive
    items = [item for item in traced_items(snapshot.catalog) if not why_inactive(item)]
    implemented, tested = (
        _statuses(snapshot, items, role) for role in (Role.IMPLEMENTS, Role.VERIFIES)
    )
    return [
        Covered(item, implemented.get(item.id, Status.NO), tested.get(item.id, Status.NO))
        for item in items
    ]


def left_out(snapshot: Snapshot) -> list[tuple[Artifact, str]]:
    """The items that need no coverage, each with the reason."""
    why_inactive = snapshot.contents.declared.why_inactive
    return [(item, why) for item in traced_items(snapshot.catalog) if (why := why_inactive(item))]


def tally(statuses: Iterable[Status]) -> tuple[int, int]:
    """How many are covered, and how many should be."""
    wanted = [status for status in statuses if status is not Status.NOT_NEEDED]
    return sum(status.is_covered for status in wanted), len(wanted)


def percent(statuses: Iterable[Status]) -> float:
    covered, wanted = tally(statuses)
    return 100 * covered / wanted if wanted else 0


def _statuses(snapshot: Snapshot, items: list[Artifact], role: Role) -> dict[str, Status]:
    matrix, why_inactive = snapshot.matrix, snapshot.contents.declared.why_inactive
    own: dict[str, set[Status]] = {}
    children: dict[str, list[Link]] = {}
    for link in matrix:
        if link.is_evidence and role in link.roles:
            status = (
                Status.STALE if link.stale else Status.PARTIAL if link.is_partial else Status.YES
            )
            own.setdefault(link.source.id, set()).add(status)
        # A disputed child is still owed, or a dispute would raise its parent's coverage.
        elif (
            link.state is not State.REJECTED
            and Role.REFINES in link.roles
            and not why_inactive(link.target)
        ):
            children.setdefault(link.source.id, []).append(link)
    statuses = {id_: next(s for s in Status if s in found) for id_, found in own.items()}
    lacking = {item.id for item in items if needs.lacks(item, matrix, role)}
    statuses |= {id_: Status.PARTIAL for id_ in lacking if statuses.get(id_) is Status.YES}
    exempt = needs.exempt(items)
    statuses |= {
        id_: Status.NOT_NEEDED for id_ in exempt - lacking - children.keys() if id_ not in statuses
    }
    split = (
        links[0].source
        for links in children.values()
        if any(x.target.rule == clauses.RULE for x in links)
    )
    owed = {item.id for item in split if clauses.demands_more(item)}
    _pass_upwards(statuses, children, lacking | owed, exempt)
    return statuses


def _pass_upwards(
    statuses: dict[str, Status],
    children: dict[str, list[Link]],
    lacking: set[str],
    exempt: set[str],
) -> None:
    """Working upwards from what is settled means that a cycle cannot cover itself."""
    waiting = {parent: len(links) for parent, links in children.items()}
    parents: dict[str, list[str]] = {}
    for link in (link for links in children.values() for link in links):
        if link.is_evidence and not link.stale:
            parents.setdefault(link.target.id, []).append(link.source.id)
    settled = [id_ for id_, status in statuses.items() if not status.is_missing]
    while settled:
        for parent in parents.get(settled.pop(), ()):
            waiting[parent] -= 1
            if waiting[parent] or parent in lacking or statuses.get(parent) is Status.YES:
                continue
            if any(statuses[link.target.id].is_covered for link in children[parent]):
                statuses[parent] = Status.THROUGH_CHILDREN
            elif parent in exempt:
                statuses[parent] = Status.NOT_NEEDED
            else:
                continue
            settled.append(parent)
