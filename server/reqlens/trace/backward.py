"""Which code and tests trace to a requirement, and which to nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from reqlens.model import Artifact, Kind, Shape, SourceFile, UnitKind
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot


class Traced(StrEnum):
    YES = "yes"
    THROUGH_CLASS = "through its class"
    THROUGH_FILE = "through its file"
    STALE = "stale"
    NO = "no"

    @property
    def is_traced(self) -> bool:
        return self not in (Traced.STALE, Traced.NO)


@dataclass(frozen=True, slots=True)
class Unit:
    artifact: Artifact
    traced: Traced
    links: list[Link]
    """To what it serves, also those of its class and its file."""


@dataclass(frozen=True)
class Share:
    folder: str
    kind: Kind
    traced: int
    total: int


def units(snapshot: Snapshot) -> list[Unit]:
    catalog = snapshot.catalog
    files = *catalog.code.files, *(catalog.files[p] for p in catalog.documents.of_kind(Kind.TEST))
    return [unit for file in files for unit in units_in(file, snapshot)]


def units_in(file: SourceFile, snapshot: Snapshot) -> Iterator[Unit]:
    """Its functions and test cases. A file that is not split is one."""
    linked = list(filter(snapshot.matrix.of, file.artifacts))
    around = [artifact for artifact in linked if artifact.shape is not Shape.FUNCTION]
    for artifact in filter(_is_counted, file.artifacts):
        if artifact.shape in (Shape.FUNCTION, Shape.ITEM) or len(file.artifacts) == 1:
            yield unit_of(artifact, snapshot, around) if linked else Unit(artifact, Traced.NO, [])


def _is_counted(artifact: Artifact) -> bool:
    is_accessory = artifact.unit_kind in (UnitKind.HELPER, UnitKind.RECORD)
    return artifact.kind in (Kind.CODE, Kind.TEST) and not (is_accessory or artifact.inactive)


def unit_of(artifact: Artifact, snapshot: Snapshot, others: Iterable[Artifact]) -> Unit:
    """`others` hold at least the linked classes of its file, and the file if it is linked."""
    around = [a for a in others if a.id != artifact.id and a.encloses(artifact)]
    links = [
        link
        for end in (artifact, *reversed(around))
        for link in snapshot.matrix.of(end)
        if link.target.id == end.id and link.state is not State.REJECTED
    ]
    if best := next((link for link in links if _reaches_a_requirement(link, snapshot)), None):
        through = Traced.THROUGH_FILE if best.target.shape is Shape.FILE else Traced.THROUGH_CLASS
        return Unit(artifact, Traced.YES if best.target.id == artifact.id else through, links)
    return Unit(artifact, Traced.STALE if any(x.stale for x in links) else Traced.NO, links)


def shares(some: Iterable[Unit]) -> list[Share]:
    """For each folder, without the folders inside it."""
    total, traced = Counter[tuple[str, Kind]](), Counter[tuple[str, Kind]]()
    for unit in some:
        key = unit.artifact.path.rpartition("/")[0] or ".", unit.artifact.kind
        total[key] += 1
        traced[key] += unit.traced.is_traced
    return [Share(*key, traced[key], count) for key, count in sorted(total.items())]


def tally(some: Iterable[Unit], kind: Kind) -> tuple[int, int]:
    """How many are traced, and how many there are."""
    found = [unit.traced.is_traced for unit in some if unit.artifact.kind is kind]
    return sum(found), len(found)


def _reaches_a_requirement(link: Link, snapshot: Snapshot) -> bool:
    """A link to a ticket, or to a test specification that verifies nothing, does not."""
    if not link.is_trace:
        return False
    levels, source = snapshot.contents.levels, link.source
    above = (x for x in snapshot.matrix.of(source) if x.is_trace and source.kind is Kind.TEST)
    return bool(levels.of(source)) or any(levels.of(x.source) for x in above)
