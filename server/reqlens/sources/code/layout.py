"""Turns the parser's byte offsets into text, positions and the artifacts that own them."""

from bisect import bisect_right

from reqlens.sources.code.parsed import ParsedSource, Unit
from reqlens.text.decoding import line_starts


class Layout:
    def __init__(self, source: bytes, parsed: ParsedSource, *, whole_file: bool) -> None:
        self.source, self.parsed = source, parsed
        self.units = [] if whole_file else parsed.units
        """Those that are artifacts."""
        self.numbers = {unit: number for number, unit in enumerate(self.units, 1)}
        """Their places among the file's artifacts, of which the file itself is the first."""
        self.line_starts = line_starts(source.split(b"\n"))

    def unit_at(self, offset: int) -> Unit | None:
        return self.parsed.unit_at(offset) if self.units else None

    def owner(self, offset: int) -> int:
        unit = self.unit_at(offset)
        return self.numbers[unit] if unit else 0

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def before_on_its_line(self, offset: int) -> str:
        return self.text(self.line_starts[self.line_of(offset)], offset)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, len(self.text(self.line_starts[line], offset))
