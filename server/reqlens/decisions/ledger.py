"""Which decisions stand. Only superseding and undoing retire one; clocks never do."""

from collections.abc import Iterable
from dataclasses import dataclass

from reqlens.decisions.records import Action, Decision, Origin, Verdict


@dataclass(frozen=True, slots=True)
class Ruling:
    """A decision that stands, with the action that made it."""

    id: str
    decision: Decision
    action: Action
    number: int
    is_imported: bool
    """Its link came from a list of links, even if it was confirmed or re-pointed since."""

    @property
    def order(self) -> tuple[str, str, int]:
        """Sorts the oldest first, alike in every teammate's copy."""
        return self.action.time, self.action.id, self.number

    @property
    def signature(self) -> str:
        said = f"{self.decision.verdict} by {self.action.author} on {self.action.time[:10]}"
        return said + f", as proposed by {self.decision.proposed_by}" * bool(
            self.decision.proposed_by
        )


def in_force(actions: Iterable[Action]) -> list[Action]:
    """The actions that decided something and were not undone, oldest first."""
    by_id = {action.id: action for action in actions}
    undone = {action.undoes for action in by_id.values()}
    kept = (action for action in by_id.values() if action.decisions and action.id not in undone)
    return sorted(kept, key=lambda action: (action.time, action.id))


def standing(actions: Iterable[Action]) -> list[Ruling]:
    rulings: list[Ruling] = []
    imported: set[str] = set()
    for action in in_force(actions):
        for number, decision in enumerate(action.decisions):
            id_ = f"{action.id}.{number}"
            is_listed = action.origin is Origin.IMPORT or not imported.isdisjoint(
                decision.supersedes
            )
            if is_listed and decision.verdict is Verdict.ACCEPTED:
                imported.add(id_)
            rulings.append(Ruling(id_, decision, action, number, id_ in imported))
    superseded = {id_ for ruling in rulings for id_ in ruling.decision.supersedes}
    return [ruling for ruling in rulings if ruling.id not in superseded]
