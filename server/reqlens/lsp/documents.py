"""The files that are open in the editor. Each owns its text and the state of its lenses."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from reqlens.editor.lenses import LensState, row_of
from reqlens.edits.buffer import Buffer
from reqlens.model import SourceFile
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View
from reqlens.trace.contents import Contents

_TYPING_PAUSE_SECONDS = 0.4


@dataclass
class OpenDocument:
    uri: str
    """As the client spells it."""
    path: str
    folder: LiveWorkspace
    text: str
    _lens_state: LensState = field(default_factory=LensState)
    _is_overlaid: bool = False
    _pause: asyncio.TimerHandle | None = None
    _read: tuple[object, Buffer] | None = None

    def buffer(self, view: View) -> Buffer:
        """Reads the text once for all requests, until it or the index's version of it changes."""
        contents = view.snapshot.contents
        basis = self.text, contents.discovery, contents.catalog.files.get(self.path)
        if not self._read or self._read[0] != basis:
            self._read = basis, Buffer(self.text, self._file(contents))
        return self._read[1]

    def _file(self, contents: Contents) -> SourceFile:
        return contents.read(self.path, self.text) or SourceFile(path=self.path)

    def edit(self, text: str, after_pause: Callable[[], None]) -> None:
        """The index takes in the unsaved text once the typing stops."""
        self.text = text
        self.release_lenses()
        self._cancel_pause()

        def paused() -> None:
            self.flush()
            after_pause()

        self._pause = asyncio.get_running_loop().call_later(_TYPING_PAUSE_SECONDS, paused)

    def flush(self) -> None:
        if self._pause:
            self._cancel_pause()
            self._is_overlaid = True
            self.folder.set_unsaved(self.path, self.text)

    def release(self) -> None:
        """Hands the file back to the disk, once it is saved or closed."""
        self.release_lenses()
        self._cancel_pause()
        if self._is_overlaid:
            self._is_overlaid = False
            self.folder.set_unsaved(self.path, None)

    @property
    def lens_state(self) -> LensState:
        return self._lens_state

    def hold_lenses(self, view: View, count: int) -> None:
        """Keeps them where they are, until the text is edited or saved or the user asks."""
        if self._lens_state.held is None:
            rows = {a.id: row_of(view, a, count) for a in view.snapshot.catalog.in_file(self.path)}
            self._lens_state = replace(self._lens_state, held=rows)

    def release_lenses(self) -> None:
        self._lens_state = replace(self._lens_state, held=None)

    def toggle_fold(self, id_: str) -> None:
        self._lens_state = replace(self._lens_state, unfolded=self._lens_state.unfolded ^ {id_})

    def _cancel_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None
