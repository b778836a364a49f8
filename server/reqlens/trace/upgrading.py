"""Gives the decisions of format 1 today's fingerprints, which cover more of an artifact.

Each end is looked up in the commit that added the decision. What format 1 did not cover is then
held to how it stood there. Without that commit, it is taken as it stands today.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from reqlens.decisions import anchors, format1
from reqlens.decisions.records import FORMAT, Action, Anchor, Decision, Verdict
from reqlens.model import Artifact, Role
from reqlens.trace.contents import Contents
from reqlens.trace.history import History


class Upgrader:
    def __init__(self, history: History) -> None:
        self._history = history
        self._done: dict[str, tuple[Action, object, Action]] = {}
        """By id: the stored action, the catalog that its result depends on if any, the result."""

    def upgraded(self, actions: Iterable[Action], contents: Contents) -> list[Action]:
        return [a if a.format == FORMAT else self._action(a, contents) for a in actions]

    def _action(self, action: Action, contents: Contents) -> Action:
        stored, catalog, result = self._done.get(action.id, (None, None, action))
        if stored is not action or catalog not in (None, contents.catalog):
            olds = {end for d in action.decisions for end in (d.source, d.target) if end}
            committed = {old: self._as_committed(old, action, contents) for old in olds}
            found = {old: committed[old] or _as_it_stands(old, contents) for old in olds}
            news = {
                old: replace(old, fingerprint=(new or old).fingerprint)
                for old, new in found.items()
            }
            decisions = tuple(
                replace(
                    d,
                    verdict=self._verdict(d, action, contents),
                    source=news[d.source],
                    target=d.target and news[d.target],
                )
                for d in action.decisions
            )
            result = (
                result if decisions == result.decisions else replace(action, decisions=decisions)
            )
            self._done[action.id] = (
                action,
                None if all(committed.values()) else contents.catalog,
                result,
            )
        return result

    def _verdict(self, decision: Decision, action: Action, contents: Contents) -> Verdict:
        """A review lapses with its marker, and what was one then may be a mere mention now."""
        if decision.verdict is not Verdict.REVIEWED or not decision.target:
            return decision.verdict
        then = self._history.version_at(self._history.commit_of(action), decision.target, contents)
        if not then and (now := anchors.locate(decision.target, contents.catalog)):
            then = now, contents.catalog.files[now.path]
        name = decision.source.name.casefold()
        cited = (c for c in then[1].citations if c.name.casefold() == name) if then else ()
        own = [c for c in cited if then and then[1].artifacts[c.owner] is then[0]]
        is_mentioned = own and all(c.role is Role.MENTIONS and not c.inactive for c in own)
        return Verdict.ACCEPTED if is_mentioned else Verdict.REVIEWED

    def _as_committed(self, anchor: Anchor, action: Action, contents: Contents) -> Artifact | None:
        history = self._history
        commit = history.commit_of(action)
        if not (then := history.version_at(commit, anchor, contents)):
            return None
        if anchor.fingerprint in format1.fingerprints(*then):
            return then[0]
        if history.position.is_shallow or not format1.holds_the_text_of(then[0], anchor):
            return None
        # The rest is text that was not read then, unless that very commit added it.
        before = history.version_at(f"{commit}^", anchor, contents)
        return then[0] if not before or before[0].fingerprint == then[0].fingerprint else None


def _as_it_stands(anchor: Anchor, contents: Contents) -> Artifact | None:
    catalog = contents.catalog
    named = anchors.locate(anchor, catalog)
    if named and anchor.fingerprint in format1.fingerprints(named, catalog.files[named.path]):
        return named
    nearby = (artifact for _, artifact in anchors.lookalikes(anchor, catalog)[:3])
    return next(
        (a for a in nearby if anchor.fingerprint in format1.fingerprints(a, catalog.files[a.path])),
        None,
    )
