"""Code actions: everything that a lens does, and the fixes for faults."""

from collections.abc import Iterator, Sequence
from itertools import chain

from reqlens.editor import diagnostics, offers
from reqlens.editor.results import CodeAction, Command, Verb
from reqlens.edits import markers, tags
from reqlens.edits.buffer import Buffer, Edit
from reqlens.model import Artifact, ListStyle, Shape, Span, Syntax
from reqlens.service import queries
from reqlens.service.view import View
from reqlens.trace.declared import Unresolved
from reqlens.trace.fault import Fault
from reqlens.trace.link import Link, State
from reqlens.trace.placed import Placed

_GUESSES = 5
_NAME_WIDTH = 70


def actions(
    view: View,
    buffer: Buffer,
    lines: range,
    faults: Sequence[Fault],
    link_from: Artifact | None,
    *,
    is_asked: bool,
) -> list[CodeAction]:
    """`link_from` is the artifact at which the user began a link by hand.

    Unless asked, an artifact's actions appear only on its first line, not as a bulb on every line.
    """
    found = [a for fault in faults if fault.span.line in lines for a in _fixes(view, buffer, fault)]
    found += _respellings(view, buffer, lines)
    draft = buffer.file.artifact_at(lines.start)
    if draft and view.snapshot.catalog.names.items and (is_asked or draft.line in lines):
        found += _on_artifact(view, buffer, draft, link_from)
    return list({action.title: action for action in reversed(found)}.values())[::-1]


def _on_artifact(
    view: View, buffer: Buffer, draft: Artifact, link_from: Artifact | None
) -> Iterator[CodeAction]:
    artifact = view.snapshot.catalog.counterpart(draft)
    for offer in chain.from_iterable(offers.for_tags(view, buffer, draft, artifact)):
        yield CodeAction(offer.full_title, offer.command)
    if not artifact:
        return
    known, guesses = view.snapshot.matrix.of(artifact), view.likely(artifact, _GUESSES)
    for link in (*known, *guesses):
        opener = offers.opener(link, artifact, _NAME_WIDTH)
        for offer in (opener, *offers.choices(view, link, draft, {})):
            yield CodeAction(offer.full_title, offer.command)
    unwritten = [link for link in known if link.state is State.ACCEPTED] + guesses
    for link in unwritten if artifact.shape is not Shape.ITEM else ():
        if edit := markers.marker_edit(view.snapshot, buffer, draft, link.source):
            accept = Command("", Verb.ACCEPT, offers.answer(view, link, draft) | {"marker": False})
            verb = "Write" if link.rulings else "Accept and write"
            yield CodeAction(
                f"{verb} a marker for {link.source.label}",
                None if link.rulings else accept,
                (edit,),
            )
    if decided := [r.action for link in view.snapshot.matrix.of(artifact) for r in link.rulings]:
        latest = max(decided, key=lambda action: action.time)
        if len(latest.decisions) == 1:
            title = f"Undo the latest decision on {artifact.label}"
            yield CodeAction(title, Command(title, Verb.UNDO, {"action": latest.id}))
    if link_from and link_from.id != artifact.id:
        title = f"Link {artifact.label} to {link_from.label}"
        yield CodeAction(
            title, Command(title, Verb.ACCEPT, {"source": link_from.id, "target": artifact.id})
        )
    title = f"Link {artifact.label} to…"
    yield CodeAction(title, Command(title, Verb.START_LINK, {"id": artifact.id}))


def _fixes(view: View, buffer: Buffer, fault: Fault) -> Iterator[CodeAction]:
    cause = fault.cause
    if isinstance(cause, Unresolved) and cause.citation.syntax is not Syntax.PATH:
        yield from _corrections(view, buffer, cause)
    elif isinstance(cause, Link):
        yield from _updated_revisions(buffer, cause)
        here = cause.source if cause.source.path == fault.path else cause.target
        draft = next((a for a in buffer.file.artifacts if a.id == here.id), here)
        for offer in offers.choices(view, cause, draft, {}):
            yield CodeAction(offer.full_title, offer.command, is_fix=True)
    elif isinstance(cause, Placed):
        yield from _repointings(view, cause)


def _corrections(view: View, buffer: Buffer, found: Unresolved) -> Iterator[CodeAction]:
    path, citation = found.owner.path, found.citation
    for item in found.namesakes or diagnostics.probably_meant(view, found):
        name = markers.citable_name(item) if found.namesakes else item.name
        name += f"~{item.revision}" if item.revision and "~" in name else ""
        if name == citation.name:
            if edit := markers.feature_edit(buffer, citation.span, item):
                yield CodeAction(f"Take it to mean {item.id}", edits=(edit,), is_fix=True)
        elif name and citation.span.end:
            yield CodeAction(
                f"Change to {name}", edits=(Edit(path, citation.span, name),), is_fix=True
            )


def _updated_revisions(buffer: Buffer, link: Link) -> Iterator[CodeAction]:
    for found in link.declarations:
        span, old, new = found.citation.span, found.citation.revision, found.cited.revision
        typed = buffer.line(span.line)[span.start : span.end]
        if found.is_outdated and found.path == buffer.file.path and typed.endswith(f"~{old}"):
            edit = Edit(found.path, Span(span.line, span.end - len(old), span.end), new)
            yield CodeAction(
                f"Cite revision {new} of {found.cited.label}", edits=(edit,), is_fix=True
            )


def _repointings(view: View, dangling: Placed) -> Iterator[CodeAction]:
    decision: dict[str, object] = {"decision": dangling.ruling.id}
    for artifact in queries.replacements(view, dangling):
        title = f"Re-point the link to {artifact.label}"
        yield CodeAction(
            title, Command(title, Verb.REPOINT, decision | {"to": artifact.id}), is_fix=True
        )
    title = f"Drop the link to {dangling.lost()[0].name}, which has gone"
    yield CodeAction(title, Command(title, Verb.REPOINT, decision), is_fix=True)


def _respellings(view: View, buffer: Buffer, lines: range) -> Iterator[CodeAction]:
    for item, tag, usual in diagnostics.rare_spellings(view, buffer):
        if tag.span.line in lines and tag.span.end and item.tag_field:
            is_quoted = buffer.line(tag.span.line)[: tag.span.start].endswith(("'", '"'))
            is_listed = item.tag_field.style in (ListStyle.YAML_INLINE, ListStyle.YAML_BLOCK)
            text = (
                tags.written(usual, item.tag_field.style) if is_listed and not is_quoted else usual
            )
            yield CodeAction(
                f"Change {tag.name} to {usual}",
                edits=(Edit(item.path, tag.span, text),),
                is_fix=True,
            )
