"""Keeps every file's reading in step with the disk and with the editor's unsaved text."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec

from reqlens.config import DATA_FOLDER, FILE_NAME, Config
from reqlens.git.checkout import Checkout
from reqlens.index import loading
from reqlens.index.cache import UNSETTLED, Cache, CacheEntry, Stamp
from reqlens.model import Kind, Shape, SourceFile
from reqlens.progress import Progress, no_progress
from reqlens.sources import places, recent
from reqlens.sources.discovery import Discovery
from reqlens.sources.readers import FORMATS, Assignment
from reqlens.text.fingerprints import digest
from reqlens.text.languages import ENGLISH, Languages, commonest


class FileIndex:
    def __init__(self, root: Path, *, may_lie_dormant: bool = False, ranks: bool = True) -> None:
        self._root = root
        self._may_lie_dormant, self._ranks = may_lie_dormant, ranks
        self._cache = Cache(root)
        self._entries = self._cache.load()
        self.files: dict[str, SourceFile] = {}
        self._touched = set(self._entries)
        self._uncached: set[str] = set()
        self._unsaved: dict[str, SourceFile] = {}
        self._config = Config()
        self.discovery = Discovery(root, self._config)
        self.languages = Languages(ENGLISH, ENGLISH)

    def take_changes(self) -> set[str]:
        """Brings `files` up to date, and returns the paths at which that changed it."""
        changed = set()
        for path in self._touched:
            entry = self._entries.get(path)
            file = self._unsaved.get(path) or (entry.file if entry else None)
            if file != self.files.get(path):
                changed.add(path)
                if file:
                    self.files[path] = file
                else:
                    del self.files[path]
        self._touched.clear()
        return changed

    def scan(self, config: Config, git: Checkout | None, progress: Progress = no_progress) -> None:
        """Looks at the whole workspace."""
        self._config = config
        self.discovery = Discovery(self._root, config, git)
        self.languages = self._detect_languages()
        if self._update(dict(self._walk("")), list(self._entries), progress):
            self.languages = self._detect_languages()
        self._stem_again(progress)

    def changed_paths(self) -> list[str]:
        """Looks at the whole workspace, and reads nothing."""
        found = dict(self._walk(""))
        known = {path: (entry.assignment, entry.stamp) for path, entry in self._entries.items()}
        changed = [
            path for path in found.keys() | known.keys() if found.get(path) != known.get(path)
        ]
        return changed + self.discovery.changed_rules()

    def rescan(self, paths: Collection[str], progress: Progress = no_progress) -> None:
        """Looks at some files or folders, which may have been created, changed or deleted."""
        found: dict[str, tuple[Assignment, Stamp]] = {}
        folders = []
        for path in paths:
            assignment = self.discovery.assign(path)
            status = _status(self._root / path)
            if status and stat.S_ISREG(status.st_mode):
                if isinstance(assignment, Assignment):
                    found[path] = assignment, loading.stamp_of(status)
            else:
                folders.append(f"{path}/")
                found.update(self._walk(path) if status else ())
        prefixes = tuple(folder for folder in folders if folder[:-1] not in self._entries)
        below = [path for path in self._entries if path.startswith(prefixes)] if prefixes else []
        if self._update(found, [*paths, *below], progress):
            self.languages = self._detect_languages()
            self._stem_again(progress)
        self._wake_if_wanted(progress)

    def set_unsaved(self, path: str, text: str | None) -> None:
        """Work items are left as saved: tags are learned from finished items, not from drafts."""
        assignment = self.discovery.assign(path)
        self._unsaved.pop(path, None)
        self._touched.add(path)
        if text is not None and isinstance(assignment, Assignment):
            file = recent.read(assignment, text, self.languages.others)
            saved = self._entries.get(path)
            is_as_saved = saved and saved.file.digest == file.digest
            if _kind_in(file) is not Kind.WORK_ITEM and not is_as_saved:
                self._unsaved[path] = file
                self._wake_if_wanted(no_progress)

    def load_readers(self) -> None:
        """Of the formats that are read while they are being edited."""
        for name in {entry.assignment.format for entry in self._entries.values()}:
            if not FORMATS[name].is_export:
                FORMATS[name].load()

    def signature(self) -> str:
        """Stands for the files as they were read. It is empty if their stamps cannot."""
        paths = sorted(self._entries)
        stamps = [self._entries[path].stamp for path in paths]
        is_told = not self._unsaved and UNSETTLED not in stamps
        return digest(msgspec.msgpack.encode((paths, stamps))) if is_told else ""

    def save_cache(self, at_least: int = 1) -> None:
        if len(self._uncached) >= at_least:
            self._cache.save(self._entries, self._uncached)
            self._uncached.clear()

    def _walk(self, folder: str) -> Iterator[tuple[str, tuple[Assignment, Stamp]]]:
        for assignment, entry in self.discovery.walk(folder):
            if status := _status(entry.path):
                yield assignment.path, (assignment, loading.stamp_of(status))

    def _update(
        self,
        found: dict[str, tuple[Assignment, Stamp]],
        looked: Collection[str],
        progress: Progress,
    ) -> bool:
        """Returns whether the choice of languages may have changed."""
        gone = [path for path in looked if path not in found and path in self._entries]
        for path in gone:
            self._entries.pop(path, None)
        self._uncached.update(gone)
        self._touched.update(gone)
        changed = [
            assignment
            for path, (assignment, stamp) in found.items()
            if not (entry := self._entries.get(path))
            or entry.stamp != stamp
            or entry.assignment != assignment
        ]
        changed.sort(key=lambda assignment: assignment.path)
        paths = [assignment.path for assignment in changed]
        votes = self._votes(paths)
        if self._ranks and not self._entries:  # a sample spares most files from being stemmed twice
            prose = [assignment for assignment in changed if assignment.format != "code"]
            self._load(prose[:: len(prose) // 20 + 1], no_progress)
            self.languages = self._detect_languages()
            changed = [assignment for assignment in changed if assignment.path not in self._entries]
        if not self._is_wanted():
            self._load([a for a in changed if a.format != "code"], progress)
            changed = [assignment for assignment in changed if assignment.format == "code"]
            if not self._is_wanted():
                self.discovery.reads_code, changed = False, []
                self._entries = {
                    p: e for p, e in self._entries.items() if e.assignment.format != "code"
                }
        self._load(changed, progress)
        return bool(gone) or votes != self._votes(paths)

    def _is_wanted(self) -> bool:
        """Whether there is something to trace, or a sign that there will be. It stays so."""
        if not self._may_lie_dormant:
            return True
        files = chain((entry.file for entry in self._entries.values()), self._unsaved.values())
        has_items = any(file.artifacts and file.artifacts[0].shape is Shape.ITEM for file in files)
        if has_items or any((self._root / name).exists() for name in (FILE_NAME, DATA_FOLDER)):
            self._may_lie_dormant = False
        return not self._may_lie_dormant

    def _wake_if_wanted(self, progress: Progress) -> None:
        if not self.discovery.reads_code and self._is_wanted():
            self.scan(self._config, self.discovery.git, progress)

    def _votes(self, paths: Iterable[str]) -> list[tuple[str, Kind | None] | None]:
        """All that some files contribute to the choice of languages."""
        entries = map(self._entries.get, paths)
        return [(e.file.vote, _kind_in(e.file)) if e else None for e in entries]

    def _stem_again(self, progress: Progress) -> None:
        if self._ranks:
            self._load(self._in_the_wrong_language(), progress)

    def _load(self, assignments: list[Assignment], progress: Progress) -> None:
        earlier = {a.path: self._entries.pop(a.path, None) for a in assignments}
        jobs = [
            (a, self._language_for(a, earlier[a.path]) if self._ranks else "", None)
            for a in assignments
        ]
        for done, entry in enumerate(loading.load(self._root, jobs), 1):
            self._entries[entry.file.path] = entry
            progress(done, len(jobs))
        self._uncached.update(earlier)
        self._touched.update(earlier)

    def _language_for(self, assignment: Assignment, earlier: CacheEntry | None) -> str:
        kind = (assignment.group and assignment.group.kind) or places.kind_of_folder(
            assignment.path
        )
        return self.languages.of(_kind_in(earlier.file) if earlier else kind)

    def _detect_languages(self) -> Languages:
        if stated := self._config.language:
            return Languages(stated, stated)
        work, others = list[str](), list[str]()
        for entry in self._entries.values():
            if entry.file.vote:
                (work if _kind_in(entry.file) is Kind.WORK_ITEM else others).append(entry.file.vote)
        return Languages(commonest(work or others), commonest(others or work))

    def _in_the_wrong_language(self) -> list[Assignment]:
        return [
            entry.assignment
            for entry in self._entries.values()
            if (entry.file.artifacts or entry.file.clauses)
            and entry.file.language != self.languages.of(_kind_in(entry.file))
        ]


def _kind_in(file: SourceFile) -> Kind | None:
    return file.artifacts[0].kind if file.artifacts else None


def _status(path: Path | str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None
