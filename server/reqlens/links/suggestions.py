"""The guesses of all recommenders together. Never changes, so any thread may read it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reqlens.links.recommender import Predictions
from reqlens.model import Artifact, Kind
from reqlens.numeric import vectors
from reqlens.trace.link import Link, Pair

_WORTH_SHOWING = 0.05
_QUESTIONS_TO_CHOOSE_FROM = 8


class Suggestions:
    def __init__(
        self,
        parts: Sequence[Predictions] = (),
        mentioned: Sequence[Link] = (),
        *,
        is_patched: bool = False,
    ) -> None:
        self.is_patched = is_patched
        """Edited files were ranked by the statistics of the workspace before the edits."""
        self.mentioned = mentioned
        self._mentioning: dict[str, list[Link]] = {}
        for link in mentioned:
            for id_ in link.pair:
                self._mentioning.setdefault(id_, []).append(link)
        self._parts = parts
        self.missing = sum(part.missing for part in parts)
        """How many links are probably still undecided."""
        self._showable = [
            np.flatnonzero(part.probability >= min(_WORTH_SHOWING, part.cutoff)) for part in parts
        ]
        self._ends = [
            part.pairs[chosen] for part, chosen in zip(parts, self._showable, strict=True)
        ]

    @cached_property
    def count(self) -> int:
        if self.mentioned:
            return len(self.suggested())
        return sum(int((part.probability >= part.cutoff).sum()) for part in self._parts)

    def suggested(self) -> list[Link]:
        return likeliest_first(
            [*self.mentioned, *(x for part in self._parts for x in part.suggested())]
        )

    def likeliest(self, count: int) -> list[Link]:
        """Each artifact's `count` likeliest undecided partners, of each sort."""
        return likeliest_first([link for part in self._parts for link in part.likeliest(count)])

    def worth_showing(self) -> list[Link]:
        pairs = zip(self._parts, self._showable, strict=True)
        return likeliest_first([link for part, chosen in pairs for link in part.links(chosen)])

    def favourites(self) -> list[Link]:
        """Each source's likeliest undecided target, of each sort."""
        ranks = (vectors.ranks_within(p.pairs.source, p.probability) for p in self._parts)
        pairs = zip(self._parts, ranks, strict=True)
        return [link for part, rank in pairs for link in part.links(np.flatnonzero(rank == 0))]

    def strongest(self, count: int) -> list[Link]:
        best = (part.links(vectors.best_of(part.probability, count)) for part in self._parts)
        return likeliest_first([link for links in best for link in links])[:count]

    def of(self, artifact: Artifact, count: int) -> list[Link]:
        """An artifact's likeliest partners, if any is worth showing."""
        found = list(self._mentioning.get(artifact.id, ()))
        for part, showable, ends in zip(self._parts, self._showable, self._ends, strict=True):
            corpus = part.recommender.corpus
            source, target = corpus.source_numbers.get(artifact.id), corpus.target_number(artifact)
            for number, column in ((source, ends.source), (target, ends.target)):
                if number is not None and len(chosen := showable[column == number]):
                    found += part.links(chosen[vectors.best_of(part.probability[chosen], count)])
        return likeliest_first([x for x in found if artifact.id in x.pair])[:count]

    def partners(self, source: Artifact, kind: Kind, supposing: Sequence[Link] = ()) -> list[Link]:
        """A source's undecided targets of one kind, if some more links were accepted."""
        found = list(self._mentioning.get(source.id, ()))
        for part in self._parts:
            corpus = part.recommender.corpus
            if source.id in corpus.source_numbers and kind in corpus.kinds:
                found += (part.supposing(supposing) if supposing else part).partners(source)
        return likeliest_first(
            [x for x in found if x.source.id == source.id and x.target.kind is kind]
        )

    def questions(self, count: int) -> list[Link]:
        """The pairs whose answers would teach most. Those that share an end teach much the same."""
        ranked: list[tuple[float, Link]] = []
        for part in self._parts:
            chosen = vectors.best_of(part.informativeness, _QUESTIONS_TO_CHOOSE_FROM * count)
            # Learners measure it differently, so each gets a turn by how much it has left to find.
            values = part.informativeness[chosen]
            turn = part.missing / (len(part.answers) + 1) / float(values.max(initial=1e-12))
            ranked += zip((values * turn).tolist(), part.links(chosen), strict=True)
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
        return next(filter(None, (part.influences(link) for part in self._parts)), [])


def likeliest_first(links: list[Link]) -> list[Link]:
    """The likeliest first, and each pair once: as a mention, if it is one."""
    mentioned = {link.pair for link in links if link.mention}
    links = (
        [link for link in links if link.mention or link.pair not in mentioned]
        if mentioned
        else links
    )
    unique: dict[Pair, Link] = {}
    for link in sorted(links, key=lambda x: (-(x.probability or 0), x.source.id, x.target.id)):
        unique.setdefault(link.pair, link)
    return list(unique.values())
