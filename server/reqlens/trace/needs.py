"""What must cover an item: each type under OpenFastTrace's `Needs`, and what its level needs."""

from collections.abc import Iterator, Sequence

from reqlens.config import NEEDS
from reqlens.model import Artifact, CodeId, Role, Shape, Syntax
from reqlens.trace.declared import Declared
from reqlens.trace.link import Link
from reqlens.trace.matrix import Matrix
from reqlens.trace.snapshot import Snapshot


def unmet(item: Artifact, matrix: Matrix, *, count_stale: bool = True) -> list[str]:
    links = (x for x in matrix.of(item) if x.source is item and x.is_evidence) if item.needs else ()
    met = {type_ for x in links if count_stale or not x.stale for type_ in _types_in(x, item)}
    return [type_ for type_ in item.needs if type_ not in met]


def unmet_in_code(code_id: CodeId, declared: Declared) -> list[str]:
    """Those of a tag that is an item itself."""
    citations = (d.citation for d in declared.declarations) if code_id.needs else ()
    met = {c.keyword for c in citations if c.name == code_id.name and not c.inactive}
    return [type_ for type_ in code_id.needs if type_ not in met]


def unmet_levels(item: Artifact, snapshot: Snapshot) -> list[str]:
    """The levels that its own level needs, and of which no item refines it."""
    if not (wanted := [need for need in of_its_level(item, snapshot) or () if need not in NEEDS]):
        return []
    links = (x for x in snapshot.matrix.of(item) if x.source is item and x.is_trace)
    levels = (snapshot.contents.levels.of(link.target) for link in links)
    met = {level.name for level in levels if level}
    return [need for need in wanted if need not in met]


def of_its_level(item: Artifact, snapshot: Snapshot) -> tuple[str, ...] | None:
    level = snapshot.contents.levels.of(item) if snapshot.config.levels else None
    return level.needs if level else None


def lacks(item: Artifact, snapshot: Snapshot, role: Role) -> bool:
    """Whether a need is unmet that bears on the role. That of another item bears on both."""
    types = unmet(item, snapshot.matrix, count_stale=False)
    return any(role_of(type_) in (role, None) for type_ in types) or bool(
        unmet_levels(item, snapshot)
    )


def exempt(items: Sequence[Artifact]) -> set[str]:
    """The ids of those that need no code or test of their own, in a project that uses `Needs`.

    One that needs nothing ends its chain, and so may one that needs only other items.
    """
    own = [item for item in items if item.revision and "~" in item.name]
    if not any(item.needs for item in own):
        return set()
    return {item.id for item in own if not any(map(role_of, item.needs))}


def role_of(type_: str) -> Role | None:
    return Role.VERIFIES if type_.endswith("test") else Role.IMPLEMENTS if type_ == "impl" else None


def _types_in(link: Link, item: Artifact) -> Iterator[str]:
    stated = [d.citation.keyword for d in link.declarations if d.citation.syntax is Syntax.ARROW]
    if stated:
        yield from stated
    elif link.target.shape is Shape.ITEM and "~" in link.target.name:
        yield from [link.target.type] * (link.roles != {Role.RELATES})
    else:  # any other link does not say its type, so it can only meet the one need of its role
        fitting = [type_ for type_ in item.needs if role_of(type_) in link.roles]
        yield from fitting if len(fitting) == 1 else ()
