"""`workspace/executeCommand`. Each command takes one object as its argument."""

import inspect
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reqlens.errors import ReqlensError
from reqlens.features import listing, marking, prose, review, saving, tagging
from reqlens.features.listing import Json
from reqlens.features.results import Edit, Place, Verb
from reqlens.features.view import Buffer, View
from reqlens.index import lookup
from reqlens.lsp import converting, coordinates
from reqlens.lsp.session import Session
from reqlens.lsp.state import Server
from reqlens.model import Artifact, Shape
from reqlens.trace.link import Link, State, pair_of
from reqlens.workspace import Workspace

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
        parts = await self._query(given, listing.status)
        total: Json = {"folders": len(parts)}
        for key in ("artifacts", "links"):
            total[key] = dict(sum((Counter(part[key]) for part in parts), Counter[str]()))
        for key in ("stale", "dangling", "missing"):
            total[key] = sum(part[key] for part in parts)
        messages = await self._query(given, lambda view: listing.nothing_found(view.snapshot))
        return total | {"message": " ".join(messages) if all(messages) else ""}

    async def links(self, given: Argument) -> _Plain:
        return await self._listed(given, lambda view: listing.links(view, given.top or 0))

    async def next(self, given: Argument) -> _Plain:
        found = await self._listed(
            given, lambda v: v.suggestions.questions(given.count) if v.suggestions else []
        )
        return _Plain(found[: given.count])

    async def overview(self, given: Argument) -> _Plain:
        return _Plain(await self._query(given, review.overview))

    async def question(self, given: Argument) -> Json:
        skipped = {pair_of(*pair) for pair in given.skip}
        first = pair_of(given.source, given.target)

        def ask(view: View) -> Json:
            question = review.next_question(view, skipped, first)
            return {
                "root": view.snapshot.contents.root.as_uri(),
                "question": review.question_json(question) if question else None,
                "missing": listing.status(view)["missing"],
            }

        found = await self._query(given, ask)
        return next((part for part in found if part["question"]), {"question": None, "missing": 0})

    async def partners(self, given: Argument) -> Json:
        """An artifact, given by id or by place, and those that it could be linked to."""
        located = self._server.locate(coordinates.file_of(given.uri))
        session = located[0] if located else await self._session(given, given.id)

        def list_them(view: View) -> Json:
            typed = f"{located[1]}:{given.line + 1}" if located else given.id
            if located and not lookup.matches(view.snapshot.catalog, typed):
                raise ReqlensError("There is no requirement, work item or code at the cursor.")
            artifact = lookup.find(view.snapshot.catalog, typed)
            return {
                "root": session.root.as_uri(),
                "artifact": listing.artifact_json(artifact),
                "partners": _Plain(map(listing.artifact_json, review.partners(view, artifact))),
            }

        return await session.query(list_them)

    # Decisions

    async def accept(self, given: Argument) -> Json:
        return await self._decide(given, is_linked=True)

    async def reject(self, given: Argument) -> Json:
        return await self._decide(given, is_linked=False)

    async def undo(self, given: Argument) -> Json:
        latest = [
            (await s.change(lambda w: w.undoable(given.action)), s) for s in self._sessions(given)
        ]
        _, session = max(latest, key=lambda found: found[0].time if found[0] else "")
        action = await session.change(lambda workspace: workspace.undo(given.action))
        return {"undone": [listing.decision_text(decision) for decision in action.decisions]}

    async def repoint(self, given: Argument) -> None:
        def move(workspace: Workspace) -> bool:
            snapshot = workspace.snapshot
            found = [p for p in snapshot.matrix.dangling if p.ruling.id == given.decision]
            if found:
                workspace.repoint(
                    found, lookup.find(snapshot.catalog, given.to) if given.to else None
                )
            return bool(found)

        if not any([await session.change(move) for session in self._sessions(given)]):
            raise ReqlensError("That link is no longer dangling.")

    async def dismiss_tags(self, given: Argument) -> None:
        session = await self._session(given, given.id)
        await session.change(
            lambda w: w.dismiss(lookup.find(w.snapshot.catalog, given.id), given.tags)
        )

    # The editor

    async def open(self, given: Argument) -> None:
        session = await self._session(given, given.id)
        artifact = lookup.find(self._view(session).snapshot.catalog, given.id)
        [place] = converting.locations(self._server, session, [Place(artifact.path, artifact.span)])
        window = self._server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            shown = types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
            self._server.window_show_document(shown)
        else:
            self._server.warn(f"{artifact.label} is at {artifact.location}", types.MessageType.Info)

    def fold(self, given: Argument) -> None:
        for document in self._server.documents.values():
            document.layout.unfolded ^= {given.id}
            self._server.announce(document.session)

    def refresh(self, given: Argument) -> None:
        for document in self._server.documents.values():
            document.layout.is_held = False
            self._server.announce(document.session)

    def start_link(self, given: Argument) -> None:
        self._server.link_from = given.id
        message = (
            f"Now go to the other end, and choose the code action that links it to {given.id}."
        )
        self._server.warn(message, types.MessageType.Info)

    async def add_tags(self, given: Argument) -> None:
        session = self._sessions(given)[0]
        view, buffer = self._view(session), self._buffer(session, given.path)
        for item in (item for item in buffer.file.artifacts if item.name == given.name):
            if tags := [t for t in given.tags if t not in {tag.name for tag in item.tags}]:
                await self._apply(session, tagging.addition(view, buffer, item, tags))
            return
        raise ReqlensError(f"{given.path} no longer holds {given.name}.")

    # Shared steps

    async def _decide(self, given: Argument, *, is_linked: bool) -> Json:
        server = self._server
        for document in server.documents.values():
            document.flush()  # the decision is about the text that the user sees
            document.layout.is_held = bool(document.layout.shown)
        session = await self._session(given, given.source, given.target)

        def record(workspace: Workspace) -> tuple[Json, Artifact, Artifact, bool]:
            first, second = (
                lookup.find(workspace.snapshot.catalog, end) for end in (given.source, given.target)
            )
            action = workspace.decide([(first, second, is_linked)])
            link = workspace.snapshot.matrix.between(first, second)
            assert link
            result = listing.link_json(link) | {"action": action.id if action else None}
            return result, link.source, link.target, bool(action) and link.state is State.ACCEPTED

        result, item, unit, is_new = await session.change(record)
        server.link_from = ""
        wants_marker = is_new and given.marker and server.settings.write_markers
        if wants_marker and unit.shape is not Shape.ITEM:
            buffer, snapshot = self._buffer(session, unit.path), self._view(session).snapshot
            for draft in (draft for draft in buffer.file.artifacts if draft.id == unit.id):
                if edit := marking.marker_edit(snapshot, buffer, draft, item):
                    await self._apply(session, edit)
        return result

    async def _apply(self, session: Session, edit: Edit) -> None:
        changes = converting.workspace_edit(self._server, session, [edit])
        await self._server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(changes))

    def _buffer(self, session: Session, path: str) -> Buffer:
        view = self._view(session)
        if document := self._server.documents.get(session.root / path):
            return document.buffer(view)
        if path not in view.snapshot.catalog.files:
            raise ReqlensError(f"{path} is not one of the workspace's files.")
        return saving.buffer_from_disk(view.snapshot.contents, path)

    def _view(self, session: Session) -> View:
        if not session.view:
            raise ReqlensError("The workspace is still being read.")
        return session.view

    def _sessions(self, given: Argument) -> list[Session]:
        root = coordinates.file_of(given.root) if given.root else None
        found = [
            session for session in self._server.sessions.values() if root in (None, session.root)
        ]
        if not found:
            raise ReqlensError(f"{root} is not open." if root else "No folder is open.")
        return found

    async def _session(self, given: Argument, *ids: str) -> Session:
        """The one folder that has the artifacts."""
        sessions = self._sessions(given)

        def has_them(workspace: Workspace) -> bool:
            return all(lookup.matches(workspace.snapshot.catalog, id_) for id_ in ids)

        holders = [s for s in sessions if await s.change(has_them)] if sessions[1:] else sessions
        if holders[1:]:
            raise ReqlensError(f"Several folders have {' and '.join(ids)}; name one with `root`.")
        return (holders or sessions)[0]

    async def _query(self, given: Argument, job: Callable[[View], Result]) -> list[Result]:
        return [await session.query(job) for session in self._sessions(given)]

    async def _listed(self, given: Argument, job: Callable[[View], list[Link]]) -> _Plain:
        parts = await self._query(given, lambda view: [listing.link_json(x) for x in job(view)])
        return _Plain(link for part in parts for link in part)
