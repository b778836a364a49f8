"""Which commits wrote each artifact, and which ones cite it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

import msgspec

from reqlens.git import changes, objects
from reqlens.git.changes import Change, Commit
from reqlens.git.objects import Blob, BlobReader
from reqlens.index.cache import Cache
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, SourceFile
from reqlens.progress import Progress
from reqlens.sources import ids, places
from reqlens.text.decoding import decode
from reqlens.text.words import analyzer, pack
from reqlens.trace.contents import Contents

MOST_COMMITS = 3000
_COMMITS_AT_ONCE = 100
_GIT_PROCESSES = 2


class _Stored(msgspec.Struct):
    suffixes: list[str]
    by_commit: dict[str, list[Change] | None]


class Authorship:
    """Holds for one HEAD. Commits go by their numbers, from 1 for the oldest that it knows."""

    def __init__(self, contents: Contents, head: str, progress: Progress) -> None:
        self._root = root = contents.root
        suffixes = {places.suffix(f.path) for f in contents.catalog.files.values() if f.artifacts}
        commits = changes.main_line(root, head, MOST_COMMITS)
        history = _changes(root, commits, sorted(suffixes), progress)
        messages = [[], *(commit.messages for commit in commits[len(commits) - len(history) :])]
        self.sizes = [0, *(sum(h[2] for change in each for h in change.hunks) for each in history)]
        """How many lines each commit wrote."""
        terms = analyzer(contents.languages.others).terms
        subjects = (" ".join(text.partition("\n")[0] for text in each) for each in messages)
        self.subjects = [pack(Counter(terms(subject))) for subject in subjects]
        self.citing: dict[str, list[int]] = {}
        """The commits whose messages name an id, under that id in lower case."""
        for number, each in enumerate(messages):
            for word in set(map(str.casefold, ids.cited_in_a_message("\n".join(each)))):
                self.citing.setdefault(word, []).append(number)
        self._lines = changes.replay(history)
        written = Counter(chain.from_iterable(self._lines.values()))
        half = written.total() / 2
        self._silent = {0, *(commit for commit, lines in written.items() if lines > half)}
        """A commit that wrote most of the project says nothing of what belongs together."""
        self._tree = objects.tree(root, head) or {}
        self._bags: dict[str, tuple[SourceFile, dict[str, bytes]]] = {}

    def bags(self, artifacts: Sequence[Artifact], catalog: Catalog) -> list[bytes]:
        """For each artifact, a bag of commits with how many of its lines each wrote."""
        with closing(BlobReader(self._root)) as blobs:
            for path in dict.fromkeys(artifact.path for artifact in artifacts):
                file = catalog.files[path]
                if path not in self._bags or self._bags[path][0] is not file:
                    self._bags[path] = file, self._count(file, blobs)
        return [self._bags[artifact.path][1][artifact.id] for artifact in artifacts]

    def _count(self, file: SourceFile, blobs: BlobReader) -> dict[str, bytes]:
        lines, blob = self._lines.get(file.path, []), self._tree.get(file.path)
        if lines and blob and blob.name != file.blob:
            lines = self._as_edited(file.path, lines, blob, blobs)
        # A marker is an answer, and is often written together with its requirement.
        markers = {c.span.line for c in file.citations if c.required or ids.is_id(c.name)}
        if markers and file.artifacts[0].unit_kind:
            lines = [0 if at in markers else commit for at, commit in enumerate(lines)]
        bags = {}
        for artifact in (*file.clauses, *file.artifacts):
            counts = Counter(lines[artifact.first_line : artifact.last_line + 1])
            for commit in self._silent:
                del counts[commit]
            bags[artifact.id] = pack(counts)
        return bags

    def _as_edited(self, path: str, commits: list[int], blob: Blob, blobs: BlobReader) -> list[int]:
        """Follows the lines of HEAD to where they are now. An edited line has no commit."""
        try:
            now = decode((self._root / path).read_bytes())
        except OSError:
            return []
        places_of: dict[str, list[int]] = {}
        for at, line in enumerate(decode(blobs.read(blob) or b"").split("\n")[: len(commits)]):
            places_of.setdefault(line.strip(), []).append(at)
        found, expected = [], 0
        for line in now.split("\n"):
            if same := places_of.get(line.strip()):
                at = same[min(bisect_left(same, expected), len(same) - 1)]
                # Only a line that stands once can tell where the others went.
                expected = at + 1 if len(same) == 1 or at == expected else expected
            found.append(commits[at] if same else 0)
        return found


def _changes(
    root: Path, commits: list[Commit], suffixes: list[str], progress: Progress
) -> list[list[Change]]:
    """Those of the latest commits, as far back as the clone has their files."""
    cache = Cache(root)
    stored = cache.load_part("changes", _Stored)
    known = stored.by_commit if stored and stored.suffixes == suffixes else {}
    keys = {commit.name: f"{commit.name} {commit.parent}" for commit in commits}
    missing = [commit for commit in reversed(commits) if known.get(keys[commit.name]) is None]
    batches = [
        missing[at : at + _COMMITS_AT_ONCE] for at in range(0, len(missing), _COMMITS_AT_ONCE)
    ]
    with ThreadPoolExecutor(_GIT_PROCESSES) as pool:
        for done, found in enumerate(pool.map(lambda b: changes.of(root, b, suffixes), batches)):
            known |= {keys[name]: each for name, each in found.items()}
            progress(done + 1, len(batches))
            if len(found) < len(batches[done]):
                pool.shutdown(cancel_futures=True)
                break
    history = [known.get(key) for key in keys.values()]
    if missing:
        cache.save_part(
            "changes", _Stored(suffixes, dict(zip(keys.values(), history, strict=True)))
        )
    start = max((at + 1 for at, each in enumerate(history) if each is None), default=0)
    return [each for each in history[start:] if each is not None]
