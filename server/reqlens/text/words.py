"""From text to terms: split identifiers, drop stop words, stem, and hash.

A term is a hash rather than an entry in a vocabulary, so that it means the same in every process
and cache, whatever was read before it.
"""

import re
import struct
import threading
import unicodedata
from array import array
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from zlib import crc32

import snowballstemmer

from reqlens.text.languages import ENGLISH, stop_words

TERM_SPACE = 1 << 22
_CHUNK = re.compile(r"[^\W_]+")
_IDENTIFIER = re.compile(r"\w+")
_ASCII_GAPS = "".join(chr(code) if _IDENTIFIER.match(chr(code)) else " " for code in range(128))
_HUMP = re.compile(r"[A-ZÀ-Þ]{2,}s(?![a-z])|[A-ZÀ-Þ]+(?![^\W\dA-ZÀ-Þ])|[A-ZÀ-Þ]?[^\W\dA-ZÀ-Þ]+")
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_TITLE_BONUS = 3
_LONGEST_CHUNK = 80
_REMEMBERED_IDENTIFIERS = 300_000
_SPELLED_CHUNKS = 20_000


def term_of(stem: str) -> int:
    return crc32(stem.encode(errors="replace")) % TERM_SPACE


def identifiers(text: str) -> list[str]:
    """Runs of letters, digits and underscores."""
    if text.isascii():  # four times as fast as the pattern
        return text.translate(_ASCII_GAPS).split()
    return _IDENTIFIER.findall(unicodedata.normalize("NFC", text))


def chunks(text: str) -> list[str]:
    """Runs of letters and digits."""
    return identifiers(text.replace("_", " "))


def _split(chunk: str) -> Iterator[str]:
    """`parseHTTPReply2` gives parse, http and reply; `win32` gives win and win32."""
    if _IDEOGRAPHS.search(chunk):  # no spaces part these words, so pairs stand in for them
        yield from (chunk[at : at + 2] for at in range(len(chunk) - 1))
    elif len(chunk) <= _LONGEST_CHUNK:
        parts = _HUMP.findall(chunk)
        yield from (part.lower() for part in parts if len(part) > 1)
        if len(parts) <= 1 and len(chunk) > 1 and not chunk.isalpha():
            yield chunk.lower()


class Analyzer(dict[str, tuple[int, ...]]):
    """Maps each identifier to its terms. Being a dict keeps the hot loop out of Python."""

    def __init__(self, language: str) -> None:
        self._stop_words = stop_words(language) | stop_words(ENGLISH)
        self._stemmer = snowballstemmer.stemmer(language)
        self._stemming = threading.Lock()  # a stemmer gives wrong stems when threads share it
        self._words_of = lru_cache(_SPELLED_CHUNKS)(self._analyse)

    def __missing__(self, identifier: str) -> tuple[int, ...]:
        if len(self) > _REMEMBERED_IDENTIFIERS:
            self.clear()
        if "_" in identifier:
            self[identifier] = terms = tuple(self.terms_of(identifier.split("_")))
        else:
            self[identifier] = terms = tuple(term for _, term in self._analyse(identifier))
        return terms

    def _analyse(self, chunk: str) -> list[tuple[str, int]]:
        words = [word for word in _split(chunk) if word not in self._stop_words]
        with self._stemming:
            stems = self._stemmer.stemWords(words)
        return list(zip(words, map(term_of, stems), strict=True))

    def terms(self, text: str) -> Iterator[int]:
        return self.terms_of(identifiers(text))

    def terms_of(self, names: Iterable[str]) -> Iterator[int]:
        return chain.from_iterable(map(self.__getitem__, names))

    def bags(self, terms: Iterable[int], title: str, context: str = "") -> tuple[bytes, bytes]:
        """The bag of a text's terms, and the bag of its title.

        In the first, the title's words weigh more, and those of the context count once.
        """
        counts = Counter(terms)
        # A word that comes twice keeps its last place, as the first is often only a prefix.
        in_title = dict.fromkeys(reversed(dict.fromkeys(reversed([*self.terms(title)]))), 1)
        for term in in_title:
            counts[term] = counts.get(term, 0) + _TITLE_BONUS
        for term in self.terms(context) if context else ():
            counts[term] = counts.get(term, 0) + 1
        return pack(counts), pack(in_title)

    def spellings(self, text: str) -> dict[int, str]:
        """The first word in the text for each of its terms, to show people words and not stems."""
        found: dict[int, str] = {}
        for chunk in dict.fromkeys(chunks(text)):
            for word, term in self._words_of(chunk):
                found.setdefault(term, word)
        return found

    def occurrences(self, text: str, terms: Container[int]) -> Iterator[tuple[int, int]]:
        """Where the words with these terms start and end, also inside identifiers."""
        for chunk in _CHUNK.finditer(text):
            at = 0
            for word, term in self._words_of(chunk[0]):
                if term in terms and (start := chunk[0].lower().find(word, at)) >= 0:
                    at = start + len(word)
                    yield chunk.start() + start, chunk.start() + at


@cache
def analyzer(language: str) -> Analyzer:
    return Analyzer(language)


def pack(counts: dict[int, int]) -> bytes:
    """A bag of terms: each term and its count as two 32-bit integers."""
    numbers = [0] * (2 * len(counts))
    numbers[::2], numbers[1::2] = counts, counts.values()
    return term_set(numbers)


def joined(first: bytes, second: bytes) -> bytes:
    return pack(Counter(unpack(first)) + Counter(unpack(second)))


def unpack(bag: bytes) -> dict[int, int]:
    numbers = array("i", bag)
    return dict(zip(numbers[::2], numbers[1::2], strict=True))


whole_term = lru_cache(_REMEMBERED_IDENTIFIERS)(term_of)
"""The term of an identifier that is neither split nor stemmed."""


def name_set(names: Iterable[str]) -> bytes:
    """The whole terms of some distinct identifiers, each as a 32-bit integer."""
    return term_set(map(whole_term, names))


def term_set(terms: Iterable[int]) -> bytes:
    numbers = tuple(terms)  # `array` takes twice as long
    return struct.pack(f"{len(numbers)}i", *numbers)
