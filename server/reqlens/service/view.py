"""What queries and editor features look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from reqlens.model import Artifact
from reqlens.service.recalling import Recalled
from reqlens.text.words import analyzer
from reqlens.trace.link import Link, State
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.links.related import Wording
    from reqlens.links.suggestions import Suggestions
    from reqlens.tags.tagger import Taggers


@dataclass(frozen=True)
class View:
    """A snapshot and what has been learned so far, which may lag behind it or be missing."""

    snapshot: Snapshot
    suggestions: Suggestions | None = None
    wording: Wording | None = None
    taggers: Taggers | None = None
    recalled: Recalled | None = None
    """Stands in for the suggestions until there are some."""

    @property
    def guesses(self) -> Suggestions | Recalled | None:
        return self.suggestions or self.recalled

    def likely(self, artifact: Artifact, count: int) -> list[Link]:
        """An agent's proposals of a link come before the learner's guesses."""
        found = self.guesses.of(artifact, count) if self.guesses else []
        proposed = [
            x for x in self.proposed if artifact.id in x.pair and x.proposal and x.proposal.linked
        ]
        return [*proposed, *filter(self.is_a_guess, found)][:count]

    @cached_property
    def proposed(self) -> list[Link]:
        """The undecided pairs on which an agent has given a verdict, in their items' order."""
        found = (link for link in self.snapshot.proposed.values() if link.state is State.PROPOSED)
        return sorted(found, key=lambda link: (link.source.path, link.source.line))

    def is_a_guess(self, link: Link) -> bool:
        return self.is_open(link) and link.pair not in self.snapshot.proposed

    def is_open(self, link: Link) -> bool:
        """A guess may be older than the click or the edit that settled it."""
        has_ends = all(map(self.snapshot.catalog.get, link.pair))
        return has_ends and link.pair not in self.snapshot.matrix.links

    def shared_words(self, item: Artifact, other: Artifact, count: int = 6) -> list[str]:
        """As the first of the two spells them."""
        terms = self.wording.shared_terms(item, other) if self.wording else []
        language = self.snapshot.contents.language_of(item.path)
        words = analyzer(language).spellings(f"{item.title} {item.text}")
        return [words[term] for term in terms if term in words][:count]

    def reasons(self, guess: Link) -> Iterator[str]:
        """An agent's, the comment that mentions it, or the earlier decisions that moved it."""
        if guess.proposal:
            yield str(guess.proposal)
            return
        if guess.mention:
            yield f"Mentioned at {guess.mention.location}, which states no link"
            return
        for answer, effect in self.suggestions.influences(guess) if self.suggestions else ():
            ends = f"{answer.source.label} → {answer.target.label}"
            yield f"{'Raised' if effect > 0 else 'Lowered'} because {ends} was {answer.state}"

    def questions(self, count: int) -> list[Link]:
        """The undecided links whose answers would teach the learner most."""
        return self.guesses.questions(count) if self.guesses else []

    @property
    def mentioned(self) -> list[Link]:
        return list(filter(self.is_a_guess, self.suggestions.mentioned if self.suggestions else ()))

    @property
    def missing(self) -> int:
        """How many links are probably still undecided."""
        return round(self.guesses.missing) if self.guesses else 0
