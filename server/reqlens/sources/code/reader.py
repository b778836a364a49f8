"""A source file as artifacts: the file itself first, then its classes and functions."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, pairwise

from reqlens.model import Artifact, Kind, Naming, Shape, Span, line_span
from reqlens.sources import ids, places
from reqlens.sources.code import languages
from reqlens.sources.code.fingerprints import NormalizedCode
from reqlens.sources.code.markers import ANY_MARKER, Markers
from reqlens.sources.code.syntax import ParsedSource, Unit, parse
from reqlens.sources.reading import Reading
from reqlens.text.words import name_bag

_GENERATED = re.compile(
    r"@generated\b|\$ANTLR|(?i:generated\b.{0,80}\bdo not (?:edit|modify))", re.DOTALL
)
_LICENCE = re.compile(rb"copyright|SPDX-License|Licensed (?:to|under)", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")
_MINIFIED_LINE = 500
_HEADER_CHARACTERS = 600


def read(reading: Reading) -> None:
    language = languages.BY_SUFFIX.get(places.suffix(reading.path), languages.UNKNOWN)
    reading.format = language.name
    text = reading.text
    if not reading.whole_file:
        if len(text) > 4 * _MINIFIED_LINE and len(text) / len(reading.lines) > _MINIFIED_LINE:
            reading.skipped = "it is minified"
        elif _GENERATED.search(text, 0, _HEADER_CHARACTERS):
            reading.skipped = "it says that it is generated"
        if reading.skipped:
            return
    source = text.encode(errors="replace")
    code = _Code(reading, source, parse(source, language))
    code.add_artifacts()
    code.add_citations()
    code.add_terms()


class _Code:
    def __init__(self, reading: Reading, source: bytes, parsed: ParsedSource) -> None:
        self._reading = reading
        self._source = source
        self._parsed = parsed
        self._units = [] if reading.whole_file else parsed.units
        self._starts = [unit.start for unit in self._units]
        self._numbers = {id(unit): number for number, unit in enumerate(self._units, 1)}
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def add_artifacts(self) -> None:
        reading, source = self._reading, self._source
        normalized = NormalizedCode(source, self._parsed)
        by_path = Kind.TEST if places.is_test_code(reading.path) else Kind.CODE
        kind = reading.group.kind if reading.group else by_path
        top_level = [unit for unit in self._parsed.units if not unit.parent]
        only_name = self._name_of(top_level[0]) if len(top_level) == 1 else b""
        name = places.file_name(reading.path)
        reading.add(
            Artifact(
                id=reading.path,
                name=name,
                kind=kind,
                title=name,
                text=reading.text,
                span=line_span(0),
                first_line=0,
                last_line=len(reading.lines) - 1,
                shape=Shape.FILE,
                naming=Naming.DERIVED,
                fingerprint=normalized.fingerprint((0, len(source)), only_name),
            )
        )
        for unit in self._units:
            line, column = self._position(unit.name_at[0])
            first_line = self._position(unit.start)[0]
            reading.add(
                Artifact(
                    id=f"{reading.path}::{unit.name}",
                    name=unit.name,
                    kind=Kind.TEST if unit.is_test and kind is Kind.CODE else kind,
                    title=unit.name,
                    text=self._dedented(unit, first_line),
                    span=Span(line, column, column + len(self._text(*unit.name_at))),
                    first_line=first_line,
                    last_line=self._position(unit.end)[0],
                    shape=unit.shape,
                    naming=Naming.DERIVED,
                    fingerprint=normalized.fingerprint((unit.start, unit.end), self._name_of(unit)),
                )
            )

    def add_citations(self) -> None:
        reading, markers = self._reading, Markers()
        for start, end in self._parsed.comments:
            line, column = self._position(start)
            reading.comments.append((line, column, *self._position(end)))
            markers.read(self._text(start, end), line, column, self._owner(start))
        for citation in markers.read_test_properties(reading.text):
            citation.owner = self._owner(self._line_starts[citation.span.line + 1] - 1)
        for citation in markers.class_scoped:
            unit = self._units[citation.owner - 1] if citation.owner else None
            if unit and unit.shape is Shape.FUNCTION and unit.parent:
                citation.owner = self._numbers[id(unit.parent)]
        markers.finish()
        reading.citations += markers.citations
        reading.problems += markers.problems

    def add_terms(self) -> None:
        """A function's terms are its own; a class or file also has those of all inside it."""
        reading, analyzer = self._reading, self._reading.analyzer
        source = self._without_markers()
        bags: list[Counter[int]] = [Counter() for _ in reading.artifacts]
        cuts = sorted({0, len(source), *self._starts, *(unit.end for unit in self._units)})
        for start, end in pairwise(cuts):
            terms = list(analyzer.terms(source[start:end].decode(errors="replace")))
            bags[0].update(terms)
            unit = self._unit_at(start)
            while unit:
                bags[self._numbers[id(unit)]].update(terms)
                unit = unit.parent
        top_level = [unit for unit in self._parsed.units if not unit.parent]
        classes = [unit.name for unit in top_level if unit.shape is Shape.CLASS]
        names = [" ".join([places.stem(reading.path), *classes[:1]])]
        names += [self._text(*unit.name_at) if unit.parent else unit.name for unit in self._units]
        members = [self._text(*unit.name_at) for unit in self._parsed.units]
        contexts = [" ".join([places.folder_of(reading.path), *members]), *[""] * len(self._units)]
        for artifact, bag, name, context in zip(
            reading.artifacts, bags, names, contexts, strict=True
        ):
            artifact.terms, artifact.title_terms = analyzer.bags(bag, name, context)
        defined = {self._text(*unit.name_at) for unit in top_level}
        reading.defines = name_bag({places.stem(reading.path), *defined})
        reading.uses = name_bag(set(_IDENTIFIER.findall(reading.text)))

    def _without_markers(self) -> bytes:
        """Markers are answers, not evidence, and a licence says nothing about the code."""
        source = bytearray(self._source)
        for start, end in self._parsed.comments:
            comment = self._source[start:end]
            if start < _HEADER_CHARACTERS and _LICENCE.search(comment) and not self._unit_at(start):
                source[start:end] = b" " * len(comment)
            elif self._reading.citations:
                plain = ANY_MARKER.sub("", comment.decode(errors="replace"))
                source[start:end] = plain.encode().ljust(len(comment))[: len(comment)]
        for citation in self._reading.citations:
            if "~" in citation.name or "__" in citation.name or ids.kind_of(citation.name):
                line = slice(*self._line_starts[citation.span.line : citation.span.line + 2])
                name = citation.name.encode()
                source[line] = source[line].replace(name, b" " * len(name))
        return bytes(source)

    def _unit_at(self, offset: int) -> Unit | None:
        index = bisect_right(self._starts, offset)
        unit = self._units[index - 1] if index else None
        while unit and offset >= unit.end:
            unit = unit.parent
        return unit

    def _owner(self, offset: int) -> int:
        unit = self._unit_at(offset)
        return self._numbers[id(unit)] if unit else 0

    def _dedented(self, unit: Unit, first_line: int) -> str:
        indent = self._text(self._line_starts[first_line], unit.start)
        text = self._text(unit.start, unit.end)
        return text.replace(f"\n{indent}", "\n") if indent.isspace() else text

    def _name_of(self, unit: Unit) -> bytes:
        return self._source[slice(*unit.name_at)]

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset) - 1
        return line, len(self._text(self._line_starts[line], offset))
