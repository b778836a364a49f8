"""What the user can do with a link or a tag. Each is a lens, and under a fuller title an action."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reqlens import prose
from reqlens.editor.results import Command, Verb
from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Shape
from reqlens.service import tagging
from reqlens.service.view import View
from reqlens.trace import wording
from reqlens.trace.link import Link, State

TAG_WIDTH = 40


@dataclass(frozen=True)
class Offer:
    command: Command
    """Titled for a lens, which has the lenses beside it for context."""
    full_title: str


def opener(link: Link, artifact: Artifact, width: int) -> Offer:
    """`width` is for the partner's name, and for what has changed."""
    partner = link.partner(artifact)
    name = partner.caption if partner.shape is Shape.ITEM else partner.label
    if link.stale:
        name = prose.shortened(partner.label, width)
        what = next(wording.in_short(c.lines, width) or c.summary for c in link.differences)
        room = width - len(name)
        title = f"⚠ {name} · stale" + (f": {prose.shortened(what, room)}" if room > 10 else "")
    else:
        state = "mentioned" if link.mention else link.condition
        if link.probability is not None and not link.mention:
            state = f"{prose.percent(link.probability)} likely"
        title = f"{'⚠ ' * (link.state is State.DISPUTED)}{prose.shortened(name, width)} · {state}"
    return Offer(Command(title, Verb.OPEN, {"id": partner.id}), f"Open {title}")


def answer(view: View, link: Link, draft: Artifact) -> dict[str, object]:
    """Names the versions on screen: the buffer's of this end, and the index's of the other."""
    catalog = view.snapshot.catalog
    versions = {end.id: end.version for end in map(catalog.get, link.pair) if end}
    if (own := catalog.counterpart(draft)) and own.id in versions:
        versions[own.id] = draft.version
    return {"source": link.source.id, "target": link.target.id, "versions": versions}


def choices(
    view: View, link: Link, draft: Artifact, place: Mapping[str, object]
) -> Iterator[Offer]:
    """What can be decided about a link in its present state. `place` says where the lens is."""
    ends = {**answer(view, link, draft), **place}
    partner = link.partner(view.snapshot.catalog.counterpart(draft) or draft).label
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


def for_tags(
    view: View, buffer: Buffer, draft: Artifact, saved: Artifact | None
) -> Iterator[list[Offer]]:
    """Those of each tag that the item very likely lacks."""
    where: dict[str, object] = {"path": draft.path, "name": draft.name}
    for tag in tagging.proposals(view, buffer, draft):
        title = f"Add tag {prose.shortened(tag.name, TAG_WIDTH)} · {prose.percent(tag.strength)}"
        found = [Offer(Command(title, Verb.ADD_TAGS, where | {"tags": [tag.name]}), title)]
        if saved:
            dismiss = Command("Dismiss", Verb.DISMISS_TAGS, {"id": saved.id, "tags": [tag.name]})
            found.append(Offer(dismiss, f"Dismiss the tag {tag.name}"))
        yield found
