"""Completes ids in comments and link fields, the likeliest first."""

import re

from reqlens import prose
from reqlens.editor.results import Completion
from reqlens.edits.buffer import Buffer
from reqlens.edits.markers import citable_name
from reqlens.model import Artifact, Shape, Span
from reqlens.service.view import View
from reqlens.trace.levels import traced_items

_OFFERED = 100
_RANKED = 20
_TYPED = re.compile(r"(?<![\w.~/-])\w[\w.~/-]*$|$")
_REST = re.compile(r"(?:[-.~]?\w+)+")
_MARKER_OPENING = re.compile(
    r"(?:@relation[({](?:[\w.~/-]+, *)*|\[\w+ ?-> ?"
    r"|(?:[@\\](?:implements|satisfies|verifies|covers|req\w*|need-ids:?)|req-id:)"
    r" +(?:[\w.~/-]+, *)*)$",
    re.IGNORECASE,
)


def may_want_id(before: str) -> bool:
    """A quick look at the line, so that a space typed in code costs no parse."""
    typed = _TYPED.search(before[-200:])
    return bool(_MARKER_OPENING.search(before[-200:]) or (typed and typed[0]))


def complete(
    view: View, buffer: Buffer, line: int, column: int, *, is_asked: bool
) -> list[Completion] | None:
    """`is_asked` is whether the user asked for completions, rather than just typed."""
    file, before = buffer.file, buffer.line(line)[:column]
    found = _TYPED.search(before[-200:])
    typed = found[0] if found else ""
    opening = _MARKER_OPENING.search(before[: len(before) - len(typed)][-200:])
    in_field = any(
        (f.line, f.column) <= (line, column) and line <= f.last_line for f in file.link_fields
    )
    in_comment = any(c[:2] < (line, column) <= c[2:] for c in file.comments)
    owner = file.artifact_at(line)
    if not owner or not (in_field or (in_comment and (opening or typed or is_asked))):
        return None
    ranked = _ranked(view, view.snapshot.catalog.counterpart(owner) or owner)
    rest = _REST.match(buffer.line(line), column) if typed else None
    end = rest.end() if rest else column
    wanted, completions = typed.casefold(), []
    for item, detail in ranked.values():
        is_local = owner.shape is Shape.ITEM and item.scope == owner.scope
        name = item.name if is_local else citable_name(item)
        is_match = (
            wanted in name.casefold() if in_field or opening else name.casefold().startswith(wanted)
        )
        if name and is_match and item.id != owner.id:
            needs_revision = item.revision and "~" in name
            text = f"{name}~{item.revision}" if needs_revision else name
            lead = " " if in_field and not typed and before.endswith((":", ",", "-")) else ""
            span = Span(line, column - len(typed), end)
            completions.append(
                Completion(name, lead + text, span, detail, prose.shortened(item.title, 80))
            )
            if len(completions) == _OFFERED:
                break
    return completions


def _ranked(view: View, owner: Artifact) -> dict[str, tuple[Artifact, str]]:
    guesses = [
        (x.partner(owner), prose.percent(x.probability)) for x in view.likely(owner, _RANKED)
    ]
    alike = view.wording.most_alike(owner, _RANKED, least=0) if view.wording else []
    catalog = view.snapshot.catalog
    ranked: dict[str, tuple[Artifact, str]] = {}
    for item, detail in (
        *guesses,
        *((x, "") for x in (*alike, *traced_items(catalog), *catalog.names.items)),
    ):
        if item.shape is Shape.ITEM:
            ranked.setdefault(item.id, (item, detail))
    return ranked
