"""Finds the requirements that a Duvet marker quotes."""

import re
from itertools import product
from posixpath import commonpath

from msgspec.structs import replace

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Citation, SourceFile
from reqlens.sources import passages

_DIGIT = re.compile(r"\d")


def document_of(citation: Citation, owner: Artifact, catalog: Catalog) -> SourceFile | None:
    """Of several, that of the owner's own project."""
    found = catalog.documents.by_address.get(passages.document_key(citation.name), ())
    return min(
        found, key=lambda f: (-len(commonpath([f.path, owner.path])), len(f.path)), default=None
    )


def quoted(citation: Citation, document: SourceFile) -> list[tuple[Citation, Artifact]] | None:
    """None if the words are not in that section. Many quotes touch no requirement."""
    if not document.passages:
        return []
    passage = document.passages.get(passages.section_key(citation.within))
    start = _start_of(citation.quote, passage.text) if passage else -1
    if not passage or start < 0:
        return None
    # Without a quote, a marker names the section and none of its requirements.
    touched = {
        name: not (start <= first and last - 1 <= start + len(citation.quote))
        for name, first, last in passage.sentences
        if first < start + len(citation.quote) and start < last
    }
    items = (item for item in document.artifacts if item.name in touched) if touched else ()
    return [(replace(citation, is_partial=touched[item.name]), item) for item in items]


def _start_of(quote: str, text: str) -> int:
    """Duvet forgives one wrong character, and so does this, unless it is a digit."""
    if (start := text.find(quote)) >= 0:
        return start
    from rapidfuzz.distance import Levenshtein

    half = len(quote) // 2  # one of the halves is then whole
    for piece, offset in ((quote[:half], 0), (quote[half:], half)):
        at = text.find(piece)
        for start, slack in product(range(at - offset - 1, at - offset + 2), (0, -1, 1)):
            found = text[start : start + len(quote) + slack] if min(at, start) >= 0 else ""
            is_close = Levenshtein.distance(quote, found, score_cutoff=1) <= 1
            if is_close and _DIGIT.findall(found) == _DIGIT.findall(quote):
                return start
    return -1
