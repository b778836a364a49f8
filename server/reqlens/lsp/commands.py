"""`workspace/executeCommand`. Each command takes one object as its argument."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reqlens import prose, schema
from reqlens.editor.results import Place, Verb
from reqlens.edits import disk, tags
from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.lsp import converting, coordinates
from reqlens.lsp.server import Server
from reqlens.schema import Json
from reqlens.service import deciding, queries, review
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View
from reqlens.service.workspace import Workspace
from reqlens.trace.link import Link, State, pair_of

Result = TypeVar("Result")
Count = Annotated[int, msgspec.Meta(ge=0, le=100_000)]


class Argument(msgspec.Struct):
    root: str = ""
    """The folder's URI. Without it, queries cover all folders and ids are looked for in each."""
    source: str = ""
    target: str = ""
    id: str = ""
    action: str = ""
    decision: str = ""
    to: str = ""
    path: str = ""
    name: str = ""
    uri: str = ""
    line: Count = 0
    top: Count | None = 0
    count: Count = 1
    tags: tuple[str, ...] = ()
    skip: tuple[tuple[str, str], ...] = ()
    marker: bool = True


class _Plain(list[Json]):
    """Already JSON, so that pygls need not walk through tens of thousands of links."""


class Commands:
    def __init__(self, server: Server) -> None:
        self._server = server
        server.protocol._converter.register_unstructure_hook(_Plain, lambda plain: plain)
        for verb in Verb:
            server.command(verb.value)(self._handler(getattr(self, verb.name.lower())))

    def _handler(self, method: Callable[[Argument], Any]) -> Callable[..., Awaitable[Any]]:
        async def handle(*arguments: Any) -> Any:
            try:
                result = method(msgspec.convert((arguments or [{}])[0] or {}, Argument))
                return await result if inspect.isawaitable(result) else result
            except msgspec.ValidationError as error:
                raise JsonRpcException(str(error), types.ErrorCodes.InvalidParams) from error
            except ReqlensError as error:
                code = types.LSPErrorCodes.RequestFailed
                raise JsonRpcException(prose.label(str(error)), code) from error

        return handle

    # Queries

    async def status(self, given: Argument) -> Json:
        return schema.status_json(await self._query(given, queries.summary))

    async def links(self, given: Argument) -> _Plain:
        return await self._listed(given, lambda view: queries.links(view, given.top or 0))

    async def next(self, given: Argument) -> _Plain:
        found = await self._listed(given, lambda view: view.questions(given.count))
        return _Plain(found[: given.count])

    async def overview(self, given: Argument) -> _Plain:
        def draw(view: View) -> Json:
            return _root_of(view) | schema.overview_json(review.overview(view))

        return _Plain(await self._query(given, draw))

    async def question(self, given: Argument) -> Json:
        skipped = {pair_of(*pair) for pair in given.skip}
        first = pair_of(given.source, given.target)

        def ask(view: View) -> Json:
            question = review.next_question(view, skipped, first)
            asked = schema.question_json(question) if question else None
            return _root_of(view) | {"question": asked, "missing": view.missing}

        found = await self._query(given, ask)
        return next((part for part in found if part["question"]), {"question": None, "missing": 0})

    async def partners(self, given: Argument) -> Json:
        """An artifact, given by id or by place, and those that it could be linked to."""
        located = self._server.locate(coordinates.file_of(given.uri))
        folder = located[0] if located else await self._folder(given, given.id)

        def list_them(view: View) -> Json:
            typed = f"{located[1]}:{given.line + 1}" if located else given.id
            if located and not lookup.matches(view.snapshot.catalog, typed):
                raise ReqlensError("There is no requirement, work item or code at the cursor.")
            artifact = lookup.find(view.snapshot.catalog, typed)
            return _root_of(view) | {
                "artifact": schema.artifact_json(artifact),
                "partners": _Plain(map(schema.artifact_json, queries.partners(view, artifact))),
            }

        return await folder.query(list_them)

    # Decisions

    async def accept(self, given: Argument) -> Json:
        return await self._decide(given, is_linked=True)

    async def reject(self, given: Argument) -> Json:
        return await self._decide(given, is_linked=False)

    async def undo(self, given: Argument) -> Json:
        find = partial(deciding.undoable, action_id=given.action)
        latest = [(await folder.change(find), folder) for folder in self._folders(given)]
        _, folder = max(latest, key=lambda found: found[0].time if found[0] else "")
        return schema.undone_json(await folder.change(lambda w: deciding.undo(w, given.action)))

    async def repoint(self, given: Argument) -> None:
        def move(workspace: Workspace) -> bool:
            snapshot = workspace.snapshot
            found = [p for p in snapshot.matrix.dangling if p.ruling.id == given.decision]
            if found:
                to = lookup.find(snapshot.catalog, given.to) if given.to else None
                deciding.repoint(workspace, found, to)
            return bool(found)

        if not any([await folder.change(move) for folder in self._folders(given)]):
            raise ReqlensError("That link is no longer dangling.")

    async def dismiss_tags(self, given: Argument) -> None:
        folder = await self._folder(given, given.id)
        await folder.change(
            lambda w: deciding.dismiss_tags(
                w, lookup.find(w.snapshot.catalog, given.id), given.tags
            )
        )

    # The editor

    async def open(self, given: Argument) -> None:
        folder = await self._folder(given, given.id)
        artifact = lookup.find(self._view(folder).snapshot.catalog, given.id)
        [place] = converting.locations(self._server, folder, [Place(artifact.path, artifact.span)])
        window = self._server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            shown = types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
            self._server.window_show_document(shown)
        else:
            self._server.warn(f"{artifact.label} is at {artifact.location}", types.MessageType.Info)

    def fold(self, given: Argument) -> None:
        for document in self._server.documents.values():
            document.toggle_fold(given.id)
            self._server.announce(document.folder)

    def refresh(self, given: Argument) -> None:
        for document in self._server.documents.values():
            document.release_lenses()
            self._server.announce(document.folder)

    def start_link(self, given: Argument) -> None:
        self._server.link_from = given.id
        message = (
            f"Now go to the other end, and choose the code action that links it to {given.id}."
        )
        self._server.warn(message, types.MessageType.Info)

    async def add_tags(self, given: Argument) -> None:
        folder = self._folders(given)[0]
        view, buffer = self._view(folder), self._buffer(folder, given.path)
        for item in (item for item in buffer.file.artifacts if item.name == given.name):
            if new := [t for t in given.tags if t not in {tag.name for tag in item.tags}]:
                await self._apply(folder, tags.addition(view.snapshot.catalog, buffer, item, new))
            return
        raise ReqlensError(f"{given.path} no longer holds {given.name}.")

    # Shared steps

    async def _decide(self, given: Argument, *, is_linked: bool) -> Json:
        server = self._server
        for document in server.documents.values():
            view = document.folder.view
            ends = map(view.snapshot.catalog.get, (given.source, given.target)) if view else ()
            if view and any(end and end.path == document.path for end in ends):
                document.hold_lenses(view, server.settings.max_links)
            document.flush()  # the decision is about the text that the user sees
        folder = await self._folder(given, given.source, given.target)

        def record(workspace: Workspace) -> deciding.Decided:
            ends = (
                lookup.find(workspace.snapshot.catalog, x) for x in (given.source, given.target)
            )
            return deciding.decide_pair(workspace, *ends, is_linked=is_linked)

        decided = await folder.change(record)
        link, action = decided.link, decided.action
        server.link_from = ""
        if decided.caveat:
            server.warn(decided.caveat)
        if (
            action
            and link.state is State.ACCEPTED
            and given.marker
            and server.settings.write_markers
        ):
            snapshot = self._view(folder).snapshot
            if edit := deciding.marker_for(snapshot, link, partial(self._buffer, folder)):
                await self._apply(folder, edit)
        return schema.link_json(link) | {"action": action.id if action else None}

    async def _apply(self, folder: LiveWorkspace, edit: Edit) -> None:
        changes = converting.workspace_edit(self._server, folder, [edit])
        await self._server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(changes))

    def _buffer(self, folder: LiveWorkspace, path: str) -> Buffer:
        view = self._view(folder)
        if document := self._server.documents.get(folder.root / path):
            return document.buffer(view)
        if path not in view.snapshot.catalog.files:
            raise ReqlensError(f"{path} is not one of the workspace's files.")
        return disk.read(view.snapshot.contents, path)

    def _view(self, folder: LiveWorkspace) -> View:
        if not folder.view:
            raise ReqlensError("The workspace is still being read.")
        return folder.view

    def _folders(self, given: Argument) -> list[LiveWorkspace]:
        root = coordinates.file_of(given.root) if given.root else None
        found = [folder for folder in self._server.folders.values() if root in (None, folder.root)]
        if not found:
            raise ReqlensError(f"{root} is not open." if root else "No folder is open.")
        return found

    async def _folder(self, given: Argument, *ids: str) -> LiveWorkspace:
        """The one folder that has the artifacts."""
        folders = self._folders(given)

        def has_them(workspace: Workspace) -> bool:
            return all(lookup.matches(workspace.snapshot.catalog, id_) for id_ in ids)

        holders = [s for s in folders if await s.change(has_them)] if folders[1:] else folders
        if holders[1:]:
            raise ReqlensError(f"Several folders have {' and '.join(ids)}; name one with `root`.")
        return (holders or folders)[0]

    async def _query(self, given: Argument, job: Callable[[View], Result]) -> list[Result]:
        return [await folder.query(job) for folder in self._folders(given)]

    async def _listed(self, given: Argument, job: Callable[[View], list[Link]]) -> _Plain:
        parts = await self._query(given, lambda view: [schema.link_json(x) for x in job(view)])
        return _Plain(link for part in parts for link in part)


def _root_of(view: View) -> Json:
    return {"root": view.snapshot.contents.root.as_uri()}
