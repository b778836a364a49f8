"""The words by which code is matched with requirements."""

import re
from collections import Counter
from itertools import pairwise

from reqlens.model import Shape, Syntax
from reqlens.sources import ids, places
from reqlens.sources.code.layout import Layout
from reqlens.sources.code.syntaxes import without_markers
from reqlens.sources.reading import Reading
from reqlens.text.words import name_bag

HEADER_CHARACTERS = 600
_LICENCE = re.compile(rb"copyright|SPDX-License|Licensed (?:to|under)", re.IGNORECASE)
_QUOTED_LINES = re.compile(rb".*(?:\n[ \t]*(?://|#|\*|--)[=#].*)*")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")


def add(reading: Reading, layout: Layout) -> None:
    units = layout.parsed.units
    own_name = {unit: layout.text(*unit.name_at) for unit in units}
    top_level = [unit for unit in units if not unit.parent]
    classes = [unit.name for unit in top_level if unit.shape is Shape.CLASS]
    names = [" ".join([places.stem(reading.path), *classes[:1]])]
    names += [own_name[unit] if unit.parent else unit.name for unit in layout.units]
    contexts = [" ".join([places.folder_of(reading.path), *own_name.values()])]
    contexts += [""] * len(layout.units)
    for artifact, bag, name, context in zip(
        reading.artifacts, _bags(reading, layout), names, contexts, strict=True
    ):
        artifact.terms, artifact.title_terms = reading.analyzer.bags(bag, name, context)
    reading.defines = name_bag({places.stem(reading.path), *map(own_name.__getitem__, top_level)})
    reading.uses = name_bag(set(_IDENTIFIER.findall(reading.text)))


def _bags(reading: Reading, layout: Layout) -> list[Counter[int]]:
    """A function's terms are its own; a class or file also has those of all inside it."""
    source = _without_markers(reading, layout)
    bags: list[Counter[int]] = [Counter() for _ in reading.artifacts]
    cuts = {0, len(source), *(at for unit in layout.units for at in (unit.start, unit.end))}
    for start, end in pairwise(sorted(cuts)):
        terms = list(reading.analyzer.terms(source[start:end].decode(errors="replace")))
        bags[0].update(terms)
        unit = layout.unit_at(start)
        while unit:
            bags[layout.numbers[unit]].update(terms)
            unit = unit.parent
    return bags


def _without_markers(reading: Reading, layout: Layout) -> bytes:
    """Markers are answers, not evidence, and a licence says nothing about the code."""
    source = bytearray(layout.source)
    has_markers = any(citation.syntax is not Syntax.PLAIN for citation in reading.citations)
    for start, end in layout.parsed.comments:
        comment = layout.source[start:end]
        if start < HEADER_CHARACTERS and _LICENCE.search(comment) and not layout.unit_at(start):
            source[start:end] = b" " * len(comment)
        elif has_markers:
            plain = without_markers(comment.decode(errors="replace"))
            source[start:end] = plain.encode().ljust(len(comment))[: len(comment)]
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
    return bytes(source)
