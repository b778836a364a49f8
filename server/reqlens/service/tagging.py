"""Suggests tags for items, lists a tag's items, and adds tags to files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reqlens.edits import disk
from reqlens.edits.buffer import Buffer, Edit
from reqlens.edits.tags import addition, can_be_tagged
from reqlens.errors import ReqlensError
from reqlens.index.names import closest
from reqlens.model import Artifact, Kind
from reqlens.progress import Working, unobserved
from reqlens.service.view import View
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.tags.tagger import Tagger, TagSuggestion

_PROPOSED = 3
_ITEMS_TO_EXPLAIN = 200
_RANKED = 50
_BELONGS_FROM = 0.2


@dataclass(frozen=True)
class Member:
    item: Artifact
    strength: float
    is_tagged: bool


@dataclass
class Additions:
    texts: dict[str, str] = field(default_factory=dict)
    """By path, the text that the edits were made for."""
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)
    """Why some items cannot be given their tags."""


def dismissed_for(view: View, draft: Artifact) -> set[str]:
    saved = view.snapshot.catalog.counterpart(draft)
    return view.snapshot.matrix.dismissed.get(saved.id, set()) if saved else set()


def proposals(view: View, buffer: Buffer, draft: Artifact) -> list[TagSuggestion]:
    """The tags that a work item very likely lacks."""
    if not (view.taggers and draft.kind is Kind.WORK_ITEM and can_be_tagged(draft, buffer.file)):
        return []
    tagger, dismissed = view.taggers.of(draft.kind), dismissed_for(view, draft)
    ranked = next(tagger.suggest_many([draft], {draft.id: dismissed}, _PROPOSED))
    return tagger.confident(ranked, dismissed, tagger.settings.threshold)


def items_below(snapshot: Snapshot, path: str) -> list[Artifact]:
    """The work items in a file or folder, or its other items if it has none."""
    items = snapshot.catalog.names.items
    below = [item for item in items if not path or f"{item.path}/".startswith(f"{path}/")]
    return [item for item in below if item.kind is Kind.WORK_ITEM] or below


class Backlog:
    """Some items of one kind, with the tagger that has learned from all of that kind."""

    def __init__(
        self, snapshot: Snapshot, items: Sequence[Artifact], working: Working = unobserved
    ) -> None:
        from reqlens.tags.tagger import tagger_for

        self._snapshot, self._working = snapshot, working
        self._dismissed = snapshot.matrix.dismissed
        self.items = items
        self.tagger: Tagger = tagger_for(snapshot.contents, items[0].kind)

    def suggestions(self, top: int, least: float = 0) -> list[list[TagSuggestion]]:
        """For each item. Without a least strength, new tags fill up a short list."""
        tagger, dismissed = self.tagger, self._dismissed
        if len(self.items) <= _ITEMS_TO_EXPLAIN:
            ranked = [tagger.suggest(item, dismissed.get(item.id, ()))[:top] for item in self.items]
        else:
            ranked = self._ranked(top)
        return [
            [tag for tag in found if (tag.strength or 0) >= least]
            + (tagger.new_tags(item, top - len(found)) if len(found) < top and not least else [])
            for item, found in zip(self.items, ranked, strict=True)
        ]

    def usual_spelling(self, tag: str) -> str:
        history = self.tagger.history
        if (name := history.spellings.commonest(tag)) not in history.names:
            hint = "".join(f" Did you mean {other}?" for other in closest(tag, history.names)[:1])
            raise ReqlensError(f"No item has the tag {tag!r}.{hint}")
        return name

    def members(self, tag: str, least: float | None = None) -> list[Member]:
        """The items that have a tag, and then those that probably should."""
        name, wanted = self.usual_spelling(tag), {item.id for item in self.items}
        likely = [
            Member(item, suggestion.strength or 0, is_tagged=False)
            for item, found in zip(self.items, self._ranked(_RANKED), strict=True)
            for suggestion in found
            if suggestion.name == name
            and (suggestion.strength or 0) >= (_BELONGS_FROM if least is None else least)
        ]
        tagged = [
            Member(item, 1.0, True) for item in self.tagger.members(name) if item.id in wanted
        ]
        return tagged + sorted(likely, key=lambda member: -member.strength)

    def additions(self, top: int, least: float) -> Additions:
        planned = Additions()
        for item, found in zip(self.items, self._ranked(top), strict=True):
            confident = self.tagger.confident(found, self._dismissed.get(item.id, ()), least)
            if not confident:
                continue
            try:
                buffer = disk.read(self._snapshot.contents, item.path)
                edit = addition(self._snapshot.catalog, buffer, item, [t.name for t in confident])
            except ReqlensError as error:
                planned.obstacles.append(str(error))
            else:
                planned.edits.setdefault(item.path, []).append(edit)
                planned.texts[item.path] = buffer.text
        return planned

    def write(self, planned: Additions) -> None:
        for path, edits in planned.edits.items():
            disk.apply(self._snapshot.contents.root, path, edits, planned.texts[path])

    def _ranked(self, top: int) -> list[list[TagSuggestion]]:
        found = []
        with self._working("Ranking") as progress:
            for suggestions in self.tagger.suggest_many(self.items, self._dismissed, top):
                found.append(suggestions)
                progress(len(found), len(self.items))
        return found
