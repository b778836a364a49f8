"""A source file as artifacts: the file itself first, then its classes and functions."""

import re

from reqlens.model import Artifact, Citation, Kind, Naming, Role, Shape, Span, line_span
from reqlens.sources import ids, places
from reqlens.sources.code import disabled, kinds, languages, terms, unit_kinds
from reqlens.sources.code.citing import Citer
from reqlens.sources.code.fingerprints import NormalizedCode
from reqlens.sources.code.languages import Language
from reqlens.sources.code.layout import Layout
from reqlens.sources.code.parsed import Unit
from reqlens.sources.code.region import reason_at
from reqlens.sources.code.syntax import parse
from reqlens.sources.reading import Reading

_GENERATED = re.compile(
    r"@generated\b|\$ANTLR|(?i:generated\b.{0,80}\bdo not (?:edit|modify))", re.DOTALL
)
_MINIFIED_LINE = 500


def read(reading: Reading) -> None:
    language = languages.BY_SUFFIX.get(places.suffix(reading.path), languages.UNKNOWN)
    reading.format = language.name
    if not reading.whole_file and (reason := _why_not_typed_by_hand(reading)):
        reading.skipped = reason
        return
    code = _Code(reading, language)
    code.add_artifacts()
    code.add_citations()
    is_marked = any(map(_is_unmistakable, reading.citations))
    if language.only_if_marked and not (reading.group or is_marked):
        reading.artifacts, reading.citations, reading.problems, reading.code_ids = [], [], [], []
        reading.skipped = "it holds settings or data, and has no marker"
        return
    source = terms.own_words(reading, code.layout)
    unit_kinds.assign(reading.artifacts, code.layout, source)
    if reading.analyzer is not None:
        terms.add(reading, code.layout, source, reading.analyzer)


def _why_not_typed_by_hand(reading: Reading) -> str:
    size = len(reading.text)
    if size > 4 * _MINIFIED_LINE and size / len(reading.lines) > _MINIFIED_LINE:
        return "it is minified"
    header = reading.text[: terms.HEADER_CHARACTERS]
    is_generated = ("$" in header or "generated" in header.lower()) and _GENERATED.search(header)
    return "it says that it is generated" if is_generated else ""


def _is_unmistakable(citation: Citation) -> bool:
    """Whether it is a marker, whichever items the workspace turns out to have."""
    is_named = citation.required or ids.is_id(citation.name)
    is_stated = citation.keyword or ids.kind_of(citation.name)
    return citation.role is not Role.MENTIONS and is_named and bool(is_stated)


class _Code:
    def __init__(self, reading: Reading, language: Language) -> None:
        source = reading.text.encode(errors="replace")
        parsed = parse(source, language)
        self.layout = Layout(source, parsed, whole_file=reading.whole_file)
        self._reading = reading
        self._normalized = NormalizedCode(source, parsed, language)
        self._kind, self._rule = kinds.of_file(reading, language, parsed.units)
        for unit in parsed.units:
            unit.is_test |= self._kind is Kind.TEST
            unit.is_test_case = unit.is_test and kinds.may_be_a_test_case(unit)
        self._dead = disabled.regions(source, self._normalized.without_comments, parsed)

    def add_artifacts(self) -> None:
        reading, size = self._reading, len(self.layout.source)
        top_level = [unit for unit in self.layout.parsed.units if not unit.parent]
        only_unit = top_level[0] if len(top_level) == 1 else None
        name = places.file_name(reading.path)
        reading.add(
            Artifact(
                id=reading.path,
                name=name,
                kind=self._kind,
                rule=self._rule,
                title=name,
                text=reading.text,
                span=line_span(0),
                first_line=0,
                last_line=len(reading.lines) - 1,
                shape=Shape.FILE,
                naming=Naming.DERIVED,
                inactive=self._why_inactive(size),
                fingerprint=self._normalized.fingerprint((0, size), only_unit, []),
            )
        )
        for unit in self.layout.units:
            reading.add(self._artifact_of(unit))

    def add_citations(self) -> None:
        citer = Citer(self._reading, self.layout, self._dead)
        citer.read_comments()
        citer.read_labels(self._normalized.without_comments, is_test=self._kind is Kind.TEST)
        citer.finish()

    def _artifact_of(self, unit: Unit) -> Artifact:
        layout, constants = self.layout, self._normalized.constants_of(unit)
        line, column = layout.position(unit.name_at[0])
        indent, text = layout.before_on_its_line(unit.start), layout.text(unit.start, unit.end)
        return Artifact(
            id=f"{self._reading.path}::{unit.name}",
            name=unit.name,
            kind=Kind.TEST if unit.is_test and self._kind is Kind.CODE else self._kind,
            title=unit.name,
            text=text.replace(f"\n{indent}", "\n") if indent.isspace() else text,
            span=Span(line, column, column + len(layout.text(*unit.name_at))),
            first_line=layout.line_of(unit.start),
            last_line=layout.line_of(unit.end),
            shape=unit.shape or Shape.FUNCTION,
            naming=Naming.DERIVED,
            alias=" > ".join(unit.titles),
            inactive=self._why_inactive(unit.name_at[0]),
            constants=tuple((layout.line_of(a), layout.line_of(b - 1)) for a, b in constants),
            fingerprint=self._normalized.fingerprint((unit.start, unit.end), unit, constants),
        )

    def _why_inactive(self, offset: int) -> str:
        return "it is a stub" if self._kind is Kind.STUB else reason_at(offset, self._dead)
