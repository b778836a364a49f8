"""Finds the code that an item names by file or keyword, and that a prototype stands for."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace as with_fields

from reqlens import limits
from reqlens.index.catalog import Catalog, short_name
from reqlens.model import Artifact, Citation, Kind, Shape, SourceFile
from reqlens.sources import places
from reqlens.sources.code import comments
from reqlens.sources.discovery import Discovery
from reqlens.trace.link import Declaration

_LONGEST_LINE = 200
_HEADERS = (".h", ".hpp", ".hh", ".hxx")


class References:
    def __init__(self, root: Path, catalog: Catalog, discovery: Discovery) -> None:
        self._root, self._catalog, self._discovery = root, catalog, discovery

    def code_at(self, citation: Citation) -> list[Artifact]:
        symbol = citation.within
        if citation.name:
            found = self._files_named(citation)
        else:  # Doorstop's `ref`: a file name or a keyword, anywhere
            code = self._catalog.code.files
            if named := [f.artifacts[0] for f in code if places.file_name(f.path) == symbol]:
                return named[:1]
            found = list(islice((file for file in code if _line_of(symbol, file)), 1))
        if citation.lines and not symbol:
            return [unit for file in found if (unit := _unit_around(*citation.lines, file))]
        return [unit for file in found if (unit := _unit_with(symbol, file))]

    def is_elsewhere(self, citation: Citation) -> bool:
        """Whether what it names is in a file that holds no artifact, which is no fault."""
        name, symbol = citation.name, citation.within
        if not name:
            unread = (p for p, _ in self._discovery.files() if not self._catalog.in_file(p))
            return any(places.file_name(p) == symbol or self._holds(p, symbol) for p in unread)
        if os.path.isabs(name) or ".." in name.split("/") or not os.path.exists(self._root / name):
            return False
        found = self._catalog.in_file(name)
        is_code = found and found[0].shape is Shape.FILE
        if citation.lines and is_code:
            return False
        return not symbol or (not is_code and self._holds(name, symbol))

    def at_the_definition(self, declaration: Declaration) -> list[Declaration]:
        """A prototype does nothing itself, so its marker belongs to the function's body."""
        name, path = declaration.citation.prototype, declaration.path
        own = name.rpartition(".")[2]
        found = [
            unit
            for unit in self._catalog.code.c_functions.get(own, ())
            if f".{unit.name.partition('(')[0]}".endswith(f".{name}")
            and unit.kind is declaration.owner.kind
        ]
        found = [unit for unit in found if places.stem(unit.path) == places.stem(path)] or found
        if found:
            return [replace(declaration, owner=unit) for unit in found]
        # Macros can hide a definition from the parser. Then the marker stays where it is.
        sources = (f for f in self._catalog.code.files if places.suffix(f.path) not in _HEADERS)
        if any(
            f.artifacts[0].kind is Kind.CODE and f.path != path and _line_of(own, f)
            for f in sources
        ):
            return [declaration]
        reason = f"{name} is declared, but defined nowhere in the workspace"
        return [replace(declaration, citation=with_fields(declaration.citation, inactive=reason))]

    def _files_named(self, citation: Citation) -> list[SourceFile]:
        files, paths = self._catalog.files, [citation.name]
        if citation.name not in files and citation.required:
            paths = self._catalog.by_path_ending.get(normalize("NFC", citation.name), [])
        return [files[path] for path in paths if self._catalog.in_file(path)]

    def _holds(self, path: str, word: str) -> bool:
        with suppress(OSError), open(self._root / path, "rb") as stream:
            return word.encode(errors="replace") in stream.read(limits.TEXT_FILE_BYTES)
        return False


def _unit_with(symbol: str, file: SourceFile) -> Artifact | None:
    """The unit of that name, else the one that holds the word. None if it is not in the file."""
    if not symbol:
        return file.artifacts[0]
    name = symbol.replace("::", ".")
    named = (a for a in file.artifacts if name in (a.name, short_name(a.name, a.shape)))
    if found := next(named, None):
        return found
    line = _line_of(symbol, file) or _line_of(name.rpartition(".")[2], file)
    return (file.artifact_at(line - 1) or file.artifacts[0]) if line else None


def _unit_around(first: int, last: int, file: SourceFile) -> Artifact | None:
    """The innermost that holds all the lines. None if they start past the end of the file."""
    last = min(last, file.artifacts[0].last_line - file.artifacts[0].text.endswith("\n"))
    around = (a for a in reversed(file.artifacts) if a.first_line <= first <= last <= a.last_line)
    return next(around, None)


def _line_of(word: str, file: SourceFile) -> int:
    """Counted from 1; 0 if the word is not in the file, or only in a TODO or disabled code."""
    text = file.artifacts[0].text
    for found in re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", text) if word in text else ():
        start, number = text.rfind("\n", 0, found.start()) + 1, text.count("\n", 0, found.start())
        at = number, found.start() - start
        opening = next((c[:2] for c in file.comments if c[:2] <= at < c[2:]), None)
        typed = text[start : found.end() + _LONGEST_LINE].partition("\n")[0]
        column = opening[1] if opening and opening[0] == number else 0
        if word and not (opening and comments.is_dead(typed[column:])):
            return number + 1
    return 0
