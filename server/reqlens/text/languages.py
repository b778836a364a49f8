"""The natural languages that reqlens can stem, and how it tells them apart."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from stop_words import get_stop_words

from reqlens.model import Kind

ENGLISH = "english"
LANGUAGES = (
    ENGLISH, "danish", "dutch", "finnish", "french", "german", "hungarian", "italian", "norwegian",
    "polish", "portuguese", "romanian", "russian", "spanish", "swedish", "turkish",
)  # fmt: skip

# The library's English list also drops words that requirements are about, such as "open" or "list".
_ENGLISH_GRAMMAR = """
    a about above after again all also am an and any are aren as at be because been before being
    below between both but by can cannot could couldn did didn do does doesn doing don down during
    each either else etc every few for from further had has hasn have haven having he her here him
    his how however i if in into is isn it its itself just ll may me might more most must my no nor
    not of off on once only onto or other our out over own per re same shall she should shouldn so
    some such than that the their them then there these they this those through thus to too under
    until up upon us ve very via was wasn we were what when where whether which while who whom whose
    why will with within without won would you your
"""
_SAMPLE_CHARACTERS = 600  # too few for 256 words, so that a count fits in a byte


@dataclass(frozen=True)
class Languages:
    """Artifacts that are compared must share stems, so a workspace has at most two languages."""

    work_items: str
    others: str

    def of(self, kind: Kind | None) -> str:
        return self.work_items if kind is Kind.WORK_ITEM else self.others


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(_ENGLISH_GRAMMAR.split() if language == ENGLISH else get_stop_words(language))


@cache
def _ballots() -> dict[str, int]:
    """By stop word, a byte for each language, so that one sum counts them all."""
    found: dict[str, int] = {}
    for place, language in enumerate(LANGUAGES):
        for word in stop_words(language):
            if len(word) > 1:
                found[word] = found.get(word, 0) | 1 << 8 * place
    return found


def vote(text: str) -> str:
    """The language whose stop words the start of the text has most of, if it has enough."""
    ballots = _ballots()
    words = ballots.keys() & text[:_SAMPLE_CHARACTERS].lower().split()
    counts = sum(map(ballots.__getitem__, words)).to_bytes(len(LANGUAGES), "little")
    return LANGUAGES[counts.index(most)] if (most := max(counts)) > 1 else ""


def commonest(votes: Iterable[str]) -> str:
    total = Counter(votes)
    return max(LANGUAGES, key=total.__getitem__)
