"""The review queue and the overview, for the side bar and for `reqlens review` alike."""

from collections.abc import Collection
from dataclasses import dataclass

from reqlens.features import actions, hover, listing, prose
from reqlens.features.listing import Json
from reqlens.features.view import View
from reqlens.model import Artifact, Shape
from reqlens.text.words import analyzer
from reqlens.trace import staleness
from reqlens.trace.coverage import Covered, coverage
from reqlens.trace.link import Link, Pair, State

_SHOWN_CHARACTERS = 12_000
_HIGHLIGHTED_TERMS = 12
_QUEUE = 10

Passage = list[tuple[str, bool]]
"""A text in pieces, each with whether it is a shared word."""


@dataclass(frozen=True)
class Question:
    link: Link
    passages: tuple[Passage, Passage]
    words: list[str]
    notes: list[str]
    """Why it is asked: what changed, who disagrees, or which decisions moved the guess."""
    diff: list[str]


def needing_attention(view: View) -> list[Link]:
    found = (link for link in view.snapshot.matrix if link.stale or link.state is State.DISPUTED)
    return sorted(found, key=lambda link: (link.source.path, link.source.line, link.target.id))


def next_question(
    view: View, skipped: Collection[Pair], first: Pair | None = None
) -> Question | None:
    """Stale and disputed links come before the learner's questions."""
    guesses = view.suggestions.questions(len(skipped) + _QUEUE) if view.suggestions else []
    queue = [link for link in needing_attention(view) + guesses if link.pair not in skipped]
    link = next((link for link in queue if link.pair == first), queue[0] if queue else None)
    if not link:
        return None
    terms = view.wording.shared_terms(link.source, link.target) if view.wording else []
    shared = set(terms[:_HIGHLIGHTED_TERMS])
    changes = staleness.changes(link, view.snapshot.matrix) if link.stale else []
    notes = [change.summary for change in changes] or [listing.provenance(link)]
    return Question(
        link=link,
        passages=(_passage(view, link.source, shared), _passage(view, link.target, shared)),
        words=view.shared_words(link.source, link.target, _HIGHLIGHTED_TERMS),
        notes=notes if link.probability is None else list(hover.reasons(view, link)),
        diff=[line for change in changes for line in change.lines],
    )


def _passage(view: View, artifact: Artifact, terms: set[int]) -> Passage:
    text = prose.excerpt(artifact, _SHOWN_CHARACTERS)
    words = analyzer(view.snapshot.contents.language_of(artifact.path))
    pieces, at = [], 0
    for start, end in words.occurrences(text, terms):
        pieces += [(text[at:start], False), (text[start:end], True)]
        at = end
    return [*pieces, (text[at:], False)]


def partners(view: View, artifact: Artifact) -> list[Artifact]:
    """All that an artifact could be linked to by hand, the likeliest first."""
    catalog = view.snapshot.catalog
    likely = [link.partner(artifact) for link in view.likely(artifact, _QUEUE)]
    others = catalog.artifacts if artifact.shape is Shape.ITEM else catalog.names.items
    unique = {other.id: other for other in (*likely, *catalog.names.specification, *others)}
    return [other for other in unique.values() if other.id != artifact.id]


def question_json(question: Question) -> Json:
    return {
        "link": listing.link_json(question.link),
        "passages": [[list(piece) for piece in passage] for passage in question.passages],
        "words": question.words,
        "notes": question.notes,
        "diff": question.diff,
    }


def overview(view: View) -> Json:
    matrix = view.snapshot.matrix
    return {
        "root": view.snapshot.contents.root.as_uri(),
        "requirements": [_requirement_json(view, row) for row in coverage(view.snapshot)],
        "attention": [listing.link_json(link) for link in needing_attention(view)],
        "dangling": [
            {
                "decision": placed.ruling.id,
                "source": placed.ruling.decision.source.id,
                "target": placed.ruling.decision.target.id if placed.ruling.decision.target else "",
                "replacements": [
                    listing.artifact_json(a) for a in actions.replacements(view, placed)
                ],
            }
            for placed in matrix.dangling
        ],
        "queue": [
            listing.link_json(x)
            for x in (view.suggestions.questions(_QUEUE) if view.suggestions else [])
        ],
    }


def _requirement_json(view: View, row: Covered) -> Json:
    links = view.snapshot.matrix.of(row.requirement)
    return {
        **listing.artifact_json(row.requirement),
        "implemented": row.implemented.is_covered,
        "tested": row.tested.is_covered,
        "links": [
            {
                **listing.artifact_json(x.partner(row.requirement)),
                "stale": x.stale,
                "by": listing.provenance(x),
            }
            for x in links
            if x.is_evidence
        ],
    }
