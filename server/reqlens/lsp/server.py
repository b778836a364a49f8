"""The server's state: its folders, the open documents, and what it has told the editor."""

import asyncio
import logging
import threading
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

import reqlens
from reqlens import prose
from reqlens.config import find_root
from reqlens.edits.buffer import Buffer
from reqlens.lsp import coordinates, progress, watching
from reqlens.lsp.coordinates import Positions
from reqlens.lsp.documents import OpenDocument
from reqlens.model import Kind
from reqlens.progress import Progress
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View
from reqlens.text.decoding import decode

log = logging.getLogger(__name__)


class Settings(msgspec.Struct, rename="camel", frozen=True):
    """Each user's own preferences. What a team must agree on is in `reqlens.toml`."""

    max_links: int = 1
    write_markers: bool = False
    notify_changes: bool = False
    """The client wants `reqlens/changed`, to keep its own views current."""


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with malformed parameters unanswered, and the client waiting."""
        try:
            return super().structure_message(data)
        except Exception:
            if "method" in data and "id" in data:
                error = types.ResponseError(types.ErrorCodes.InvalidParams, "Malformed parameters")
                self._send_response(data["id"], error=error)
            raise

    def handle_message(self, message: Any) -> None:
        """pygls would run a request that comes too early, and ignore one that comes too late."""
        method = getattr(message, "method", None)
        is_early = self._workspace is None and method not in (None, types.INITIALIZE, types.EXIT)
        is_late = self._shutdown and method not in (None, types.EXIT)
        if not (is_early or is_late):
            super().handle_message(message)
        elif hasattr(message, "id"):
            codes = types.ErrorCodes
            code = codes.ServerNotInitialized if is_early else codes.InvalidRequest
            cause = "is not initialized" if is_early else "has shut down"
            self._send_response(message.id, error=types.ResponseError(code, f"The server {cause}."))


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("reqlens", reqlens.__version__, protocol_cls=_Protocol)
        self.settings = Settings()
        self.folders: dict[Path, LiveWorkspace] = {}
        self.documents: dict[Path, OpenDocument] = {}
        self.link_from = ""
        """The id of the artifact at which the user began a link by hand."""
        self.outdated: set[LiveWorkspace] = set()
        self.has_news = asyncio.Event()
        """Set when the editor's diagnostics and lenses for the `outdated` folders need redoing."""
        self._watchers: dict[Path, threading.Event] = {}
        self._said_once = threading.Lock()

    def begin(self) -> None:
        self._loop = asyncio.get_running_loop()
        encoding = self.workspace.position_encoding
        self.positions = Positions(str(getattr(encoding, "value", encoding)))

    def configure(self, given: object) -> None:
        if isinstance(given, dict):
            merged = msgspec.to_builtins(self.settings) | (given.get("reqlens") or given)
            try:
                self.settings = msgspec.convert(merged, Settings, strict=False)
            except msgspec.ValidationError as error:
                self.warn(f"A setting was ignored: {error}")

    def capability(self, path: str) -> Any:
        """What the client declared under a dotted name, or None."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    # Folders

    @property
    def client_watches_files(self) -> bool:
        return bool(self.capability("workspace.did_change_watched_files.dynamic_registration"))

    def set_folders(self, uris: Iterable[str]) -> None:
        opened = {path for uri in uris if (path := coordinates.file_of(uri))}
        roots = {find_root(path, or_repository=False): path for path in sorted(opened)}
        for root in self.folders.keys() - roots.keys():
            self.folders.pop(root).close()
            if watcher := self._watchers.pop(root, None):
                watcher.set()
        for root in sorted(roots.keys() - self.folders.keys()):
            self.folders[root] = LiveWorkspace(root, self)
            # An editor reports nothing above the folder that it has open.
            if not self.client_watches_files or root != roots[root]:
                self._watchers[root] = watching.watch(root, self.notice, self._cannot_watch)

    def _cannot_watch(self, message: str) -> None:
        if self._said_once.acquire(blocking=False):  # each folder's watcher would fail alike
            self.failed(message)

    def locate(self, file: Path | None) -> tuple[LiveWorkspace, str] | None:
        """The innermost folder that holds a file, and the file's path in it."""
        for root, folder in sorted(self.folders.items(), reverse=True) if file else ():
            if file and (path := coordinates.relative(file, root)) is not None:
                return folder, path
        return None

    def notice(self, files: Iterable[Path | None]) -> None:
        listed = [file for file in files if file]
        for root, folder in list(self.folders.items()):
            paths = (coordinates.relative(file, root) for file in listed)
            if changed := [path for path in paths if path and watching.is_of_interest(path)]:
                folder.notice(changed)

    # Documents

    def opened(self, uri: str) -> tuple[OpenDocument, View, Buffer] | None:
        """None for a file that is not open, or not in a folder that has been read."""
        file = coordinates.file_of(uri)
        document = self.documents.get(file) if file else None
        if not (document and (view := document.folder.view)):
            return None
        buffer = document.buffer(view)
        items = () if view.taggers else buffer.file.artifacts
        if any(item.tag_field or item.kind is Kind.WORK_ITEM for item in items):
            view = document.folder.with_taggers()
        return document, view, buffer

    def uri_of(self, folder: LiveWorkspace, path: str) -> str:
        document = self.documents.get(folder.root / path)
        return document.uri if document else (folder.root / path).as_uri()

    def lines_of(self, folder: LiveWorkspace, path: str) -> Sequence[str]:
        if document := self.documents.get(folder.root / path):
            return document.text.split("\n")
        file = folder.view.snapshot.catalog.files.get(path) if folder.view else None
        try:
            is_text = file and file.digest
            return decode((folder.root / path).read_bytes()).split("\n") if is_text else []
        except OSError:
            return []

    # Telling the user

    def announce(self, folder: LiveWorkspace) -> None:
        self.outdated.add(folder)
        self.has_news.set()

    def warn(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(level, f"reqlens: {prose.label(message)}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """The failed request's own reply tells the user; a pop-up would say it twice."""
        log.error("%s", error)

    # What the folders report

    def working(self, title: str) -> AbstractContextManager[Progress]:
        return progress.shown(self, self._loop, title)

    def updated(self, folder: LiveWorkspace) -> None:
        self._loop.call_soon_threadsafe(self.announce, folder)

    def failed(self, message: str) -> None:
        self._loop.call_soon_threadsafe(self.warn, message, types.MessageType.Error)
