"""From the features' plain data to the protocol's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from lsprotocol import types

from reqlens import prose
from reqlens.editor.results import CodeAction, Command, Completion, Lens, Place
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
        lines, span = server.lines_of(folder, edit.path), edit.span
        where = server.positions.range(lines, span)
        where.end = server.positions.range(
            lines, Span(span.line + edit.more_lines, 0, span.end)
        ).end
        is_open = folder.root / edit.path in server.documents
        uses_crlf = is_open and "\r\n" in server.workspace.get_text_document(uri).source
        text = edit.text.replace("\n", "\r\n") if uses_crlf else edit.text
        changes.setdefault(uri, []).append(types.TextEdit(where, text))
    if not server.capability("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(changes=changes)
    opened = {document.uri for document in server.documents.values()}
    versions = {
        uri: server.workspace.get_text_document(uri).version for uri in opened & changes.keys()
    }
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)), own
            )
            for uri, own in changes.items()
        ]
    )


def code_lenses(
    server: Server, folder: LiveWorkspace, found: Iterable[Lens]
) -> list[types.CodeLens]:
    """Each of a row starts a column further on, since Neovim sorts them by that alone."""
    return [
        types.CodeLens(
            types.Range(*[types.Position(line, column)] * 2), command(server, folder, lens.command)
        )
        for line, row in groupby(found, lambda lens: lens.line)
        for column, lens in enumerate(row)
    ]


def markup(server: Server, markdown: str) -> types.MarkupContent:
    if types.MarkupKind.Markdown in (server.capability("text_document.hover.content_format") or ()):
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    return types.MarkupContent(types.MarkupKind.PlainText, prose.plain(markdown))


def code_actions(
    server: Server, folder: LiveWorkspace, found: Iterable[CodeAction], only: Sequence[str] | None
) -> list[types.CodeAction | types.Command]:
    wanted = [action for action in found if only is None or {"", _kind_of(action)} & set(only)]
    if server.capability("text_document.code_action.code_action_literal_support"):
        return [_code_action(server, folder, action) for action in wanted]
    return [
        command(server, folder, replace(action.command, title=action.title))
        for action in wanted
        if action.command and not action.edits
    ]


def _kind_of(action: CodeAction) -> str:
    return "quickfix" if action.is_fix else "refactor"


def _code_action(server: Server, folder: LiveWorkspace, action: CodeAction) -> types.CodeAction:
    return types.CodeAction(
        title=prose.label(action.title),
        kind=_kind_of(action),
        edit=workspace_edit(server, folder, action.edits) if action.edits else None,
        command=command(server, folder, action.command) if action.command else None,
    )


def completions(
    server: Server, lines: Sequence[str], found: list[Completion], kind: types.CompletionItemKind
) -> types.CompletionList:
    where = server.positions.range(lines, found[0].span if found else Span(0, 0, 0))
    has_details = server.capability(
        "text_document.completion.completion_item.label_details_support"
    )
    items = [
        types.CompletionItem(
            label=completion.label,
            label_details=types.CompletionItemLabelDetails(
                detail=f"  {completion.detail}", description=prose.label(completion.note)
            )
            if has_details
            else None,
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
