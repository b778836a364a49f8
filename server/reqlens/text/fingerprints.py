"""Digests that tell whether a text has changed, and by how much."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b
from zlib import crc32

from reqlens.text.words import chunks

_BULLET = re.compile(r"([-*+]) +(?:\[[ xX]\] +)?")
_QUOTE = re.compile(r">(?: >)*(?: |$)")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
# A pattern that opens with a sign is searched for many times faster.
EMPHASIS = re.compile(
    r"(\*(?<![\w*].)\*{0,2}|_(?<![\w*].)_{0,2})(?=\S)([^*_]{1,200}?)(?<=\S)\1(?![\w*])"
)
TABLE_RULE = re.compile(r"---+")
_SIGNS = ("```", "~~~", ">", "-", "*", "+")
_SKETCH_SIZE = 32


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def text_digest(text: str) -> str:
    return digest(text.encode(errors="replace"))


def prose_fingerprint(text: str) -> str:
    """The same for texts that differ only in wrapping, bullet characters, ticks or emphasis."""
    plain = " ".join(_undecorated(unicodedata.normalize("NFC", text).split("\n"))).replace("`", "")
    plain = EMPHASIS.sub(r"\2", plain) if "*" in plain or "_" in plain else plain
    plain = TABLE_RULE.sub("-", _ESCAPE.sub("", plain)).replace("|", " | ")
    return text_digest(" ".join(plain.split()))


def _undecorated(lines: list[str]) -> Iterator[str]:
    """No sign is dropped: `> 5 bar` is a limit, and `+ 5 V` is not `- 5 V`."""
    above, is_quote, bullets, is_fenced, margins = "", False, set(), False, list[int]()
    for typed in lines:
        line = typed.strip()
        if not (is_fenced or line.startswith(_SIGNS)):
            above, is_quote = line, False
            yield line
            continue
        if line.startswith(("```", "~~~")):
            is_fenced, margins = not is_fenced, []
        elif is_fenced and line:
            yield depth_mark(typed, margins)
        if (quote := _QUOTE.match(line)) and (is_quote or not above):
            rest = line[quote.end() :]
            yield "" if is_quote else quote[0]
            is_quote = is_quote or not rest[:1].isdigit()
            line = rest
        else:
            is_quote = False
        if bullet := _BULLET.match(line):
            rest = line[bullet.end() :]
            opens_a_list = not above or above.endswith((":", ".")) or bullet[1] in bullets
            if opens_a_list and not (bullet[1] == "+" and rest[:1].isdigit()):
                bullets.add(bullet[1])
                line = f"{'' if is_fenced else depth_mark(typed, margins)}- {rest}"
        yield line
        above = line


def depth_mark(line: str, margins: list[int]) -> str:
    """Says how deep a line is nested, however wide the steps. `margins` are those open above it."""
    margin = len(line) - len(line.lstrip())
    while margins and margins[-1] >= margin:
        margins.pop()
    margins.append(margin)
    return "\x05" * (len(margins) - 1)


def sketch(text: str) -> str:
    """The smallest hashes of the text's words: enough to estimate overlap with a later version."""
    hashes = {crc32(chunk.lower().encode(errors="replace")) >> 8 for chunk in set(chunks(text))}
    return "".join(f"{value:06x}" for value in sorted(hashes)[:_SKETCH_SIZE])


def overlap(first: str, second: str) -> float:
    """The share of words that the texts behind two sketches have in common."""
    ours, theirs = ({s[at : at + 6] for at in range(0, len(s), 6)} for s in (first, second))
    sample = set(sorted(ours | theirs)[:_SKETCH_SIZE])
    return len(sample & ours & theirs) / len(sample) if sample else 1.0
