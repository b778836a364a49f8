"""The review of single pairs, and the overview for a side bar."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from reqlens import prose
from reqlens.model import Artifact, Shape
from reqlens.report import rendering
from reqlens.report.rendering import Node
from reqlens.service import gate, queries
from reqlens.service.recalling import QUESTION_COUNTS
from reqlens.service.view import View
from reqlens.text.words import analyzer
from reqlens.trace.coverage import Covered, coverage
from reqlens.trace.fault import Fault
from reqlens.trace.link import Link, Pair, State
from reqlens.trace.placed import Placed

_SHOWN_CHARACTERS = 40_000
_HIGHLIGHTED_TERMS = 12
_QUEUE = QUESTION_COUNTS[-1]

type Passage = list[tuple[str, bool]]
"""A text in pieces, each with whether it is a shared word."""


@dataclass(frozen=True)
class Question:
    link: Link
    passages: tuple[Passage, Passage]
    rendered: tuple[list[Node], list[Node]]
    words: list[str]
    notes: list[str]
    """Why it is asked: what changed, who disagrees, or which decisions moved the guess."""
    diff: list[str]


@dataclass(frozen=True)
class Overview:
    requirements: list[tuple[Covered, list[Link]]]
    has_items: bool
    attention: list[Link]
    """The stale and disputed links."""
    dangling: list[tuple[Placed, list[Artifact]]]
    """Each with what its lost end has most likely become."""
    queue: list[Link]
    faults: list[Fault]
    """The others that fail the gate."""


def needing_attention(view: View) -> list[Link]:
    found = (link for link in view.snapshot.matrix if link.stale or link.state is State.DISPUTED)
    found = (view.snapshot.proposed.get(link.pair, link) for link in found)
    return sorted(found, key=lambda x: (not x.proposal, x.source.path, x.source.line, x.target.id))


def next_question(
    view: View,
    skipped: Collection[Pair],
    first: Pair | None = None,
    is_wanted: Callable[[Link], bool] | None = None,
) -> Question | None:
    """Proposed, stale, disputed and mentioned links come before the learner's questions."""
    guesses = filter(view.is_a_guess, view.questions(len(skipped) + _QUEUE))
    waiting = *view.proposed, *needing_attention(view), *view.mentioned, *guesses
    queue = list(filter(is_wanted, waiting))
    wanted = (link for link in queue if link.pair == first)
    link = next(wanted, None) or next((link for link in queue if link.pair not in skipped), None)
    if not link:
        return None
    shared = highlighted_terms(view, link)
    changes = link.differences
    is_undecided = not (link.rulings or link.declarations)
    notes = list(view.reasons(link)) if is_undecided or link.proposal else []
    notes += [] if is_undecided else [change.summary for change in changes] or [link.provenance]
    return Question(
        link=link,
        passages=(passage(view, link.source, shared), passage(view, link.target, shared)),
        rendered=(rendered(view, link.source, shared), rendered(view, link.target, shared)),
        words=view.shared_words(link.source, link.target, _HIGHLIGHTED_TERMS),
        notes=notes,
        diff=[line for change in changes for line in change.lines],
    )


def highlighted_terms(view: View, link: Link) -> set[int]:
    terms = view.wording.shared_terms(link.source, link.target) if view.wording else []
    return set(terms[:_HIGHLIGHTED_TERMS])


def passage(view: View, artifact: Artifact, terms: set[int]) -> Passage:
    text = prose.excerpt(artifact, _SHOWN_CHARACTERS)
    text = prose.undecorated(text) if artifact.shape is Shape.ITEM else text
    return _pieces(view, artifact, terms, text)


def words_by_line(passage: Passage) -> list[set[str]]:
    """The shared ones."""
    shared: list[set[str]] = [set()]
    for piece, is_shared in passage:
        if is_shared:
            shared[-1].add(piece.casefold())
        shared += [set() for _ in range(piece.count("\n"))]
    return shared


def rendered(view: View, artifact: Artifact, terms: set[int]) -> list[Node]:
    """An item's text with its lists and tables. Nothing for code."""

    def marked(text: str) -> list[Node]:
        pieces = _pieces(view, artifact, terms, text)
        return [["mark", piece] if is_shared else piece for piece, is_shared in pieces if piece]

    return rendering.tree(artifact, marked) if artifact.shape is Shape.ITEM else []


def _pieces(view: View, artifact: Artifact, terms: set[int], text: str) -> Passage:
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
        has_items=bool(view.snapshot.catalog.names.items),
        attention=needing_attention(view),
        dangling=[(placed, queries.replacements(view, placed)) for placed in matrix.dangling],
        queue=[*view.proposed, *filter(view.is_a_guess, view.questions(_QUEUE))],
        faults=[f for f in gate.failing(view.snapshot) if not isinstance(f.cause, Link | Placed)],
    )
