"""The words and names by which code is matched with requirements."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from reqlens.model import Shape, Syntax
from reqlens.sources import ids, places
from reqlens.sources.code.layout import Layout
from reqlens.sources.code.parsed import Extent
from reqlens.sources.code.syntax import prototype_at
from reqlens.sources.code.syntaxes import without_markers
from reqlens.sources.reading import Reading
from reqlens.text.words import Analyzer, identifiers, name_set, pack

HEADER_CHARACTERS = 600
_LICENCE = re.compile(
    rb"copyright|SPDX-License|Licensed (?:to|under)|Public License|rights reserved", re.IGNORECASE
)
_QUOTED_LINES = re.compile(rb".*(?:\n[ \t]*(?://|#|\*|--)[=#].*)*")
_BRANCHING = ("if", "elif", "elsif", "for", "while", "case", "match", "when", "catch", "except")
_SHORTEST_SHARED_NAME = 4


@dataclass(slots=True)
class _Words:
    terms: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def add(reading: Reading, layout: Layout, source: bytearray, analyzer: Analyzer) -> None:
    """`source` is from `own_words`."""
    units = layout.parsed.units
    own_name = {unit: layout.text(*unit.name_at) for unit in units}
    top_level = [unit for unit in units if not unit.parent]
    classes = [unit.name for unit in top_level if unit.shape is Shape.CLASS]
    names = [" ".join([places.stem(reading.path), *classes[:1]])]
    names += [own_name[unit] if unit.parent else unit.name for unit in layout.units]
    contexts = [" ".join([places.folder_of(reading.path), *own_name.values()])]
    contexts += [""] * len(layout.units)
    if reading.format in ("C", "C++") and not reading.whole_file:
        _set_prototypes_apart(reading, layout, source, analyzer)
    counted = _words(layout, source, analyzer)
    for artifact, words, name, context in zip(
        reading.artifacts, counted, names, contexts, strict=True
    ):
        artifact.terms, artifact.title_terms = analyzer.bags(words.terms, name, context)
        used = dict.fromkeys(words.names)
        artifact.identifiers = name_set(used)
        artifact.branches = sum(map(words.names.count, used.keys() & _BRANCHING))
    shared = {places.stem(reading.path), *map(own_name.__getitem__, top_level)}
    reading.defines = name_set(sorted(x for x in shared if len(x) >= _SHORTEST_SHARED_NAME))


def _words(layout: Layout, source: bytearray, analyzer: Analyzer) -> list[_Words]:
    """A function's are its own; a class or file also has those of all inside it."""
    found = [_Words() for _ in range(1 + len(layout.units))]
    cuts = {0, len(source), *(at for unit in layout.units for at in (unit.start, unit.end))}
    for start, end in pairwise(sorted(cuts)):
        if not (names := identifiers(source[start:end].decode(errors="replace"))):
            continue
        terms, owners = list(analyzer.terms_of(names)), [found[0]]
        unit = layout.unit_at(start)
        while unit:
            owners.append(found[layout.numbers[unit]])
            unit = unit.parent
        for words in owners:
            words.terms += terms
            words.names += names
    return found


def _set_prototypes_apart(
    reading: Reading, layout: Layout, source: bytearray, analyzer: Analyzer
) -> None:
    """Their comments describe the definitions."""
    for start, end in _paragraphs(layout):
        unit = layout.unit_at(start)
        is_outside = not unit or unit.shape is not Shape.FUNCTION
        if is_outside and (name := prototype_at(layout.parsed, layout.source, start)):
            terms = analyzer.terms(source[start:end].decode(errors="replace"))
            reading.prototypes.setdefault(name, pack(Counter(terms)))
            source[start:end] = b" " * (end - start)


def _paragraphs(layout: Layout) -> Iterator[Extent]:
    """A block comment, or line comments with neither code nor an empty line between them."""
    run: Extent | None = None
    for start, end in layout.parsed.comments:
        gap = layout.source[run[1] - 1 : start] if run else b""
        is_next_line = gap.count(b"\n") == 1 and not gap[1:].strip()
        if (
            run
            and is_next_line
            and layout.source.startswith(layout.source[start : start + 2], run[0])
        ):
            run = run[0], end
            continue
        if run:
            yield run
        run = start, end
    if run:
        yield run


def own_words(reading: Reading, layout: Layout) -> bytearray:
    """Markers are answers, not evidence, and a licence says nothing about the code."""
    source = bytearray(layout.source)
    if any(citation.syntax is not Syntax.PLAIN for citation in reading.citations):
        for start, end in layout.parsed.comments:
            plain = without_markers(layout.text(start, end))
            source[start:end] = plain.encode().ljust(end - start)[: end - start]
    for number, (start, end) in enumerate(_paragraphs(layout)):
        if start >= HEADER_CHARACTERS:
            break
        if _LICENCE.search(layout.source, start, end) and not (number and layout.unit_at(start)):
            source[start:end] = b" " * (end - start)
    for citation in reading.citations:
        if citation.syntax is Syntax.QUOTE:  # each of its lines is a comment of its own
            start = layout.line_starts[citation.span.line]
            if quoted := _QUOTED_LINES.match(layout.source, start):
                source[start : quoted.end()] = b" " * len(quoted[0])
        if "~" in citation.name or "__" in citation.name or ids.kind_of(citation.name):
            line = slice(*layout.line_starts[citation.span.line : citation.span.line + 2])
            is_bare = citation.syntax is Syntax.PLAIN
            for word in (citation.name.encode(), citation.keyword.encode() * is_bare):
                source[line] = source[line].replace(word, b" " * len(word))
    return source
