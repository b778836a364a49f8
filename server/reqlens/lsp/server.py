"""Starts the server, and follows the editor's folders, settings and documents."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from typing import BinaryIO, NoReturn

from lsprotocol import types

from reqlens.lsp import coordinates, requests, runtime
from reqlens.lsp.announcing import Announcer
from reqlens.lsp.commands import Commands
from reqlens.lsp.documents import Document
from reqlens.lsp.state import Server
from reqlens.text.decoding import unify_line_ends

_SECONDS_TO_FINISH_WRITING = 3


def serve() -> NoReturn:
    requests_in, replies = _claim_standard_input(), _claim_standard_output()
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)
    runtime.tune()
    coordinates.split_lines_as_editors_do()
    server = Server()
    announcer = Announcer(server)
    _follow_the_workspace(server, announcer)
    _follow_the_documents(server)
    requests.register(server, announcer)
    Commands(server)
    server.feature(types.EXIT)(lambda *_: os._exit(0 if server.protocol._shutdown else 1))
    server.start_io(requests_in, replies)
    os._exit(0)  # the editor has gone; background work must not keep the process alive


def _claim_standard_input() -> BinaryIO:
    """On Windows, a library that is being loaded waits for any pending read of descriptor 0."""
    stream = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return stream


def _claim_standard_output() -> BinaryIO:
    """One stray `print`, here or in a worker, would otherwise corrupt the protocol."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return replies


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
        earlier = list(server.sessions.values())
        open_folders()
        server.documents.clear()
        for document in server.workspace.text_documents.values():
            _adopt(server, document.uri)
        for session in earlier:
            server.announce(session)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        server.configure(params.settings)
        for session in server.sessions.values():
            server.announce(session)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        server.notice(coordinates.file_of(change.uri) for change in params.changes)

    @server.feature(types.SHUTDOWN)
    async def shutdown(params: None) -> None:
        closing = asyncio.gather(*(session.close() for session in server.sessions.values()))
        with suppress(TimeoutError):
            await asyncio.wait_for(closing, _SECONDS_TO_FINISH_WRITING)


def _text_of(server: Server, uri: str) -> str:
    return unify_line_ends(server.workspace.get_text_document(uri).source).removeprefix("\ufeff")


def _adopt(server: Server, uri: str) -> None:
    file = coordinates.file_of(uri)
    if file and (located := server.locate(file)):
        session, path = located
        server.documents[file] = Document(uri, path, session, _text_of(server, uri))
        server.announce(session)


def _follow_the_documents(server: Server) -> None:
    def document_at(uri: str) -> Document | None:
        file = coordinates.file_of(uri)
        return server.documents.get(file) if file else None

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        _adopt(server, params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if document := document_at(params.text_document.uri):
            document.edit(_text_of(server, document.uri), lambda: server.announce(document.session))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        server.notice([coordinates.file_of(params.text_document.uri)])
        if document := document_at(params.text_document.uri):
            document.layout.is_held = False
            document.release()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if document := document_at(params.text_document.uri):
            del server.documents[document.session.root / document.path]
            document.release()
            server.announce(document.session)
