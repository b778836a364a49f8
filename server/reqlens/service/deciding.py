"""Every way to decide, and to take a decision back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from reqlens.decisions.anchors import anchor_of
from reqlens.decisions.records import Action, Decision, Origin, Verdict
from reqlens.edits.buffer import Buffer, Edit
from reqlens.edits.markers import marker_edit
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.model import Artifact, Shape
from reqlens.service import discovery
from reqlens.service.workspace import Workspace
from reqlens.trace.link import Answer, Link, Pair, State, abstract_first, pair_of
from reqlens.trace.placed import Placed
from reqlens.trace.snapshot import Snapshot


class ChangedError(ReqlensError):
    """The user answered about a text that is no longer there."""


@dataclass(frozen=True)
class Decided:
    links: list[Link]
    action: Action | None
    """None if they were on record already."""
    caveat: str
    """Why the decision does not have the effect that the user may expect."""


@dataclass(frozen=True)
class Imported:
    new: int
    on_record: int


def decide(
    workspace: Workspace,
    answers: Iterable[Answer],
    origin: Origin = Origin.REVIEW,
    proposed: Mapping[Pair, Link] = {},
) -> Action | None:
    """Records all of the answers or none. Returns None if they were all on record already.

    `proposed` has the proposals that the user was answering.
    """
    workspace.notice(())
    snapshot = workspace.snapshot
    unique = {pair_of(answer[0].id, answer[1].id): answer for answer in answers}
    news = {
        p: _decision(snapshot, *a) for p, a in unique.items() if not _is_on_record(snapshot, *a)
    }
    for pair in news.keys() & proposed.keys():
        if (proposal := proposed[pair].proposal) and proposal.linked == unique[pair][2]:
            news[pair] = replace(news[pair], proposed_by=proposal.client)
    # A review that has lost its marker is retired with the last of the links that it keeps stale.
    for id_, heirs in snapshot.matrix.heirs.items():
        if heirs <= news.keys():
            last = news[min(heirs)]
            news[min(heirs)] = replace(last, supersedes=(*last.supersedes, id_))
    return workspace.record(origin, list(news.values()))


def decide_as_seen(
    workspace: Workspace,
    answers: Sequence[tuple[str, str, bool]],
    seen: Mapping[str, str],
    *,
    are_open: bool = False,
) -> Decided:
    """Takes ids, and the versions that the user saw. If any has changed, nothing is recorded.

    `are_open` says that they were shown as undecided, so a rejection must not drop a new link.
    """
    names = {*seen, *(end for answer in answers for end in answer[:2])}
    paths = {a.path for name in names for a in lookup.matches(workspace.snapshot.catalog, name)}
    proposed = workspace.snapshot.proposed
    workspace.notice(paths)
    catalog, matrix = workspace.snapshot.catalog, workspace.snapshot.matrix
    changed = [id_ for id_ in seen if not (found := catalog.get(id_)) or found.version != seen[id_]]
    changed += [
        f"The link to {second}"
        for first, second, is_linked in (answers if are_open else ())
        if not is_linked and (link := matrix.links.get(pair_of(first, second))) and link.is_linked
    ]
    if changed:
        raise ChangedError(
            f"{' and '.join(changed)} changed after it was shown, so nothing was recorded. "
            "Look at it again."
        )
    ends = [
        (lookup.find(catalog, a), lookup.find(catalog, b), is_linked) for a, b, is_linked in answers
    ]
    if len({(pair_of(a.id, b.id), x) for a, b, x in ends}) > len(
        {pair_of(a.id, b.id) for a, b, _ in ends}
    ):
        raise ReqlensError("A link cannot be both accepted and rejected.")
    action, snapshot = decide(workspace, ends, proposed=proposed), workspace.snapshot
    links = [snapshot.matrix.links[pair_of(first.id, second.id)] for first, second, _ in ends]
    return Decided(links, action, next(filter(None, (caveat_on(snapshot, x) for x in links)), ""))


def versions_of(artifacts: Iterable[Artifact]) -> dict[str, str]:
    return {artifact.id: artifact.version for artifact in artifacts}


def caveat_on(snapshot: Snapshot, link: Link) -> str:
    if link.stale:
        return f"The link stays stale: {link.differences[0].summary}. Update the marker."
    if link.inactive:
        return f"The link is no evidence ({link.inactive})."
    if link.is_linked and link.is_sideways:
        return (
            f"{link.target.label} is on no level below {link.source.label}, so the link relates "
            "them and covers nothing. `[[levels]]` in reqlens.toml can say otherwise."
        )
    return discovery.why_decisions_are_ignored(snapshot)


def confirm(
    workspace: Workspace, of: Artifact | None, *, declared: bool, stale: bool
) -> list[Link]:
    """Marks as reviewed the declared links that nobody has reviewed, the stale ones, or both."""
    matrix = workspace.snapshot.matrix
    chosen = [
        link
        for link in (matrix.of(of) if of else matrix)
        if (stale if link.stale else declared and link.is_evidence and not link.rulings)
    ]
    decide(workspace, ((link.source, link.target, True) for link in chosen))
    return [workspace.snapshot.matrix.links[link.pair] for link in chosen]


def import_matrix(workspace: Workspace, file: Path) -> Imported:
    from reqlens.report.importing import read_matrix

    answers, matrix = read_matrix(file, workspace.snapshot.catalog), workspace.snapshot.matrix
    # Importing is not reviewing: a link that is on record keeps its state, stale or not.
    new = [
        (first, second, is_linked)
        for first, second, is_linked in answers
        if not (is_linked and (link := matrix.between(first, second)) and link.is_linked)
    ]
    is_one_sided = all(is_linked for _, _, is_linked in answers)
    action = decide(workspace, new, Origin.IMPORT if is_one_sided else Origin.IMPORTED_ANSWERS)
    count = len(action.decisions) if action else 0
    return Imported(count, len(answers) - count)


def marker_for(snapshot: Snapshot, link: Link, read: Callable[[str], Buffer]) -> Edit | None:
    """Writes a link into the code. None unless it has code, and an id that a comment can hold."""
    if link.target.shape is Shape.ITEM:
        return None
    buffer = read(link.target.path)
    unit = next((unit for unit in buffer.file.artifacts if unit.id == link.target.id), None)
    return marker_edit(snapshot, buffer, unit, link.source) if unit else None


def dangling_from(snapshot: Snapshot, name: str) -> list[Placed]:
    """The accepted links of the one lost artifact that had this id or name."""
    dangling = snapshot.matrix.dangling
    found = [p for p in dangling if any(name == anchor.id for anchor in p.lost())]
    found = found or [p for p in dangling if any(name == anchor.name for anchor in p.lost())]
    meant = {end.id for placed in found for end in placed.lost() if name in (end.id, end.name)}
    if len(meant) != 1:
        lost = ", ".join(sorted({anchor.id for placed in dangling for anchor in placed.lost()}))
        raise ReqlensError(f"{name!r} is not one lost artifact. These have gone: {lost or 'none'}.")
    return found


def repoint(
    workspace: Workspace, dangling: Iterable[Placed], replacement: Artifact | None
) -> Action | None:
    """Moves accepted links from an artifact that has gone to another, or drops them."""
    decisions = []
    for placed in dangling:
        new = replace(placed.ruling.decision, verdict=Verdict.REJECTED, supersedes=())
        if replacement and not (placed.source or placed.target):
            raise ReqlensError("Both ends of the link have gone. Drop it, and accept the new one.")
        if replacement:
            ends = placed.source or replacement, placed.target or replacement
            new = _decision(workspace.snapshot, *ends, is_linked=True)
        decisions.append(replace(new, supersedes=(*new.supersedes, placed.ruling.id)))
    return workspace.record(Origin.REVIEW, decisions)


def dismiss_tags(workspace: Workspace, item: Artifact, tags: Iterable[str]) -> Action | None:
    snapshot = workspace.snapshot
    anchor = anchor_of(item, snapshot.catalog)
    new = sorted(set(tags) - snapshot.matrix.dismissed.get(item.id, set()))
    decisions = [Decision(verdict=Verdict.DISMISSED, source=anchor, tag=tag) for tag in new]
    return workspace.record(Origin.REVIEW, decisions)


def undoable(workspace: Workspace, action_id: str = "") -> Action | None:
    """That action if it still stands. Without an id, the user's own latest."""
    workspace.notice(())
    standing = reversed(workspace.actions)
    if action_id:
        return next((action for action in standing if action.id == action_id), None)
    return next((action for action in standing if action.author == workspace.author), None)


def undo(workspace: Workspace, action_id: str = "") -> Action:
    """Returns the action that was taken back."""
    if not (action := undoable(workspace, action_id)):
        raise ReqlensError(
            "That decision is undone already."
            if action_id
            else f"There is no decision by {workspace.author} to undo."
        )
    workspace.record(Origin.REVIEW, undoes=action.id)
    return action


def _is_on_record(snapshot: Snapshot, first: Artifact, second: Artifact, is_linked: bool) -> bool:
    link = snapshot.matrix.between(first, second)
    if not link or not link.rulings or link.state is State.DISPUTED:
        return False
    if any(not difference.marker for difference in link.differences):  # only a review mends these
        return False
    if link.inactive and not all(p.is_current for p in snapshot.matrix.rulings_on(link.pair)):
        return False
    return link.is_linked == is_linked


def _decision(snapshot: Snapshot, first: Artifact, second: Artifact, is_linked: bool) -> Decision:
    if first.id == second.id:
        raise ReqlensError(f"{first.id} cannot be linked to itself.")
    matrix, catalog = snapshot.matrix, snapshot.catalog
    link = matrix.between(first, second)
    is_declared = bool(link and any(not found.citation.inactive for found in link.declarations))
    if link and is_declared and not is_linked:
        raise ReqlensError(
            f"The link between {first.label} and {second.label} is declared at "
            f"{link.declarations[0].location}. Remove it there to drop it."
        )
    in_favour = Verdict.REVIEWED if is_declared else Verdict.ACCEPTED
    source, target = (link.source, link.target) if link else oriented(snapshot, first, second)
    return Decision(
        verdict=in_favour if is_linked else Verdict.REJECTED,
        source=anchor_of(source, catalog),
        target=anchor_of(target, catalog),
        supersedes=tuple(p.ruling.id for p in matrix.rulings_on(pair_of(first.id, second.id))),
    )


def oriented(snapshot: Snapshot, first: Artifact, second: Artifact) -> tuple[Artifact, Artifact]:
    """The upper end first, whichever the user named first."""
    levels = snapshot.contents.levels
    if levels.are_apart(first, second) and not levels.are_apart(second, first):
        return second, first
    return abstract_first(first, second)
