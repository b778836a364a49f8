from collections.abc import Iterable, Sized
from itertools import accumulate

from charset_normalizer import CharsetMatch, from_bytes


def decode(data: bytes) -> str:
    """The text of a file, with `\\n` for every line end."""
    return unify_line_ends(str(_match(data)))


def codec_of(data: bytes) -> str:
    """A codec that decodes the data and encodes it back unchanged, with its byte-order mark."""
    found = _match(data)
    encoding = found.encoding if found else "latin_1"
    return {b"\xff\xfe": "utf_16_le", b"\xfe\xff": "utf_16_be"}.get(data[:2], encoding)


def _match(data: bytes) -> CharsetMatch | None:
    # The first of these that decodes wins: judging by how messy the text looks garbles code.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    return from_bytes(
        data, cp_isolation=encodings, steps=1, chunk_size=1, threshold=9, preemptive_behaviour=False
    ).best()


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_starts(lines: Iterable[Sized]) -> list[int]:
    """Where each line starts once they are joined, and where one more would."""
    return [0, *accumulate(len(line) + 1 for line in lines)]
