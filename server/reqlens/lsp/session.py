"""One workspace folder's background work.

One thread owns the files and decisions, and another the learners, so that a click never waits for
learning. Each handles all that has piled up in one go. Requests only read `view`.
"""

import asyncio
import gc
import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from reqlens.errors import ReqlensError
from reqlens.features.view import View
from reqlens.index.files import Progress
from reqlens.lsp import runtime
from reqlens.trace.snapshot import Snapshot
from reqlens.workspace import Workspace

if TYPE_CHECKING:
    from reqlens.features.advisors import Advisors

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_FILES_WORTH_CACHING = 50


class Listener(Protocol):
    """Is called from the background threads."""

    def working(self, title: str) -> AbstractContextManager[Progress]: ...

    def updated(self, session: "Session") -> None: ...

    def failed(self, message: str) -> None: ...


class Session:
    def __init__(self, root: Path, listener: Listener) -> None:
        self.root = root
        self.view: View | None = None
        self._listener = listener
        self._workspace: Workspace | None = None
        self._advisors: Advisors | None = None
        self._learned_from: Snapshot | None = None
        self._is_embedding = False
        self._last_failure = ""
        self._lock = threading.Lock()
        self._changed: set[str] = set()
        self._unsaved: dict[str, str | None] = {}
        self._files = ThreadPoolExecutor(1, "files")
        self._learning = ThreadPoolExecutor(1, "learning")
        self._files.submit(self._guarded, self._catch_up)

    def notice(self, paths: Iterable[str]) -> None:
        with self._lock:
            self._changed.update(paths)
        self._files.submit(self._guarded, self._catch_up)

    def set_unsaved(self, path: str, text: str | None) -> None:
        with self._lock:
            self._unsaved[path] = text
        self._files.submit(self._guarded, self._catch_up)

    async def change(self, job: Callable[[Workspace], Result]) -> Result:
        """Runs a job once all earlier changes are in. A cancelled request does not stop it."""

        def run() -> Result:
            workspace = self._catch_up()
            try:
                return job(workspace)
            finally:
                self._publish(workspace.snapshot)

        return await asyncio.shield(asyncio.wrap_future(self._files.submit(run)))

    async def query(self, job: Callable[[View], Result]) -> Result:
        """Runs a job on a view that reflects every change and decision received so far."""
        await self.change(lambda workspace: None)
        return await asyncio.wrap_future(self._learning.submit(lambda: job(self._learn())))

    def close(self) -> asyncio.Future[None]:
        """Ends once the decisions under way are on disk."""
        saving = self._files.submit(
            lambda: self._workspace.save_cache() if self._workspace else None
        )
        return asyncio.wrap_future(saving)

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
                self._workspace = Workspace(self.root, progress)
                self._workspace.load_readers()
                gc.freeze()  # or full collections would walk the index while the user types
            elif changed:
                self._workspace.notice(changed, progress)
        if unsaved:
            self._workspace.set_unsaved(unsaved)
        self._publish(self._workspace.snapshot)
        self._workspace.save_cache(at_least=_FILES_WORTH_CACHING)
        return self._workspace

    def _publish(self, snapshot: Snapshot) -> None:
        with self._lock:
            if self.view and self.view.snapshot is snapshot:
                return
            self.view = replace(self.view, snapshot=snapshot) if self.view else View(snapshot)
        self._listener.updated(self)
        self._learning.submit(self._guarded, self._learn)

    def _learn(self) -> View:
        from reqlens.features.advisors import Advisors

        assert self.view
        snapshot = self.view.snapshot
        if snapshot is not self._learned_from:
            advisors = self._advisors = self._advisors or Advisors()
            taggers = advisors.taggers(snapshot)
            with self._lock:
                self.view = replace(self.view, taggers=taggers)
            learned = advisors.with_links(snapshot, embedding=None)
            with self._lock:
                self.view = replace(learned, snapshot=self.view.snapshot)
            self._learned_from = snapshot
            runtime.collect_garbage_early()
            self._listener.updated(self)
            if advisors.links.texts_to_embed and not self._is_embedding:
                self._is_embedding = True
                threading.Thread(target=self._guarded, args=[self._embed], daemon=True).start()
        return replace(self.view, snapshot=snapshot)

    def _embed(self) -> None:
        assert self._advisors
        try:
            with self._listener.working("Embedding") as progress:
                self._advisors.links.catch_up(progress)
        finally:
            self._is_embedding = False
        self._learning.submit(self._guarded, self._learn_again)

    def _learn_again(self) -> None:
        self._learned_from = None
        self._learn()
