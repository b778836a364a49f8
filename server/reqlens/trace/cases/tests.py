"""The tests of a workspace, by the names under which runners report them."""

import re
from collections import defaultdict
from functools import cache, cached_property

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Kind, Shape, SourceFile, UnitKind
from reqlens.sources.junit import Case, Outcome
from reqlens.trace.cases.files import ByPath, Files, Fit, Places, is_path, within
from reqlens.trace.cases.names import (
    C_FAMILY,
    Words,
    declared_name,
    has_title,
    package_of,
    unescaped,
    words_of,
)
from reqlens.trace.cases.titles import Titles

_PARAMETERS = re.compile(r"(?<! )[\[({/]")
_DISPLAY_NAME = re.compile(r'@DisplayName\(\s*"((?:[^"\\]|\\.)*)"')
_GENERATES_CASES = re.compile(r"#\[(?:\w+::)*(?:rstest|test_case|test_matrix)\b")
_PYTHON_CLASS = re.compile(r"^class \w+(?:\(([^)]*))?", re.MULTILINE)
_CLASS = re.compile(r"^[\w \t@]*?\bclass \w+(?:<[^>]*>)?([^{]*)", re.MULTILINE)
_INSTANCE = re.compile(r"(?:\w+/)??(\w+)(?:/\d+)?")


class Tests:
    """A catalog's tests, under the names that runners give them."""

    def __init__(self, catalog: Catalog) -> None:
        self._files = catalog.files
        self._places = Places(catalog.code.files)
        self._by_name: dict[Words, ByPath] = defaultdict(dict)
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
                elif not has_title(test, file):
                    self._add_function_or_class(words_of(name), test)
                elif test.unit_kind is UnitKind.TEST_CASE:
                    titled.append((test, file))
        self._titles = Titles(titled) if titled else None
        self._named = cache(self._find_named)

    def _add_function_or_class(self, words: Words, test: Artifact) -> None:
        self._add(words, test)
        if test.shape is Shape.FUNCTION and (shown := _DISPLAY_NAME.search(test.text)):
            title = unescaped(shown[1]).strip()
            if title != words[-1]:
                self._add((*words[:-1], title), test)

    def _add(self, words: Words, test: Artifact) -> None:
        self._by_name[words].setdefault(test.path, []).append(test)

    def fitting(self, case: Case) -> list[Fit]:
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
        name = words_of(_bare(case.name))[-1:]
        if namesake := self._by_last_word.get(name):
            return f"no test has this name there, and {namesake.id} is only a namesake"
        return "no test has this name"

    @cached_property
    def _by_last_word(self) -> dict[Words, Artifact]:
        return {name[-1:]: next(iter(at.values()))[0] for name, at in self._by_name.items()}

    def heirs(self, method: Artifact) -> list[Artifact]:
        """The classes that run it without defining it."""
        own = words_of(declared_name(method, self._files[method.path]))[-1:]
        return [
            heir
            for heir in self._subclasses
            if heir.path not in self._by_name.get(words_of(heir.name) + own, ())
            and any(found is method for found in self._inherited(heir, own, ()))
        ]

    @cached_property
    def _subclasses(self) -> list[Artifact]:
        units = (unit for at in self._by_name.values() for some in at.values() for unit in some)
        return [unit for unit in units if unit.shape is Shape.CLASS and self._bases(unit)]

    def _functions(self, case: Case, files: Files | None) -> list[Fit]:
        is_whole_name = (case.name,) in self._by_last_word
        name = case.name.removeprefix(f"{case.classname}.")
        return [
            Fit(test, root or files[test.path]) if files else Fit(test, root)
            for test, root, _ in self._named(
                case.classname, (case.name,) if is_whole_name else words_of(_bare(name))
            )
            if (files is None or test.path in files)
            and (is_whole_name or not test.path.endswith(".robot"))
            and not (test.path.endswith(".rs") and "." in case.classname)
        ]

    def _find_named(self, classname: str, own: Words) -> list[Fit]:
        owner = words_of(classname)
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

    def _by_inheritance(self, owner: Words, own: Words) -> list[Fit]:
        """The innermost class that exists may inherit the method, or a class around the method."""
        for end in range(len(owner), 0, -1):
            if heirs := self._units(owner[:end], ()):
                return [
                    Fit(method, heir.root)
                    for heir in heirs
                    for method in self._inherited(heir.test, owner[end:] + own, ())
                ]
        return []

    def _units(self, owner: Words, own: Words) -> list[Fit]:
        """Those whose name ends the words, in a file that the words before it name."""
        words = owner + own
        found: list[Fit] = []
        for start in range(len(words)):
            if by_path := self._by_name.get(words[start:]):
                files = self._places.named(owner[:start], own[: max(start - len(owner), 0)])
                fits, meant = within(by_path, files), self._places.from_root.get(owner[:start])
                found += fits if not meant or not meant.isdisjoint(by_path) else ()
        return found

    def _in_suite(self, classname: str, own: Words) -> list[Fit]:
        """A C++ suite is in no module, and each instance of it has a prefix or a suffix."""
        if not (instance := _INSTANCE.fullmatch(classname)):
            return []
        return [
            Fit(test)
            for path, tests in self._by_name.get((instance[1], *own), {}).items()
            if self._files[path].format in C_FAMILY
            for test in tests
        ]

    def _inherited(self, heir: Artifact, own: Words, seen: Words) -> list[Artifact]:
        found: dict[str, Artifact] = {}
        for base in self._bases(heir) if heir.id not in seen else ():
            defined = self._by_name.get(words_of(base.name) + own, {}).get(base.path)
            found |= {m.id: m for m in defined or self._inherited(base, own, (*seen, heir.id))}
        return list(found.values())

    def _bases(self, heir: Artifact) -> list[Artifact]:
        if heir.id not in self._known_bases:
            file = self._files[heir.path]
            header = (_PYTHON_CLASS if file.format == "Python" else _CLASS).search(heir.text)
            names = re.findall(r"\w[\w.]*", header[1] or "") if header else []
            self._known_bases[heir.id] = [
                base for name in names for base in self._classes_called(words_of(name), file)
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
            module = words_of(package_of(file))
        elif imported[1]:
            module = words_of(file.path.rpartition(".")[0])[: -len(imported[1])] + words_of(
                imported[2]
            )
        else:
            module = words_of(imported[2] or imported[3])
        return [fit.test for fit in self._units(module + name, ())]

    def _titled(self, case: Case, files: Files | None) -> list[Fit]:
        if not self._titles:
            return []
        owner, title = case.classname, case.name
        if owner != title and is_path(owner) and (self._places.at(owner) or "/" in owner):
            owner, files = "", self._places.at(owner) if files is None else files
        if files is None and is_path(case.suite) and case.suite not in f"{owner} {title}":
            files = self._places.at(case.suite)
        if owner in ("", title):
            return list(self._titles.fitting(title, files))
        # The class name is the groups' titles, or a part of the name. A gap must not swallow it.
        joined = self._titles.fitting(f"{owner} {title}", files)
        found = [fit for fit in joined if files or fit.test.alias[:1] == owner[0]]
        if title.startswith(f"{owner} ") or title.endswith(f" {owner}"):
            found += self._titles.fitting(title, files)
        return list({fit.test.id: fit for fit in found}.values())

    def _wholes(self, case: Case, files: Files | None) -> list[Fit]:
        """The class or file that failed to load or to start, or that is not split."""
        owner = words_of(case.classname)
        is_whole = case.name in ("", case.classname, "initializationError") or not owner
        if case.outcome is not Outcome.PASSED:
            if is_path(case.name) and (named := self._places.at(case.name)):
                return self._files_among(named)
            if is_whole and files is None:
                words = owner or words_of(case.name)
                classes = [f for f in self._units(words, ()) if f.test.shape is Shape.CLASS]
                return classes or self._files_among(self._places.module(words))
            if files and (not case.name or not owner):
                return self._files_among(files)
        if not self._whole:
            return []
        if files is None:
            files = self._places.at(case.classname) or self._places.around(owner)
        return self._files_among(files) if self._whole.issuperset(files) else []

    def _files_among(self, files: Files) -> list[Fit]:
        wholes = (self._files[path].artifacts[0] for path in files)
        return [Fit(whole, files[whole.path]) for whole in wholes if whole.kind is Kind.TEST]


def _bare(name: str) -> str:
    """Without its parameters or its subtest."""
    return _PARAMETERS.split(name, maxsplit=1)[0]
