"""The guesses of all tracks together. Never changes, so any thread may read it."""

from collections.abc import Sequence

import numpy as np

from reqlens import vectors
from reqlens.links.track import Guesses
from reqlens.model import Artifact
from reqlens.trace.link import Link, Pair

_WORTH_SHOWING = 0.05
_QUESTIONS_TO_CHOOSE_FROM = 8


class Suggestions:
    def __init__(self, guesses: Sequence[Guesses] = ()) -> None:
        self._guesses = guesses
        self.missing = sum(part.missing for part in guesses)
        """How many links are probably still undecided."""
        self.count = sum(int((part.probability >= part.cutoff).sum()) for part in guesses)
        self._showable = [
            np.flatnonzero(part.probability >= min(_WORTH_SHOWING, part.cutoff)) for part in guesses
        ]
        self._ends = [
            part.pairs[chosen] for part, chosen in zip(guesses, self._showable, strict=True)
        ]

    def suggested(self) -> list[Link]:
        return _ranked([link for part in self._guesses for link in part.suggested()])

    def likeliest(self, count: int) -> list[Link]:
        """Each artifact's `count` likeliest undecided partners, of each sort."""
        return _ranked([link for part in self._guesses for link in part.likeliest(count)])

    def strongest(self, count: int) -> list[Link]:
        best = (part.links(vectors.best_of(part.probability, count)) for part in self._guesses)
        return _ranked([link for links in best for link in links])[:count]

    def of(self, artifact: Artifact, count: int) -> list[Link]:
        """An artifact's likeliest partners, if any is worth showing."""
        found = []
        for part, showable, ends in zip(self._guesses, self._showable, self._ends, strict=True):
            corpus = part.track.corpus
            source, target = corpus.source_numbers.get(artifact.id), corpus.target_number(artifact)
            for number, column in ((source, ends.source), (target, ends.target)):
                if number is not None and len(chosen := showable[column == number]):
                    found += part.links(chosen[vectors.best_of(part.probability[chosen], count)])
        return _ranked([x for x in found if artifact.id in x.pair])[:count]

    def questions(self, count: int) -> list[Link]:
        """The pairs whose answers would teach most. Those that share an end teach much the same."""
        ranked: list[tuple[float, Link]] = []
        for part in self._guesses:
            chosen = vectors.best_of(part.curiosity, _QUESTIONS_TO_CHOOSE_FROM * count)
            ranked += zip(part.curiosity[chosen].tolist(), part.links(chosen), strict=True)
        ranked.sort(key=lambda entry: -entry[0])
        fresh: dict[Pair, Link] = {}
        repeats: dict[Pair, Link] = {}
        seen: set[str] = set()
        for _, link in ranked:
            if seen.isdisjoint(link.pair):
                seen.update(link.pair)
                fresh[link.pair] = link
            elif link.pair not in fresh:
                repeats.setdefault(link.pair, link)
        return [*fresh.values(), *repeats.values()][:count]

    def influences(self, link: Link) -> list[tuple[Link, float]]:
        return next(filter(None, (part.influences(link) for part in self._guesses)), [])


def _ranked(links: list[Link]) -> list[Link]:
    """The likeliest first, and each pair once."""
    unique: dict[Pair, Link] = {}
    for link in sorted(links, key=lambda x: (-(x.probability or 0), x.source.id, x.target.id)):
        unique.setdefault(link.pair, link)
    return list(unique.values())
