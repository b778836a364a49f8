"""What queries and editor features look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reqlens.model import Artifact
from reqlens.text.words import analyzer
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot

if TYPE_CHECKING:
    from reqlens.links.related import Wording
    from reqlens.links.suggestions import Suggestions
    from reqlens.tags.tagger import Taggers


@dataclass(frozen=True)
class View:
    """A snapshot and what has been learned so far, which may lag behind it or be missing."""

    snapshot: Snapshot
    suggestions: "Suggestions | None" = None
    wording: "Wording | None" = None
    taggers: "Taggers | None" = None

    def likely(self, artifact: Artifact, count: int) -> list[Link]:
        found = self.suggestions.of(artifact, count) if self.suggestions else []
        return [link for link in found if self.is_open(link)]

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
        """The comment that mentions it, or the earlier decisions that moved it."""
        if guess.mention:
            yield f"Mentioned at {guess.mention.location}, which states no link"
            return
        for answer, effect in self.suggestions.influences(guess) if self.suggestions else ():
            ends = f"{answer.source.label} → {answer.target.label}"
            yield f"{'Raised' if effect > 0 else 'Lowered'} because {ends} was {answer.state}"

    def questions(self, count: int) -> list[Link]:
        """The undecided links whose answers would teach the learner most."""
        return self.suggestions.questions(count) if self.suggestions else []

    @property
    def mentioned(self) -> list[Link]:
        return list(filter(self.is_open, self.suggestions.mentioned if self.suggestions else ()))

    @property
    def missing(self) -> int:
        """How many links are probably still undecided."""
        return round(self.suggestions.missing) if self.suggestions else 0
