"""The guesses of the last run, which serve while the learner starts up."""

from typing import TYPE_CHECKING

from reqlens.index.cache import Cache
from reqlens.model import Artifact, Record
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.links.suggestions import Suggestions

QUESTION_COUNTS = 1, 10
"""What editors ask for first: the next question, and a side bar's queue."""
_PART = "guesses"

_Guess = tuple[str, str, State, float | None]


class _Stored(Record):
    signature: str
    count: int
    missing: float
    guesses: list[_Guess]
    questions: dict[int, list[_Guess]]


class Recalled:
    def __init__(self, stored: _Stored, snapshot: Snapshot, signature: str) -> None:
        self._stored, self._snapshot = stored, snapshot
        self._is_same = bool(signature) and signature == stored.signature
        self.count, self.missing = stored.count, stored.missing
        self._by_id: dict[str, list[_Guess]] = {}
        for guess in stored.guesses:
            for id_ in guess[:2]:
                self._by_id.setdefault(id_, []).append(guess)

    def holds_for(self, snapshot: Snapshot) -> bool:
        """Whether the learner would come to exactly these."""
        return self._is_same and snapshot is self._snapshot

    def of(self, artifact: Artifact, count: int) -> list[Link]:
        return self._links(self._by_id.get(artifact.id, [])[:count])

    def questions(self, count: int) -> list[Link]:
        return self._links(self._stored.questions.get(count, []))

    def _links(self, guesses: list[_Guess]) -> list[Link]:
        get = self._snapshot.catalog.get
        found = ((get(source), get(target), state, p) for source, target, state, p in guesses)
        return [Link(a, b, state, p) for a, b, state, p in found if a and b]


def recall(snapshot: Snapshot, signature: str) -> Recalled | None:
    stored = Cache(snapshot.contents.root).load_part(_PART, _Stored)
    return Recalled(stored, snapshot, signature) if stored else None


def remember(snapshot: Snapshot, suggestions: Suggestions, signature: str) -> None:
    """`signature` stands for all that they were learned from, and is empty if nothing does."""

    def plain(links: list[Link]) -> list[_Guess]:
        return [(x.source.id, x.target.id, x.state, x.probability) for x in links]

    questions = {count: plain(suggestions.questions(count)) for count in QUESTION_COUNTS}
    guesses = plain(suggestions.worth_showing())
    stored = _Stored(signature, suggestions.count, suggestions.missing, guesses, questions)
    Cache(snapshot.contents.root).save_part(_PART, stored)
