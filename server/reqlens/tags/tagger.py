"""Tag suggestions in the project's own words, whichever learner ranks them."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from reqlens import prose
from reqlens.config import TagSettings
from reqlens.model import Artifact, Kind
from reqlens.numeric import vectors
from reqlens.tags import spelling
from reqlens.tags.history import History
from reqlens.tags.learner import Ranking, TagLearner
from reqlens.tags.registry import TAG_LEARNERS
from reqlens.text.words import analyzer, unpack
from reqlens.trace.contents import Contents

_BATCH = 256
_ITEMS_FOR_IDF = 2000
_STRONGLY_RELATED = 20
_DISMISSED = 0.5
"""The paper's feedback rule (section III-G)."""


@dataclass(frozen=True, slots=True)
class TagSuggestion:
    name: str
    strength: float | None
    """None for a tag that was not ranked."""
    words: tuple[str, ...] = ()
    is_new: bool = False

    @property
    def shown_strength(self) -> str:
        return "new" if self.is_new else prose.percent(self.strength)


class Tagger:
    """Never changes, so any thread may ask it."""

    def __init__(
        self,
        items: Sequence[Artifact],
        language: str,
        settings: TagSettings,
        previous: Tagger | None = None,
    ) -> None:
        self.items, self.language, self.settings = items, language, settings
        self.history = History(items, language)
        self._learner: TagLearner | None = None
        if self.history:
            earlier = previous._learner if previous else None
            self._learner = TAG_LEARNERS[settings.learner].load()(self.history, earlier)
        sample = vectors.counts([item.terms for item in items[-_ITEMS_FOR_IDF:]])
        self._sampled_terms, self._sample_size = np.sort(sample.indices), sample.shape[0]

    def suggest(self, item: Artifact, dismissed: Collection[str] = ()) -> list[TagSuggestion]:
        """The project's own tags for one item, with the words behind each."""
        if not self._learner:
            return []
        ranking = self._with_feedback(self._learner.rank([item])[0], dismissed)
        reasons = self._learner.reasons(item, [tag for tag, _ in ranking])
        words = self._words_of(item)
        return [
            TagSuggestion(
                self.history.names[tag], strength, tuple(words[t] for t in terms if t in words)
            )
            for (tag, strength), terms in zip(ranking, reasons, strict=True)
        ]

    def suggest_many(
        self, items: Sequence[Artifact], dismissed: Mapping[str, Collection[str]], count: int
    ) -> Iterator[list[TagSuggestion]]:
        """The strongest tags for each item, without words."""
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            rankings = self._learner.rank(batch) if self._learner else [[] for _ in batch]
            for item, ranking in zip(batch, rankings, strict=True):
                best = self._with_feedback(ranking, dismissed.get(item.id, ()))[:count]
                yield [TagSuggestion(self.history.names[tag], strength) for tag, strength in best]

    def confident(
        self, found: Sequence[TagSuggestion], dismissed: Collection[str], least: float
    ) -> list[TagSuggestion]:
        """Those worth proposing unasked. A dismissed tag never is, however strong it stays."""
        unwanted = set(map(spelling.key, dismissed))
        return [
            suggestion
            for suggestion in found
            if (suggestion.strength or 0) >= least and spelling.key(suggestion.name) not in unwanted
        ]

    def new_tags(self, item: Artifact, count: int) -> list[TagSuggestion]:
        """The item's distinctive words that are not tags yet."""
        words, counts = self._words_of(item), unpack(item.terms)
        terms = np.array(list(counts), np.int32)
        holders = np.searchsorted(self._sampled_terms, terms, "right")
        holders -= np.searchsorted(self._sampled_terms, terms)
        # A word that no other item has would group nothing, so it counts as a common one.
        weights = {
            term: math.sqrt(counts[term])
            * math.log((self._sample_size + 8) / (held if held > 1 else 6))
            for term, held in zip(counts, holders.tolist(), strict=True)
        }
        taken = self.history.numbers.keys() | {spelling.key(tag.name) for tag in item.tags}
        ordered = (words.get(term, "") for term in sorted(weights, key=lambda term: -weights[term]))
        fresh = (w for w in ordered if len(w) > 2 and w.isalpha() and spelling.key(w) not in taken)
        return [TagSuggestion(word, None, is_new=True) for word in islice(fresh, count)]

    def defining_words(self, tag: str, count: int = 8) -> list[str]:
        terms = self._defining_terms(tag, count)
        spelled: dict[int, str] = {}
        for item in reversed(self._holders(tag)):
            if not unpack(item.terms).keys().isdisjoint(set(terms) - spelled.keys()):
                spelled = self._words_of(item) | spelled
            if spelled.keys() >= set(terms):
                break
        return [spelled[term] for term in terms if term in spelled]

    def members(self, tag: str) -> list[Artifact]:
        """The items with a tag. All have full membership, so strong words order them (III-E)."""
        strong = set(self._defining_terms(tag, _STRONGLY_RELATED))
        return sorted(self._holders(tag), key=lambda item: -len(strong & unpack(item.terms).keys()))

    def _holders(self, tag: str) -> list[Artifact]:
        number, tagging = self.history.numbers.get(spelling.key(tag)), self.history.tagging
        rows = np.searchsorted(tagging.indptr, np.flatnonzero(tagging.indices == number), "right")
        return [self.history.items[row - 1] for row in rows.tolist()]

    def _defining_terms(self, tag: str, count: int) -> list[int]:
        number = self.history.numbers.get(spelling.key(tag))
        if not self._learner or number is None:
            return []
        return self._learner.defining_terms(number, count)

    def _words_of(self, item: Artifact) -> dict[int, str]:
        return _words_in(f"{item.title}\n{item.text}", self.language)

    def _with_feedback(self, ranking: Ranking, dismissed: Collection[str]) -> Ranking:
        if not dismissed:
            return ranking
        unwanted = {self.history.numbers.get(spelling.key(tag)) for tag in dismissed}
        halved = [
            (tag, strength * (_DISMISSED if tag in unwanted else 1)) for tag, strength in ranking
        ]
        return sorted(halved, key=lambda entry: -entry[1])


@lru_cache(maxsize=1)
def _words_in(text: str, language: str) -> dict[int, str]:
    """One completion asks twice: for the reasons, and for new tags."""
    return analyzer(language).spellings(text)


class Taggers:
    """Work items have one set of tags, and the other items another."""

    def __init__(self, contents: Contents, previous: Taggers | None = None) -> None:
        self._work_items: Tagger = tagger_for(
            contents, Kind.WORK_ITEM, previous._work_items if previous else None
        )
        self._others: Tagger = tagger_for(
            contents, Kind.REQUIREMENT, previous._others if previous else None
        )

    def of(self, kind: Kind) -> Tagger:
        return self._work_items if kind is Kind.WORK_ITEM else self._others


def tagger_for(contents: Contents, kind: Kind, previous: Tagger | None = None) -> Tagger:
    names = contents.catalog.names
    items = names.work_items if kind is Kind.WORK_ITEM else names.other_items
    inputs = items, contents.languages.of(kind), contents.config.tags
    if previous and (previous.items, previous.language, previous.settings) == inputs:
        return previous
    return Tagger(*inputs, previous)
