"""Which of a workspace's files are read, by which reader, and why the others are not."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace
from pathspec import GitIgnoreSpec

from reqlens.config import DATA_FOLDER, FILE_NAME, Config, Group
from reqlens.git import checkout
from reqlens.git.checkout import Checkout
from reqlens.model import Kind
from reqlens.sources import ignoring, places
from reqlens.sources.code import languages
from reqlens.sources.ignoring import IgnoreRules
from reqlens.sources.readers import FORMATS, Assignment

_DOORSTOP_SETTINGS, _DOORSTOP_SKIP = ".doorstop.yml", ".doorstop.skip"
RULE_FILES = frozenset({".gitignore", _DOORSTOP_SETTINGS, _DOORSTOP_SKIP, FILE_NAME})
"""A change to one of these can change how any other file is read."""

_FORMAT_BY_SUFFIX = {suffix: name for name, row in FORMATS.items() for suffix in row.suffixes}
_HIDDEN_BUT_WANTED = frozenset({".kiro", ".beads", ".backlog", ".issues", ".duvet"})
_OTHER_PEOPLES = frozenset({
    "node_modules", "vendor", "third_party", "third-party", "thirdparty", "site-packages",
    "__pycache__", "dist",
})  # fmt: skip
_NOT_PROSE = frozenset({".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".puml", ".drawio"})
_ISSUE_EXPORT = re.compile(r"issue|ticket|bugs", re.IGNORECASE)
_NEEDS_EXPORT = re.compile(r"(?<![a-z])needs?(?![a-z])", re.IGNORECASE)
_DOORSTOP_ITEM = re.compile(r"(?:[\w.-]*\d+|[\w.]+[-_.][\w.-]+)\.(?i:ya?ml|md)")
_SAMPLE_PROJECT_SIGNS = (".sdoc", ".trlc", "strictdoc.toml", "strictdoc_config.py")
_WILDCARD = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class _Folder:
    rules: IgnoreRules = field(default_factory=IgnoreRules)
    doorstop: tuple[str, ...] | None = None
    """The reviewed attributes of the Doorstop document that it is part of."""
    skipped: str = ""


class Discovery:
    """The rules as they stood when it was made. Make a new one when a rule file changes."""

    def __init__(self, root: Path, config: Config, git: Checkout | None = None) -> None:
        self.git = git
        self.reads_code = True
        self.projects: set[str] = set()
        """The folders seen so far that have a configuration or decisions of their own."""
        self._root = f"{root}{os.sep}"  # joining strings is far quicker than joining paths
        self._excluded, self._id_pattern = _globs(config.exclude), config.id_pattern
        self._groups = [
            (g, tuple(map(_lead, g.include)), _globs(g.include), _globs(g.exclude))
            for g in config.artifacts
        ]
        patterns = (_plain(pattern) for group in config.artifacts for pattern in group.include)
        self._named = {_WILDCARD.split(pattern)[0].strip("/") + "/" for pattern in patterns}
        self._matched: dict[str, str] = {}
        self._folders: dict[str, _Folder] = {}
        self._rule_stamps: dict[str, tuple[int, int] | None] = {}
        self._walked_rules: set[str] = set()

    def walk(self, folder: str = "") -> Iterator[tuple[Assignment, os.DirEntry[str]]]:
        """The files to read below a folder."""
        for path, entry in self.files(folder):
            if isinstance(assignment := self.assign(path), Assignment):
                yield assignment, entry
            elif entry.name in RULE_FILES:
                self._walked_rules.add(path)

    def changed_rules(self) -> list[str]:
        """The rule files that differ from how they were read. A walk finds the new ones."""
        known = self._rule_stamps
        return [p for p in self._walked_rules | known.keys() if self._stamp_of(p) != known.get(p)]

    def _stamp_of(self, path: str) -> tuple[int, int] | None:
        with suppress(OSError):
            status = os.stat(self._root + path)
            return status.st_size, status.st_mtime_ns
        return None

    def files(self, folder: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
        """All files outside the skipped folders. Symbolic links are never followed."""
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            entries: list[os.DirEntry[str]] = []
            if self._folder(folder, entries).skipped:
                continue
            for entry in entries or _entries_in(self._root + folder):
                path = f"{folder}/{entry.name}" if folder else entry.name
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(path)
                elif entry.is_file(follow_symlinks=False):
                    yield path, entry

    def assign(self, path: str) -> Assignment | str:
        """How the file is read, or the reason why it is not. It need not exist."""
        folder = self._folder(places.folder_of(path))
        if folder.skipped:
            return folder.skipped
        name = places.file_name(path)
        if name.startswith((".", "~$")) or name == FILE_NAME:
            return "it is a hidden, lock or settings file"
        if not path.isprintable():
            return "its name has characters that cannot be shown"
        found = self._by_groups(path, folder) if self._groups else self._by_place(path, folder)
        if isinstance(found, str):
            return found
        if found.format == "code" and not self.reads_code:
            return "there is no item to trace it to"
        if found.format == "doorstop" and folder.doorstop:
            found = replace(found, options=folder.doorstop)
        if self._id_pattern:
            found = replace(found, id_pattern=self._id_pattern)
        return self._barred(path, folder) or found

    def includes_any(self, pattern: str, paths: Collection[str]) -> bool:
        """The path that it matched last time usually spares the search."""
        if self._matched.get(pattern) not in paths:
            self._matched[pattern] = next(filter(_globs((pattern,)).match_file, paths), "")
        return bool(self._matched[pattern])

    def ignoring(self, path: str) -> str:
        """The rule file through which git ignores a path or a folder above it, if one does."""
        rules, *names = self._folder("").rules, *path.split("/")
        for depth in range(1, len(names)):
            folder = "/".join(names[:depth]) + "/"
            if rule_file := rules.covering(folder):
                return rule_file
            rules = rules.inside(folder, Path(self._root, folder, ".gitignore"))
        return rules.covering(path)

    def _by_groups(self, path: str, folder: _Folder) -> Assignment | str:
        for group, leads, included, excluded in self._groups:
            is_included = path.startswith(leads) and included.match_file(path)
            if is_included and not (group.exclude and excluded.match_file(path)):
                if places.suffix(path) in _NOT_PROSE:
                    return "it is a picture"
                return Assignment(path, _format_in(group, path, folder), group)
        return f"no [[artifacts]] entry in {FILE_NAME} includes it"

    def _by_place(self, path: str, folder: _Folder) -> Assignment | str:
        format_ = _format_of(path, folder)
        if not format_ or (format_ == "unknown" and not places.names_requirements(path)):
            return "reqlens has no reader for this type of file"
        if places.is_fixture(path):
            return "it is a test fixture"
        if format_ == "code":
            return "it is minified" if ".min." in path else Assignment(path, format_)
        if places.is_template(path):
            return "it is a template"
        if places.in_test_folder(path) and format_ not in ("doorstop", "gherkin", "markdown"):
            return "it is an example in a folder of tests"
        if format_ in ("github", "beads") and not _ISSUE_EXPORT.search(path):
            return "its path does not say that it holds issues"
        return Assignment(path, format_)

    def _barred(self, path: str, parent: _Folder) -> str:
        """Why `.gitignore` or `exclude` bars a path. That of a folder ends in a slash."""
        if self._excluded and self._excluded.match_file(path):
            return f"`exclude` in {FILE_NAME} covers {path}"
        rule_file = parent.rules.covering(path)
        return f"{rule_file} covers {path}" if rule_file and not self._is_named(path) else ""

    def _is_named(self, path: str) -> bool:
        """An `include` that spells a path out overrides the rules that would skip it."""
        return any(named.startswith(path.rstrip("/") + "/") for named in self._named)

    def _folder(self, path: str, listed: list[os.DirEntry[str]] | None = None) -> _Folder:
        """If it has to be listed for that, `listed` gets its entries."""
        if path not in self._folders:
            self._folders[path] = self._inspect(path, [] if listed is None else listed)
        return self._folders[path]

    def _inspect(self, path: str, listed: list[os.DirEntry[str]]) -> _Folder:
        parent = self._folder(places.folder_of(path)) if path else _Folder()
        if path and (cause := parent.skipped or self._why_skipped(path, parent)):
            return _Folder(skipped=cause)
        listed += _entries_in(self._root + path)
        names = [entry.name for entry in listed]
        if path and (cause := self._why_passed_over(path, names)):
            return _Folder(skipped=cause)
        for rule_file in (f"{path}/{name}".lstrip("/") for name in RULE_FILES.intersection(names)):
            self._rule_stamps[rule_file] = self._stamp_of(rule_file)
        if path and (FILE_NAME in names or DATA_FOLDER in names):
            self.projects.add(path)
        doorstop = None if _DOORSTOP_SKIP in names else parent.doorstop
        if _DOORSTOP_SETTINGS in names and _DOORSTOP_SKIP not in names:
            from reqlens.sources.formats.doorstop import reviewed_attributes

            doorstop = reviewed_attributes(
                ignoring.text_of(Path(self._root, path, _DOORSTOP_SETTINGS))
            )
        return _Folder(self._rules_in(path, names, parent.rules), doorstop)

    def _rules_in(self, path: str, names: list[str], rules: IgnoreRules) -> IgnoreRules:
        folder = f"{path}/" if path else ""
        is_nested = path and ".git" in names
        git = checkout.inspect(Path(self._root, path)) if is_nested else None if path else self.git
        if git:
            rules = IgnoreRules.of_repository(git, folder)
        elif path and self._is_named(path) and rules.covering(folder):
            rules = IgnoreRules()
        own_file = Path(self._root, path, ".gitignore") if ".gitignore" in names else None
        return rules.inside(folder, own_file)

    def _why_skipped(self, path: str, parent: _Folder) -> str:
        name = places.file_name(path)
        if name in (".git", DATA_FOLDER):
            return f"{path} holds no project files"
        if not path.isprintable():
            return "its folder's name has characters that cannot be shown"
        if os.path.islink(self._root + path):
            return f"{path} is a symbolic link"
        if not self._is_named(path):
            if name.startswith(".") and name not in _HIDDEN_BUT_WANTED:
                return f"{path} is a hidden folder"
            if name in _OTHER_PEOPLES:
                return f"{path} holds installed or built files"
        return self._barred(f"{path}/", parent)

    def _why_passed_over(self, path: str, names: list[str]) -> str:
        """Why a folder is skipped for the files that it holds."""
        if "pyvenv.cfg" in names and not self._is_named(path):
            return f"{path} holds installed or built files"
        if ".git" in names and checkout.is_linked_worktree(Path(self._root, path)):
            return f"{path} is another checkout of a repository"
        # The markers in a sample project's code cite its own sample requirements.
        is_sample = (
            not self._groups
            and places.in_test_folder(f"{path}/")
            and not places.is_test_folder(places.file_name(path))
            and any(name.endswith(_SAMPLE_PROJECT_SIGNS) for name in names)
        )
        return f"{path} holds a sample project for a test" if is_sample else ""


def _entries_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _format_of(path: str, folder: _Folder) -> str | None:
    if folder.doorstop is not None and _DOORSTOP_ITEM.fullmatch(places.file_name(path)):
        return "doorstop"
    suffix = places.suffix(path)
    if suffix == ".json" and _NEEDS_EXPORT.search(places.file_name(path)):
        return "needs"
    return _FORMAT_BY_SUFFIX.get(suffix) or ("code" if suffix in languages.BY_SUFFIX else None)


def _format_in(group: Group, path: str, folder: _Folder) -> str:
    if group.kind in (Kind.CODE, Kind.STUB):
        return "code"
    found = _format_of(path, folder)
    if group.kind is Kind.TEST:
        return found or "code"
    if group.kind is None:
        return found or "text"
    return found if found and found != "code" else "text"


def _plain(pattern: str) -> str:
    """A backslash parts folders, as on Windows, unless it escapes a bracket or the like."""
    return re.sub(r"\\(?![\[\]?!#])", "/", pattern).removeprefix("./")


def _lead(pattern: str) -> str:
    """Folders that every match starts with. Testing that spares most of the matching."""
    found = re.match(r"(?:[\w-][\w.-]*/(?=[^/\s]))+", _plain(pattern))
    return found[0] if found else ""


def _globs(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return ignoring.patterns([_plain(pattern) for pattern in patterns])
