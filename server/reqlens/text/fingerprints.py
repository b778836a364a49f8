"""Digests that tell whether a text has changed, and by how much."""

import re
import unicodedata
from hashlib import blake2b
from zlib import crc32

from reqlens.text.words import chunks

_LINE_DECORATION = re.compile(r"^[ \t]*(?:> )*(?:[-*+] (?:\[[ xX]\] )?)?", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=\S)([^*_]{1,200}?)(?<=\S)\1(?![\w*])")
_TABLE_RULE = re.compile(r"-{3,}")
_SKETCH_SIZE = 32


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def text_digest(text: str) -> str:
    return digest(text.encode(errors="replace"))


def prose_fingerprint(text: str) -> str:
    """The same for texts that differ only in wrapping, bullets, ticks or emphasis."""
    plain = _LINE_DECORATION.sub("", unicodedata.normalize("NFC", text)).replace("`", "")
    if "*" in plain or "_" in plain:
        plain = _EMPHASIS.sub(r"\2", plain)
    return text_digest(" ".join(_TABLE_RULE.sub("-", plain).split()))


def sketch(text: str) -> str:
    """The smallest hashes of the text's words: enough to estimate overlap with a later version."""
    hashes = {crc32(chunk.lower().encode(errors="replace")) >> 8 for chunk in set(chunks(text))}
    return "".join(f"{value:06x}" for value in sorted(hashes)[:_SKETCH_SIZE])


def overlap(first: str, second: str) -> float:
    """The share of words that the texts behind two sketches have in common."""
    ours, theirs = ({s[at : at + 6] for at in range(0, len(s), 6)} for s in (first, second))
    sample = set(sorted(ours | theirs)[:_SKETCH_SIZE])
    return len(sample & ours & theirs) / len(sample) if sample else 1.0
