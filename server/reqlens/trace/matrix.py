"""The declared and decided links, each with its state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reqlens.decisions import anchors
from reqlens.decisions.ledger import Ruling
from reqlens.decisions.records import Verdict
from reqlens.model import Artifact, Role, Shape
from reqlens.trace import inheritance
from reqlens.trace.contents import Contents
from reqlens.trace.history import History
from reqlens.trace.link import Declaration, Link, Pair, State, abstract_first, pair_of
from reqlens.trace.placed import Placed
from reqlens.trace.staleness import Judge


@dataclass(slots=True)
class _Record:
    source: Artifact
    target: Artifact
    declarations: list[Declaration] = field(default_factory=list)
    placed: list[Placed] = field(default_factory=list)
    inactive: str = ""
    is_sideways: bool = False
    inherited: list[Placed] = field(default_factory=list)
    link: Link | None = field(default=None, compare=False)


class Matrix:
    """Never changes. Given its predecessor, it judges only the pairs that need it."""

    def __init__(
        self,
        contents: Contents,
        rulings: Sequence[Ruling],
        history: History,
        previous: Matrix | None = None,
    ) -> None:
        """The predecessor must have had the same history."""
        self._catalog, self._declared = contents.catalog, contents.declared
        self._orphans: list[Placed] = []
        self.heirs: dict[str, set[Pair]] = {}
        """By the id of a review that has lost its marker, the links that it keeps stale."""
        self._records: dict[Pair, _Record] = {}
        self._unjudged: dict[Pair, _Record] = {}
        self._placed: dict[str, Placed] = {}
        self.dangling: list[Placed] = []
        """Accepted links one of whose ends has gone."""
        self.dismissed: dict[str, set[str]] = {}
        """The dismissed tags of each item."""
        if previous and previous._only_lacks_later(rulings, contents):
            self._records, self._placed = dict(previous._records), dict(previous._placed)
            self.dangling = list(previous.dangling)
            self.dismissed = {id_: set(tags) for id_, tags in previous.dismissed.items()}
        else:
            for found in contents.declared.declarations:
                ends = (found.cited, found.owner)[:: -1 if found.citation.is_reversed else 1]
                self._record(*ends).declarations.append(found)
        for ruling in rulings[len(self._placed) :]:
            self._file(self._place(ruling, previous))
        self._pass_on_reviews(contents, history)
        judge, why_inactive = Judge(contents, history), contents.declared.why_inactive
        for pair, record in self._unjudged.items():
            for end in (record.source, record.target):
                if why := why_inactive(end):
                    record.inactive = f"{end.label}: {why}"
            is_stated = any(d.citation.role is Role.REFINES for d in record.declarations)
            if record.target.shape is Shape.ITEM and record.placed and not is_stated:
                record.is_sideways = contents.levels.are_apart(record.source, record.target)
            earlier = previous._records.get(pair) if previous else None
            record.link = earlier.link if earlier and earlier == record else _judged(record, judge)
        self.links = {pair: r.link for pair, r in self._records.items() if r.link}
        self.rests_on_git = any(link.is_evidence and judge.rests_on_git(link) for link in self)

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

    def _only_lacks_later(self, rulings: Sequence[Ruling], contents: Contents) -> bool:
        """As after most clicks: the files are the same, and so are the rulings that it has."""
        is_same = self._catalog is contents.catalog and self._declared is contents.declared
        if not is_same or self._orphans or len(rulings) < len(self._placed):
            return False
        pairs = zip(self._placed.values(), rulings, strict=False)
        return all(placed.ruling.decision is ruling.decision for placed, ruling in pairs)

    def _record(self, first: Artifact, second: Artifact) -> _Record:
        pair = pair_of(first.id, second.id)
        if pair not in self._unjudged:
            old = self._records.get(pair)  # the predecessor's, which must not change
            self._records[pair] = self._unjudged[pair] = (
                replace(old, placed=list(old.placed), inherited=[])
                if old
                else _Record(*abstract_first(first, second))
            )
        return self._unjudged[pair]

    def _place(self, ruling: Ruling, previous: Matrix | None) -> Placed:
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
        elif decision.verdict is Verdict.REVIEWED:
            self._orphans.append(placed)

    def _pass_on_reviews(self, contents: Contents, history: History) -> None:
        unmarked = (r for r in self._unjudged.values() if not r.declarations)
        self._orphans += [p for r in unmarked for p in r.placed if p.verdict is Verdict.REVIEWED]
        if not self._orphans:
            return
        unreviewed = [
            Link(r.source, r.target, State.DECLARED, declarations=tuple(r.declarations))
            for r in self._records.values()
            if not r.placed
        ]
        for orphan, link in inheritance.heirs(self._orphans, unreviewed, contents, history):
            self._record(link.source, link.target).inherited.append(orphan)
            self.heirs.setdefault(orphan.ruling.id, set()).add(link.pair)


def _judged(record: _Record, judge: Judge) -> Link | None:
    live = [found for found in record.declarations if not found.citation.inactive]
    # A marker that is commented out gives way to what a person has decided.
    is_decided = any(p.verdict is not Verdict.REVIEWED for p in record.placed)
    declarations = live or ([] if is_decided else record.declarations)
    placed = [
        p
        for p in record.placed
        if not p.has_lapsed and (declarations or p.verdict is not Verdict.REVIEWED)
    ]
    in_favour = [p for p in placed if p.verdict is not Verdict.REJECTED]
    if len(in_favour) < len(placed):
        state = State.DISPUTED if in_favour or declarations else State.REJECTED
    elif in_favour or declarations:
        state = State.DECLARED if declarations else State.ACCEPTED
    else:
        return None
    rulings = tuple(p.ruling for p in placed)
    link = Link(
        record.source, record.target, state, declarations=tuple(declarations), rulings=rulings,
        is_sideways=record.is_sideways,
    )  # fmt: skip
    if not link.is_linked:
        return link
    if inactive := record.inactive or (declarations[0].citation.inactive if declarations else ""):
        return replace(link, inactive=inactive)
    differences = judge.differences(link, in_favour, record.inherited)
    return replace(link, differences=differences) if differences else link
