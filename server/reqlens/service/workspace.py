"""File changes and decisions in, snapshots out."""

from collections.abc import Collection, Sequence
from pathlib import Path

from reqlens import config
from reqlens.config import DATA_FOLDER, Config, ConfigError
from reqlens.decisions import ledger
from reqlens.decisions.records import Action, Decision, Origin
from reqlens.decisions.store import Store
from reqlens.index.catalog import Catalog
from reqlens.index.files import FileIndex
from reqlens.links.learners.registry import LINK_LEARNERS
from reqlens.progress import Progress, no_progress
from reqlens.sources import places
from reqlens.sources.discovery import RULE_FILES
from reqlens.tags.registry import TAG_LEARNERS
from reqlens.trace.declared import Declared
from reqlens.trace.matrix import Matrix
from reqlens.trace.snapshot import Contents, Snapshot

_LEARNERS: config.LearnerNames = {"links": LINK_LEARNERS, "tags": TAG_LEARNERS}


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

    @property
    def author(self) -> str:
        return self._store.author

    @property
    def actions(self) -> list[Action]:
        """Those that are not undone, oldest first."""
        return ledger.in_force(self._store.actions)

    def record(
        self, origin: Origin, decisions: Sequence[Decision] = (), undoes: str = ""
    ) -> Action | None:
        """Returns once the action is safely on disk; None if there was nothing to record."""
        action = self._store.write(origin, decisions, undoes) if decisions or undoes else None
        self._publish(None, decided=action is not None)
        return action

    def _scan(self, progress: Progress) -> None:
        self._config_error: ConfigError | None = None
        try:
            self._config = config.load(self.root, _LEARNERS)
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
