"""The standard requests. Each reads the latest view, and waits for no update."""

import re

from lsprotocol import types

from reqlens import prose
from reqlens.editor import (
    actions,
    hover,
    id_completion,
    lenses,
    navigation,
    tag_completion,
)
from reqlens.editor.results import Place
from reqlens.edits.buffer import Buffer
from reqlens.lsp import converting, coordinates
from reqlens.lsp.announcing import Announcer
from reqlens.lsp.server import Server
from reqlens.model import Shape, Span

_TRIGGERS = ["[", ",", " ", "-", "(", ">", "@", '"', "'"]
_MAY_BE_A_FIELD = re.compile(r"^[\s*_:-]*[\w -]{1,20}[*_]*:|^\s*(?:[-*+@|]|$)|^\s.*,\s*$")


def register(server: Server, announcer: Announcer) -> None:
    def cursor(buffer: Buffer, position: types.Position) -> tuple[int, int]:
        return position.line, server.positions.column(
            buffer.line(position.line), position.character
        )

    def is_idle_keystroke(params: types.CompletionParams) -> bool:
        """Most spaces are typed in prose or in code, and must not cost a reading of the file."""
        file = coordinates.file_of(params.text_document.uri)
        document = server.documents.get(file) if file else None
        is_typed = params.context and params.context.trigger_character
        if not (is_typed and document and document.folder.view):
            return False
        line = "".join(document.text.split("\n")[params.position.line :][:1])
        before = line[: server.positions.column(line, params.position.character)][:1000]
        indexed = document.folder.view.snapshot.catalog.in_file(document.path)
        is_code = bool(indexed) and indexed[0].shape is Shape.FILE
        return not (id_completion.may_want_id(before) if is_code else _MAY_BE_A_FIELD.match(before))

    @server.feature(
        types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=_TRIGGERS)
    )
    def completion(params: types.CompletionParams) -> types.CompletionList | None:
        if is_idle_keystroke(params) or not (opened := server.opened(params.text_document.uri)):
            return None
        _, view, buffer = opened
        at = cursor(buffer, params.position)
        is_asked = not (params.context and params.context.trigger_character)
        tags = tag_completion.complete(view, buffer, *at)
        ids = id_completion.complete(view, buffer, *at, is_asked=is_asked) if not tags else None
        kind = types.CompletionItemKind.EnumMember if tags else types.CompletionItemKind.Reference
        found = tags or ids
        return converting.completions(server, buffer.lines, found, kind) if found else None

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def on_hover(params: types.HoverParams) -> types.Hover | None:
        if not (opened := server.opened(params.text_document.uri)):
            return None
        _, view, buffer = opened
        if not (found := hover.hover(view, buffer, *cursor(buffer, params.position))):
            return None
        where = server.positions.range(buffer.lines, found.span) if found.span else None
        return types.Hover(converting.markup(server, found.markdown), where)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        if not (opened := server.opened(params.text_document.uri)):
            return []
        document, view, buffer = opened
        found = lenses.lenses(view, buffer, document.pin, server.settings.max_links)
        return converting.code_lenses(server, document.folder, found)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    def code_action(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        if not (opened := server.opened(params.text_document.uri)):
            return []
        document, view, buffer = opened
        faults = announcer.faults_in(document, view)
        lines = range(params.range.start.line, params.range.end.line + 1)
        link_from = view.snapshot.catalog.get(server.link_from)
        is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        found = actions.actions(view, buffer, lines, faults, link_from, is_asked=is_asked)
        return converting.code_actions(server, document.folder, found, params.context.only)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        if not (opened := server.opened(params.text_document.uri)):
            return None
        document, view, buffer = opened
        if not (cited := navigation.cited_at(view, buffer, *cursor(buffer, params.position))):
            return None
        return converting.locations(server, document.folder, [Place(cited[0].path, cited[0].span)])

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    def references(params: types.ReferenceParams) -> list[types.Location] | None:
        if not (opened := server.opened(params.text_document.uri)):
            return None
        document, view, buffer = opened
        at, with_definition = cursor(buffer, params.position), params.context.include_declaration
        found = navigation.references(view, buffer, *at, with_definition=with_definition)
        return converting.locations(server, document.folder, found) or None

    @server.feature(types.WORKSPACE_SYMBOL)
    def symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return [
            types.SymbolInformation(
                name=prose.label(prose.shortened(item.caption, 120)),
                kind=types.SymbolKind.Key,
                location=converting.locations(
                    server, folder, [Place(item.path, Span(item.line, 0, 0))]
                )[0],
                container_name=item.kind.value,
            )
            for folder in server.folders.values()
            if folder.view
            for item in navigation.symbols(folder.view.snapshot.catalog, params.query)
        ]
