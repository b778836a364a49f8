"""Keeps the editor's diagnostics, lenses and status in step with the views."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from reqlens import prose
from reqlens.editor import diagnostics
from reqlens.lsp.documents import OpenDocument
from reqlens.lsp.server import Server
from reqlens.model import Severity, Span
from reqlens.service.discovery import nothing_found
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View
from reqlens.trace.fault import Fault
from reqlens.trace.faults import faults
from reqlens.trace.snapshot import Snapshot

log = logging.getLogger(__name__)

CHANGED = "reqlens/changed"
_SETTLING_SECONDS = 0.03
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}


class Announcer:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._faults: dict[Path, tuple[Snapshot, dict[str, list[Fault]]]] = {}
        self._published: dict[Path, dict[str, list[tuple[str, Span]]]] = {}
        self._warnings: dict[Path, str] = {}

    def faults_in(self, document: OpenDocument, view: View) -> list[Fault]:
        """The known faults lag behind the view, so the text is compared with their snapshot."""
        snapshot, by_path = self._faults.get(document.folder.root, (view.snapshot, {}))
        return diagnostics.for_buffer(
            replace(view, snapshot=snapshot), document.buffer(view), by_path.get(document.path, [])
        )

    async def run(self) -> None:
        server = self._server
        while True:
            await server.has_news.wait()
            await asyncio.sleep(_SETTLING_SECONDS)
            server.has_news.clear()
            folders, server.outdated = server.outdated, set()
            try:
                self._refresh_lenses()
                for folder in folders:
                    await self._publish(folder)
                if server.settings.notify_changes:
                    server.protocol.notify(CHANGED, {})
            except Exception:
                log.exception("Publishing diagnostics failed")

    def _refresh_lenses(self) -> None:
        if self._server.capability("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    async def _publish(self, folder: LiveWorkspace) -> None:
        server, view = self._server, folder.view
        if not view:
            return
        known = self._faults.get(folder.root)
        if not known or known[0] is not view.snapshot:
            by_path = await asyncio.to_thread(_faults_by_path, view.snapshot)
            known = self._faults[folder.root] = view.snapshot, by_path
            self._warn_once(folder.root, view.snapshot)
        is_open = folder.root in server.folders
        current = dict(known[1]) if is_open else {}
        for document in server.documents.values() if is_open else ():
            if document.folder is folder:
                current[document.path] = self.faults_in(document, view)
        published = self._published.setdefault(folder.root, {})
        for path in sorted(current.keys() | published.keys()):
            found = current.get(path, [])
            gist = [(fault.message, fault.span) for fault in found]
            if gist != published.get(path, []):
                published[path] = gist
                self._send(folder, path, found)
                await asyncio.sleep(0)

    def _send(self, folder: LiveWorkspace, path: str, found: list[Fault]) -> None:
        server = self._server
        lines = server.lines_of(folder, path) if found else []
        converted = [
            types.Diagnostic(
                range=server.positions.range(lines, _visible(fault.span, lines)),
                message=prose.printable(fault.message),
                severity=_SEVERITIES[fault.severity],
                code=fault.rule,
                source="reqlens",
            )
            for fault in found
        ]
        uri = server.uri_of(folder, path)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, converted))

    def _warn_once(self, root: Path, snapshot: Snapshot) -> None:
        error = snapshot.contents.config_error
        message = (
            f"{error}. It is ignored until it is mended." if error else nothing_found(snapshot)
        )
        # A client with a status bar shows emptiness there, and not in each unrelated project.
        is_wanted = error or not self._server.settings.notify_changes
        if message and is_wanted and message != self._warnings.get(root):
            self._server.warn(message)
        self._warnings[root] = message


def _faults_by_path(snapshot: Snapshot) -> dict[str, list[Fault]]:
    by_path: dict[str, list[Fault]] = {}
    for fault in diagnostics.at_both_ends(faults(snapshot)):
        by_path.setdefault(fault.path, []).append(fault)
    return by_path


def _visible(span: Span, lines: Sequence[str]) -> Span:
    """A fault with no columns marks its whole line."""
    return (
        span if span.end or span.line >= len(lines) else Span(span.line, 0, len(lines[span.line]))
    )
