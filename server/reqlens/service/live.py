"""A workspace that follows its files in the background, for a front end that stays running.

One thread owns the files and decisions, and two others the learners, so that a click never waits
for learning. Each handles all that has piled up in one go. Requests only read `view`.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from reqlens.errors import ReqlensError
from reqlens.progress import Job, Progress, run_now
from reqlens.service import recalling, runtime
from reqlens.service.view import View
from reqlens.service.workspace import Workspace
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.service.learning import Learners

log = logging.getLogger(__name__)

_FILES_WORTH_CACHING = 50
_QUIET_SECONDS = 3
"""After so long without a change, the cache is written and patched suggestions are redone."""


class Listener(Protocol):
    """Is called from the background threads."""

    def working(self, title: str) -> AbstractContextManager[Progress]: ...

    def updated(self, workspace: LiveWorkspace) -> None: ...

    def failed(self, message: str) -> None: ...


class LiveWorkspace:
    def __init__(self, root: Path, listener: Listener) -> None:
        self.root = root
        self.view: View | None = None
        self._listener = listener
        self._workspace: Workspace | None = None
        self._learners: Learners | None = None
        self._learned_from: Snapshot | None = None
        self._recalled: recalling.Recalled | None = None
        self._is_working = False
        self._settling: threading.Timer | None = None
        self._last_failure = ""
        self._lock = threading.Lock()
        self._changed: set[str] = set()
        self._unsaved: dict[str, str | None] = {}
        self._files = ThreadPoolExecutor(1, "files")
        self._learning = ThreadPoolExecutor(1, "learning")
        self._tagging = ThreadPoolExecutor(1, "tagging")
        self._files.submit(self._guarded, self._catch_up)

    def notice(self, paths: Iterable[str]) -> None:
        with self._lock:
            self._changed.update(paths)
        self._files.submit(self._guarded, self._catch_up)

    def set_unsaved(self, path: str, text: str | None) -> None:
        with self._lock:
            self._unsaved[path] = text
        self._files.submit(self._guarded, self._catch_up)

    async def change[Result](self, job: Callable[[Workspace], Result]) -> Result:
        """Runs a job once all earlier changes are in. A cancelled request does not stop it."""

        def run() -> Result:
            workspace = self._catch_up()
            try:
                return job(workspace)
            finally:
                self._publish(workspace.snapshot)

        return await asyncio.shield(asyncio.wrap_future(self._files.submit(run)))

    async def query[Result](
        self, job: Callable[[View], Result], *, may_recall: bool = False
    ) -> Result:
        """Runs a job on a view that reflects every change and decision received so far.

        `may_recall` says that the job needs no more than `Recalled` has.
        """
        await self.change(lambda workspace: None)
        view = self.view
        if may_recall and view and view.recalled and view.recalled.holds_for(view.snapshot):
            return await asyncio.to_thread(job, view)
        return await asyncio.wrap_future(self._learning.submit(lambda: job(self._learn())))

    def with_taggers(self) -> View:
        """The first call may wait for them. Later ones get the latest that there are."""
        assert self.view
        if not self.view.taggers:
            self._tagging.submit(self._guarded, self._learn_tags).result()
        return self.view

    def close(self) -> asyncio.Future[None]:
        """Ends once the decisions under way are on disk."""
        return asyncio.wrap_future(self._files.submit(self._save))

    def _save(self) -> None:
        workspace, view = self._workspace, self.view
        if workspace:
            workspace.save_cache()
        if workspace and view and view.suggestions:
            is_learned = self._learned_from is workspace.snapshot and not self._is_working
            is_exact = is_learned and not view.suggestions.is_patched
            recalling.remember(view.snapshot, view.suggestions, workspace.signature() * is_exact)

    def _guarded(self, job: Callable[[], object]) -> None:
        try:
            job()
        except Exception as error:
            log.exception("Background work failed")
            message = str(error) if isinstance(error, ReqlensError) else f"{error!r}; see the log."
            if message != self._last_failure:
                self._last_failure = message
                self._listener.failed(message)

    def _catch_up(self) -> Workspace:
        with self._lock:
            changed, self._changed = self._changed, set()
            unsaved, self._unsaved = self._unsaved, {}
        with self._listener.working("Indexing") as progress:
            if self._workspace is None:
                with runtime.building_what_lasts():
                    self._workspace = Workspace(self.root, progress, may_lie_dormant=True)
                    self._recall(self._workspace)
            elif changed:
                self._workspace.notice(changed, progress)
        if unsaved:
            self._workspace.set_unsaved(unsaved)
        self._publish(self._workspace.snapshot)
        return self._workspace

    def _cache_files(self) -> None:
        if self._workspace:
            self._workspace.save_cache(at_least=_FILES_WORTH_CACHING)

    def _recall(self, workspace: Workspace) -> None:
        snapshot = workspace.snapshot
        has_items = snapshot.catalog.names.items
        self._recalled = recalling.recall(snapshot, workspace.signature()) if has_items else None

    def _publish(self, snapshot: Snapshot) -> None:
        with self._lock:
            if self.view and self.view.snapshot is snapshot:
                return
            self.view = replace(
                self.view or View(snapshot, recalled=self._recalled), snapshot=snapshot
            )
        self._listener.updated(self)
        self._settle_later()
        self._learning.submit(self._guarded, self._learn)

    def _learn(self, *, may_patch: bool = True) -> View:
        assert self.view
        snapshot = self.view.snapshot
        if snapshot is not self._learned_from and (self._learners or snapshot.catalog.names.items):
            from reqlens.service.learning import Learners

            is_first = not self._learners
            learners = self._learners = self._learners or Learners()
            tagging = self._tagging.submit(self._learn_tags) if self.view.taggers else None
            slow: list[Job] = []
            learned = learners.view(
                snapshot,
                lambda j: run_now(j) if j.is_quick else slow.append(j),
                may_patch=may_patch,
            )
            with self._lock:
                self.view = replace(learned, snapshot=self.view.snapshot, taggers=self.view.taggers)
            if tagging:
                tagging.result()
            else:  # the first question need not wait for them
                self._tagging.submit(self._guarded, self._learn_tags)
            self._learned_from = snapshot
            runtime.collect_garbage_early()
            self._listener.updated(self)
            self._settle_later()
            if is_first and self._workspace:
                self._files.submit(self._guarded, self._workspace.load_readers)
            if slow and not self._is_working:
                self._is_working = True
                work = partial(self._guarded, partial(self._work_off, slow))
                threading.Thread(target=work, daemon=True).start()
        return replace(self.view, snapshot=snapshot)

    def _learn_tags(self) -> None:
        from reqlens.service import learning

        assert self.view
        earlier = self.view.taggers
        taggers = learning.taggers(self.view.snapshot, earlier)
        with self._lock:
            self.view = replace(self.view, taggers=taggers)
        if not earlier:
            runtime.collect_garbage_early()
            self._listener.updated(self)

    def _settle_later(self) -> None:
        with self._lock:
            if self._settling:
                self._settling.cancel()
            self._settling = threading.Timer(_QUIET_SECONDS, self._settle)
            self._settling.daemon = True
            self._settling.start()

    def _settle(self) -> None:
        """The work that nobody waits for."""
        self._files.submit(self._guarded, self._cache_files)
        if self.view and self.view.suggestions and self.view.suggestions.is_patched:
            self._learning.submit(self._guarded, self._learn_again)

    def _work_off(self, jobs: list[Job]) -> None:
        """Jobs that come up meanwhile are dropped: learning again brings up those still needed."""
        try:
            for job in jobs:
                with self._listener.working(job.title) as progress:
                    job.run(progress)
        finally:
            self._is_working = False
        self._learning.submit(self._guarded, self._learn_again)

    def _learn_again(self) -> None:
        self._learned_from = None
        self._learn(may_patch=False)
