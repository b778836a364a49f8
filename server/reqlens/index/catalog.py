"""Every artifact of a workspace, under an id that is unique in it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from reqlens.index.names import Names
from reqlens.model import Artifact, Shape, SourceFile


class Catalog:
    """Never changes. Given its predecessor, it shares the work that still holds."""

    def __init__(self, files: dict[str, SourceFile], previous: "Catalog | None" = None) -> None:
        self._as_read = files
        same_paths = previous is not None and previous._as_read.keys() == files.keys()
        paths = previous.files if previous and same_paths else sorted(files)
        self.files: dict[str, SourceFile] = {path: files[path] for path in paths}
        self._documents: list[SourceFile] = [
            file
            for file in self.files.values()
            if file.artifacts and file.artifacts[0].shape is Shape.ITEM
        ]
        same_items = previous is not None and previous._documents == self._documents
        self.names: Names = previous.names if previous and same_items else Names(self._documents)
        for path, artifacts in self.names.requalified.items():
            self.files[path] = replace(files[path], artifacts=artifacts)
        self._units: dict[str, dict[str, Artifact]] = {}

    def __iter__(self) -> Iterator[Artifact]:
        return iter(self.artifacts)

    @cached_property
    def artifacts(self) -> list[Artifact]:
        """In the order of paths, then of lines."""
        return list(chain.from_iterable(file.artifacts for file in self.files.values()))

    def holds(self, files: dict[str, SourceFile]) -> bool:
        return self._as_read == files

    def counts(self) -> dict[str, int]:
        kinds = Counter([artifact.kind for artifact in self.artifacts])
        return {kind.value: count for kind, count in sorted(kinds.items())}

    def get(self, id_: str) -> Artifact | None:
        if item := self.names.by_id.get(id_):
            return item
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
        """Searches one string, which is built ten times as fast as a table would be."""
        digests, found = self._fingerprints, []
        at = digests.find(fingerprint) if fingerprint else -1
        while at >= 0:
            artifact = self.artifacts[at // (len(digests) // len(self.artifacts))]
            if artifact.shape is shape and artifact.fingerprint == fingerprint:
                found.append(artifact)
            at = digests.find(fingerprint, at + 1)
        return found

    @cached_property
    def _fingerprints(self) -> str:
        return "".join([artifact.fingerprint for artifact in self.artifacts])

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
