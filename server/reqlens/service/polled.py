"""A workspace that looks at its files again for each question, for a front end that gets no news.

A watcher would not do: an agent asks the moment that it has written a file.
"""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from reqlens.service.view import View
from reqlens.service.workspace import Workspace

if TYPE_CHECKING:
    from reqlens.service.learning import Learners


class PolledWorkspace:
    """Whoever calls it holds `lock`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._learners: Learners | None = None
        self._learned: View | None = None

    def current(self) -> Workspace:
        if self._workspace:
            self._workspace.poll()
        else:
            self._workspace = Workspace(self.root, may_lie_dormant=True)
        self._workspace.save_cache()
        if error := self._workspace.snapshot.contents.config_error:
            raise error
        return self._workspace

    def learned(self, workspace: Workspace) -> View:
        snapshot = workspace.snapshot
        if not snapshot.catalog.names.items:
            return View(snapshot)
        from reqlens.service.learning import Learners

        if not self._learned or self._learned.snapshot is not snapshot:
            self._learners = self._learners or Learners()
            self._learned = self._learners.view(snapshot, may_patch=True)
        return self._learned
