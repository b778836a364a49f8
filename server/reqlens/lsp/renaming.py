"""Renames an item's id. Unlike the other requests it waits, since no citation may be missed."""

from functools import partial
from itertools import chain

from lsprotocol import types

from reqlens.editor import navigation
from reqlens.lsp import converting, editing
from reqlens.lsp.server import Server
from reqlens.model import Artifact, Span
from reqlens.service import renaming
from reqlens.service.live import LiveWorkspace

type Params = types.PrepareRenameParams | types.RenameParams


def register(server: Server) -> None:
    async def item_at(params: Params) -> tuple[LiveWorkspace, Artifact, types.Range] | None:
        """None for anything but an id, which leaves the name to the language's own server."""
        if opened := server.opened(params.text_document.uri):
            for document in server.documents.values():
                document.flush()
            await opened[0].folder.change(lambda workspace: None)
        if not (opened := server.opened(params.text_document.uri)):
            return None
        (document, view, buffer), line = opened, params.position.line
        column = server.positions.column(buffer.line(line), params.position.character)
        found: tuple[Artifact, Span] | None = navigation.cited_at(view, buffer, line, column)
        own = navigation.defined_at(buffer, line)
        if (
            not found
            and own
            and not own.unit_kind
            and own.span.end
            and own.span.holds(line, column)
        ):
            found = view.snapshot.catalog.counterpart(own) or own, own.span
        if not found or found[0].unit_kind:
            return None
        renaming.check_renamable(view.snapshot, found[0])
        return document.folder, found[0], server.positions.range(buffer.lines, found[1])

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        with editing.refusals():
            found = await item_at(params)
        return types.PrepareRenamePlaceholder(found[2], found[1].name) if found else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        with editing.refusals():
            if not (found := await item_at(params)):
                return None
            folder, item, _ = found
            snapshot, read = (
                editing.view_of(folder).snapshot,
                partial(editing.buffer_of, server, folder),
            )
            stored = await folder.change(lambda workspace: workspace.stored)
            edits = renaming.plan(snapshot, stored, item, params.new_name.strip(), read).edits
        return converting.workspace_edit(server, folder, chain.from_iterable(edits.values()))
