"""Lists and counts of what a view holds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from reqlens.decisions import anchors
from reqlens.model import Artifact, Shape
from reqlens.service.discovery import nothing_found
from reqlens.service.view import View
from reqlens.trace.link import Link, State
from reqlens.trace.placed import Placed

_LIKELY_PARTNERS = 10
_REPLACEMENTS = 3
_GUESSES_PER_UNIT = 2
_FAINT = 0.2


@dataclass(frozen=True)
class Summary:
    artifacts: dict[str, int]
    """By kind."""
    links: dict[str, int]
    """By state."""
    stale: int
    dangling: int
    missing: int
    message: str
    """What was looked for, if there are no items."""


def summary(view: View) -> Summary:
    matrix = view.snapshot.matrix
    states = Counter(link.state.value for link in matrix)
    states[State.SUGGESTED.value] = view.guesses.count if view.guesses else 0
    states[State.PROPOSED.value] = len(view.snapshot.proposed)
    return Summary(
        artifacts=view.snapshot.catalog.counts(),
        links=dict(states),
        stale=sum(link.stale for link in matrix),
        dangling=len(matrix.dangling),
        missing=view.missing,
        message=nothing_found(view.snapshot),
    )


def links(view: View, top: int = 0, of: Artifact | None = None) -> list[Link]:
    """Declared and decided links, then proposals, then guesses, the likeliest first."""
    known = sorted(view.snapshot.matrix, key=lambda x: (x.source.path, x.source.line, x.target.id))
    guesses = view.suggestions.suggested() if view.suggestions else []
    if view.suggestions and top:
        listed = {link.pair for link in guesses}
        likeliest = view.suggestions.likeliest(top)
        likeliest = [link for link in likeliest if of.id in link.pair][:top] if of else likeliest
        guesses += [link for link in likeliest if link.pair not in listed]
    proposed = view.snapshot.proposed
    known = [proposed.get(link.pair, link) for link in known]
    guesses = [link for link in guesses if link.pair not in proposed]
    return [link for link in (*known, *view.proposed, *guesses) if not of or of.id in link.pair]


def guesses_for(view: View, units: Iterable[Artifact]) -> list[Link]:
    """The requirements that untraced code probably serves."""
    links = (link for unit in units for link in view.likely(unit, _GUESSES_PER_UNIT))
    return [
        link
        for link in links
        if link.state is not State.CANDIDATE or (link.probability or 0) >= _FAINT
    ]


def partners(view: View, artifact: Artifact) -> list[Artifact]:
    """All that an artifact could be linked to by hand, the likeliest first."""
    catalog = view.snapshot.catalog
    likely = [link.partner(artifact) for link in view.likely(artifact, _LIKELY_PARTNERS)]
    others = catalog.artifacts if artifact.shape is Shape.ITEM else catalog.names.items
    unique = {other.id: other for other in (*likely, *catalog.names.specification, *others)}
    return [other for other in unique.values() if other.id != artifact.id]


def replacements(view: View, dangling: Placed) -> list[Artifact]:
    """The artifacts that the lost end has most likely become."""
    gone, *also_gone = dangling.lost()
    found = [] if also_gone else anchors.lookalikes(gone, view.snapshot.catalog)
    return [artifact for _, artifact in found[:_REPLACEMENTS]]
