"""Plays a reviewer against a known matrix. Works in memory, so it touches no decision."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from statistics import mean

import numpy as np

from reqlens.errors import ReqlensError
from reqlens.evaluation.learners import TFIDF, for_links
from reqlens.links.advisor import Feeds
from reqlens.links.corpus import Corpus
from reqlens.links.learners.registry import LinkLearnerEntry
from reqlens.links.recommender import Recommender
from reqlens.links.suggestions import Suggestions, likeliest_first
from reqlens.model import Artifact, Shape
from reqlens.progress import run_now
from reqlens.trace.contents import Contents
from reqlens.trace.directions import by_path
from reqlens.trace.link import Link, Pair, State, pair_of

_RANKED = 250
_CELLS_TO_RANK = 300_000
_LENSES_AT_ONCE = 5
_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


@dataclass(frozen=True)
class LinkScore:
    """In percent. The first three count the answered pairs too, as the user's matrix does."""

    answers: int
    precision: float
    recall: float
    f1: float
    rest_precision: float
    rest_recall: float
    rest_f1: float
    map: float
    first_right: float
    """Of the targets with a link still to find, those whose likeliest source is right."""
    missing: int
    estimated_missing: int
    calibration: list[tuple[int, float, int]] = field(default_factory=list)
    """For each band of probability: the guesses, their summed probability, and the right ones."""


class Trial:
    """A workspace with its links hidden. Markers never get into the terms, so none can leak."""

    def __init__(
        self,
        contents: Contents,
        links: Iterable[tuple[Artifact, Artifact]],
        *,
        by_unit: bool = False,
        kept_share: float = 0,
    ) -> None:
        """Unless `by_unit`, a function stands for its file.

        `kept_share` of the linked targets keep their links, as if they had markers.
        """
        self._contents, self._by_unit = contents, by_unit
        wanted = {pair_of(self._whole(a).id, self._whole(b).id) for a, b in links}
        self._corpora: list[Corpus] = []
        found: dict[Pair, Link] = {}
        for direction in contents.directions:
            targets = {whole.id: whole for whole in map(self._whole, direction.targets)}
            sources = {source.id: source for source in direction.sources}
            own = {
                pair: Link(sources[source], targets[target], State.DECLARED)
                for pair in sorted(wanted - found.keys())
                for source, target in (pair, pair[::-1])
                if source in sources
                and target in targets
                and not (by_unit and _is_split(contents, targets[target]))
            }
            if own:
                found |= own
                whole = replace(direction, targets_by_path=by_path(targets.values()))
                self._corpora.append(Corpus(whole, contents.catalog))
        if not found:
            raise ReqlensError(
                "There are no known links to measure against. Give some with --answers."
            )
        marked = sorted({link.target.id for link in found.values()})
        kept_count = min(len(marked) - 1, round(kept_share * len(marked)))
        kept = set(random.Random(0).sample(marked, kept_count))
        self._known = [link for link in found.values() if link.target.id in kept]
        self.truth = {pair: link for pair, link in found.items() if link.target.id not in kept}
        self.pairs = sum(len(corpus.sources) * len(corpus.targets) for corpus in self._corpora)
        self._feeds = Feeds()

    def _whole(self, artifact: Artifact) -> Artifact:
        is_whole = self._by_unit or artifact.shape is Shape.ITEM
        return artifact if is_whole else self._contents.catalog.in_file(artifact.path)[0]

    def run(
        self, learner: str, budgets: Sequence[int], seed: int = 0, *, from_lenses: bool = False
    ) -> Iterator[LinkScore]:
        """A score for each budget of answers. They must ascend."""
        if learner == TFIDF:
            best = self._tuned_threshold()
            yield from (replace(best, answers=budget) for budget in budgets)
            return
        entry = for_links()[learner]
        recommenders = [self._recommender(corpus, entry, seed) for corpus in self._corpora]
        artifacts = sum(len(corpus.targets) + len(corpus.sources) for corpus in self._corpora)
        depth = min(_RANKED, max(10, _CELLS_TO_RANK // artifacts))
        answers: list[Link] = []
        for budget in budgets:
            if entry.random_share:
                answers = self._at_random(int(budget * entry.random_share), seed)
            step = max(1, (budget - len(answers)) // entry.most_refits) if entry.most_refits else 1
            while len(answers) < budget:
                suggestions = self._suggest(recommenders, answers)
                count = min(_LENSES_AT_ONCE if from_lenses else step, budget - len(answers))
                asked = (
                    suggestions.strongest(count) if from_lenses else suggestions.questions(count)
                )
                if not asked:
                    break
                answers += map(self._answer, asked)
            suggestions = self._suggest(recommenders, answers)
            ranked = suggestions.likeliest(depth)
            yield self._score(answers, suggestions.suggested(), ranked, suggestions.missing)

    def _recommender(self, corpus: Corpus, entry: LinkLearnerEntry, seed: int) -> Recommender:
        fed = self._feeds.read(corpus, self._contents, entry, run_now)
        return Recommender(entry, corpus, self._known, self._contents.config.links, fed, seed)

    def _suggest(self, recommenders: Sequence[Recommender], answers: list[Link]) -> Suggestions:
        decided = [*self._known, *answers]
        return Suggestions(
            [each.predict(answers, decided, self._contents.catalog) for each in recommenders]
        )

    def _answer(self, link: Link) -> Link:
        state = State.ACCEPTED if link.pair in self.truth else State.REJECTED
        return Link(link.source, link.target, state)

    def _at_random(self, count: int, seed: int) -> list[Link]:
        ends = list(accumulate(len(c.sources) * len(c.targets) for c in self._corpora))
        found = []
        for number in random.Random(seed).sample(range(self.pairs), min(count, self.pairs)):
            at = next(at for at, end in enumerate(ends) if number < end)
            corpus = self._corpora[at]
            source, target = divmod(ends[at] - 1 - number, len(corpus.targets))
            ends_of_pair = corpus.sources.artifacts[source], corpus.targets[target]
            found.append(self._answer(Link(*ends_of_pair, State.CANDIDATE)))
        return found

    def _tuned_threshold(self) -> LinkScore:
        """The paper's retrieval baseline, which is told the best of nine thresholds."""
        from reqlens.links.learners.paper import VectorSpace

        ranked = []
        for corpus in self._corpora:
            table = VectorSpace(corpus).cosines(corpus.counted([t.terms for t in corpus.targets]))
            bar = np.sort(table, axis=None)[-min(table.size, _CELLS_TO_RANK)]
            ranked += [
                Link(
                    corpus.sources.artifacts[s],
                    corpus.targets[d],
                    State.CANDIDATE,
                    float(table[d, s]),
                )
                for d, s in zip(*np.nonzero(table >= bar), strict=True)
            ]
        ranked = likeliest_first(ranked)  # a file with code and tests is in two corpora
        chosen = (
            [x for x in ranked if (x.probability or 0) > tenths / 10] for tenths in range(1, 10)
        )
        best = max(chosen, key=lambda links: _measures({x.pair for x in links}, set(self.truth))[2])
        return replace(self._score([], best, ranked, 0), calibration=[])

    def _score(
        self, answers: list[Link], suggested: list[Link], ranked: list[Link], missing: float
    ) -> LinkScore:
        accepted = [link for link in answers if link.is_linked]
        guessed = {link.pair for link in suggested}
        rest = self.truth.keys() - {link.pair for link in answers}
        hits: dict[str, list[bool]] = {link.source.id: [] for link in self.truth.values()}
        firsts: dict[str, bool] = {}
        for link in (*accepted, *ranked):
            hits.get(link.source.id, []).append(link.pair in self.truth)
            if link.probability is not None:
                firsts.setdefault(link.target.id, link.pair in rest)
        wanted = dict.fromkeys(hits, 0)
        for link in self.truth.values():
            wanted[link.source.id] += 1
        open_targets = {self.truth[pair].target.id for pair in rest}
        return LinkScore(
            len(answers),
            *_measures(guessed | {link.pair for link in accepted}, set(self.truth)),
            *_measures(guessed, rest),
            map=100 * mean(_summed_precision(row) / wanted[source] for source, row in hits.items()),
            first_right=100 * mean([firsts.get(target, False) for target in open_targets] or [1]),
            missing=len(rest),
            estimated_missing=round(missing),
            calibration=_calibration(ranked, rest),
        )


def _is_split(contents: Contents, artifact: Artifact) -> bool:
    return artifact.shape is Shape.FILE and len(contents.catalog.in_file(artifact.path)) > 1


def _measures(found: set[Pair], truth: set[Pair]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    right = 100 * len(found & truth)
    f1 = 2 * right / (len(found) + len(truth)) if found or truth else 100
    return right / max(len(found), 1), right / max(len(truth), 1), f1


def _summed_precision(hits: list[bool]) -> float:
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit]
    return sum(number / rank for number, rank in enumerate(ranks, 1))


def _calibration(ranked: list[Link], truth: set[Pair]) -> list[tuple[int, float, int]]:
    shown = [
        (x.probability, x.pair in truth)
        for x in ranked
        if x.probability and x.probability >= _BANDS[0]
    ]
    bands = ([row for row in shown if low <= row[0] < high] for low, high in pairwise(_BANDS))
    return [(len(rows), sum(p for p, _ in rows), sum(right for _, right in rows)) for rows in bands]
