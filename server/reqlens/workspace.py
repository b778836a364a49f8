"""File changes and decisions in, snapshots out. The server and the command line share it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from reqlens import config
from reqlens.config import DATA_FOLDER, Config, ConfigError
from reqlens.decisions import ledger
from reqlens.decisions.anchors import anchor_of
from reqlens.decisions.records import Action, Decision, Verdict
from reqlens.decisions.store import Store
from reqlens.errors import ReqlensError
from reqlens.index.catalog import Catalog
from reqlens.index.files import FileIndex, Progress, no_progress
from reqlens.model import Artifact
from reqlens.sources import places
from reqlens.sources.discovery import RULE_FILES
from reqlens.trace.declared import Declared
from reqlens.trace.link import State, abstract_first, pair_of
from reqlens.trace.matrix import Matrix, Placed
from reqlens.trace.snapshot import Contents, Snapshot

Answer = tuple[Artifact, Artifact, bool]
"""Two artifacts, and whether they are linked."""


class Workspace:
    """One thread at a time may call it. Any thread may read `snapshot`."""

    def __init__(self, root: Path, progress: Progress = no_progress) -> None:
        self.root = root
        self._index = FileIndex(root)
        self._store = Store(root)
        self._config = Config()
        self._scan(progress)
        self._store.refresh()
        self.snapshot = self._snapshot(self._contents(None), None)

    def notice(self, paths: Collection[str], progress: Progress = no_progress) -> None:
        """Takes in files or folders that were created, changed or deleted."""
        stored = {path for path in paths if path.split("/")[0] == DATA_FOLDER}
        others = set(paths) - stored
        if any(not path or places.file_name(path) in RULE_FILES for path in others):
            self._scan(progress)
        elif others:
            self._index.rescan(others, progress)
        decided = self._store.refresh([places.file_name(path) for path in stored])
        self._publish(self._contents(self.snapshot.contents) if others else None, decided)

    def set_unsaved(self, texts: dict[str, str | None]) -> None:
        """Takes in editors' buffers. None hands a file back to the disk."""
        for path, text in texts.items():
            self._index.set_unsaved(path, text)
        self._publish(self._contents(self.snapshot.contents), decided=False)

    def load_readers(self) -> None:
        """After a start from the cache, the first keystroke would otherwise wait for imports."""
        self._index.load_readers()

    def save_cache(self, at_least: int = 1) -> None:
        self._index.save_cache(at_least)

    def decide(self, answers: Iterable[Answer]) -> Action | None:
        """Records all of the answers or none. Returns None if they were all on record already."""
        self.notice(())
        unique = {pair_of(answer[0].id, answer[1].id): answer for answer in answers}
        return self._write([d for answer in unique.values() if (d := self._decision(*answer))])

    def repoint(self, dangling: Iterable[Placed], replacement: Artifact | None) -> Action | None:
        """Moves accepted links from an artifact that has gone to another, or drops them."""
        decisions = []
        for placed in dangling:
            new = replace(placed.ruling.decision, verdict=Verdict.REJECTED, supersedes=())
            if replacement and not (placed.source or placed.target):
                raise ReqlensError(
                    "Both ends of the link have gone. Drop it, and accept the new one."
                )
            if replacement:
                ends = placed.source or replacement, placed.target or replacement
                new = self._decision(*ends, is_linked=True, even_if_known=True) or new
            decisions.append(replace(new, supersedes=(*new.supersedes, placed.ruling.id)))
        return self._write(decisions)

    def dismiss(self, item: Artifact, tags: Iterable[str]) -> Action | None:
        anchor = anchor_of(item, self.snapshot.catalog, with_text=False)
        new = sorted(set(tags) - self.snapshot.matrix.dismissed.get(item.id, set()))
        return self._write([Decision(verdict=Verdict.DISMISSED, source=anchor, tag=t) for t in new])

    def undo(self, action_id: str = "") -> Action:
        """Takes back an action: by default the user's own latest. Returns that action."""
        if not (action := self.undoable(action_id)):
            raise ReqlensError(
                "That decision is undone already."
                if action_id
                else f"There is no decision by {self._store.author} to undo."
            )
        self._store.write(undoes=action.id)
        self._publish(None, decided=True)
        return action

    def undoable(self, action_id: str = "") -> Action | None:
        self.notice(())
        latest_first = reversed(ledger.in_force(self._store.actions))
        author = self._store.author
        return next(
            (a for a in latest_first if (a.id == action_id if action_id else a.author == author)),
            None,
        )

    def _decision(
        self, first: Artifact, second: Artifact, is_linked: bool, *, even_if_known: bool = False
    ) -> Decision | None:
        if first.id == second.id:
            raise ReqlensError(f"{first.id} cannot be linked to itself.")
        matrix, catalog = self.snapshot.matrix, self.snapshot.catalog
        link = matrix.between(first, second)
        if link and link.declarations and not is_linked:
            raise ReqlensError(
                f"The link between {first.label} and {second.label} is declared at "
                f"{link.declarations[0].location}. Remove it there to drop it."
            )
        is_known = link and link.rulings and not link.stale and link.state is not State.DISPUTED
        if link and is_known and link.is_evidence == is_linked and not even_if_known:
            return None
        in_favour = Verdict.REVIEWED if link and link.declarations else Verdict.ACCEPTED
        source, target = (link.source, link.target) if link else self._oriented(first, second)
        return Decision(
            verdict=in_favour if is_linked else Verdict.REJECTED,
            source=anchor_of(source, catalog, with_text=is_linked),
            target=anchor_of(target, catalog, with_text=is_linked),
            supersedes=tuple(p.ruling.id for p in matrix.rulings_on(pair_of(first.id, second.id))),
        )

    def _oriented(self, first: Artifact, second: Artifact) -> tuple[Artifact, Artifact]:
        """As the learner would suggest the link, whichever end the user named first."""
        for direction in self.snapshot.contents.directions if first.kind is second.kind else ():
            if second in direction.sources and first in direction.targets:
                return second, first
        return abstract_first(first, second)

    def _write(self, decisions: list[Decision]) -> Action | None:
        action = self._store.write(decisions) if decisions else None
        self._publish(None, decided=action is not None)
        return action

    def _scan(self, progress: Progress) -> None:
        self._config_error: ConfigError | None = None
        try:
            self._config = config.load(self.root)
        except ConfigError as error:
            self._config_error = error
        self._index.scan(self._config, progress)

    def _contents(self, previous: Contents | None) -> Contents:
        changed = self._index.take_changes()
        if previous and previous.discovery is self._index.discovery and not changed:
            return previous
        catalog = Catalog(self._index.files, previous.catalog if previous else None, changed)
        return Contents(
            root=self.root,
            config=self._config,
            config_error=self._config_error,
            discovery=self._index.discovery,
            languages=self._index.languages,
            catalog=catalog,
            declared=Declared(
                self.root, self._config, catalog, previous.declared if previous else None
            ),
        )

    def _publish(self, contents: Contents | None, decided: bool) -> None:
        contents = contents or self.snapshot.contents
        if decided or contents is not self.snapshot.contents:
            self.snapshot = self._snapshot(contents, self.snapshot.matrix)

    def _snapshot(self, contents: Contents, previous: Matrix | None) -> Snapshot:
        rulings = ledger.standing(self._store.actions)
        matrix = Matrix(contents.catalog, contents.declared.declarations, rulings, previous)
        return Snapshot(contents, matrix, self._store.faults)
