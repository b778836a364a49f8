"""Which files the path, module, package or crate in a case can mean."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from reqlens.model import Artifact, SourceFile
from reqlens.sources import places
from reqlens.sources.code.languages import BY_SUFFIX
from reqlens.trace.cases.names import C_FAMILY, SCRIPTS, Words, package_of, rust_module, words_of

type ByPath = dict[str, list[Artifact]]
"""Thousands of files may each have a test of one name."""
type Files = dict[str, Words]
"""Paths, each with its root: the start of a case's name, which the workspace cannot confirm."""
_PACKAGED = ("Java", "Kotlin", "C#")
_QUOTED_PATH = re.compile(r'"([\w.~-]+(?:/[\w.~-]+)+)"')
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|file:")


class Fit(NamedTuple):
    test: Artifact
    root: Words = ()
    is_by_pattern: bool = False


def is_path(name: str) -> bool:
    return name[name.rfind(".") :] in BY_SUFFIX


class Places:
    """Which files a path, module, package or crate can mean."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self._by_ending: dict[str, Files] = defaultdict(dict)
        self._by_module: dict[Words, Files] = defaultdict(dict)
        self._by_package: dict[Words, Files] = defaultdict(dict)
        self._go: dict[Words, list[SourceFile]] = defaultdict(list)
        self._rust: dict[tuple[str, Words], list[str]] = defaultdict(list)
        self._crates: set[str] = set()
        self.from_root: dict[Words, set[str]] = defaultdict(set)
        """The files that a module means if it is named from the workspace's root."""
        for file in files:
            self._add(file)
        self.at, self.named = cache(self._at), cache(self._named)

    def _add(self, file: SourceFile) -> None:
        path, folder = file.path, places.folder_of(file.path)
        for ending in places.ends_of(path):
            self._by_ending[ending][path] = ()
        if file.format in _PACKAGED:
            self._by_package[words_of(package_of(file))][path] = ()
        elif file.format == "Go":
            self._go[words_of(folder)].append(file)
        elif file.format == "Rust":
            module = rust_module(path)
            self._rust[module.target, module.modules].append(path)
            self._crates.add(_crate_name(module.folder))
        elif file.format not in (*SCRIPTS, *C_FAMILY):
            words = words_of(folder if file.format == "Swift" else path.rpartition(".")[0])
            if file.format == "Robot Framework":
                words = tuple(map(_robot_suite, words))
            self.from_root[words].add(path)
            for start in range(len(words)):
                self._by_module[words[start:]][path] = ()

    def _at(self, path: str) -> Files:
        """A relative path may start in any folder. An absolute one ends in the workspace's."""
        parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
        while ".." in parts:
            at = parts.index("..")
            del parts[max(at - 1, 0) : at + 1]
        if not _ABSOLUTE.match(path):
            return self._by_ending.get("/".join(parts), {})
        for start in range(len(parts)):
            if (ending := "/".join(parts[start:])) in self._by_ending.get(ending, ()):
                return {ending: ("/", *parts[:start])}
        return {}

    def _named(self, owner: Words, inner: Words) -> Files:
        """`owner` is from the case's class name, and `inner` from its own name."""
        if inner:
            return self._in_crate(owner, inner)
        found = self._by_module.get(owner, {}) | self._by_package.get(owner, {})
        return found | self._in_crate(owner, ()) | self._in_go_package(owner)

    def module(self, words: Words) -> Files:
        return self._by_module.get(words, {})

    def around(self, classname: Words) -> Files:
        """The file of a class, which is in a module or has a file of its own in a package."""
        for end in range(len(classname), 0, -1):
            package = self._by_package.get(classname[: end - 1], ())
            own: Files = {path: () for path in package if places.stem(path) == classname[end - 1]}
            if found := own or self.module(classname[:end]):
                return found
        return {}

    def _in_go_package(self, words: Words) -> Files:
        for start in range(1, len(words) + 1):
            if files := self._go.get(words[start:]):
                known = [end for end in range(start + 1) if words[:end] in self._go_modules]
                if known and start not in known:
                    return {}  # it is in this module, in a folder that is not read
                last = [word for word in words if not re.fullmatch(r"v\d+", word)][-1:]
                names = {"main", *last, *re.split("[-_]", "".join(last))}
                names |= {name.replace("-", "") for name in names}
                return {
                    file.path: words[:start]
                    for file in files
                    if words[start:] or package_of(file).removesuffix("_test") in names
                }
        return {}

    @cached_property
    def _go_modules(self) -> set[Words]:
        """What stands before a folder of the workspace where its files import it."""
        texts = (file.artifacts[0].text for files in self._go.values() for file in files)
        imports = {
            path for text in texts for path in _QUOTED_PATH.findall(text.split("\nfunc ")[0])
        }
        found = set()
        for words in map(words_of, imports):
            found |= set([words[:n] for n in range(1, len(words)) if words[n:] in self._go][:1])
        return found

    def _in_crate(self, owner: Words, modules: Words) -> Files:
        if not (owner and self._rust):
            return {}
        crate, target = _crate_name(owner[0]), "/".join(owner[1:])
        targets = [target] if target else ["lib", ""]
        if target.startswith("bin/") and (target, ()) not in self._rust:
            targets = ["main", ""]
        found: Files = {}
        for path in (path for one in targets for path in self._rust.get((one, modules), ())):
            folder = _crate_name(rust_module(path).folder)
            if folder == crate:
                found[path] = ()
            elif crate not in self._crates and (not folder or crate.endswith(f"_{folder}")):
                found[path] = (crate,)
        return found


def _crate_name(folder: str) -> str:
    return places.file_name(folder).replace("-", "_")


def _robot_suite(name: str) -> str:
    name = name.split("__", 1)[-1].replace("_", " ").strip()
    return name.title() if name.islower() else name


def within(tests: ByPath, files: Files | None) -> list[Fit]:
    if files is None:  # three are enough to show that there is doubt
        return [Fit(test) for some in islice(tests.values(), 3) for test in some]
    fewer: Collection[str] = files if len(files) < len(tests) else tests
    return [Fit(t, files[path]) for path in fewer if path in files for t in tests.get(path, ())]
