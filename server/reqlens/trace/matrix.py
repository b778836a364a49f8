"""The declared and decided links, each with its state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from reqlens.decisions import anchors
from reqlens.decisions.ledger import Ruling
from reqlens.decisions.records import Anchor, Verdict
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Role
from reqlens.trace.link import Declaration, Link, Pair, State, abstract_first, pair_of


@dataclass(frozen=True, slots=True)
class Placed:
    """A ruling with the artifacts that its anchors mean today. None is one that has gone."""

    ruling: Ruling
    source: Artifact | None
    target: Artifact | None

    def ends(self) -> Iterator[tuple[Anchor, Artifact]]:
        decision = self.ruling.decision
        for anchor, artifact in ((decision.source, self.source), (decision.target, self.target)):
            if anchor and artifact:
                yield anchor, artifact

    def lost(self) -> list[Anchor]:
        decision = self.ruling.decision
        ends = (decision.source, self.source), (decision.target, self.target)
        return [anchor for anchor, artifact in ends if anchor and not artifact]

    @property
    def is_current(self) -> bool:
        return all(anchors.is_current(*end) for end in self.ends())

    @property
    def has_lapsed(self) -> bool:
        """A rejection holds until an end has changed substantially."""
        is_rejection = self.ruling.decision.verdict is Verdict.REJECTED
        return is_rejection and any(anchors.has_changed_substantially(*end) for end in self.ends())


@dataclass(slots=True)
class _Record:
    source: Artifact
    target: Artifact
    declarations: list[Declaration] = field(default_factory=list)
    placed: list[Placed] = field(default_factory=list)
    link: Link | None = None


class Matrix:
    """Never changes. Given its predecessor, it judges only the pairs that need it."""

    def __init__(
        self,
        catalog: Catalog,
        declarations: Sequence[Declaration],
        rulings: Sequence[Ruling],
        previous: "Matrix | None" = None,
    ) -> None:
        self._catalog = catalog
        self._records: dict[Pair, _Record] = {}
        self._placed: dict[str, Placed] = {}
        self.dangling: list[Placed] = []
        """Accepted links one of whose ends has gone."""
        self.dismissed: dict[str, set[str]] = {}
        """The dismissed tags of each item."""
        for declaration in declarations:
            ends = declaration.cited, declaration.owner
            if declaration.citation.role is Role.REFINED_BY:
                ends = declaration.owner, declaration.cited
            self._record(*ends).declarations.append(declaration)
        for ruling in rulings:
            self._file(self._place(ruling, previous))
        for pair, record in self._records.items():
            earlier = previous._records.get(pair) if previous else None
            record.link = earlier.link if earlier and _is_same(earlier, record) else _judge(record)
        self.links = {pair: r.link for pair, r in self._records.items() if r.link}

    def __iter__(self) -> Iterator[Link]:
        return iter(self.links.values())

    def between(self, first: Artifact, second: Artifact) -> Link | None:
        return self.links.get(pair_of(first.id, second.id))

    def of(self, artifact: Artifact) -> list[Link]:
        return self._by_artifact.get(artifact.id, [])

    def rulings_on(self, pair: Pair) -> list[Placed]:
        """All that a new decision must supersede, lapsed ones too."""
        return self._records[pair].placed if pair in self._records else []

    @cached_property
    def _by_artifact(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for link in self:
            found.setdefault(link.source.id, []).append(link)
            found.setdefault(link.target.id, []).append(link)
        return found

    def _record(self, first: Artifact, second: Artifact) -> _Record:
        pair = pair_of(first.id, second.id)
        if pair not in self._records:
            self._records[pair] = _Record(*abstract_first(first, second))
        return self._records[pair]

    def _place(self, ruling: Ruling, previous: "Matrix | None") -> Placed:
        catalog, decision = self._catalog, ruling.decision
        placed = previous._placed.get(ruling.id) if previous else None
        if not (previous and placed and placed.ruling.decision is decision):
            placed = None
        if not (previous and placed and previous._catalog is catalog):
            source = anchors.locate(decision.source, catalog)
            target = anchors.locate(decision.target, catalog) if decision.target else None
            target = None if target is source else target
            if not (placed and placed.source is source and placed.target is target):
                placed = Placed(ruling, source, target)
        self._placed[ruling.id] = placed
        return placed

    def _file(self, placed: Placed) -> None:
        decision = placed.ruling.decision
        if decision.verdict is Verdict.DISMISSED:
            if placed.source:
                self.dismissed.setdefault(placed.source.id, set()).add(decision.tag)
        elif placed.source and placed.target:
            self._record(placed.source, placed.target).placed.append(placed)
        elif decision.verdict is Verdict.ACCEPTED:
            self.dangling.append(placed)


def _is_same(earlier: _Record, record: _Record) -> bool:
    return (
        earlier.source is record.source
        and earlier.target is record.target
        and earlier.declarations == record.declarations
        and earlier.placed == record.placed
    )


def _judge(record: _Record) -> Link | None:
    is_declared = bool(record.declarations)
    placed = [
        p
        for p in record.placed
        if not p.has_lapsed and (is_declared or p.ruling.decision.verdict is not Verdict.REVIEWED)
    ]
    in_favour = [p for p in placed if p.ruling.decision.verdict is not Verdict.REJECTED]
    if len(in_favour) < len(placed):
        state = State.DISPUTED if in_favour or is_declared else State.REJECTED
    elif in_favour or is_declared:
        state = State.DECLARED if is_declared else State.ACCEPTED
    else:
        return None
    if in_favour:
        stale = not any(p.is_current for p in in_favour)
    else:
        stale = any(declaration.is_outdated for declaration in record.declarations)
    return Link(
        record.source,
        record.target,
        state,
        stale=stale and state is not State.DISPUTED,
        declarations=tuple(record.declarations),
        rulings=tuple(p.ruling for p in placed),
    )
