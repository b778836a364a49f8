"""`workspace/executeCommand`. Each command takes one object as its argument."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Annotated, Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reqlens import schema
from reqlens.editor.lenses import Pin
from reqlens.editor.results import Place, Verb
from reqlens.edits import tags
from reqlens.edits.buffer import Edit
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.lsp import converting, coordinates, editing
from reqlens.lsp.server import Server
from reqlens.schema import Json
from reqlens.service import deciding, queries, recalling, review, sheets
from reqlens.service.live import LiveWorkspace
from reqlens.service.view import View
from reqlens.service.workspace import Workspace
from reqlens.trace.link import Link, State, pair_of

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
    skip: tuple[tuple[str, str] | str, ...] = ()
    """Pairs for a question, and requirements for a sheet."""
    scope: str = ""
    ticked: tuple[str, ...] = ()
    search: str = ""
    accept: tuple[tuple[str, str], ...] = ()
    reject: tuple[tuple[str, str], ...] = ()
    versions: dict[str, str] = {}
    row: str = ""
    partners: tuple[str, ...] = ()
    """With `row`, the place of the lens that was clicked."""
    marker: bool = True


class _Plain(list[Json]):
    """Already JSON, so that pygls need not walk through tens of thousands of links."""


class Commands:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._markers: dict[str, list[Edit]] = {}
        """By action, those that it wrote."""
        server.protocol._converter.register_unstructure_hook(_Plain, lambda plain: plain)
        for verb in Verb:
            server.command(verb.value)(self._handler(getattr(self, verb.name.lower())))

    def _handler(self, method: Callable[[Argument], Any]) -> Callable[..., Awaitable[Any]]:
        async def handle(*arguments: Any) -> Any:
            try:
                with editing.refusals():
                    result = method(msgspec.convert((arguments or [{}])[0] or {}, Argument))
                    return await result if inspect.isawaitable(result) else result
            except msgspec.ValidationError as error:
                raise JsonRpcException(str(error), types.ErrorCodes.InvalidParams) from error

        return handle

    # Queries

    async def status(self, given: Argument) -> Json:
        return schema.status_json(await self._query(given, queries.summary, may_recall=True))

    async def links(self, given: Argument) -> _Plain:
        return await self._listed(given, lambda view: queries.links(view, given.top or 0))

    async def next(self, given: Argument) -> _Plain:
        may_recall = given.count in recalling.QUESTION_COUNTS
        found = await self._listed(given, lambda v: v.questions(given.count), may_recall=may_recall)
        return _Plain(found[: given.count])

    async def overview(self, given: Argument) -> _Plain:
        def draw(view: View) -> Json:
            return _root_of(view) | schema.overview_json(review.overview(view))

        return _Plain(await self._query(given, draw, may_recall=True))

    async def question(self, given: Argument) -> Json:
        skipped = {pair_of(*pair) for pair in given.skip if isinstance(pair, tuple)}
        first = pair_of(given.source, given.target)

        def ask(view: View) -> Json:
            question = review.next_question(view, skipped, first)
            asked = schema.question_json(question) if question else None
            return _root_of(view) | {"question": asked, "missing": view.missing}

        found = await self._query(given, ask)
        return next((part for part in found if part["question"]), found[0])

    async def candidates(self, given: Argument) -> Json:
        skipped = {id_ for id_ in given.skip if isinstance(id_, str)}
        request = sheets.Request(given.id, given.scope, skipped, given.ticked, given.search)
        folders = [await self._folder(given, given.id)] if given.id else self._folders(given)
        found = [
            await folder.query(lambda v: _root_of(v) | schema.sheet_json(sheets.sheet(v, request)))
            for folder in folders
        ]
        return next((part for part in found if part["requirement"]), found[0])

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
        decided = await self._decide(given, [(given.source, given.target, True)])
        return schema.link_json(decided.links[0]) | _action_of(decided)

    async def reject(self, given: Argument) -> Json:
        decided = await self._decide(given, [(given.source, given.target, False)])
        return schema.link_json(decided.links[0]) | _action_of(decided)

    async def decide(self, given: Argument) -> Json:
        answers = [(*p, True) for p in given.accept] + [(*p, False) for p in given.reject]
        return _action_of(await self._decide(given, answers, are_open=bool(given.versions)))

    async def undo(self, given: Argument) -> Json:
        find = partial(deciding.undoable, action_id=given.action)
        latest = [(await folder.change(find), folder) for folder in self._folders(given)]
        _, folder = max(latest, key=lambda found: found[0].time if found[0] else "")
        action = await folder.change(lambda workspace: deciding.undo(workspace, given.action))
        for marker in reversed(self._markers.pop(action.id, [])):
            edit = marker.taken_back(editing.buffer_of(self._server, folder, marker.path))
            await self._edit_markers(folder, [edit] if edit else [])
        return schema.undone_json(action)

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
        action = await folder.change(
            lambda w: deciding.dismiss_tags(
                w, lookup.find(w.snapshot.catalog, given.id), given.tags
            )
        )
        if action:
            self._pin(given.id, Pin(given.id, action=action.id, tag=given.tags[0]))

    # The editor

    async def open(self, given: Argument) -> None:
        folder = await self._folder(given, given.id)
        artifact = lookup.find(editing.view_of(folder).snapshot.catalog, given.id)
        [place] = converting.locations(self._server, folder, [Place(artifact.path, artifact.span)])
        if self._server.capability("window.show_document.support"):
            shown = types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
            self._server.window_show_document(shown)
        else:
            self._server.warn(f"{artifact.label} is at {artifact.location}", types.MessageType.Info)

    def show(self, given: Argument) -> None:
        """Turns a row of lenses to some links, or without any back to its usual ones."""
        self._pin(given.row, Pin(given.row, given.partners) if given.partners else Pin())

    def start_link(self, given: Argument) -> None:
        self._server.link_from = given.id
        message = (
            f"Now go to the other end, and choose the code action that links it to {given.id}."
        )
        self._server.warn(message, types.MessageType.Info)

    async def add_tags(self, given: Argument) -> None:
        folder = self._folders(given)[0]
        view, buffer = editing.view_of(folder), editing.buffer_of(self._server, folder, given.path)
        for item in (item for item in buffer.file.artifacts if item.name == given.name):
            if new := [t for t in given.tags if t not in {tag.name for tag in item.tags}]:
                edit = tags.addition(view.snapshot.catalog, buffer, item, new)
                await editing.apply(self._server, folder, [edit])
            return
        raise ReqlensError(f"{given.path} no longer holds {given.name}.")

    # Shared steps

    async def _decide(
        self, given: Argument, answers: Sequence[tuple[str, str, bool]], *, are_open: bool = False
    ) -> deciding.Decided:
        server = self._server
        self._pin(given.row, Pin(given.row, given.partners))
        for document in server.documents.values():
            document.flush()  # the decision is about the text that the user sees
        folder = await self._folder(given, *(end for answer in answers for end in answer[:2]))
        decided = await folder.change(
            lambda w: deciding.decide_as_seen(w, answers, given.versions, are_open=are_open)
        )
        server.link_from = ""
        if decided.caveat:
            server.warn(decided.caveat)
        if decided.action:
            self._pin(given.row, Pin(given.row, given.partners, decided.action.id))
            if given.marker and server.settings.write_markers:
                snapshot, read = (
                    editing.view_of(folder).snapshot,
                    partial(editing.buffer_of, server, folder),
                )
                accepted = (link for link in decided.links if link.state is State.ACCEPTED)
                edits = [edit for x in accepted if (edit := deciding.marker_for(snapshot, x, read))]
                if await self._edit_markers(folder, edits):
                    self._markers[decided.action.id] = edits
        return decided

    async def _edit_markers(self, folder: LiveWorkspace, edits: Sequence[Edit]) -> bool:
        """The decision stands even if the editor refuses."""
        try:
            if edits:
                await editing.apply(self._server, folder, edits)
        except ReqlensError as error:
            self._server.warn(str(error))
            return False
        return True

    def _pin(self, row: str, pin: Pin) -> None:
        for document in self._server.documents.values() if row else ():
            view = document.folder.view
            if view and (found := view.snapshot.catalog.get(row)) and found.path == document.path:
                document.pin = pin
                self._server.announce(document.folder)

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

    async def _query[Result](
        self, given: Argument, job: Callable[[View], Result], *, may_recall: bool = False
    ) -> list[Result]:
        return [await folder.query(job, may_recall=may_recall) for folder in self._folders(given)]

    async def _listed(
        self, given: Argument, job: Callable[[View], list[Link]], *, may_recall: bool = False
    ) -> _Plain:
        def listed(view: View) -> list[Json]:
            return [schema.link_json(link) for link in job(view)]

        parts = await self._query(given, listed, may_recall=may_recall)
        return _Plain(link for part in parts for link in part)


def _root_of(view: View) -> Json:
    root = view.snapshot.contents.root
    return {"root": root.as_uri(), "folder": root.name}


def _action_of(decided: deciding.Decided) -> Json:
    return {"action": decided.action.id if decided.action else None}
