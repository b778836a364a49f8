"""Fingerprints of code that survive a formatter, new comments and a change of the unit's name."""

import re
from bisect import bisect_right
from itertools import pairwise

from reqlens.sources.code.syntax import Extent, ParsedSource
from reqlens.text.fingerprints import digest

_PROTECT_SPACING = bytes.maketrans(b" \t;,\\", b"\x01\x02\x03\x04\x07")
_UNIFY_QUOTES = bytes.maketrans(b"'", b'"')
_TRAILING = re.compile(rb",(?=[)\]}>])")


class NormalizedCode:
    def __init__(self, source: bytes, parsed: ParsedSource) -> None:
        """Keeps the source's length, so that the parser's offsets stay true."""
        code = bytearray(source)
        for start, end in parsed.strings:
            code[start:end] = source[start:end].translate(_PROTECT_SPACING)
        for start, end in parsed.comments:
            code[start:end] = b" " * (end - start)
        for start, end in parsed.brackets:
            code[start] = code[end - 1] = ord(" ")
        self._code = bytes(code)
        self._block_ends = parsed.block_ends

    def fingerprint(self, extent: Extent, own_name: bytes = b"") -> str:
        start, end = extent
        ends = self._block_ends
        cuts = [start, *ends[bisect_right(ends, start) : bisect_right(ends, end)]]
        pieces = (self._code[a:b] for a, b in zip(cuts, [*cuts[1:], end], strict=True))
        code = _without_word(b"\x05".join(pieces), own_name)
        return digest(_TRAILING.sub(b"", code.translate(_UNIFY_QUOTES, b" \t\n\f;\\")))


def _without_word(code: bytes, word: bytes) -> bytes:
    """Compiling a pattern for each name would cost more than all the rest of indexing."""
    pieces = code.split(word.translate(_PROTECT_SPACING)) if word else [code]
    kept = [pieces[0]]
    for before, after in pairwise(pieces):
        edges = before[-1:], after[:1]
        is_whole = not any(edge.isalnum() or edge == b"_" for edge in edges)
        kept += [b"\x06" if is_whole else word, after]
    return b"".join(kept)
