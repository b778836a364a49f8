"""Where the parts of a source file lie. Offsets count UTF-8 bytes."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from reqlens.model import Shape

type Extent = tuple[int, int]
BLANK = bytes(c if c == 10 else 32 for c in range(256))
"""Translates every byte but a line end to a space, which keeps offsets and lines true."""


@dataclass(slots=True, eq=False)
class Unit:
    shape: Shape | None
    """None for a group that is no artifact, such as a module or a `describe` block."""
    name: str
    """Qualified by the classes around it, and unique in the file."""
    name_at: Extent
    start: int
    """Where the comments and annotations above it begin."""
    end: int
    parent: Unit | None = None
    """The class around it."""
    is_test_case: bool = False
    """A test framework's annotation, macro or call declares it."""
    is_test: bool = False
    """It is a test case, or stands in a group of them."""
    declared_by: str = ""
    """That macro or call, such as `it.skip`."""
    labels: Sequence[Extent] = ()
    """Its annotations, and a test's title and options."""
    inherited_labels: Sequence[Extent] = ()
    """Those of the groups around it."""
    titles: Sequence[str] = ()
    """If a call declares it, its groups' titles and its own, as they stand between the quotes."""


@dataclass
class ParsedSource:
    comments: list[Extent]
    strings: list[Extent]
    units: list[Unit] = field(default_factory=list)
    groups: list[Unit] = field(default_factory=list)
    constants: list[tuple[Extent, Extent]] = field(default_factory=list)
    """The name and the definition of each."""
    conditions: list[tuple[Extent, int]] = field(default_factory=list)
    """The line of each `#if` or `#else`, and where its reach ends."""
    block_ends: list[int] = field(default_factory=list)
    brackets: list[Extent] = field(default_factory=list)
    significant: list[Extent] = field(default_factory=list)
    root: Node | None = None

    def unit_at(self, offset: int) -> Unit | None:
        index = bisect_right(self.units, offset, key=lambda unit: unit.start)
        unit = self.units[index - 1] if index else None
        while unit and offset >= unit.end:
            unit = unit.parent
        return unit

    def node_at(self, offset: int) -> Node | None:
        return self.root.descendant_for_byte_range(offset, offset + 1) if self.root else None

    def is_code(self, offset: int) -> bool:
        """Neither in a comment nor in a string."""
        for extents in (self.comments, self.strings):
            index = bisect_right(extents, offset, key=lambda extent: extent[0])
            if index and offset < extents[index - 1][1]:
                return False
        return True
