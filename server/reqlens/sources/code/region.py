"""A stretch of a source file that is no evidence. Offsets count bytes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Region:
    start: int
    end: int
    reason: str


def reason_at(offset: int, found: list[Region]) -> str:
    return next((region.reason for region in found if region.start <= offset < region.end), "")


def with_comments(offset: int, source: bytes, code: bytes) -> int:
    """The start of a line, or of the comments directly above it."""
    start = source.rfind(b"\n", 0, offset) + 1
    while start:
        above = source.rfind(b"\n", 0, start - 1) + 1
        if code[above:start].strip() or not source[above:start].strip():
            break
        start = above
    return start
