"""Earlier versions of artifacts, from git."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path

from reqlens.decisions import anchors
from reqlens.decisions.records import Action, Anchor
from reqlens.decisions.store import FOLDER
from reqlens.git import branches, commands, objects
from reqlens.git.objects import Blob, BlobReader
from reqlens.model import Artifact, SourceFile
from reqlens.sources.readers import Assignment
from reqlens.text.fingerprints import overlap
from reqlens.trace.contents import Contents

type Version = tuple[Artifact, SourceFile]

_INCOMPLETE = (
    "this clone lacks their earlier files. Clone without `--filter`, and fetch the submodules"
)
_VERSIONS_SEARCHED = 20
_SAME_ITEM = 0.5
"""The overlap of words from which a new id is taken for that of an item that has gone."""


class History:
    """Holds until a commit, a branch or the rules for reading change. For one thread at a time."""

    def __init__(self, root: Path, default_branch: str, *, is_repository: bool) -> None:
        self._root, self._default_branch, self._is_repository = root, default_branch, is_repository
        self.decision_paths: Mapping[str, str] = {}
        self._blobs = BlobReader(root)
        self._trees: dict[str, dict[str, Blob] | None] = {}
        self._files: dict[tuple[str, str], SourceFile | None] = {}
        self._decided: dict[tuple[str, str, str], Version | None] = {}
        self._moved: tuple[object, dict[str, Version]] | None = None
        self._is_incomplete = False

    @cached_property
    def position(self) -> branches.Position:
        if not self._is_repository:
            return branches.Position(doubt="git finds no repository here")
        return branches.position(self._root, self._default_branch)

    @property
    def doubt(self) -> str:
        return self.position.doubt or (_INCOMPLETE if self._is_incomplete else "")

    def is_outdated(self) -> bool:
        if "position" not in vars(self) or not self._is_repository:
            return False
        return self.position != branches.position(self._root, self._default_branch)

    def close(self) -> None:
        """Ends git's process until the next question."""
        self._blobs.close()

    def before_the_branch(self, item: Artifact, contents: Contents) -> Version | None:
        """The item where the branch left the default one. None if new, or its file is the same."""
        tree, now = self._tree(self.position.base), contents.catalog.files[item.path]
        blob = tree.get(item.path)
        if not tree or (blob and blob.name == now.blob):
            return None
        file = self._read(item.path, blob, contents) if blob else None
        if found := file and _find(item.name, file):
            return found
        if blob and not file:
            return None
        gone = self._gone_since_the_branch(contents)
        if found := gone.get(item.name):
            return found
        sketch = anchors.sketch_of(item)
        alike = (
            v
            for v in gone.values()
            if v[1] is file and not contents.catalog.names.called(v[0].name)
        )
        return next(
            (v for v in alike if overlap(sketch, anchors.sketch_of(v[0])) >= _SAME_ITEM), None
        )

    def as_decided(self, anchor: Anchor, action: Action, contents: Contents) -> Version | None:
        """The artifact as it stood, if any commit has it so."""
        key = anchor.path, anchor.name, anchor.fingerprint
        if key not in self._decided:
            likeliest = self.position.head, self.commit_of(action)
            commits = chain(likeliest, self._commits_changing(anchor.path)) if likeliest[0] else ()
            files = filter(
                None, (self.file_at(commit, anchor.path, contents) for commit in commits)
            )
            found = (
                (a, f)
                for f in files
                for a in (*f.artifacts, *f.clauses)
                if a.fingerprint == anchor.fingerprint
            )
            self._decided[key] = next(found, None)
        return self._decided[key]

    def version_at(self, commit: str, anchor: Anchor, contents: Contents) -> Version | None:
        """What had the anchor's name in its file."""
        file = self.file_at(commit, anchor.path, contents)
        return _find(anchor.name, file) if file else None

    def commit_of(self, action: Action) -> str:
        """The one that added the action's file, or else HEAD."""
        return self._adding_commits.get(self.decision_paths.get(action.id, ""), self.position.head)

    def file_at(self, commit: str, path: str, contents: Contents) -> SourceFile | None:
        if not commit:
            return None
        folders = (path[:at] for at, sign in enumerate(path) if sign == "/")
        if any((self._root / folder / ".git").exists() for folder in folders):
            blob = self._tree(commit).get(path)
            return self._read(path, blob, contents) if blob else None
        return self._read(path, Blob("", f"{commit}:./{path}"), contents)

    @cached_property
    def _adding_commits(self) -> dict[str, str]:
        if not self.position.head:
            return {}
        commits = commands.ask(self._root, "rev-list", "HEAD", "--", FOLDER) or b""
        options = "--stdin", "--root", "-r", "--relative", "--name-only", "--diff-filter=A"
        found, commit = {}, ""
        for word in commands.ask_paths(
            self._root, "diff-tree", *options, "--", FOLDER, given=commits
        ):
            if word.startswith(FOLDER):
                found[word] = commit  # the oldest comes last
            else:
                commit = word
        return found

    def _commits_changing(self, path: str) -> Iterator[str]:
        limit = f"--max-count={_VERSIONS_SEARCHED}"
        yield from commands.ask_line(
            self._root, "rev-list", limit, "HEAD", "--", f":(literal){path}"
        ).split()

    def _gone_since_the_branch(self, contents: Contents) -> dict[str, Version]:
        """By name, the items that are no longer in the file that they were in."""
        files = contents.catalog.files
        if not self._moved or self._moved[0] is not contents.catalog.documents:
            gone: dict[str, Version] = {}
            for path, blob in self._tree(self.position.base).items():
                now = files.get(path)
                if now and (now.blob == blob.name or not now.blob):
                    continue
                assignment = contents.discovery.assign(path)
                is_document = isinstance(assignment, Assignment) and assignment.format != "code"
                if is_document and (file := self._read(path, blob, contents)):
                    kept = {artifact.name for artifact in now.artifacts} if now else set()
                    gone |= {
                        a.name: (a, file)
                        for a in file.artifacts
                        if a.name not in kept and not a.scope
                    }
            self._moved = contents.catalog.documents, gone
        return self._moved[1]

    def _tree(self, commit: str) -> dict[str, Blob]:
        if commit not in self._trees:
            tree = self._trees[commit] = objects.tree(self._root, commit) if commit else {}
            self._is_incomplete |= tree is None or any(not blob.name for blob in tree.values())
        return self._trees[commit] or {}

    def _read(self, path: str, blob: Blob, contents: Contents) -> SourceFile | None:
        if (path, blob.name) not in self._files:
            data = self._blobs.read(blob)
            self._is_incomplete |= data is None and ":" not in blob.name
            name = objects.blob_name(data) if data is not None else ""
            now = contents.catalog.files.get(path)
            if (path, name) not in self._files:
                is_the_same = now and now.blob and now.blob == name
                self._files[path, name] = (
                    now if is_the_same else None if data is None else contents.read(path, data)
                )
            self._files[path, blob.name] = self._files[path, name]
        return self._files[path, blob.name]


def _find(name: str, file: SourceFile) -> Version | None:
    return next(((a, file) for a in (*file.artifacts, *file.clauses) if a.name == name), None)
