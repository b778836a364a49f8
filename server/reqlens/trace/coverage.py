"""Which requirements are implemented and tested. Only current evidence counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from reqlens.model import Artifact, Role
from reqlens.sources import attributes, clauses
from reqlens.sources.junit import Outcome
from reqlens.trace import needs
from reqlens.trace.levels import traced_items
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot


class Status(StrEnum):
    """Of several that an item's links give it, the first holds."""

    FAILED = "failed"
    YES = "yes"
    THROUGH_CHILDREN = "through children"
    """It has no link of its own, but every requirement that refines it is covered."""
    BY_INSPECTION = "by inspection"
    BY_ANALYSIS = "by analysis"
    BY_DEMONSTRATION = "by demonstration"
    NOT_NEEDED = "not needed"
    """Its format's own rules, or its level's, ask for none."""
    PARTIAL = "partial"
    STALE = "stale"
    NOT_RUN = "not run"
    NO = "no"

    @property
    def is_covered(self) -> bool:
        return self in (Status.YES, Status.THROUGH_CHILDREN)

    @property
    def is_missing(self) -> bool:
        return self in (Status.FAILED, Status.PARTIAL, Status.STALE, Status.NOT_RUN, Status.NO)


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
    wanted = [status for status in statuses if status.is_covered or status.is_missing]
    return sum(status.is_covered for status in wanted), len(wanted)


def _statuses(snapshot: Snapshot, items: list[Artifact], role: Role) -> dict[str, Status]:
    matrix, why_inactive = snapshot.matrix, snapshot.contents.declared.why_inactive
    own: dict[str, set[Status]] = {}
    children: dict[str, list[Link]] = {}
    for link in matrix:
        if link.is_linked and role in link.roles:
            own.setdefault(link.source.id, set()).add(_given_by(link, role, snapshot))
        # A disputed child is still owed, or a dispute would raise its parent's coverage.
        elif (
            link.state is not State.REJECTED
            and Role.REFINES in link.roles
            and not why_inactive(link.target)
        ):
            children.setdefault(link.source.id, []).append(link)
    for item in items if role is Role.VERIFIES else ():
        if method := attributes.verification_method(item):
            own.setdefault(item.id, set()).add(Status(f"by {method}"))
    statuses = {id_: next(s for s in Status if s in found) for id_, found in own.items()}
    lacking = {item.id for item in items if needs.lacks(item, snapshot, role)}
    statuses |= {id_: Status.PARTIAL for id_ in lacking if statuses.get(id_) is Status.YES}
    exempt = needs.exempt(items)
    idle = exempt - lacking - children.keys()
    statuses |= {
        id_: Status.NOT_NEEDED for id_ in idle if statuses.get(id_, Status.NO) is Status.NO
    }
    free = (item.id for item in items if needs.of_its_level(item, snapshot) == ())
    statuses |= {id_: Status.NOT_NEEDED for id_ in free if statuses.get(id_) is not Status.FAILED}
    split = (
        links[0].source
        for links in children.values()
        if any(x.target.rule == clauses.RULE for x in links)
    )
    owed = {item.id for item in split if clauses.demands_more(item)}
    _pass_upwards(statuses, children, lacking | owed, exempt)
    return statuses


def _given_by(link: Link, role: Role, snapshot: Snapshot) -> Status:
    outcome = snapshot.outcome_of(link) if role is Role.VERIFIES else None
    if outcome is Outcome.FAILED:
        return Status.FAILED
    if link.inactive or link.stale:
        return Status.NO if link.inactive else Status.STALE
    if outcome is Outcome.NOT_RUN:
        return Status.NOT_RUN
    return Status.PARTIAL if link.is_partial else Status.YES


def _pass_upwards(
    statuses: dict[str, Status],
    children: dict[str, list[Link]],
    lacking: set[str],
    exempt: set[str],
) -> None:
    """Working upwards from what is settled means that a cycle cannot cover itself."""
    waiting = {parent: len(links) for parent, links in children.items()}
    parents: dict[str, list[Link]] = {}
    for link in (link for links in children.values() for link in links if link.is_evidence):
        parents.setdefault(link.target.id, []).append(link)
    failed = [id_ for id_, status in statuses.items() if status is Status.FAILED]
    while failed:
        above = {link.source.id for link in parents.get(failed.pop(), ())}
        failed += [id_ for id_ in above if statuses.get(id_) is not Status.FAILED]
        statuses |= dict.fromkeys(above, Status.FAILED)
    settled = [id_ for id_, status in statuses.items() if not status.is_missing]
    while settled:
        for parent in (x.source.id for x in parents.get(settled.pop(), ()) if not x.stale):
            waiting[parent] -= 1
            own = statuses.get(parent, Status.NO)
            if waiting[parent] or parent in lacking or own is Status.FAILED or not own.is_missing:
                continue
            if any(statuses[link.target.id].is_covered for link in children[parent]):
                statuses[parent] = Status.THROUGH_CHILDREN
            elif parent in exempt:
                statuses[parent] = Status.NOT_NEEDED
            else:
                continue
            settled.append(parent)
