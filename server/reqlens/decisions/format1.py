"""Decision format 1: its layout, and its fingerprints, which left out more than today's."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

import msgspec

from reqlens.decisions.records import Action, Anchor, Decision, Origin, Stored, Verdict
from reqlens.model import Artifact, Shape, SourceFile
from reqlens.sources import places
from reqlens.text.fingerprints import EMPHASIS, TABLE_RULE, digest, text_digest

_LINE_DECORATION = re.compile(r"^[ \t]*(?:> )*(?:[-*+] (?:\[[ xX]\] )?)?", re.MULTILINE)
_ANY_COMMENT = rb"/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)|(?:^|(?<=\s))(?://|%s).*"
_READ_WHOLE = ("Ada", "Kotlin", "Swift")
_PROTECT_SPACING = bytes.maketrans(b" \t;,\\", b"\x01\x02\x03\x04\x07")


class _File(Stored, frozen=True, kw_only=True):
    format: int
    id: str
    author: str
    time: str
    decisions: tuple[Decision, ...] = ()
    undoes: str = ""


def decode(text: str) -> Action:
    file = msgspec.json.decode(text, type=_File)
    return Action(origin=_origin_of(file), **msgspec.structs.asdict(file))


def _origin_of(file: _File) -> Origin:
    """The format does not say. Only an import could make several new links at once."""
    new = [d for d in file.decisions if d.verdict is Verdict.ACCEPTED and not d.supersedes]
    if not new or len(file.decisions) == 1:
        return Origin.REVIEW
    has_rejection = any(d.verdict is Verdict.REJECTED for d in file.decisions)
    return Origin.IMPORTED_ANSWERS if has_rejection else Origin.IMPORT


def fingerprints(artifact: Artifact, file: SourceFile) -> list[str]:
    """Those that it may have had. An item's title may be its own, or a stand-in for none."""
    if artifact.shape is Shape.ITEM:
        titles = [artifact.title, *[""] * artifact.opens_with_title]
        return [_of_prose(f"{title}\n{artifact.text}") for title in titles]
    name = "" if artifact.shape is Shape.FILE else artifact.name
    return [_of_code(places.suffix(file.path), file.artifacts[0].text).get(name, "")]


def holds_the_text_of(item: Artifact, anchor: Anchor) -> bool:
    """Whether the stored lines are all in an item, of which today's readers may see more."""
    whole, at = " ".join(f"{item.title} {item.text}".split()), 0
    for line in (" ".join(line.split()) for line in anchor.text):
        if (at := whole.find(line, at)) < 0:
            return False
    return item.shape is Shape.ITEM and bool(anchor.text)


def _of_prose(text: str) -> str:
    plain = _LINE_DECORATION.sub("", unicodedata.normalize("NFC", text)).replace("`", "")
    return text_digest(" ".join(TABLE_RULE.sub("-", EMPHASIS.sub(r"\2", plain)).split()))


@lru_cache(maxsize=2048)
def _of_code(suffix: str, text: str) -> dict[str, str]:
    """By the names of its units. The whole file has none."""
    from reqlens.sources.code import languages, syntax
    from reqlens.sources.code.parsed import ParsedSource

    source, language = (
        text.encode(errors="replace"),
        languages.BY_SUFFIX.get(suffix, languages.UNKNOWN),
    )
    if language.grammar and language.name not in _READ_WHOLE:
        parsed = syntax.parse(source, language)
    else:
        pattern = _ANY_COMMENT % re.escape(language.comment[0].encode())
        parsed = ParsedSource([found.span() for found in re.finditer(pattern, source, re.M)], [])
    code, ends = bytearray(source), parsed.block_ends
    for start, end in parsed.strings:
        code[start:end] = source[start:end].translate(_PROTECT_SPACING)
    for start, end in parsed.comments:
        code[start:end] = b" " * (end - start)
    for start, end in parsed.brackets:
        code[start] = code[end - 1] = ord(" ")

    def fingerprint(start: int, end: int, name_at: tuple[int, int]) -> str:
        cuts = [start, *ends[bisect_right(ends, start) : bisect_right(ends, end)], end]
        own = b"\x05".join(code[a:b] for a, b in pairwise(cuts))
        if name := source[slice(*name_at)].translate(_PROTECT_SPACING):
            own = re.sub(rb"(?<!\w)%b(?!\w)" % re.escape(name), b"\x06", own)
        tight = own.translate(bytes.maketrans(b"'", b'"'), b" \t\n\f;\\")
        return digest(re.sub(rb",(?=[)\]}>])", b"", tight))

    top_level = [unit for unit in parsed.units if not unit.parent]
    whole = fingerprint(0, len(source), top_level[0].name_at if len(top_level) == 1 else (0, 0))
    return {"": whole} | {u.name: fingerprint(u.start, u.end, u.name_at) for u in parsed.units}
