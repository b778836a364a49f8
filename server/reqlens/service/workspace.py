"""File changes and decisions in, snapshots out."""

import os
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from reqlens import config
from reqlens.config import DATA_FOLDER, Config, ConfigError
from reqlens.decisions import anchors, ledger
from reqlens.decisions.proposals import Proposal, Proposals
from reqlens.decisions.records import FORMAT, Action, Decision, Origin
from reqlens.decisions.store import Store
from reqlens.git import checkout
from reqlens.index.catalog import Catalog
from reqlens.index.files import FileIndex
from reqlens.links.learners.registry import LINK_LEARNERS
from reqlens.progress import Progress, no_progress
from reqlens.sources import places
from reqlens.sources.discovery import RULE_FILES
from reqlens.tags.registry import TAG_LEARNERS
from reqlens.text.fingerprints import text_digest
from reqlens.trace import proposed, result_files
from reqlens.trace.contents import Contents
from reqlens.trace.declared import Declared
from reqlens.trace.history import History
from reqlens.trace.matrix import Matrix
from reqlens.trace.references import References
from reqlens.trace.result_files import ResultFile
from reqlens.trace.results import Results
from reqlens.trace.snapshot import Snapshot
from reqlens.trace.upgrading import Upgrader

_LEARNERS: config.LearnerNames = {"links": LINK_LEARNERS, "tags": TAG_LEARNERS}


class Workspace:
    """One thread at a time may call it. Any thread may read `snapshot`."""

    def __init__(
        self,
        root: Path,
        progress: Progress = no_progress,
        results: Sequence[str] = (),
        *,
        may_lie_dormant: bool = False,
        ranks: bool = True,
    ) -> None:
        """`results` name JUnit files, in place of those of the configuration.

        One that lies dormant reads no code until the workspace has something to trace.
        Without `ranks` it counts no words, so no learner may be given its snapshots.
        """
        self.root = root
        self._named_results = results
        self._result_files: list[ResultFile] | None = None
        self._results: Results | None = None
        with ThreadPoolExecutor(1) as asking:  # git works while the cache is loaded
            git = asking.submit(checkout.inspect, root)
            self._index = FileIndex(root, may_lie_dormant=may_lie_dormant, ranks=ranks)
        self._proposals = Proposals(root)
        self._store = Store(root)
        self._config = Config()
        self._git_state: list[int] = []
        self._scan(git.result(), progress)
        self._refresh_results()
        self._store.refresh()
        self._proposals.refresh()
        self.snapshot = self._snapshot(self._contents(None))

    def notice(self, paths: Collection[str], progress: Progress = no_progress) -> None:
        """Takes in files or folders that were created, changed or deleted."""
        stored = {path for path in paths if path.split("/")[0] == DATA_FOLDER}
        others = {path for path in paths if path.split("/")[0] not in (DATA_FOLDER, ".git")}
        has_new_rules = any(not path or places.file_name(path) in RULE_FILES for path in others)
        if has_new_rules := has_new_rules or self._follow_git():
            self._scan(checkout.inspect(self.root), progress)
        elif others:
            self._index.rescan(others, progress)
        decided = self._store.refresh([places.file_name(path) for path in stored])
        may_be_results = any(
            not os.path.isfile(self.root / p) or p.endswith(".xml") for p in others
        )
        has_run = (has_new_rules or may_be_results) and self._refresh_results()
        is_proposed = self._proposals.refresh()
        self._publish(decided or has_run or is_proposed or self._matrix is None)

    def poll(self) -> None:
        """Takes in whatever has changed, without being told."""
        self.notice(self._index.changed_paths())
        if self._refresh_results():
            self._publish(decided=True)

    def set_unsaved(self, texts: dict[str, str | None]) -> None:
        """Takes in editors' buffers. None hands a file back to the disk."""
        for path, text in texts.items():
            self._index.set_unsaved(path, text)
        self._publish(decided=False)

    def load_readers(self) -> None:
        """After a start from the cache, the first keystroke would otherwise wait for imports."""
        self._index.load_readers()

    def signature(self) -> str:
        """Differs whenever the suggestions may. It is empty if that cannot be told."""
        files = self._index.signature()
        decisions = sorted(map(repr, self._store.actions))
        return files and text_digest(repr((files, self._config, self._history.position, decisions)))

    def save_cache(self, at_least: int = 1) -> None:
        self._index.save_cache(at_least)

    @property
    def author(self) -> str:
        return self._store.author

    @property
    def actions(self) -> list[Action]:
        """Those that are not undone, oldest first."""
        return ledger.in_force(self._store.actions)

    @property
    def stored(self) -> dict[str, Action]:
        """All actions, by the paths of their files."""
        paths = self._store.paths
        return {paths[action.id]: action for action in self._store.actions}

    def record(
        self, origin: Origin, decisions: Sequence[Decision] = (), undoes: str = ""
    ) -> Action | None:
        """Returns once the action is safely on disk; None if there was nothing to record."""
        action = self._store.write(origin, decisions, undoes) if decisions or undoes else None
        self._publish(decided=action is not None)
        return action

    def propose(self, proposals: Sequence[Proposal]) -> None:
        for proposal in proposals:
            self._proposals.write(proposal)
        self._publish(decided=True)

    def upgrade(self) -> int:
        """Rewrites the decision files of earlier formats, and says how many there were."""
        old = [action for action in self._store.actions if action.format < FORMAT]
        self._store.rewrite(self._upgrader.upgraded(old, self.snapshot.contents))
        self._publish(decided=True)
        return len(old)

    def _follow_git(self) -> bool:
        """Takes in a commit or a switch of branches. Says whether other files are now ignored."""
        git = self._index.discovery.git
        if not git:
            return os.path.exists(self.root / ".git") != self._git_state[0]
        if (state := git.state()) == self._git_state:
            return False
        self._git_state = state
        if self._history.is_outdated():
            self._forget_history()
        return checkout.inspect(self.root) != git

    def _refresh_results(self) -> bool:
        """Says whether they have changed."""
        patterns, earlier = self._named_results or self._config.results.include, self._result_files
        self._result_files = (
            result_files.read_all(self.root, patterns, earlier or ()) if patterns else None
        )
        return self._result_files != earlier

    def _forget_history(self) -> None:
        is_repository = self._index.discovery.git is not None
        self._history = History(self.root, self._config.default_branch, is_repository=is_repository)
        self._upgrader = Upgrader(self._history)
        self._matrix: Matrix | None = None

    def _scan(self, git: checkout.Checkout | None, progress: Progress) -> None:
        self._config_error: ConfigError | None = None
        try:
            self._config = config.load(self.root, _LEARNERS)
        except ConfigError as error:
            self._config_error = error
        self._git_state = git.state() if git else [os.path.exists(self.root / ".git")]
        self._index.scan(self._config, git, progress)
        self._forget_history()

    def _contents(self, previous: Contents | None) -> Contents:
        changed = self._index.take_changes()
        accepted = anchors.accepted_clauses(self._store.actions, self._index.files.values())
        is_same = previous and previous.discovery is self._index.discovery and not changed
        if previous and is_same and previous.catalog.accepted == accepted:
            return previous
        earlier = previous.catalog if previous else None
        catalog = Catalog(self._index.files, earlier, changed, accepted)
        return Contents(
            root=self.root,
            config=self._config,
            config_error=self._config_error,
            discovery=self._index.discovery,
            languages=self._index.languages,
            catalog=catalog,
            declared=Declared(
                self._config,
                catalog,
                References(self.root, catalog, self._index.discovery),
                previous.declared if previous else None,
            ),
        )

    def _publish(self, decided: bool) -> None:
        contents = self._contents(self.snapshot.contents)
        if decided or contents is not self.snapshot.contents:
            self.snapshot = self._snapshot(contents)

    def _snapshot(self, contents: Contents) -> Snapshot:
        history = self._history
        history.decision_paths = self._store.paths
        with closing(history):
            rulings = ledger.standing(self._upgrader.upgraded(self._store.actions, contents))
            self._matrix = Matrix(contents, rulings, history, self._matrix)
        doubt = history.doubt if self._matrix.rests_on_git else ""
        files = self._result_files
        self._results = None if files is None else Results(files, contents, self._results)
        return Snapshot(
            contents,
            self._matrix,
            self._store.faults,
            doubt,
            self._results,
            proposed.still_open(self._proposals.all, contents, self._matrix),
            self._proposals.damaged,
        )
