"""Follows the editor's folders, settings and documents."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from reqlens.lsp import coordinates
from reqlens.lsp.announcing import Announcer
from reqlens.lsp.documents import OpenDocument
from reqlens.lsp.server import Server
from reqlens.text.decoding import unify_line_ends

_SECONDS_TO_FINISH_WRITING = 1.5
"""VS Code waits for two."""


def register(server: Server, announcer: Announcer) -> None:
    _follow_the_workspace(server, announcer)
    _follow_the_documents(server)


def _follow_the_workspace(server: Server, announcer: Announcer) -> None:
    tasks: list[asyncio.Task[None]] = []

    def open_folders() -> None:
        workspace = server.workspace
        server.set_folders(folder.uri for folder in workspace.folders.values())

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.begin()
        server.configure(params.initialization_options)
        if not params.workspace_folders and (uri := server.workspace.root_uri):
            server.workspace.add_folder(types.WorkspaceFolder(uri, "root"))

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        tasks.append(asyncio.create_task(announcer.run()))
        if server.client_watches_files:
            everything = types.DidChangeWatchedFilesRegistrationOptions(
                [types.FileSystemWatcher("**/*")]
            )
            watching = types.Registration(
                "files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, everything
            )
            server.client_register_capability(types.RegistrationParams([watching]))
        open_folders()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        earlier = list(server.folders.values())
        open_folders()
        server.documents.clear()
        for document in server.workspace.text_documents.values():
            _adopt(server, document.uri)
        for folder in earlier:
            server.announce(folder)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        server.configure(params.settings)
        for folder in server.folders.values():
            server.announce(folder)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        server.notice(coordinates.file_of(change.uri) for change in params.changes)

    @server.feature(types.SHUTDOWN)
    async def shutdown(params: None) -> None:
        closing = asyncio.gather(*(folder.close() for folder in server.folders.values()))
        with suppress(TimeoutError):
            await asyncio.wait_for(closing, _SECONDS_TO_FINISH_WRITING)


def _text_of(server: Server, uri: str) -> str:
    return unify_line_ends(server.workspace.get_text_document(uri).source).removeprefix("\ufeff")


def _adopt(server: Server, uri: str) -> None:
    file = coordinates.file_of(uri)
    if file and (located := server.locate(file)):
        folder, path = located
        server.documents[file] = OpenDocument(uri, path, folder, _text_of(server, uri))
        server.announce(folder)


def _follow_the_documents(server: Server) -> None:
    def document_at(uri: str) -> OpenDocument | None:
        file = coordinates.file_of(uri)
        return server.documents.get(file) if file else None

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        _adopt(server, params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if document := document_at(params.text_document.uri):
            document.edit(_text_of(server, document.uri), lambda: server.announce(document.folder))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        server.notice([coordinates.file_of(params.text_document.uri)])
        if document := document_at(params.text_document.uri):
            document.release()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if document := document_at(params.text_document.uri):
            del server.documents[document.folder.root / document.path]
            document.release()
            server.announce(document.folder)
