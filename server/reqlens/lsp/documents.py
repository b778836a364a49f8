"""The files that are open in the editor."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from reqlens.features.lenses import Layout
from reqlens.features.view import Buffer, View
from reqlens.lsp.session import Session
from reqlens.model import SourceFile
from reqlens.trace.snapshot import Contents

_TYPING_PAUSE_SECONDS = 0.4


@dataclass
class Document:
    uri: str
    """As the client spells it."""
    path: str
    session: Session
    text: str
    layout: Layout = field(default_factory=Layout)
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
        self.layout.is_held = False
        self._cancel_pause()

        def paused() -> None:
            self.flush()
            after_pause()

        self._pause = asyncio.get_running_loop().call_later(_TYPING_PAUSE_SECONDS, paused)

    def flush(self) -> None:
        if self._pause:
            self._cancel_pause()
            self._is_overlaid = True
            self.session.set_unsaved(self.path, self.text)

    def release(self) -> None:
        """Hands the file back to the disk, once it is saved or closed."""
        self._cancel_pause()
        if self._is_overlaid:
            self._is_overlaid = False
            self.session.set_unsaved(self.path, None)

    def _cancel_pause(self) -> None:
        if self._pause:
            self._pause.cancel()
            self._pause = None
