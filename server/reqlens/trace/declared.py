"""Resolves the citations in a workspace's files."""

from dataclasses import dataclass, field
from functools import cached_property

from reqlens.config import Config
from reqlens.index.catalog import Catalog
from reqlens.model import SPECIFYING, Artifact, Citation, Role, Shape, SourceFile, Syntax
from reqlens.sources import ids, meaning
from reqlens.trace.link import Declaration
from reqlens.trace.references import References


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
    mentions: list[Declaration] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)
    is_stable: bool = True
    """It depends on no other file's code."""


class Declared:
    """Never changes. Given its predecessor, it resolves only the files that need it."""

    def __init__(
        self,
        config: Config,
        catalog: Catalog,
        references: References,
        previous: "Declared | None" = None,
    ) -> None:
        self._references = references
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
            if self.by_path[path].is_stable:
                self._stable[path] = self.by_path[path]
        self.declarations = [d for found in self.by_path.values() for d in found.declarations]
        self.mentions = [d for found in self.by_path.values() for d in found.mentions]

    @cached_property
    def superseded(self) -> dict[str, Artifact]:
        """The successor of each item that has one, by its id."""
        found: dict[str, Artifact] = {}
        for d in (d for d in self.declarations if d.citation.role is Role.SUPERSEDES):
            old, new = (d.owner, d.cited) if d.citation.is_reversed else (d.cited, d.owner)
            is_alike = (old.kind in SPECIFYING) == (
                new.kind in SPECIFYING
            ) and new.shape is Shape.ITEM
            if is_alike and not new.inactive and not meaning.is_proposed(new):
                found[old.id] = new
        return {id_: new for id_, new in found.items() if not _leads_back(id_, found)}

    def why_inactive(self, artifact: Artifact) -> str:
        successor = self.superseded.get(artifact.id)
        return artifact.inactive or (f"{successor.id} supersedes it" if successor else "")

    def resolve(self, file: SourceFile) -> Resolution:
        resolution = Resolution(file)
        for citation in file.citations:
            owner = file.artifacts[citation.owner]
            if citation.syntax is Syntax.PATH:
                resolution.is_stable = False
                found = self._references.code_at(citation)
            else:
                found = self._catalog.names.cited(citation, owner)
            if len(found) == 1 and found[0].id != owner.id:
                self._declare(resolution, Declaration(owner, citation, found[0], file.path))
            elif len(found) != 1 and self._is_mistake(citation, is_ambiguous=bool(found)):
                resolution.unresolved.append(Unresolved(owner, citation, tuple(found)))
        return resolution

    def _declare(self, resolution: Resolution, declaration: Declaration) -> None:
        citation = declaration.citation
        if citation.role is Role.MENTIONS:
            resolution.mentions.append(declaration)
        elif citation.prototype:
            resolution.is_stable = False
            resolution.declarations += self._references.at_the_definition(declaration)
        else:
            resolution.declarations.append(declaration)

    def _is_mistake(self, citation: Citation, *, is_ambiguous: bool) -> bool:
        name = citation.name
        if citation.role is Role.MENTIONS or citation.inactive:
            return False
        if is_ambiguous:
            return True
        if name.casefold().startswith(self._external):
            return False
        if citation.syntax is Syntax.PATH:
            return citation.required and not self._references.is_elsewhere(citation)
        if citation.required or citation.syntax is Syntax.FIELD:
            return citation.required
        names = self._catalog.names
        whole, _, clause = name.rpartition(".")
        is_clause = len(clause) <= 3 and whole and ids.is_numbered(name) and names.called(whole)
        return bool(is_clause) or ids.pattern(name) in names.patterns


def _leads_back(id_: str, successors: dict[str, Artifact]) -> bool:
    """Items that supersede each other in a circle would all escape coverage."""
    seen = set()
    while id_ in successors and id_ not in seen:
        seen.add(id_)
        id_ = successors[id_].id
    return id_ in seen
