"""Gives each marker of a source file its owner, and says why it is no evidence if it is none."""

from collections.abc import Iterator

from reqlens.model import Citation, Role, Shape, Syntax
from reqlens.sources.code import labels
from reqlens.sources.code.layout import Layout
from reqlens.sources.code.markers import Markers
from reqlens.sources.code.parsed import Extent, Unit
from reqlens.sources.code.region import Region, reason_at
from reqlens.sources.code.syntax import prototype_at
from reqlens.sources.reading import Reading


class Citer:
    def __init__(self, reading: Reading, layout: Layout, dead: list[Region]) -> None:
        self._reading, self._layout, self._dead = reading, layout, dead
        self._markers = Markers(reading)

    def read_comments(self) -> None:
        layout = self._layout
        self._reading.comments += [
            (*layout.position(start), *layout.position(end))
            for start, end in layout.parsed.comments
        ]
        for start, end in _runs_of_comments(layout):
            text, owner = layout.text(start, end), layout.owner(start)
            for citation in self._markers.read_comments(text, *layout.position(start), owner):
                if citation.role is not Role.MENTIONS:
                    self._place(citation)

    def read_labels(self, code: bytes, *, is_test: bool) -> None:
        """`code` is the source with its comments blanked."""
        layout = self._layout
        for unit in layout.parsed.units:
            for extent, key in labels.of_unit(layout.source, unit, is_test=unit.is_test):
                self._read_label(extent, key, layout.numbers.get(unit, 0))
        for extent, key in labels.in_statements(code, layout.parsed, is_test=is_test):
            self._read_label(extent, key, layout.owner(extent[0]))

    def finish(self) -> None:
        self._markers.finish()

    def _read_label(self, extent: Extent, key: str, owner: int) -> None:
        text, position = self._layout.text(*extent), self._layout.position(extent[0])
        for citation in self._markers.read_label(text, *position, owner, key):
            citation.inactive = reason_at(extent[0], self._dead)

    def _place(self, citation: Citation) -> None:
        layout, reading, span = self._layout, self._reading, citation.span
        is_scoped = citation.syntax is Syntax.RELATION
        if is_scoped and citation in self._markers.found.file_scoped:
            citation.inactive = ""
            return
        lead = reading.lines[span.line][: span.start].encode(errors="replace")
        offset = layout.line_starts[span.line] + len(lead)
        citation.inactive = citation.inactive or reason_at(offset, self._dead)
        unit = layout.unit_at(offset)
        if not unit or unit.shape is not Shape.FUNCTION:
            if reading.format in ("C", "C++") and not reading.whole_file:
                citation.prototype = prototype_at(layout.parsed, layout.source, offset)
        elif unit.parent and is_scoped and citation in self._markers.found.class_scoped:
            citation.owner = layout.numbers[unit.parent]
        elif _is_a_test_helper(unit) and citation.keyword.lower().lstrip("@\\").startswith("impl"):
            citation.inactive = "test code implements nothing"


def _is_a_test_helper(unit: Unit) -> bool:
    return unit.is_test and not unit.is_test_case


def _runs_of_comments(layout: Layout) -> Iterator[Extent]:
    """Comments on lines of their own are read together, while they have one owner."""
    run: Extent | None = None
    is_open = False
    for start, end in layout.parsed.comments:
        is_joined = run and is_open and not layout.source[run[1] : start].strip()
        if run and is_joined and layout.unit_at(start) is layout.unit_at(run[0]):
            run = run[0], end
            continue
        if run:
            yield run
        run, is_open = (start, end), not layout.before_on_its_line(start).strip()
    if run:
        yield run
