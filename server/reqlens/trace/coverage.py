"""Which requirements are implemented and tested. Only current evidence counts."""

from dataclasses import dataclass
from enum import StrEnum

from reqlens.model import Artifact, Role
from reqlens.trace.directions import traced_items
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot


class Status(StrEnum):
    YES = "yes"
    THROUGH_CHILDREN = "through children"
    """It has no link of its own, but every requirement that refines it is covered."""
    STALE = "stale"
    NO = "no"

    @property
    def is_covered(self) -> bool:
        return self in (Status.YES, Status.THROUGH_CHILDREN)


@dataclass(frozen=True)
class Covered:
    requirement: Artifact
    implemented: Status
    tested: Status


def coverage(snapshot: Snapshot) -> list[Covered]:
    evidence = [link for link in snapshot.matrix if link.is_evidence]
    implemented, tested = (_statuses(evidence, role) for role in (Role.IMPLEMENTS, Role.VERIFIES))
    return [
        Covered(item, implemented.get(item.id, Status.NO), tested.get(item.id, Status.NO))
        for item in traced_items(snapshot.catalog)
    ]


def percent(statuses: list[Status]) -> float:
    return 100 * sum(status.is_covered for status in statuses) / len(statuses) if statuses else 0


def _statuses(evidence: list[Link], role: Role) -> dict[str, Status]:
    statuses: dict[str, Status] = {}
    open_children: dict[str, int] = {}
    parents: dict[str, list[str]] = {}
    for link in evidence:
        parent, roles = link.source.id, link.roles
        if role in roles and statuses.get(parent) is not Status.YES:
            statuses[parent] = Status.STALE if link.stale else Status.YES
        elif Role.REFINES in roles:
            open_children[parent] = open_children.get(parent, 0) + 1
            if not link.stale:
                parents.setdefault(link.target.id, []).append(parent)
    # Working upwards from what is covered means that a cycle cannot cover itself.
    covered = [id_ for id_, status in statuses.items() if status is Status.YES]
    while covered:
        for parent in parents.get(covered.pop(), ()):
            open_children[parent] -= 1
            if not open_children[parent] and statuses.get(parent) is not Status.YES:
                statuses[parent] = Status.THROUGH_CHILDREN
                covered.append(parent)
    return statuses
