"""The lenses above an artifact. Each also becomes a code action, under a fuller title."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reqlens import prose
from reqlens.editor.results import Command, Lens, Verb
from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Shape
from reqlens.service import tagging
from reqlens.service.view import View
from reqlens.trace import wording
from reqlens.trace.link import Link, State

_LIKELY_ENOUGH = 0.2
_TITLE_WIDTH = 48
_URGENT_LINKS = 3


@dataclass(frozen=True)
class Row:
    """The links above one artifact."""

    shown: Sequence[Link] = ()
    """One by one: the guesses and the urgent links."""
    folded: Sequence[Link] = ()


@dataclass(frozen=True)
class LensState:
    """What one open file remembers of its lenses."""

    held: Mapping[str, Row] | None = None
    """The rows as they stood at a click. Nothing may move, or the next would hit another link."""
    unfolded: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Offer:
    command: Command
    """Titled for a lens, which has the lenses beside it for context."""
    full_title: str = ""


def lenses(view: View, buffer: Buffer, state: LensState, count: int) -> list[Lens]:
    return [
        Lens(draft.line, offer.command)
        for draft in buffer.file.artifacts
        for offer in offers_for(view, buffer, draft, state, count)
    ]


def offers_for(
    view: View, buffer: Buffer, draft: Artifact, state: LensState, count: int
) -> Iterator[Offer]:
    if artifact := view.snapshot.catalog.counterpart(draft):
        held = state.held
        row = row_of(view, artifact, count) if held is None else held.get(artifact.id, Row())
        yield from _link_offers(view, artifact, row, is_unfolded=artifact.id in state.unfolded)
    yield from _tag_offers(view, buffer, draft, artifact)


def row_of(view: View, artifact: Artifact, count: int) -> Row:
    known = view.snapshot.matrix.of(artifact)
    urgent = [link for link in known if link.stale or link.state is State.DISPUTED][:_URGENT_LINKS]
    guesses = [
        link
        for link in view.likely(artifact, count)
        if link.state is State.SUGGESTED or (link.probability or 0) >= _LIKELY_ENOUGH
    ]
    return Row(urgent + guesses, [link for link in known if link not in urgent])


def _link_offers(view: View, artifact: Artifact, row: Row, *, is_unfolded: bool) -> Iterator[Offer]:
    matrix, shown, folded = view.snapshot.matrix, row.shown, row.folded
    if folded:
        title = _summary(folded, artifact)
        yield Offer(Command(title, Verb.FOLD, {"id": artifact.id}))
    has_answers = False
    for link in [*folded, *shown] if is_unfolded else shown:
        now = matrix.links.get(link.pair)
        yield _opener(view, link, artifact)
        if now and now.rulings and now.rulings != link.rulings:
            has_answers = True
            yield from _answered(now, artifact)
        else:
            yield from choices(now or replace(link, rulings=(), differences=()), artifact)
    if has_answers:
        yield Offer(Command("More", Verb.REFRESH), "Show new suggestions")


def _summary(links: Sequence[Link], artifact: Artifact) -> str:
    parts = []
    for form, is_reviewed in (("✓ {}", True), ("{} (not reviewed)", False)):
        current = (
            x for x in links if x.is_evidence and not x.stale and bool(x.rulings) is is_reviewed
        )
        if labels := [prose.shortened(x.partner(artifact).label, _TITLE_WIDTH) for x in current]:
            names = ", ".join(labels)
            parts.append(
                form.format(names if len(names) < 60 else prose.counted(len(labels), "link"))
            )
    counts = Counter(link.condition for link in links)
    parts += [
        f"{counts[c]} {c}" for c in ("stale", "disputed", "inactive", "rejected") if counts[c]
    ]
    return " · ".join(parts)


def _opener(view: View, link: Link, artifact: Artifact) -> Offer:
    partner = link.partner(artifact)
    name = prose.shortened(partner.label, _TITLE_WIDTH)
    if partner.shape is Shape.ITEM and partner.title != partner.name:
        name = prose.shortened(
            f"{partner.label} {partner.title}", len(name) + _TITLE_WIDTH * 2 // 3
        )
    if link.mention:
        title = f"{name} · mentioned"
    elif link.probability is not None:
        title = f"{name} · {prose.percent(link.probability)} likely"
    elif link.stale:
        current = view.snapshot.matrix.links.get(link.pair)
        changes = current.differences if current else ()
        what = next((wording.in_short(c.lines, 60) or c.summary for c in changes), "")
        title = f"⚠ {name} · stale{what and ': '}{what}"
    else:
        title = f"{'⚠ ' * (link.state is State.DISPUTED)}{name} · {link.condition}"
    return Offer(Command(title, Verb.OPEN, {"id": partner.id}), f"Open {title}")


def choices(link: Link, artifact: Artifact) -> Iterator[Offer]:
    """What can be decided about a link in its present state."""
    ends: dict[str, object] = {"source": link.source.id, "target": link.target.id}
    partner = link.partner(artifact).label
    is_undecided = not link.rulings and not link.declarations
    yes, no = ("Confirm", "Drop") if link.is_linked and not is_undecided else ("Accept", "Reject")
    if link.inactive and link.declarations:
        return
    if link.state is State.DECLARED and not link.rulings and not link.stale:
        yield Offer(
            Command("Mark reviewed", Verb.ACCEPT, ends), f"Mark the link to {partner} reviewed"
        )
    elif is_undecided or link.stale or not link.is_linked:
        yield Offer(Command(yes, Verb.ACCEPT, ends), f"{yes} the link to {partner}")
    if not link.declarations and (is_undecided or link.state is not State.REJECTED):
        yield Offer(Command(no, Verb.REJECT, ends), f"{no} the link to {partner}")


def _answered(link: Link, artifact: Artifact) -> Iterator[Offer]:
    """Takes the room of the two choices, so that the lenses after it stay where they were."""
    partner = link.partner(artifact)
    done = "✓ Linked" if link.is_linked else "✗ Rejected"
    yield Offer(Command(done, Verb.OPEN, {"id": partner.id}))
    undo = Command("Undo", Verb.UNDO, {"action": link.rulings[-1].action.id})
    yield Offer(undo, f"Undo the decision on {partner.label}")


def _tag_offers(
    view: View, buffer: Buffer, draft: Artifact, saved: Artifact | None
) -> Iterator[Offer]:
    found = tagging.proposals(view, buffer, draft)
    where: dict[str, object] = {"path": draft.path, "name": draft.name}
    for tag in found:
        title = f"Add tag {tag.name} · {prose.percent(tag.strength)}"
        yield Offer(Command(title, Verb.ADD_TAGS, where | {"tags": [tag.name]}), title)
        if saved:
            dismiss = Command("Dismiss", Verb.DISMISS_TAGS, {"id": saved.id, "tags": [tag.name]})
            yield Offer(dismiss, f"Dismiss the tag {tag.name}")
