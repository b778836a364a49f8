"""The review of one requirement at a time: a sheet with its likeliest functions and tests."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.model import Artifact, Kind, Role, Shape
from reqlens.report.rendering import Node
from reqlens.service import review
from reqlens.service.review import Passage
from reqlens.service.view import View
from reqlens.sources import clauses
from reqlens.trace.coverage import Covered, Status, coverage
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

_ROWS = 5
_MENTIONS = 2
"""Of those rows. An id that serves as an example is mentioned everywhere."""
_FOUND = 8
_WINDOW = 8
"""Lines. A unit opens where so many hold the most shared words."""


@dataclass(frozen=True)
class Row:
    link: Link
    passage: Passage
    first_match: int
    """The line of the passage at which to open it."""
    words: list[str]
    inherited: str = ""
    """The id of the parent requirement, if that has this link too."""


@dataclass(frozen=True)
class Sheet:
    covered: int
    total: int
    """Of the requirements in the scope."""
    requirement: Artifact | None = None
    passage: Passage = field(default_factory=list)
    rendered: Sequence[Node] = ()
    linked: Sequence[Link] = ()
    code: Sequence[Row] = ()
    tests: Sequence[Row] = ()
    found: Sequence[Row] = ()
    """By a search."""


@dataclass(frozen=True)
class Request:
    id: str = ""
    """Without one, the sheet is for the next requirement that needs links."""
    scope: str = ""
    """An item with its parts, or a file or folder of requirements or of code."""
    skipped: Collection[str] = ()
    ticked: Sequence[str] = ()
    search: str = ""
    searches_code: bool = False
    """It also finds the functions that hold the text as it is typed."""
    rows: int = _ROWS
    """Of each side."""
    only_proposed: bool = False


def sheet(view: View, request: Request) -> Sheet:
    """It asks for missing links, and a test that failed or was not run is not one."""
    snapshot = view.snapshot
    rows = _in_scope(view, coverage(replace(snapshot, results=None)), request.scope)
    if request.scope and not (rows or request.skipped or request.id):
        raise ReqlensError(
            f"No requirement is in {request.scope}, or is likely to be linked to it."
        )
    needing = [row for row in rows if (row.implemented, row.tested) != (Status.NOT_NEEDED,) * 2]
    empty = Sheet(sum(not _lacks(row) for row in needing), len(needing))
    if request.id:
        return _filled(view, empty, lookup.find(snapshot.catalog, request.id), request)
    proposed = {link.source.id for link in proposals(view)}
    for item in (row.requirement for row in rows if row.requirement.id in proposed):
        if item.id not in request.skipped:
            return _filled(view, empty, item, request)
    unskipped = (row for row in rows if row.requirement.id not in request.skipped)
    waiting = () if request.only_proposed else filter(_lacks, unskipped)
    for row in sorted(waiting, key=lambda row: _turn(snapshot, row)):
        found = _filled(view, empty, row.requirement, request)
        if found.code or found.tests or not _is_answered(snapshot, row.requirement):
            return found
    return empty


def proposals(view: View) -> list[Link]:
    """Those that a sheet shows. The others are reviewed as pairs."""
    levels = view.snapshot.contents.levels
    return [link for link in view.proposed if _is_to_code(link) and levels.of(link.source)]


def is_in_scope(artifact: Artifact, scope: str) -> bool:
    return not scope or artifact.id == scope or f"{artifact.path}/".startswith(f"{scope}/")


def _lacks(row: Covered) -> int:
    return row.implemented.is_missing + row.tested.is_missing


def _is_answered(snapshot: Snapshot, item: Artifact) -> bool:
    return any(link.rulings and _is_to_code(link) for link in snapshot.matrix.of(item))


def _is_to_code(link: Link) -> bool:
    return link.target.kind in (Kind.CODE, Kind.TEST)


def _turn(snapshot: Snapshot, row: Covered) -> tuple[bool, bool, int]:
    """Last come those that were reviewed already, and those that their children will cover."""
    item = row.requirement
    return _is_answered(snapshot, item), bool(_children(snapshot, item)), -_lacks(row)


def _children(snapshot: Snapshot, item: Artifact) -> list[Artifact]:
    links = (x for x in snapshot.matrix.of(item) if x.source.id == item.id and x.is_linked)
    return [link.target for link in links if Role.REFINES in link.roles]


def _parents(snapshot: Snapshot, item: Artifact) -> list[Artifact]:
    """Those that it refines, and `REQ-4` for `REQ-4.2`."""
    links = (x for x in snapshot.matrix.of(item) if x.target.id == item.id and x.is_linked)
    whole = snapshot.catalog.names.by_id.get(clauses.whole_of(item.id))
    return [link.source for link in links if Role.REFINES in link.roles] + (
        [whole] if whole else []
    )


def _in_scope(view: View, rows: list[Covered], scope: str) -> list[Covered]:
    snapshot, scope = view.snapshot, scope.rstrip("/")
    if not scope:
        return rows
    if any(f"{path}/".startswith(f"{scope}/") for path in snapshot.catalog.files):
        # A folder of code has the requirements that are linked to it, or most likely belong to it.
        links = [link for link in snapshot.matrix if link.is_linked] + view.proposed
        known = {(link.source.id, link.target.kind) for link in links}
        favourites = view.suggestions.favourites() if view.suggestions else ()
        links += [x for x in favourites if (x.source.id, x.target.kind) not in known]
        wanted = {
            link.source.id
            for link in links
            if _is_to_code(link) and is_in_scope(link.target, scope)
        }
    else:
        wanted, waiting = set(), [lookup.find(snapshot.catalog, scope)]
        while waiting:
            if (item := waiting.pop()).id not in wanted:
                wanted.add(item.id)
                waiting += _children(snapshot, item)
        wanted |= {row.requirement.id for row in rows if row.requirement.id.startswith(f"{scope}.")}
    return [r for r in rows if r.requirement.id in wanted or is_in_scope(r.requirement, scope)]


def _filled(view: View, empty: Sheet, item: Artifact, request: Request) -> Sheet:
    snapshot = view.snapshot
    if item.shape is not Shape.ITEM:
        raise ReqlensError(f"{item.label} is code. A review starts from a requirement.")
    still_there = filter(None, map(snapshot.catalog.get, request.ticked))
    ticked = [Link(item, unit, State.CANDIDATE) for unit in still_there]
    own_proposals = (x for x in view.proposed if x.source.id == item.id)
    proposed = sorted(own_proposals, key=lambda x: not (x.proposal and x.proposal.linked))
    inherited = {
        link.target.id: link
        for parent in _parents(snapshot, item)
        for link in snapshot.matrix.of(parent)
        if link.is_evidence and _is_to_code(link) and not link.stale
    }

    def side(kind: Kind) -> list[Row]:
        """Only ticks on the other side reorder it, so no row moves under the user's hand."""
        supposed = [replace(x, state=State.ACCEPTED) for x in ticked if x.target.kind is not kind]
        ranked = view.suggestions.partners(item, kind, supposed) if view.suggestions else []
        known = {link.target.id: link for link in ranked}
        crowding = {link.pair for link in [x for x in ranked if x.mention][_MENTIONS:]}
        own = [x for x in proposed if x.target.kind is kind]
        guesses = (x for x in ranked if view.is_a_guess(x) and x.pair not in crowding)
        best = [*own, *islice(guesses, max(0, request.rows - len(own)))]
        known |= {link.target.id: link for link in own}
        offered = (Link(item, x.target, State.CANDIDATE) for x in (*inherited.values(), *ticked))
        more = (
            known.get(x.target.id, x) for x in offered if x.target.kind is kind and view.is_open(x)
        )
        links = {link.target.id: link for link in (*best, *more)}
        return [row(link) for link in links.values()]

    def row(link: Link) -> Row:
        parent = inherited.get(link.target.id)
        return replace(_row(view, link), inherited=parent.source.id if parent else "")

    code, tests = side(Kind.CODE), side(Kind.TEST)
    terms = {term for each in (*code, *tests) for term in review.highlighted_terms(view, each.link)}
    return replace(
        empty,
        requirement=item,
        passage=review.passage(view, item, terms),
        rendered=review.rendered(view, item, terms),
        linked=[x for x in snapshot.matrix.of(item) if x.is_linked and _is_to_code(x)],
        code=code,
        tests=tests,
        found=[row(link) for link in _searched(view, item, request)],
    )


def _searched(view: View, item: Artifact, request: Request) -> Iterable[Link]:
    """The units whose name or path has every word; first by name, and functions first."""
    words, catalog = request.search.casefold().split(), view.snapshot.catalog
    units = (
        a for kind in (Kind.CODE, Kind.TEST) for own in catalog.of_kind(kind).values() for a in own
    )
    found = [
        a
        for a in (units if words else ())
        if all(w in f"{a.path} {a.name}".casefold() for w in words)
        or (request.searches_code and a.shape is Shape.FUNCTION and request.search in a.text)
    ]
    found.sort(
        key=lambda a: (
            sum(w not in a.name.casefold() for w in words),
            a.shape is not Shape.FUNCTION,
            len(a.name),
        )
    )
    links = (Link(item, unit, State.CANDIDATE) for unit in found if unit.id != item.id)
    decided = view.snapshot.matrix.links
    return islice(
        (x for x in links if not (x.pair in decided and decided[x.pair].is_linked)),
        max(_FOUND, request.rows),
    )


def _row(view: View, link: Link) -> Row:
    passage = review.passage(view, link.target, review.highlighted_terms(view, link))
    shared = review.words_by_line(passage)
    starts = [number for number, words in enumerate(shared) if words]
    best = max(starts, key=lambda at: len(set().union(*shared[at : at + _WINDOW])), default=0)
    return Row(link, passage, best, view.shared_words(link.source, link.target))
