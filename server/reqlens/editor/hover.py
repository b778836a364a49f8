"""Hovers, as Markdown. Evidence and guesses never share a section."""

from dataclasses import dataclass

from reqlens import prose
from reqlens.editor import navigation
from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Kind, Role, Shape, Span, Tag
from reqlens.service.view import View
from reqlens.sources.junit import Outcome
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

_LISTED = 8
_GUESSES = 3
_FAINT = 0.2
_OWN_TEXT = 900
_OTHER_TEXT = 220
_CHANGED_LINES = 8
_SECTIONS = {
    Role.IMPLEMENTS: "Implemented by",
    Role.VERIFIES: "Verified by",
    Role.REFINES: "Refined by",
    Role.RELATES: "Work and other links",
}


@dataclass(frozen=True)
class Hover:
    markdown: str
    span: Span | None = None


def hover(view: View, buffer: Buffer, line: int, column: int) -> Hover | None:
    if tagged := navigation.tag_at(buffer, line, column):
        return _on_tag(view, *tagged)
    draft = navigation.defined_at(buffer, line)
    is_on_own_name = draft is not None and draft.span.end > 0 and draft.span.holds(line, column)
    if not is_on_own_name and (cited := navigation.cited_at(view, buffer, line, column)):
        return Hover(describe(view, cited[0], cited[0]), cited[1])
    around = buffer.file.artifact_at(line)
    if not draft and around and around.shape is Shape.ITEM and around.kind is not Kind.WORK_ITEM:
        draft = around
    # The rest of a signature is the language server's to explain.
    if not draft or (draft.shape is not Shape.ITEM and not draft.span.holds(line, column)):
        return None
    text = describe(view, view.snapshot.catalog.counterpart(draft) or draft, draft)
    return Hover(text, draft.span if is_on_own_name else None) if text else None


def describe(view: View, artifact: Artifact, latest: Artifact) -> str:
    """`latest` is the artifact as the editor has it, which may be newer than the index."""
    known = [x for x in view.snapshot.matrix.of(artifact) if x.state is not State.REJECTED]
    sections: dict[str, list[Link]] = {}
    for link in known:
        sections.setdefault(_section_of(link, artifact), []).append(link)
    blocks = []
    if artifact.shape is Shape.ITEM:
        has_title = not latest.opens_with_title
        blocks.append(f"**{_link_to(view, artifact)}** {_prose(latest.title) * has_title}")
        blocks.append(_excerpt(latest))
    if (
        why := view.snapshot.contents.declared.why_inactive(artifact)
    ) and artifact.shape is Shape.ITEM:
        blocks.append(f"*It needs no coverage and gives none: {prose.markdown(why)}.*")
    for title, links in sections.items():
        blocks.append(
            _listed(title, [_known(view, link, artifact) for link in links[:_LISTED]], len(links))
        )
    likely = view.likely(artifact, _GUESSES)
    if guesses := [x for x in likely if x.proposal or (x.probability or 0) >= _FAINT]:
        title = "Likely links (suggestions, not evidence)"
        blocks.append(
            _listed(title, [_guess(view, link, artifact) for link in guesses], len(guesses))
        )
    if artifact.shape is Shape.ITEM and view.wording:
        linked = {id_ for link in (*known, *guesses) for id_ in link.pair}
        related = [
            item for item in view.wording.most_alike(latest, _GUESSES) if item.id not in linked
        ]
        rows = [f"{_named(view, item)}{_words(view, latest, item)}" for item in related]
        blocks.append(_listed("Related by wording", rows, len(rows)))
    return "\n\n".join(filter(None, blocks))


def _section_of(link: Link, artifact: Artifact) -> str:
    if link.state is State.DISPUTED:
        return "Disputed"
    if link.inactive:
        return "Linked, but no evidence"
    if link.target.id == artifact.id:
        return "Linked requirements" if artifact.shape is not Shape.ITEM else "Traces to"
    return _SECTIONS[min(link.roles)]


def _listed(title: str, rows: list[str], total: int) -> str:
    more = [f"and {total - len(rows)} more"] if total > len(rows) else []
    return "\n".join([f"**{title}**\n", *(f"- {row}" for row in rows + more)]) if rows else ""


def _known(view: View, link: Link, artifact: Artifact) -> str:
    partner = link.partner(artifact)
    row = f"{_named(view, partner)} · {prose.markdown(link.provenance)}"
    row += _result(view.snapshot, link)
    if artifact.shape is not Shape.ITEM:
        row += _text_of(partner) + _words(view, link.source, link.target)
    for change in link.differences:
        row += f"  \n  **Stale:** {prose.markdown(change.summary)}"
        if shown := change.lines[:_CHANGED_LINES]:
            lines = (prose.shortened(line, 160).replace("```", "'''") for line in shown)
            row += "\n  ".join(["", "```diff", *lines, "```"])
    return row


def _result(snapshot: Snapshot, link: Link) -> str:
    if not (snapshot.results and (outcome := snapshot.outcome_of(link))):
        return ""
    cases = snapshot.results.cases_of(link.target, snapshot.matrix)
    cause = next((case.message for case in cases if case.outcome.value == Outcome.FAILED), "")
    is_old = outcome is not Outcome.NOT_RUN and snapshot.results.predates(link.target.path)
    remarks = ", before the test's file changed" * is_old + f": {cause}" * bool(cause)
    return f" · **{outcome}**{prose.markdown(remarks)}"


def _guess(view: View, link: Link, artifact: Artifact) -> str:
    partner = link.partner(artifact)
    how_likely = link.state if link.proposal else prose.percent(link.probability)
    row = f"{_named(view, partner)} · {how_likely}{_text_of(partner)}"
    row += _words(view, link.source, link.target)
    return row + "".join(f"  \n  {prose.markdown(reason)}" for reason in view.reasons(link))


def _named(view: View, artifact: Artifact) -> str:
    is_titled = artifact.shape is Shape.ITEM and artifact.title != artifact.name
    title = prose.undecorated(artifact.title) if is_titled else artifact.path
    return f"{_link_to(view, artifact)} {prose.markdown(prose.shortened(title, 80))}"


def _link_to(view: View, artifact: Artifact) -> str:
    uri = (view.snapshot.contents.root / artifact.path).as_uri()
    return f"[{prose.code(artifact.label)}]({uri}#L{artifact.line + 1})"


def _prose(text: str) -> str:
    return prose.markdown(prose.undecorated(text))


def _text_of(partner: Artifact) -> str:
    is_in_title = len(partner.text) <= 80 and partner.opens_with_title
    if partner.shape is not Shape.ITEM or is_in_title or not partner.text:
        return ""
    text = prose.shortened(prose.undecorated(partner.text[:_OWN_TEXT]), _OTHER_TEXT)
    return f"  \n  {prose.markdown(text)}"


def _words(view: View, item: Artifact, other: Artifact) -> str:
    words = view.shared_words(item, other)
    return f"  \n  *Shared words: {prose.markdown(', '.join(words))}*" if words else ""


def _excerpt(artifact: Artifact) -> str:
    lines = (line.strip() for line in prose.excerpt(artifact, _OWN_TEXT).split("\n"))
    return "  \n".join(filter(None, map(_prose, lines)))


def _on_tag(view: View, item: Artifact, tag: Tag) -> Hover | None:
    if not view.taggers:
        return None
    tagger = view.taggers.of(item.kind)
    spellings = tagger.history.spellings
    uses = spellings.total_uses(tag.name)
    blocks = [f"**{prose.code(tag.name)}** · used on {prose.counted(uses, 'item')}"]
    if words := tagger.defining_words(tag.name):
        blocks.append(f"Defined by: {prose.markdown(', '.join(words))}")
    if (usual := spellings.commonest(tag.name)) != tag.name:
        blocks.append(f"Usually written {prose.code(usual)}.")
    return Hover("\n\n".join(blocks), tag.span)
