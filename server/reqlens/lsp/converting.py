"""From the features' plain data to the protocol's."""

from collections.abc import Iterable, Sequence

from lsprotocol import types

from reqlens import prose
from reqlens.editor.results import CodeAction, Command, Completion, Place
from reqlens.edits.buffer import Edit
from reqlens.lsp.server import Server
from reqlens.model import Span
from reqlens.service.live import LiveWorkspace


def command(server: Server, folder: LiveWorkspace, given: Command) -> types.Command:
    argument = given.argument
    if len(server.folders) > 1:
        argument = argument | {"root": folder.root.as_uri()}
    return types.Command(
        title=prose.label(given.title), command=given.verb.value, arguments=[argument]
    )


def workspace_edit(
    server: Server, folder: LiveWorkspace, edits: Iterable[Edit]
) -> types.WorkspaceEdit:
    changes: dict[str, list[types.TextEdit]] = {}
    for edit in edits:
        uri = server.uri_of(folder, edit.path)
        where = server.positions.range(server.lines_of(folder, edit.path), edit.span)
        is_open = folder.root / edit.path in server.documents
        uses_crlf = is_open and "\r\n" in server.workspace.get_text_document(uri).source
        text = edit.text.replace("\n", "\r\n") if uses_crlf else edit.text
        changes.setdefault(uri, []).append(types.TextEdit(where, text))
    return types.WorkspaceEdit(changes=changes)


def code_action(server: Server, folder: LiveWorkspace, action: CodeAction) -> types.CodeAction:
    return types.CodeAction(
        title=prose.label(action.title),
        kind=types.CodeActionKind.QuickFix if action.is_fix else types.CodeActionKind.Refactor,
        edit=workspace_edit(server, folder, action.edits) if action.edits else None,
        command=command(server, folder, action.command) if action.command else None,
    )


def completions(
    server: Server, lines: Sequence[str], found: list[Completion], kind: types.CompletionItemKind
) -> types.CompletionList:
    where = server.positions.range(lines, found[0].span if found else Span(0, 0, 0))
    items = [
        types.CompletionItem(
            label=completion.label,
            label_details=types.CompletionItemLabelDetails(
                detail=f"  {completion.detail}", description=prose.label(completion.note)
            ),
            kind=kind,
            detail=" · ".join(filter(None, (completion.detail, completion.note))),
            sort_text=f"{rank:04}",
            filter_text=completion.filter_text or None,
            text_edit=types.TextEdit(where, completion.text),
        )
        for rank, completion in enumerate(found)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def locations(
    server: Server, folder: LiveWorkspace, places: Sequence[Place]
) -> list[types.Location]:
    lines = {path: server.lines_of(folder, path) for path in {p.path for p in places if p.span.end}}
    return [
        types.Location(
            server.uri_of(folder, place.path),
            server.positions.range(lines.get(place.path, []), place.span),
        )
        for place in places
    ]
