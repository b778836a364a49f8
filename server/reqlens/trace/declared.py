"""Resolves the citations in a workspace's files."""

import os
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from reqlens.config import Config
from reqlens.index.catalog import Catalog, short_name
from reqlens.model import Artifact, Citation, SourceFile, Syntax
from reqlens.sources import ids, places
from reqlens.trace.link import Declaration


@dataclass(frozen=True, slots=True)
class Unresolved:
    owner: Artifact
    citation: Citation
    namesakes: tuple[Artifact, ...] = ()
    """The items that it could mean, if it is ambiguous."""


@dataclass
class Resolution:
    file: SourceFile
    declarations: list[Declaration] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)


class Declared:
    """Never changes. Given its predecessor, it resolves only the files that need it."""

    def __init__(
        self, root: Path, config: Config, catalog: Catalog, previous: "Declared | None" = None
    ) -> None:
        self._root = root
        self._catalog = catalog
        self._external = tuple(prefix.casefold() for prefix in config.external)
        same_names = previous is not None and previous._catalog.names is catalog.names
        known = previous._stable if previous and same_names else {}
        known = known if previous and previous._external == self._external else {}
        self._stable: dict[str, Resolution] = {}
        self.by_path: dict[str, Resolution] = {}
        for file in catalog.annotated:
            path = file.path
            if (earlier := known.get(path)) and earlier.file is file:
                self.by_path[path] = self._stable[path] = earlier
                continue
            self.by_path[path] = self.resolve(file)
            if all(citation.syntax is not Syntax.PATH for citation in file.citations):
                self._stable[path] = self.by_path[path]
        self.declarations = [d for found in self.by_path.values() for d in found.declarations]

    def resolve(self, file: SourceFile) -> Resolution:
        resolution = Resolution(file)
        for citation in file.citations:
            owner = file.artifacts[citation.owner]
            if citation.syntax is Syntax.PATH:
                found = self._code_at(citation)
            else:
                found = self._catalog.names.cited(citation, owner)
            if len(found) == 1:
                if found[0].id != owner.id:
                    resolution.declarations.append(Declaration(owner, citation, found[0]))
            elif found or self._is_mistake(citation):
                resolution.unresolved.append(Unresolved(owner, citation, tuple(found)))
        return resolution

    def _is_mistake(self, citation: Citation) -> bool:
        name = citation.name
        if name.casefold().startswith(self._external):
            return False
        if citation.syntax is Syntax.PATH:  # a file that is there but holds no artifact is fine
            is_inside = not os.path.isabs(name) and ".." not in name.split("/")
            return citation.required and not (is_inside and os.path.exists(self._root / name))
        if citation.required or citation.syntax is Syntax.FIELD:
            return citation.required
        return ids.pattern(name) in self._catalog.names.patterns

    def _code_at(self, citation: Citation) -> list[Artifact]:
        files, symbol = self._catalog.files, citation.within
        if citation.name:
            paths = [citation.name]
            if citation.name not in files and citation.required:
                paths = [path for path in sorted(files) if path.endswith(f"/{citation.name}")]
            found = [files[path] for path in paths if path in files and files[path].artifacts]
        else:  # Doorstop's `ref`: a file name or a keyword, anywhere
            code = self._catalog.code.files
            holders = (f for f in code if places.file_name(f.path) == symbol or _line_of(symbol, f))
            found = list(islice(holders, 1))
        return [_unit_with(symbol, file) for file in found]


def _unit_with(symbol: str, file: SourceFile) -> Artifact:
    """The unit of that name, else the one that holds the word, else the whole file."""
    if not symbol:
        return file.artifacts[0]
    name = symbol.replace("::", ".")
    named = (a for a in file.artifacts if name in (a.name, short_name(a.name, a.shape)))
    line = _line_of(symbol, file)
    return next(named, None) or (file.artifact_at(line - 1) if line else None) or file.artifacts[0]


def _line_of(word: str, file: SourceFile) -> int:
    """Counted from 1; 0 if the word is not in the file."""
    text = file.artifacts[0].text
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) if word in text else None
    return text.count("\n", 0, found.start()) + 1 if found else 0
