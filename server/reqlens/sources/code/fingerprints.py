"""Fingerprints of code that survive a formatter, new comments and a change of the unit's name."""

import re
from bisect import bisect_right
from itertools import pairwise

from reqlens.model import Shape
from reqlens.sources.code.languages import Language
from reqlens.sources.code.parsed import BLANK, Extent, ParsedSource, Unit
from reqlens.text.fingerprints import depth_mark, digest

_PROTECT_SPACING = bytes.maketrans(b" \t;,\\", b"\x01\x02\x03\x04\x07")
_UNIFY_QUOTES = bytes.maketrans(b"'", b'"')
_ONLY_NAMES = bytes(c if c > 127 or chr(c).isalnum() or c == 95 else 32 for c in range(256))
_TRAILING = re.compile(rb",(?=[)\]}>])")
_SPACE_AT_A_SIGN = re.compile(rb" ?([(){}\[\],;=]) ?")
_ON_ITSELF = (b"self.", b"this.", b"this->", b"cls.", b"Self::")
_OWN_NAME, _BLOCK_END = b"\x06", b"\x05"


class NormalizedCode:
    def __init__(self, source: bytes, parsed: ParsedSource, language: Language) -> None:
        """Keeps the source's length, so that the parser's offsets stay true."""
        code = bytearray(source)
        for start, end in parsed.comments:
            code[start:end] = source[start:end].translate(BLANK)
        self.without_comments = bytes(code)
        for start, end in parsed.strings:
            code[start:end] = code[start:end].translate(_PROTECT_SPACING)
        for start, end in parsed.comments:
            code[start:end] = b" " * (end - start)
        for start, end in parsed.brackets:
            code[start] = code[end - 1] = ord(" ")
        self._code = bytes(code)
        self._language, self._conditions = language, parsed.conditions
        self._cuts = sorted([*parsed.block_ends, *(end for _, end in parsed.significant)])
        self._constants: dict[bytes, list[Extent]] = {}
        for name, definition in parsed.constants:
            for word in self._words(source[slice(*name)]):
                self._constants.setdefault(word, []).append(definition)

    def constants_of(self, unit: Unit) -> list[Extent]:
        """The definitions that it names, those that they name in turn, and any `#if` around."""
        found: set[Extent] = set()
        waiting = [(unit.start, unit.end)] if self._constants else []
        home = unit.parent
        while waiting:
            start, end = waiting.pop()
            for word in self._constants.keys() & self._words(self.without_comments[start:end]):
                every = self._constants[word]
                own = [at for at in every if home and home.start <= at[0] < home.end]
                waiting += (new := [at for at in own or every if at not in found])
                found.update(new)
        starts = [unit.start, *(start for start, _ in found)] if self._conditions else []
        found.update(
            header for header, end in self._conditions if any(header[0] < at < end for at in starts)
        )
        return sorted(at for at in found if not unit.start <= at[0] < unit.end)

    def fingerprint(self, extent: Extent, named: Unit | None, constants: list[Extent]) -> str:
        """`named` is the unit whose name is left out."""
        code = self._cut(*extent)
        if named:
            name = self._code[slice(*named.name_at)]
            is_method = named.shape is Shape.FUNCTION and named.parent is not None
            code = _without_own_name(code, name, is_method=is_method)
        definitions = sorted(self._tight(self._cut(*at)) for at in constants)
        return digest(b"\n".join([self._tight(code), *definitions]))

    def _words(self, code: bytes) -> list[bytes]:
        return (
            (code.lower() if self._language.ignores_case else code).translate(_ONLY_NAMES).split()
        )

    def _cut(self, start: int, end: int) -> bytes:
        cuts = self._cuts[bisect_right(self._cuts, start) : bisect_right(self._cuts, end)]
        return _BLOCK_END.join(self._code[a:b] for a, b in pairwise([start, *cuts, end]))

    def _tight(self, code: bytes) -> bytes:
        if self._language.is_indented:
            lines, margins = code.decode(errors="replace").split("\n"), list[int]()
            code = " ".join(depth_mark(x, margins) + x for x in lines if x.strip()).encode()
        if b"- -" in code or b"+ +" in code:  # `a - --b` is not `a-- - b`
            code = code.replace(b"- -", b"-\x01-").replace(b"+ +", b"+\x01+")
        if not self._language.grammar:  # a space may part two arguments
            return _SPACE_AT_A_SIGN.sub(rb"\1", b" ".join(code.split()))
        if self._language.is_loose:
            return _TRAILING.sub(b"", code.translate(_UNIFY_QUOTES, b" \t\n\f\\;"))
        return _TRAILING.sub(b"", code.translate(None, b" \t\n\f\\"))


def _without_own_name(code: bytes, name: bytes, *, is_method: bool) -> bytes:
    """Where it is defined and where it calls itself. `latch.lock()` is another's `lock`.

    Compiling a pattern for each name would cost more than all the rest of indexing.
    """
    pieces = code.split(name) if name else [code]
    kept, is_defined = [pieces[0]], False
    for before, after in pairwise(pieces):
        is_whole = not any(edge.isalnum() or edge == b"_" for edge in (before[-1:], after[:1]))
        is_member = before.rstrip().endswith((b".", b"->", b"::"))
        is_own = before.endswith(_ON_ITSELF) if is_member else not (is_method and is_defined)
        kept += [_OWN_NAME if is_whole and is_own else name, after]
        is_defined |= is_whole and is_own
    return b"".join(kept)
