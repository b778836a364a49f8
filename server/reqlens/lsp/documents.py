"""The files that are open in the editor. Each owns its text and the state of its lenses."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from reqlens.editor.lenses import Pin
from reqlens.edits import unfinished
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
    pin: Pin = field(default_factory=Pin)
    _readable: str = field(init=False)
    """The latest text that could be read, from which a stand-in is made while a bracket is open."""
    _stand_in: str | None = None
    _is_overlaid: bool = False
    _pause: asyncio.TimerHandle | None = None
    _read: tuple[object, Buffer] | None = None

    def __post_init__(self) -> None:
        self._readable = self.text

    def buffer(self, view: View) -> Buffer:
        """Reads the text once for all requests, until it or the index's version of it changes."""
        contents = view.snapshot.contents
        basis = self.text, contents.discovery, contents.catalog.files.get(self.path)
        if not self._read or self._read[0] != basis:
            draft = self._buffer_of(self.text, contents)
            self._stand_in = unfinished.stand_in(draft, self._buffer_of(self._readable, contents))
            if self._stand_in:
                draft = Buffer(self.text, self._buffer_of(self._stand_in, contents).file)
            else:
                self._readable = self.text
            self._read = basis, draft
        return self._read[1]

    def _buffer_of(self, text: str, contents: Contents) -> Buffer:
        return Buffer(text, contents.read(self.path, text) or SourceFile(path=self.path))

    def edit(self, text: str, after_pause: Callable[[], None]) -> None:
        """The index takes in the unsaved text once the typing stops."""
        self.text, self._stand_in, self._read = text, None, None
        self._cancel_pause()

        def paused() -> None:
            self.flush()
            after_pause()

        self._pause = asyncio.get_running_loop().call_later(_TYPING_PAUSE_SECONDS, paused)

    def flush(self) -> None:
        if self._pause:
            self._cancel_pause()
            self._is_overlaid = True
            if self.folder.view:
                self.buffer(self.folder.view)
            self.folder.set_unsaved(self.path, self._stand_in or self.text)

    def release(self) -> None:
        """Hands the file back to the disk, once it is saved or closed."""
        self.pin = Pin()
        self._cancel_pause()
        if self._is_overlaid:
            self._is_overlaid = False
            self.folder.set_unsaved(self.path, None)

    def _cancel_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None
