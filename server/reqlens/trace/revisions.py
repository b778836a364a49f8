"""The workspace as it was in a commit."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import msgspec

from reqlens.decisions import anchors, files, ledger
from reqlens.decisions.records import Action
from reqlens.decisions.store import FOLDER
from reqlens.errors import ReqlensError
from reqlens.git import commands, objects
from reqlens.git.objects import Blob, BlobReader
from reqlens.index import loading
from reqlens.index.catalog import Catalog
from reqlens.model import SourceFile
from reqlens.sources.readers import Assignment
from reqlens.text.decoding import decode
from reqlens.trace.declared import Declared
from reqlens.trace.history import History
from reqlens.trace.matrix import Matrix
from reqlens.trace.references import References
from reqlens.trace.snapshot import Snapshot
from reqlens.trace.upgrading import Upgrader

_FETCH_ALL = "Clone without `--filter`, and fetch the submodules."


@dataclass(frozen=True)
class Revision:
    commit: str
    blobs: dict[str, Blob]
    differing: dict[str, SourceFile | None]
    """The files that differ today, as they were, with no words counted. None for a new one."""


def commit_named(snapshot: Snapshot, name: str) -> str:
    root = snapshot.contents.root
    if not (commit := commands.commit_of(root, name)):
        raise ReqlensError(f"{name!r} names no commit of a git repository at {root}.")
    return commit


def revision(snapshot: Snapshot, commit: str) -> Revision:
    blobs = objects.tree(snapshot.contents.root, commit)
    if blobs is None or not all(blob.name for blob in blobs.values()):
        raise ReqlensError(f"This clone lacks folders or submodules of {commit[:12]}. {_FETCH_ALL}")
    paths = sorted(differing_files(snapshot, blobs))
    data = _read(snapshot, commit, {path: blobs[path] for path in paths if path in blobs})
    assigned = map(snapshot.contents.discovery.assign, data)
    jobs = [(a, "", data[a.path]) for a in assigned if isinstance(a, Assignment)]
    old = {entry.file.path: entry.file for entry in loading.load(snapshot.contents.root, jobs)}
    return Revision(commit, blobs, {path: old.get(path) for path in paths})


def differing_files(snapshot: Snapshot, blobs: dict[str, Blob]) -> Iterator[str]:
    """Those that differ from a commit's `blobs`. A new one that holds nothing does not count."""
    contents, now = snapshot.contents, snapshot.catalog.files

    def differs(file: SourceFile) -> bool:
        if not (blob := blobs.get(file.path)):
            return bool(file.artifacts or file.clauses or file.problems)
        return file.blob != blob.name and not objects.is_unchanged(contents.root / file.path, blob)

    # Those without a blob's name must be read, and the first that differs may be enough.
    yield from (f.path for f in sorted(now.values(), key=lambda f: not f.blob) if differs(f))
    git = contents.discovery.git
    unread = blobs.keys() - now.keys() - (git.not_checked_out if git else set())
    wanted = (path for path in unread if isinstance(contents.discovery.assign(path), Assignment))
    yield from (path for path in wanted if not (contents.root / path).exists())


def snapshot_at(then: Revision, now: Snapshot) -> Snapshot:
    """With its own decisions, today's configuration, and no test results."""
    contents, root = now.contents, now.contents.root
    found = now.catalog.as_read | then.differing
    sources = {path: file for path, file in found.items() if file}
    actions = _actions(then, now)
    catalog = Catalog(
        sources, accepted=anchors.accepted_clauses(list(actions.values()), sources.values())
    )
    declared = Declared(contents.config, catalog, References(root, catalog, contents.discovery))
    contents = replace(contents, catalog=catalog, declared=declared)
    history = History(root, "", is_repository=True)
    history.decision_paths = {action.id: path for path, action in actions.items()}
    with closing(history):
        rulings = ledger.standing(Upgrader(history).upgraded(actions.values(), contents))
    # The commit is on no branch, so unreviewed links have nothing to be compared with.
    return Snapshot(contents, Matrix(contents, rulings, History(root, "", is_repository=False)), {})


def _actions(then: Revision, now: Snapshot) -> dict[str, Action]:
    stored = {
        p: b for p, b in then.blobs.items() if p.startswith(f"{FOLDER}/") and p.endswith(".json")
    }
    actions = {}
    for path, data in _read(now, then.commit, stored).items():
        try:
            actions[path] = files.decode(decode(data))
        except (files.UnusableFile, msgspec.DecodeError) as error:
            raise ReqlensError(f"{path} cannot be read in {then.commit[:12]}: {error}") from error
    return actions


def _read(snapshot: Snapshot, commit: str, blobs: dict[str, Blob]) -> dict[str, bytes]:
    found = {}
    with closing(BlobReader(snapshot.contents.root)) as reader:
        for path, blob in blobs.items():
            if (data := reader.read(blob)) is None:
                raise ReqlensError(
                    f"This clone lacks {path} as it was in {commit[:12]}. {_FETCH_ALL}"
                )
            found[path] = data
    return found
