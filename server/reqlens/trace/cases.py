"""Finds the test that each case of a test run is about.

Without its parameters, a case's name must end in a test's whole name, and all that stands before
that must name the test's file. Where that leaves no test or several, the case matches none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Kind, Shape, SourceFile, UnitKind
from reqlens.sources import places
from reqlens.sources.code.languages import BY_SUFFIX
from reqlens.sources.junit import Case, Outcome

Words = tuple[str, ...]
_ByPath = dict[str, list[Artifact]]
"""Thousands of files may each have a test of one name."""
Files = dict[str, Words]
"""Paths, each with its root: the start of a case's name, which the workspace cannot confirm."""

SCRIPTS = ("JavaScript", "TypeScript", "TSX")
C_FAMILY = ("C", "C++")
"""Runners of these and of scripts may name no file, as a test's name is meant to be enough."""
_PACKAGED = ("Java", "Kotlin", "C#")

_WORD = re.compile(r"[^./\\:$+]+")
_PARAMETERS = re.compile(r"(?<! )[\[({/]")
_SIGNATURE = re.compile(r"(?<! )\(.*")
_QUOTED_PATH = re.compile(r'"([\w.~-]+(?:/[\w.~-]+)+)"')
_PACKAGE = re.compile(r"^[ \t]*(?:package|namespace)[ \t]+([\w.]+)\s*(?:[;{]|//|$)", re.MULTILINE)
_DISPLAY_NAME = re.compile(r'@DisplayName\(\s*"((?:[^"\\]|\\.)*)"')
_GENERATES_CASES = re.compile(r"#\[(?:\w+::)*(?:rstest|test_case|test_matrix)\b")
_PYTHON_CLASS = re.compile(r"^class \w+(?:\(([^)]*))?", re.MULTILINE)
_CLASS = re.compile(r"^[\w \t@]*?\bclass \w+(?:<[^>]*>)?([^{]*)", re.MULTILINE)
_INSTANCE = re.compile(r"(?:\w+/)??(\w+)(?:/\d+)?")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|file:")
_TABLE = re.compile(r"\.(?:each|for)\b")
_GAP = re.compile(r"\$\{[^}]*\}")
_TABLE_GAP = re.compile(rf"{_GAP.pattern}|%[%sdifjoOp#$]|\$[\w#]+(?:\.\w+)*")
_COUNTS = ("%d", "%i", "%f", "%#", "%$", "$#")
ANY_TEXT, ANY_NUMBER = "\0", "\1"
_NUMBER = r"(?:-?\d[\de+-]*+(?:\.\d[\de+-]*+)?n?|NaN|-?Infinity)"


@dataclass(frozen=True, slots=True)
class Match:
    case: Case
    test: Artifact | None
    why: str = ""
    """Why there is no test."""


class _Fit(NamedTuple):
    test: Artifact
    root: Words = ()
    is_by_pattern: bool = False


def match(cases: Sequence[Case], catalog: Catalog) -> list[Match]:
    tests = Tests(catalog)
    fits = [tests.fitting(case) for case in cases]
    foreign = _foreign_roots(fit for some in fits for fit in some)
    outcomes = defaultdict(set)
    for case, some in zip(cases, fits, strict=True):
        if len(some) > 1:
            outcomes[case.classname, case.name].add(case.outcome)
    found = []
    for case, some in zip(cases, fits, strict=True):
        if foreign:
            some = [fit for fit in some if (_project_of(fit.test), fit.root) not in foreign]
        if len(some) > 1 and len(outcomes[case.classname, case.name]) == 1:
            # A title that is spelled out was run under this name, whatever a pattern also made.
            some = [fit for fit in some if not fit.is_by_pattern] or some
        if len(some) == 1:
            found.append(Match(case, some[0].test))
        else:
            found.append(Match(case, None, _either(some) if some else tests.why_none(case)))
    return found


def _either(fits: Sequence[_Fit]) -> str:
    others = " or another" if len(fits) > 2 else ""
    return f"it could be {fits[0].test.id} or {fits[1].test.id}{others}"


def _foreign_roots(fits: Iterable[_Fit]) -> set[tuple[str, Words]]:
    """A project has one root. Of two, the inner one is a package or a copy that is not read here.

    Of two crates that claim one folder, it belongs to the one that has more of its tests.
    """
    tests: dict[str, dict[Words, set[str]]] = defaultdict(lambda: defaultdict(set))
    for fit in fits:
        if fit.root:
            tests[_project_of(fit.test)][fit.root].add(fit.test.id)
    return {
        (project, root)
        for project, roots in tests.items()
        for root in roots
        for rival in roots
        if rival[: len(root)] != root
        and (
            root[: len(rival)] == rival
            or (root[0] != "/" != rival[0] and len(roots[rival]) >= len(roots[root]))
        )
    }


def _project_of(test: Artifact) -> str:
    suffix = test.path.rpartition(".")[2]
    return f"{rust_module(test.path).folder}/" if suffix == "rs" else suffix


class RustModule(NamedTuple):
    folder: str
    """That of its crate."""
    target: str
    """`lib`, `main`, `bin/NAME` or an integration test's name; empty if `lib` or `main`."""
    modules: Words


@cache
def rust_module(path: str) -> RustModule:
    parts = path.removesuffix(".rs").split("/")
    start = "src" if "src" in parts[:-1] else "tests"
    at = max((n for n, part in enumerate(parts[:-1]) if part == start), default=-1)
    folder, inner, target = "/".join(parts[: max(at, 0)]), parts[at + 1 :], ""
    if start == "tests" or inner in (["lib"], ["main"]):
        target, inner = inner[0], inner[1:]
    elif inner[0] == "bin" and inner[1:]:
        target, inner = f"bin/{inner[1]}", inner[2:]
    return RustModule(folder, target, tuple(p for p in inner if p not in ("mod", "main")))


def package_of(file: SourceFile) -> str:
    return ".".join(_PACKAGE.findall(file.artifacts[0].text))


def declared_name(test: Artifact, file: SourceFile) -> str:
    """Without the parameters and the number that tell it from a namesake in its file."""
    name, _, number = test.name.rpartition("#")
    is_numbered = number.isdigit() and any(other.name == name for other in file.artifacts)
    name = name if is_numbered else test.name
    return name if _has_title(test, file) else _SIGNATURE.sub("", name)


def _has_title(test: Artifact, file: SourceFile) -> bool:
    is_macro = file.format in C_FAMILY and " " in test.name.partition("(")[0]
    return bool(test.alias) or is_macro or file.format == "Robot Framework"


def _words(name: str) -> Words:
    return tuple(_WORD.findall(name))


def _spoken(title: str) -> str:
    """Runners join a title to those of its groups with a space or an arrow."""
    return " ".join(word for word in title.split() if word not in (">", "›"))


def _unescaped(literal: str) -> str:
    return re.sub(r"\\u([\da-fA-F]{4})|\\(.)", _character, literal) if "\\" in literal else literal


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else " " if escape[2] in "nrt" else escape[2]


def _is_path(name: str) -> bool:
    return name[name.rfind(".") :] in BY_SUFFIX


class _Places:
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
            self._by_package[_words(package_of(file))][path] = ()
        elif file.format == "Go":
            self._go[_words(folder)].append(file)
        elif file.format == "Rust":
            module = rust_module(path)
            self._rust[module.target, module.modules].append(path)
            self._crates.add(_crate_name(module.folder))
        elif file.format not in (*SCRIPTS, *C_FAMILY):
            words = _words(folder if file.format == "Swift" else path.rpartition(".")[0])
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
        for words in map(_words, imports):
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


class _Titles:
    """Tests that a sentence names, which may have gaps for the values of a table."""

    def __init__(self, titled: Iterable[tuple[Artifact, SourceFile]]) -> None:
        self._by_title: dict[str, _ByPath] = defaultdict(dict)
        for test, file in titled:
            self._by_title[_spoken(title_of(test, file))].setdefault(test.path, []).append(test)
        fixed = {
            title: [word for word in title.split() if word.isprintable()]
            for title in self._by_title
            if ANY_TEXT in title or ANY_NUMBER in title
        }
        counts = Counter(word for words in fixed.values() for word in words)
        self._by_rarest_word: dict[str, list[str]] = defaultdict(list)
        for title, words in fixed.items():
            self._by_rarest_word[min(words, key=counts.__getitem__, default="")].append(title)
        self._pattern = cache(_pattern)

    def fitting(self, title: str, files: Files | None) -> Iterator[_Fit]:
        spoken = _spoken(title)
        yield from _within(self._by_title.get(spoken, {}), files)
        # A title that is all gaps fits any case, so only a file can speak for it.
        words = [*spoken.split(), *([] if files is None else [""])]
        for word in dict.fromkeys(words) if self._by_rarest_word else ():
            for gapped in self._by_rarest_word.get(word, ()):
                fits = _within(self._by_title[gapped], files)
                if fits and self._pattern(gapped).fullmatch(spoken):
                    yield from (_Fit(fit.test, fit.root, is_by_pattern=True) for fit in fits)


def title_of(test: Artifact, file: SourceFile) -> str:
    """With `ANY_TEXT` or `ANY_NUMBER` where the runner fills in a value."""
    title = test.alias or declared_name(test, file)
    if "%" in title or "$" in title:
        has_tables = _TABLE.search(file.artifacts[0].text)
        title = (_TABLE_GAP if has_tables else _GAP).sub(_gap, title)
    return _unescaped(title)


def _gap(found: re.Match[str]) -> str:
    return "%" if found[0] == "%%" else ANY_NUMBER if found[0] in _COUNTS else ANY_TEXT


def _pattern(gapped: str) -> re.Pattern[str]:
    first, *rest = (re.escape(p).replace(ANY_NUMBER, _NUMBER) for p in gapped.split(ANY_TEXT))
    # Each gap ends as early as it can and stays so, or many gaps would take very long.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(first + middle + "".join(f".*{part}" for part in rest[-1:]))


def _within(tests: _ByPath, files: Files | None) -> list[_Fit]:
    if files is None:  # three are enough to show that there is doubt
        return [_Fit(test) for some in islice(tests.values(), 3) for test in some]
    fewer: Collection[str] = files if len(files) < len(tests) else tests
    return [_Fit(t, files[path]) for path in fewer if path in files for t in tests.get(path, ())]


class Tests:
    """A catalog's tests, under the names that runners give them."""

    def __init__(self, catalog: Catalog) -> None:
        self._files = catalog.files
        self._places = _Places(catalog.code.files)
        self._by_name: dict[Words, _ByPath] = defaultdict(dict)
        self._whole: set[str] = set()
        """The files that are not split into functions."""
        self._known_bases: dict[str, list[Artifact]] = {}
        titled = []
        for path, tests in catalog.code.of_kind(Kind.TEST).items():
            file = self._files[path]
            if len(file.artifacts) == 1:
                self._whole.add(path)
            for test in (test for test in tests if test.shape is not Shape.FILE):
                name = declared_name(test, file)
                if file.format == "Robot Framework":
                    self._add((name,), test)
                elif not _has_title(test, file):
                    self._add_function_or_class(_words(name), test)
                elif test.unit_kind is UnitKind.TEST_CASE:
                    titled.append((test, file))
        self._titles = _Titles(titled) if titled else None
        self._named = cache(self._find_named)

    def _add_function_or_class(self, words: Words, test: Artifact) -> None:
        self._add(words, test)
        if test.shape is Shape.FUNCTION and (shown := _DISPLAY_NAME.search(test.text)):
            title = _unescaped(shown[1]).strip()
            if title != words[-1]:
                self._add((*words[:-1], title), test)

    def _add(self, words: Words, test: Artifact) -> None:
        self._by_name[words].setdefault(test.path, []).append(test)

    def fitting(self, case: Case) -> list[_Fit]:
        files = self._places.at(case.file) if case.file else None
        found = self._functions(case, files)
        if not found or (files is None and "." not in case.classname):
            found += self._titled(case, files)
        path = case.file or case.classname
        if path in self._files and all(fit.test.path != path for fit in found):
            found = []  # they are in other files whose paths end alike
        return found or self._wholes(case, files)

    def why_none(self, case: Case) -> str:
        if not case.name:
            return "it is about a whole suite"
        if case.file and not self._places.at(case.file):
            return f"{case.file} is not among the files that are read"
        if not (case.classname or case.file):
            return "no test has this name, and it names no class or file"
        name = _words(_bare(case.name))[-1:]
        if namesake := self._by_last_word.get(name):
            return f"no test has this name there, and {namesake.id} is only a namesake"
        return "no test has this name"

    @cached_property
    def _by_last_word(self) -> dict[Words, Artifact]:
        return {name[-1:]: next(iter(at.values()))[0] for name, at in self._by_name.items()}

    def heirs(self, method: Artifact) -> list[Artifact]:
        """The classes that run it without defining it."""
        own = _words(declared_name(method, self._files[method.path]))[-1:]
        return [
            heir
            for heir in self._subclasses
            if heir.path not in self._by_name.get(_words(heir.name) + own, ())
            and any(found is method for found in self._inherited(heir, own, ()))
        ]

    @cached_property
    def _subclasses(self) -> list[Artifact]:
        units = (unit for at in self._by_name.values() for some in at.values() for unit in some)
        return [unit for unit in units if unit.shape is Shape.CLASS and self._bases(unit)]

    def _functions(self, case: Case, files: Files | None) -> list[_Fit]:
        is_whole_name = (case.name,) in self._by_last_word
        name = case.name.removeprefix(f"{case.classname}.")
        return [
            _Fit(test, root or files[test.path]) if files else _Fit(test, root)
            for test, root, _ in self._named(
                case.classname, (case.name,) if is_whole_name else _words(_bare(name))
            )
            if (files is None or test.path in files)
            and (is_whole_name or not test.path.endswith(".robot"))
            and not (test.path.endswith(".rs") and "." in case.classname)
        ]

    def _find_named(self, classname: str, own: Words) -> list[_Fit]:
        owner = _words(classname)
        if not own:
            return []
        found = [fit for fit in self._units(owner, own) if fit.test.shape is Shape.FUNCTION]
        found += self._in_suite(classname, own)
        if found or not owner:
            return found
        for end in range(len(own) - 1, 0, -1):  # each case of an rstest is in a module
            outer = self._units(owner, own[:end])
            found += [fit for fit in outer if _GENERATES_CASES.search(fit.test.text)]
        return found or self._by_inheritance(owner, own)

    def _by_inheritance(self, owner: Words, own: Words) -> list[_Fit]:
        """The innermost class that exists may inherit the method, or a class around the method."""
        for end in range(len(owner), 0, -1):
            if heirs := self._units(owner[:end], ()):
                return [
                    _Fit(method, heir.root)
                    for heir in heirs
                    for method in self._inherited(heir.test, owner[end:] + own, ())
                ]
        return []

    def _units(self, owner: Words, own: Words) -> list[_Fit]:
        """Those whose name ends the words, in a file that the words before it name."""
        words = owner + own
        found: list[_Fit] = []
        for start in range(len(words)):
            if by_path := self._by_name.get(words[start:]):
                files = self._places.named(owner[:start], own[: max(start - len(owner), 0)])
                fits, meant = _within(by_path, files), self._places.from_root.get(owner[:start])
                found += fits if not meant or not meant.isdisjoint(by_path) else ()
        return found

    def _in_suite(self, classname: str, own: Words) -> list[_Fit]:
        """A C++ suite is in no module, and each instance of it has a prefix or a suffix."""
        if not (instance := _INSTANCE.fullmatch(classname)):
            return []
        return [
            _Fit(test)
            for path, tests in self._by_name.get((instance[1], *own), {}).items()
            if self._files[path].format in C_FAMILY
            for test in tests
        ]

    def _inherited(self, heir: Artifact, own: Words, seen: Words) -> list[Artifact]:
        found: dict[str, Artifact] = {}
        for base in self._bases(heir) if heir.id not in seen else ():
            defined = self._by_name.get(_words(base.name) + own, {}).get(base.path)
            found |= {m.id: m for m in defined or self._inherited(base, own, (*seen, heir.id))}
        return list(found.values())

    def _bases(self, heir: Artifact) -> list[Artifact]:
        if heir.id not in self._known_bases:
            file = self._files[heir.path]
            header = (_PYTHON_CLASS if file.format == "Python" else _CLASS).search(heir.text)
            names = re.findall(r"\w[\w.]*", header[1] or "") if header else []
            self._known_bases[heir.id] = [
                base for name in names for base in self._classes_called(_words(name), file)
            ]
        return self._known_bases[heir.id]

    def _classes_called(self, name: Words, file: SourceFile) -> list[Artifact]:
        """Those that the file defines, imports, or has in its package."""
        if local := self._by_name.get(name, {}).get(file.path):
            return local
        first = re.escape(name[0])
        imported = re.search(
            rf"^from (\.*)([\w.]*) import (?:\([^)]*?|.*?)(?<!as )\b{first}\b(?! as )"
            rf"|^import ([\w.]+)\.{first}\b",
            file.artifacts[0].text,
            re.MULTILINE,
        )
        if not imported:
            module = _words(package_of(file))
        elif imported[1]:
            module = _words(file.path.rpartition(".")[0])[: -len(imported[1])] + _words(imported[2])
        else:
            module = _words(imported[2] or imported[3])
        return [fit.test for fit in self._units(module + name, ())]

    def _titled(self, case: Case, files: Files | None) -> list[_Fit]:
        if not self._titles:
            return []
        owner, title = case.classname, case.name
        if owner != title and _is_path(owner) and (self._places.at(owner) or "/" in owner):
            owner, files = "", self._places.at(owner) if files is None else files
        if files is None and _is_path(case.suite) and case.suite not in f"{owner} {title}":
            files = self._places.at(case.suite)
        if owner in ("", title):
            return list(self._titles.fitting(title, files))
        # The class name is the groups' titles, or a part of the name. A gap must not swallow it.
        joined = self._titles.fitting(f"{owner} {title}", files)
        found = [fit for fit in joined if files or fit.test.alias[:1] == owner[0]]
        if title.startswith(f"{owner} ") or title.endswith(f" {owner}"):
            found += self._titles.fitting(title, files)
        return list({fit.test.id: fit for fit in found}.values())

    def _wholes(self, case: Case, files: Files | None) -> list[_Fit]:
        """The class or file that failed to load or to start, or that is not split."""
        owner = _words(case.classname)
        is_whole = case.name in ("", case.classname, "initializationError") or not owner
        if case.outcome is not Outcome.PASSED:
            if _is_path(case.name) and (named := self._places.at(case.name)):
                return self._files_among(named)
            if is_whole and files is None:
                words = owner or _words(case.name)
                classes = [f for f in self._units(words, ()) if f.test.shape is Shape.CLASS]
                return classes or self._files_among(self._places.module(words))
            if files and (not case.name or not owner):
                return self._files_among(files)
        if not self._whole:
            return []
        if files is None:
            files = self._places.at(case.classname) or self._places.around(owner)
        return self._files_among(files) if self._whole.issuperset(files) else []

    def _files_among(self, files: Files) -> list[_Fit]:
        wholes = (self._files[path].artifacts[0] for path in files)
        return [_Fit(whole, files[whole.path]) for whole in wholes if whole.kind is Kind.TEST]


def _bare(name: str) -> str:
    """Without its parameters or its subtest."""
    return _PARAMETERS.split(name, maxsplit=1)[0]
