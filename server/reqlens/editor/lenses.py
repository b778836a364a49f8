"""The rows of lenses above artifacts. A row fits on a screen, and says only what holds now."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reqlens import prose
from reqlens.editor import offers
from reqlens.editor.results import Command, Lens, Verb
from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Shape
from reqlens.service.view import View
from reqlens.sources.junit import Outcome
from reqlens.trace.link import Link, State

_ROW_WIDTH = 100
_GAP = len(" | ")
_NAME_WIDTHS = (60, 48, 36, 28, 20, 12)
_AS_LIKELY_AS_NOT = 0.4
_GUESSES_ONE_CLICK_AWAY = 5


@dataclass(frozen=True)
class Pin:
    """The one row of a file that the user has clicked in. It keeps its places, and no state."""

    row: str = ""
    """The id of its artifact."""
    partners: tuple[str, ...] = ()
    action: str = ""
    """The decision that the click made, which can be undone from there."""
    tag: str = ""
    """If the click dismissed one."""


def lenses(view: View, buffer: Buffer, pin: Pin, count: int) -> list[Lens]:
    rows: dict[int, list[Command]] = {}
    for draft in buffer.file.artifacts:
        artifact = view.snapshot.catalog.counterpart(draft)
        tags = rows.setdefault(draft.tag_field.line if draft.tag_field else draft.line, [])
        tags += _fitting(_tag_rows(view, buffer, draft, artifact, pin), tags)
        if artifact:
            own = pin if pin.row == artifact.id and not pin.tag else None
            links = rows.setdefault(draft.line, [])
            links += _fitting(_Row(view, artifact, draft, own, count).forms(), links)
    return [Lens(line, command) for line, row in sorted(rows.items()) for command in row]


def _fitting(forms: Iterator[list[Command]], beside: list[Command]) -> list[Command]:
    """The first form of a row for which there is room."""
    widths = (
        (form, sum(len(prose.label(c.title)) + _GAP for c in (*beside, *form))) for form in forms
    )
    return next((form for form, width in widths if width - _GAP <= _ROW_WIDTH), [])


def _tag_rows(
    view: View, buffer: Buffer, draft: Artifact, saved: Artifact | None, pin: Pin
) -> Iterator[list[Command]]:
    groups = [
        [offer.command for offer in tag] for tag in offers.for_tags(view, buffer, draft, saved)
    ]
    if (
        saved
        and pin.row == saved.id
        and pin.tag in view.snapshot.matrix.dismissed.get(saved.id, ())
    ):
        said = f"✗ The tag {prose.shortened(pin.tag, offers.TAG_WIDTH)} was dismissed"
        groups.insert(0, [_unpin(said, saved), Command("Undo", Verb.UNDO, {"action": pin.action})])
    for count in range(len(groups), 0, -1):
        yield [command for group in groups[:count] for command in group]


def _unpin(title: str, artifact: Artifact) -> Command:
    return Command(title, Verb.SHOW, {"row": artifact.id})


class _Row:
    def __init__(
        self, view: View, artifact: Artifact, draft: Artifact, pin: Pin | None, count: int
    ) -> None:
        self._view, self._artifact, self._draft, self._pin = view, artifact, draft, pin
        self._known = sorted(view.snapshot.matrix.of(artifact), key=lambda x: not _is_urgent(x))
        guesses = view.likely(artifact, _GUESSES_ONE_CLICK_AWAY)
        urgent = [link for link in self._known if _is_urgent(link)]
        self._all = [*urgent, *guesses, *self._known[len(urgent) :]]
        if pin:
            self._shown = list(filter(None, map(self._link_to, pin.partners)))
        else:
            self._shown = urgent[:1] or list(filter(self._is_worth_showing, guesses))[:count]

    def forms(self) -> Iterator[list[Command]]:
        """From the fullest to the shortest."""
        for count in range(len(self._shown), 0, -1) or [0]:
            for width in _NAME_WIDTHS:
                yield list(self._form(self._shown[:count], width))

    def _form(self, shown: Sequence[Link], width: int) -> Iterator[Command]:
        partners = [link.partner(self._artifact).id for link in shown]
        place = {"row": self._artifact.id, "partners": partners}
        for link in shown:
            yield offers.opener(link, self._artifact, width).command
            if self._pin and any(r.action.id == self._pin.action for r in link.rulings):
                # As wide as the two choices were, so that a double click does not hit Undo.
                yield _unpin("✓ Decision saved", self._artifact)
                yield Command("Undo", Verb.UNDO, {"action": self._pin.action})
            else:
                for offer in offers.choices(self._view, link, self._draft, place):
                    yield offer.command
        known = [link for link in self._known if link not in shown]
        if known and not self._pin:
            said = _summary(known, self._artifact, width), self._outcomes(width)
            yield self._show(" · ".join(filter(None, said)), known[0])
        after = self._all.index(shown[-1]) + 1 if shown and shown[-1] in self._all else 0
        rest = [link for link in self._all[after:] if link not in shown]
        if self._pin and self._pin.action:
            urgent = [link for link in known if _is_urgent(link)]
            yield _unpin(_summary(urgent or known, self._artifact, 12) or "Done", self._artifact)
        elif self._pin:
            yield self._show("Next", rest[0]) if rest else _unpin("Done", self._artifact)
        elif (shown or known) and (guesses := [x for x in rest if x not in self._known]):
            yield self._show("More", guesses[0])

    def _outcomes(self, width: int) -> str:
        """Of a test, or of an item's tests. The shortest form names only the worst."""
        snapshot, own = self._view.snapshot, self._artifact
        tests = {x.target.id: x for x in self._known if x.is_linked and snapshot.outcome_of(x)}
        if not (snapshot.results and tests):
            return ""
        counts = Counter(snapshot.outcome_of(link) for link in tests.values())
        parts = [
            "✗ " * (outcome is Outcome.FAILED)
            + f"{counts[outcome]} " * (own.id not in tests)
            + outcome
            for outcome in Outcome
            if counts[outcome]
        ]
        is_old = any(snapshot.results.predates(link.target.path) for link in tests.values())
        return (
            parts[0] if width == _NAME_WIDTHS[-1] else ", ".join(parts) + " (old result)" * is_old
        )

    def _show(self, title: str, link: Link) -> Command:
        partners = [link.partner(self._artifact).id]
        return Command(title, Verb.SHOW, {"row": self._artifact.id, "partners": partners})

    def _link_to(self, id_: str) -> Link | None:
        listed = (link for link in self._all if link.partner(self._artifact).id == id_)
        partner = self._view.snapshot.catalog.get(id_)
        return next(listed, None) or (
            Link(partner, self._artifact, State.CANDIDATE) if partner else None
        )

    def _is_worth_showing(self, guess: Link) -> bool:
        """An item that has its code may still want a test."""
        kind, is_item = guess.partner(self._artifact).kind, self._artifact.shape is Shape.ITEM
        linked = (x.partner(self._artifact) for x in self._known if x.is_linked)
        has_one = any(partner.kind is kind or not is_item for partner in linked)
        return bool(guess.proposal) or (
            not has_one and (guess.probability or 0) >= _AS_LIKELY_AS_NOT
        )


def _is_urgent(link: Link) -> bool:
    return link.stale or link.state is State.DISPUTED


def _summary(links: Sequence[Link], artifact: Artifact, width: int) -> str:
    counts = Counter(link.condition for link in links)
    parts = [f"⚠ {counts[c]} {c}" for c in ("stale", "disputed") if counts[c]]
    for form, is_reviewed in (("✓ {}", True), ("{} (not reviewed)", False)):
        current = (
            x for x in links if x.is_evidence and not x.stale and bool(x.rulings) is is_reviewed
        )
        if labels := [link.partner(artifact).label for link in current]:
            names = ", ".join(labels)
            parts.append(
                form.format(names if len(names) <= width else prose.counted(len(labels), "link"))
            )
    parts += [f"{counts[c]} {c}" for c in ("inactive", "rejected") if counts[c]]
    return " · ".join(parts) if width > _NAME_WIDTHS[-1] else "".join(parts[:1])
