"""Reads and edits files through the editor."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reqlens import prose
from reqlens.edits import disk
from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.lsp import converting
from reqlens.lsp.server import Server
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View


def view_of(folder: LiveWorkspace) -> View:
    if not folder.view:
        raise ReqlensError("The workspace is still being read.")
    return folder.view


def buffer_of(server: Server, folder: LiveWorkspace, path: str) -> Buffer:
    view = view_of(folder)
    if document := server.documents.get(folder.root / path):
        return document.buffer(view)
    if path not in view.snapshot.catalog.files:
        raise ReqlensError(f"{path} is not one of the workspace's files.")
    return disk.read(view.snapshot.contents, path)


async def apply(server: Server, folder: LiveWorkspace, edits: Sequence[Edit]) -> None:
    paths = ", ".join(dict.fromkeys(edit.path for edit in edits))
    if not server.capability("workspace.apply_edit"):
        raise ReqlensError(f"This editor takes no edits from a server, so {paths} was left alone.")
    params = types.ApplyWorkspaceEditParams(converting.workspace_edit(server, folder, edits))
    reply = await server.workspace_apply_edit_async(params)
    if not reply.applied:
        raise ReqlensError(
            f"The editor did not change {paths}: {reply.failure_reason or 'it gave no reason'}."
        )


@contextmanager
def refusals() -> Iterator[None]:
    """Gives the client a message that is meant for its user."""
    try:
        yield
    except ReqlensError as error:
        raise JsonRpcException(prose.label(str(error)), types.LSPErrorCodes.RequestFailed) from None
