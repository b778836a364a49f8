"""Every artifact of a workspace, under an id that is unique in it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from unicodedata import normalize

from msgspec.structs import replace

from reqlens.index.names import Names
from reqlens.model import Artifact, CodeId, Kind, Naming, Role, Shape, SourceFile, Syntax
from reqlens.sources import clauses, passages, rules
from reqlens.sources.places import ends_of, stem
from reqlens.sources.reading import part_of

type ByPath = dict[str, Sequence[Artifact]]
"""Artifacts under their files' paths. Large projects have ten times fewer files than artifacts."""
_SEARCHES_WORTH_AN_INDEX = 5


class FileSet:
    """The documents, or the code. What it caches lasts until one of its own files changes."""

    def __init__(self, files: list[SourceFile]) -> None:
        self.files = files
        self.rewritten: dict[str, SourceFile] = {}
        """Those whose items the catalog has renamed or split."""
        self._selections: dict[object, ByPath] = {}
        self._searches = 0

    @cached_property
    def artifacts(self) -> list[Artifact]:
        return list(chain.from_iterable(file.artifacts for file in self.files))

    @cached_property
    def counts(self) -> Counter[Kind]:
        counts: Counter[Kind] = Counter()
        for file in self.files:
            if file.sole_kind:
                counts[file.sole_kind] += len(file.artifacts)
            else:
                counts.update(artifact.kind for artifact in file.artifacts)
        return counts

    @cached_property
    def annotated(self) -> list[SourceFile]:
        """The files with citations or problems."""
        return [file for file in self.files if file.citations or file.problems]

    def with_fingerprint(self, fingerprint: str) -> Sequence[Artifact]:
        """A click after a save asks once, and must not wait for an index."""
        self._searches += 1
        if self._searches > _SEARCHES_WORTH_AN_INDEX:
            return self._by_fingerprint.get(fingerprint, ())
        every = chain(self.artifacts, self.latent_clauses.values())
        return [artifact for artifact in every if artifact.fingerprint == fingerprint]

    @cached_property
    def _by_fingerprint(self) -> dict[str, list[Artifact]]:
        found: dict[str, list[Artifact]] = {}
        for artifact in chain(self.artifacts, self.latent_clauses.values()):
            found.setdefault(artifact.fingerprint, []).append(artifact)
        return found

    @cached_property
    def c_functions(self) -> dict[str, list[Artifact]]:
        """By their names without any class or namespace."""
        found: dict[str, list[Artifact]] = {}
        for file in (file for file in self.files if file.format in ("C", "C++")):
            for unit in (unit for unit in file.artifacts if unit.shape is Shape.FUNCTION):
                found.setdefault(short_name(unit.name, unit.shape), []).append(unit)
        return found

    @cached_property
    def prototypes(self) -> dict[str, bytes]:
        return {name: terms for file in self.files for name, terms in file.prototypes.items()}

    @cached_property
    def code_ids(self) -> dict[str, tuple[Artifact, CodeId]]:
        return {
            own.name.casefold(): (file.artifacts[own.owner], own)
            for file in self.files
            for own in file.code_ids
        }

    @cached_property
    def latent_clauses(self) -> dict[str, Artifact]:
        """By id, those that state a requirement but are no items yet. They can be suggested."""
        found: dict[str, Artifact] = {}
        for file in (file for file in self.files if file.clauses):
            own = {artifact.id for artifact in file.artifacts}
            found |= {
                part.id: part
                for part in file.clauses
                if part.rule == clauses.RULE
                and part.id not in own
                and clauses.whole_of(part.id) in own
                and rules.NORMATIVE.search(part.text)
            }
        return found

    @cached_property
    def stems(self) -> set[str]:
        """The names, without their suffixes, of the files that hold artifacts."""
        return {stem(file.path) for file in self.files if file.artifacts}

    @cached_property
    def by_address(self) -> dict[str, list[SourceFile]]:
        """Under each end of its path, as a quote may name it."""
        found: dict[str, list[SourceFile]] = {}
        for file in self.files:
            for address in ends_of(passages.document_key(file.path)):
                found.setdefault(address, []).append(file)
        return found

    def in_group(self, name: str) -> ByPath:
        return self._selected(("group", name), lambda f: f.artifacts if f.group == name else ())

    def of_kind(self, kind: Kind) -> ByPath:
        return self._selected(("kind", kind), lambda file: file.of_kind(kind))

    def _selected(self, key: object, pick: Callable[[SourceFile], Sequence[Artifact]]) -> ByPath:
        if key not in self._selections:
            self._selections[key] = {f.path: found for f in self.files if (found := pick(f))}
        return self._selections[key]


class Catalog:
    """Never changes. Given its predecessor, it shares the work that still holds."""

    def __init__(
        self,
        files: dict[str, SourceFile],
        previous: Catalog | None = None,
        changed: Collection[str] = (),
        accepted: frozenset[str] = frozenset(),
    ) -> None:
        """`changed` are the paths that differ from the predecessor's.

        `accepted` names the clauses that have an accepted link, which splits as a citation does.
        """
        self.accepted = accepted
        self.files, self.as_read = dict(files), dict(files)
        known = (files, previous.files if previous else {})
        versions = [some[path] for some in known for path in changed if path in some]
        # Which items are split into their clauses depends on what the code cites.
        self._dotted: dict[str, set[str]] = dict(previous._dotted) if previous else {}
        for path in changed if previous else files:
            self._dotted.pop(path, None)
            if path in files and files[path].citations and (parts := _parts_cited_in(files[path])):
                self._dotted[path] = parts
        self._split = accepted.union(*self._dotted.values())
        if previous and all(map(_is_code, versions)) and self._split == previous._split:
            self.names: Names = previous.names
            self.documents: FileSet = previous.documents
            paths = [file.path for file in previous.code.files if file.path in files]
            paths += [path for path in changed if path in files and path not in previous.files]
        else:
            paths = [path for path, file in files.items() if _is_code(file)]
            others = sorted(files.keys() - set(paths))
            documents = [_with_clauses(files[path], self._split) for path in others]
            self.names = Names(documents)
            requalified = self.names.requalified
            self.documents = FileSet([requalified.get(file.path, file) for file in documents])
            self.documents.rewritten = {
                f.path: f for f in self.documents.files if f is not files[f.path]
            }
        self.files.update(self.documents.rewritten)
        is_same_code = not any(map(_is_code, versions))
        self.code: FileSet = (
            previous.code
            if previous and is_same_code
            else FileSet([files[p] for p in sorted(paths)])
        )
        self._units: dict[str, dict[str, Artifact]] = {}

    def __iter__(self) -> Iterator[Artifact]:
        return iter(self.artifacts)

    @cached_property
    def artifacts(self) -> list[Artifact]:
        """Items, then code, each in the order of paths and lines."""
        return self.documents.artifacts + self.code.artifacts

    @property
    def annotated(self) -> list[SourceFile]:
        return self.documents.annotated + self.code.annotated

    def counts(self) -> dict[str, int]:
        kinds = self.documents.counts + self.code.counts
        return {kind.value: count for kind, count in sorted(kinds.items())}

    def in_group(self, name: str) -> ByPath:
        return self.documents.in_group(name) | self.code.in_group(name)

    def of_kind(self, kind: Kind) -> ByPath:
        return self.documents.of_kind(kind) | self.code.of_kind(kind)

    def get(self, id_: str) -> Artifact | None:
        if item := self.names.by_id.get(id_):
            return item
        if clause := self.documents.latent_clauses.get(id_):
            return clause
        path = id_ if id_ in self.files else id_.partition("::")[0]
        if path not in self._units and (file := self.files.get(path)):
            self._units[path] = {artifact.id: artifact for artifact in file.artifacts}
        return self._units.get(path, {}).get(id_)

    def in_file(self, path: str) -> tuple[Artifact, ...]:
        return self.files[path].artifacts if path in self.files else ()

    def counterpart(self, draft: Artifact) -> Artifact | None:
        """The indexed version of an artifact that was read from an editor's buffer."""
        found = self.get(draft.id)
        if found and found.path == draft.path:
            return found
        namesakes = (a for a in self.in_file(draft.path) if a.name == draft.name)
        return min(namesakes, key=lambda a: abs(a.line - draft.line), default=None)

    def with_fingerprint(self, fingerprint: str, shape: Shape) -> list[Artifact]:
        files = self.documents if shape is Shape.ITEM else self.code
        return [a for a in files.with_fingerprint(fingerprint) if a.shape is shape]

    @cached_property
    def by_path_ending(self) -> dict[str, list[str]]:
        """The paths under each of their ends. macOS may store a name's accents apart."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.files):
            for ending in ends_of(normalize("NFC", path)):
                found.setdefault(ending, []).append(path)
        return found

    @cached_property
    def by_name(self) -> dict[str, list[Artifact]]:
        """Code units are also listed without the names of the classes around them."""
        found: dict[str, list[Artifact]] = {}
        for artifact in self.artifacts:
            for name in {artifact.name, short_name(artifact.name, artifact.shape)}:
                found.setdefault(name, []).append(artifact)
        return found


def short_name(name: str, shape: Shape) -> str:
    return name if shape in (Shape.ITEM, Shape.FILE) else name.partition("(")[0].rpartition(".")[2]


def _parts_cited_in(file: SourceFile) -> set[str]:
    """The names that could be those of clauses, and the addresses of quoted specifications."""
    return {
        passages.document_key(c.name) if c.syntax is Syntax.QUOTE else c.name.casefold()
        for c in file.citations
        if "." in c.name and c.role is not Role.MENTIONS and c.syntax is not Syntax.PATH
    }


def _with_clauses(file: SourceFile, cited: frozenset[str]) -> SourceFile:
    """A clause that is an item already, under a heading of its own, stays that item."""
    if not (file.clauses and cited):
        return file
    if file.passages and not cited.isdisjoint(ends_of(passages.document_key(file.path))):
        sentences = (part for part in file.clauses if part.naming is Naming.DERIVED)
        return replace(file, artifacts=(*file.artifacts, *sentences), sole_kind=None, skipped="")
    wholes = {clauses.whole_of(p.name) for p in file.clauses if p.name.casefold() in cited}
    parts = [part for part in file.clauses if clauses.whole_of(part.name) in wholes]
    if not parts:
        return file
    taken = {artifact.name for artifact in file.artifacts}
    parts = [part for part in parts if part.name not in taken]
    nestings = (
        part_of(clauses.whole_of(part.name), number, part.span)
        for number, part in enumerate(parts, len(file.artifacts))
    )
    return replace(
        file, artifacts=(*file.artifacts, *parts), citations=(*file.citations, *nestings)
    )


def _is_code(file: SourceFile) -> bool:
    return bool(file.artifacts) and file.artifacts[0].shape is Shape.FILE
