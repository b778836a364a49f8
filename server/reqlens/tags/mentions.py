"""Which tags a text names, and how often the project has applied a tag that was named."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from reqlens.model import Artifact
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats, Integers, Sparse
from reqlens.tags import phrases
from reqlens.tags.history import History
from reqlens.text.words import analyzer, pack

_SEARCHED_CHARACTERS = 2000
_PRIOR_MENTIONS = 1.5
"""The project's average counts as so many mentions of each tag."""


class _Record(NamedTuple):
    """For each tag, what its mentions in one part of the items have meant."""

    precision: Floats
    """How often it is applied when it is named."""
    mentions: Floats
    """How many mentions that rests on."""
    recall: Floats
    """How often it is named when it is applied."""


class Naming(NamedTuple):
    """Which tags one part of some items names. The flags are items by tags."""

    part: str
    is_named: Flags
    is_spelled_out: Flags
    record: _Record

    def promise(self) -> Floats:
        """A named tag deserves a look, however poor its record."""
        return np.asarray(self.is_named * (self.record.precision + 0.05))

    def features(self, cells: tuple[Integers, Integers]) -> dict[str, Floats]:
        is_named, tags = self.is_named[cells].astype(np.float32), cells[1]
        return {
            f"{self.part} names it": is_named,
            f"{self.part} spells it out": self.is_spelled_out[cells].astype(np.float32),
            f"{self.part} naming was right": np.sqrt(is_named * self.record.precision[tags]),
            f"{self.part} naming was tried": np.log1p(is_named * self.record.mentions[tags]) / 3,
            f"{self.part} usually names it": self.record.recall[tags],
        }


class Mentions:
    """A text names a tag if it has the stems of one of the tag's names, or spells one out."""

    def __init__(self, history: History, titles: Sparse, texts: Sparse) -> None:
        """`titles` and `texts` count the terms of the history's newest items."""
        self._history = history
        prefixes = phrases.prefixes(history.names)
        self._by_phrase: dict[str, list[int]] = {}
        bags, tags = [], []
        for tag, names in enumerate(history.spellings.by_key.values()):
            is_prefixed = names[0].partition("-")[0] in prefixes
            own_phrases, own_bags = _forms(tuple(names), is_prefixed, history.language)
            for phrase in own_phrases:
                self._by_phrase.setdefault(phrase, []).append(tag)
            bags += own_bags
            tags += [tag] * len(own_bags)
        stems = history.counted(bags)
        self._tag_of_form = np.array(tags, int)
        self._form_sizes = np.diff(stems.indptr)
        # All unknown terms share column 0, so a match there means nothing.
        self._forms_by_term = vectors.with_values(stems, stems.data * (stems.indices > 0)).T.tocsr()
        self._records = self._record(titles), self._record(texts)

    def namings(self, items: Sequence[Artifact], titles: Sparse, texts: Sparse) -> list[Naming]:
        """By the items' titles, and by their titles or texts."""
        in_title = self.spelled_out([item.title for item in items])
        in_text = self.spelled_out([item.text[:_SEARCHED_CHARACTERS] for item in items])
        by_title, by_text = in_title.copy(), in_title | in_text
        by_title[self._pairs(titles)] = True
        by_text[self._pairs(texts)] = True
        return [
            Naming("title", by_title, in_title, self._records[0]),
            Naming("text", by_text, in_text, self._records[1]),
        ]

    def spelled_out(self, texts: Sequence[str]) -> Flags:
        named = np.zeros((len(texts), len(self._history.names)), bool)
        for row, text in enumerate(texts):
            found = self._by_phrase.keys() & phrases.in_text(text)
            named[row, [tag for phrase in found for tag in self._by_phrase[phrase]]] = True
        return named

    def _record(self, counts: Sparse) -> _Record:
        """From stems alone: reading the texts again would take too long."""
        history = self._history
        start = len(history) - counts.shape[0]
        tagging, recency = history.tagging[start:], history.recency[start:]
        rows, tags = self._pairs(counts)
        named = csr_array((np.ones(len(rows), bool), (rows, tags)), tagging.shape)
        applied = named.multiply(tagging)

        def since_first_use(matrix: Sparse) -> Floats:
            """Nobody could apply a tag before that, and the first use is right by definition."""
            rows, tags = matrix.nonzero()
            weights = recency[rows] * (rows + start > history.first_uses[tags])
            return np.asarray(np.bincount(tags, weights, tagging.shape[1]), np.float32)

        trials = since_first_use(named)
        return _Record(
            precision=_shrunk(since_first_use(applied), trials),
            mentions=trials,
            recall=_shrunk(recency @ applied, recency @ tagging),
        )

    def _pairs(self, counts: Sparse) -> tuple[Integers, Integers]:
        """The row and the tag of each mention, once for each name that matches."""
        shared = vectors.present(counts) @ self._forms_by_term
        whole = np.flatnonzero(shared.data == self._form_sizes[shared.indices])
        rows = np.searchsorted(shared.indptr, whole, "right") - 1
        return rows, self._tag_of_form[shared.indices[whole]]


def _shrunk(hits: Floats, trials: Floats) -> Floats:
    """Each tag's rate, drawn towards a mean in which no common tag outweighs the rare ones."""
    mean = ((hits / (trials + 1)).sum() + 0.3) / ((trials / (trials + 1)).sum() + 1)
    return np.asarray((hits + mean * _PRIOR_MENTIONS) / (trials + _PRIOR_MENTIONS), np.float32)


@lru_cache(maxsize=1 << 16)
def _forms(
    names: tuple[str, ...], is_prefixed: bool, language: str
) -> tuple[set[str], list[bytes]]:
    """A tag's names as phrases, and as bags of stems."""
    short = [
        name.partition("-")[2] or name if is_prefixed else phrases.subject(name) for name in names
    ]
    written = {phrases.of_name(name) for name in (*names, *short)}
    stems = {tuple(sorted(set(analyzer(language).terms(name)))) for name in (*short, *written)}
    return written, [pack(dict.fromkeys(terms, 1)) for terms in sorted(stems) if terms]
