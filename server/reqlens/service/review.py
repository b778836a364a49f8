"""The review queue and the overview, for the side bar and for `reqlens review` alike."""

from collections.abc import Collection
from dataclasses import dataclass

from reqlens import prose
from reqlens.model import Artifact
from reqlens.service import queries
from reqlens.service.view import View
from reqlens.text.words import analyzer
from reqlens.trace.coverage import Covered, coverage
from reqlens.trace.link import Link, Pair, State
from reqlens.trace.placed import Placed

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


@dataclass(frozen=True)
class Overview:
    requirements: list[tuple[Covered, list[Link]]]
    attention: list[Link]
    """The stale and disputed links."""
    dangling: list[tuple[Placed, list[Artifact]]]
    """Each with what its lost end has most likely become."""
    queue: list[Link]


def needing_attention(view: View) -> list[Link]:
    found = (link for link in view.snapshot.matrix if link.stale or link.state is State.DISPUTED)
    return sorted(found, key=lambda link: (link.source.path, link.source.line, link.target.id))


def next_question(
    view: View, skipped: Collection[Pair], first: Pair | None = None
) -> Question | None:
    """Stale, disputed and mentioned links come before the learner's questions."""
    guesses = view.questions(len(skipped) + _QUEUE)
    queue = [
        link
        for link in needing_attention(view) + view.mentioned + guesses
        if link.pair not in skipped
    ]
    link = next((link for link in queue if link.pair == first), queue[0] if queue else None)
    if not link:
        return None
    terms = view.wording.shared_terms(link.source, link.target) if view.wording else []
    shared = set(terms[:_HIGHLIGHTED_TERMS])
    changes = link.differences
    notes = [change.summary for change in changes] or [link.provenance]
    return Question(
        link=link,
        passages=(_passage(view, link.source, shared), _passage(view, link.target, shared)),
        words=view.shared_words(link.source, link.target, _HIGHLIGHTED_TERMS),
        notes=notes if link.probability is None else list(view.reasons(link)),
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


def overview(view: View) -> Overview:
    matrix = view.snapshot.matrix
    return Overview(
        requirements=[
            (row, [link for link in matrix.of(row.requirement) if link.is_evidence])
            for row in coverage(view.snapshot)
        ],
        attention=needing_attention(view),
        dangling=[(placed, queries.replacements(view, placed)) for placed in matrix.dangling],
        queue=view.questions(_QUEUE),
    )
