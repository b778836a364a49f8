"""Resolves the citations in a workspace's files."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec.structs import replace as with_fields

from reqlens.config import Config
from reqlens.index.catalog import Catalog
from reqlens.model import SPECIFYING, Artifact, Citation, Role, Severity, Shape, SourceFile, Syntax
from reqlens.sources import clauses, ids, meaning
from reqlens.trace import quotes
from reqlens.trace.link import Declaration
from reqlens.trace.references import References

_TRACING_VERB = re.compile(r"implements|satisfies|verifies|covers", re.IGNORECASE)
_HYPHENATED = re.compile(r"[A-Z]{2}.*-\d")


@dataclass(frozen=True, slots=True)
class Unresolved:
    owner: Artifact
    citation: Citation
    namesakes: tuple[Artifact, ...] = ()
    """The items that it could mean, if it is ambiguous."""
    severity: Severity = Severity.ERROR


@dataclass
class Resolution:
    file: SourceFile
    declarations: list[Declaration] = field(default_factory=list)
    mentions: list[Declaration] = field(default_factory=list)
    unresolved: list[Unresolved] = field(default_factory=list)
    external: list[Unresolved] = field(default_factory=list)
    """Those of ids that the configuration says are kept elsewhere."""
    is_stable: bool = True
    """It depends on no other file's code."""


class Declared:
    """Never changes. Given its predecessor, it resolves only the files that need it."""

    def __init__(
        self,
        config: Config,
        catalog: Catalog,
        references: References,
        previous: Declared | None = None,
    ) -> None:
        self._references = references
        self._catalog = catalog
        self._external = tuple(prefix.casefold() for prefix in config.external)
        self._id_pattern = config.id_pattern
        self._basis = catalog.names, self._external, config.id_pattern, set(catalog.code.code_ids)
        known = previous._stable if previous and previous._basis == self._basis else {}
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

    @property
    def external(self) -> list[Unresolved]:
        return [found for resolution in self.by_path.values() for found in resolution.external]

    def why_inactive(self, artifact: Artifact) -> str:
        successor = self.superseded.get(artifact.id)
        return artifact.inactive or (f"{successor.id} supersedes it" if successor else "")

    def resolve(self, file: SourceFile) -> Resolution:
        resolution = Resolution(file)
        for citation in file.citations:
            owner = file.artifacts[citation.owner]
            if citation.syntax is Syntax.QUOTE:
                self._resolve_quote(resolution, owner, citation)
                continue
            found = self._cited(resolution, owner, citation)
            if len(found) != 1:
                self._leave(resolution, owner, citation, found)
            elif found[0].id != owner.id:
                if citation.revision and citation.name.casefold() in self._catalog.code.code_ids:
                    citation = with_fields(citation, revision="")  # it is that of the tag
                self._declare(resolution, Declaration(owner, citation, found[0], file.path))
        return resolution

    def _cited(self, resolution: Resolution, owner: Artifact, citation: Citation) -> list[Artifact]:
        if citation.syntax is Syntax.PATH:
            resolution.is_stable = False
            return self._references.code_at(citation)
        found = self._catalog.names.cited(citation, owner)
        if found or not (defined := self._catalog.code.code_ids.get(citation.name.casefold())):
            return found
        resolution.is_stable = False
        unit, code_id = defined
        return self._catalog.names.called(code_id.stands_for) or [unit]

    def _resolve_quote(self, resolution: Resolution, owner: Artifact, citation: Citation) -> None:
        document = quotes.document_of(citation, owner, self._catalog)
        found = quotes.quoted(citation, document) if document else None
        if found is None:
            self._leave(resolution, owner, citation, [])
        for own, item in found or ():
            self._declare(resolution, Declaration(owner, own, item, resolution.file.path))

    def _declare(self, resolution: Resolution, declaration: Declaration) -> None:
        citation, cited = declaration.citation, declaration.cited
        if citation.role is Role.MENTIONS:
            resolution.mentions.append(declaration)
        elif citation.prototype:
            resolution.is_stable = False
            resolution.declarations += self._references.at_the_definition(declaration)
        else:
            resolution.declarations.append(declaration)
        # An item that links to a clause links to a part of the whole.
        if citation.syntax is Syntax.FIELD and cited.rule == clauses.RULE:
            whole = self._catalog.get(clauses.whole_of(cited.id))
            if whole and whole.id != declaration.owner.id:
                in_part = with_fields(citation, is_partial=True)
                resolution.declarations.append(replace(declaration, citation=in_part, cited=whole))

    def _leave(
        self, resolution: Resolution, owner: Artifact, citation: Citation, found: list[Artifact]
    ) -> None:
        """Takes a citation that names no artifact, or several."""
        if citation.role is Role.MENTIONS or citation.inactive:
            return
        if not found and citation.name.casefold().startswith(self._external):
            resolution.external.append(Unresolved(owner, citation))
        elif severity := Severity.ERROR if found else self._severity(citation, owner):
            resolution.unresolved.append(Unresolved(owner, citation, tuple(found), severity))

    def _severity(self, citation: Citation, owner: Artifact) -> Severity | None:
        """None if the word was only a possible id."""
        name, names = citation.name, self._catalog.names
        if citation.syntax is Syntax.PATH:
            is_missing = citation.required and not self._references.is_elsewhere(citation)
            return Severity.ERROR if is_missing else None
        if citation.syntax is Syntax.QUOTE and not quotes.document_of(
            citation, owner, self._catalog
        ):
            return Severity.WARNING  # Duvet downloads it
        if citation.required or (citation.syntax is Syntax.FIELD and not citation.keyword):
            return Severity.ERROR if citation.required else None
        whole, _, clause = name.rpartition(".")
        is_clause = len(clause) <= 3 and whole and ids.is_numbered(name) and names.called(whole)
        is_stated = self._id_pattern and re.fullmatch(self._id_pattern, name)
        if is_clause or is_stated or ids.pattern(name) in names.patterns:
            return Severity.ERROR
        if not (ids.is_numbered(name) and name[0].isupper()):
            return None
        is_announced = _TRACING_VERB.match(citation.keyword) and _HYPHENATED.match(name)
        is_typical = ids.kind_of(name) in SPECIFYING and citation.keyword != "@"
        return Severity.WARNING if is_announced or is_typical or names.misspelt(name) else None


def _leads_back(id_: str, successors: dict[str, Artifact]) -> bool:
    """Items that supersede each other in a circle would all escape coverage."""
    seen = set()
    while id_ in successors and id_ not in seen:
        seen.add(id_)
        id_ = successors[id_].id
    return id_ in seen
