"""The arguments that make a test runner run certain tests. In doubt they select more."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Shape, SourceFile
from reqlens.sources import places
from reqlens.trace.cases.names import C_FAMILY, SCRIPTS, declared_name, package_of, rust_module
from reqlens.trace.cases.tests import Tests
from reqlens.trace.cases.titles import ANY_NUMBER, ANY_TEXT, title_of

_GOOGLE_TEST = re.compile(r"\b(TYPED_)?TEST(_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_GO_TEST = re.compile(r"(?:Test|Example|Fuzz)\w*")
_PYTEST_NAME = re.compile(r"(?:Test\w*\.)*test\w*")
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|]")


@dataclass(frozen=True)
class Selection:
    arguments: list[str]
    """Unquoted, for a runner in the workspace's root. Empty if it can run none of the tests."""
    left_out: list[Artifact]
    """Those that it cannot run."""


@dataclass(frozen=True)
class Runner:
    languages: tuple[str, ...]
    select: Callable[[Sequence[Artifact], Catalog], list[str]]
    sign: re.Pattern[str] | None = None
    """What its tests have, in a language with many frameworks."""

    def can_run(self, test: Artifact, catalog: Catalog) -> bool:
        file = catalog.files.get(test.path)
        is_marked = not self.sign or self.sign.search(test.text)
        return bool(file and file.format in self.languages and is_marked)


def arguments(runner: str, tests: Sequence[Artifact], catalog: Catalog) -> Selection:
    chosen = RUNNERS[runner]
    own = [test for test in tests if chosen.can_run(test, catalog)]
    left_out = [test for test in tests if not chosen.can_run(test, catalog)]
    return Selection(chosen.select(own, catalog) if own else [], left_out)


def _pytest(tests: Sequence[Artifact], catalog: Catalog) -> list[str]:
    nodes = []
    index = Tests(catalog)
    for test in tests:
        runs = _runs_of(test, index, catalog)
        found = [(path, name) for path, name in runs if _is_collected(path, name, catalog)]
        # One id that pytest does not find stops the whole run, which a file never does.
        nodes += found or [(path, "") for path, _ in runs]
    whole = {path for path, name in nodes if not name}
    return _unique(
        _operand(path) if path in whole else f"{_operand(path)}::{name.replace('.', '::')}"
        for path, name in nodes
    )


def _is_collected(path: str, name: str, catalog: Catalog) -> bool:
    owner, _, function = name.rpartition(".")
    unit = catalog.get(f"{path}::{owner}")
    is_unittest = unit and re.search(r"^class \w+\([^)]*TestCase\b", unit.text, re.MULTILINE)
    return bool(_PYTEST_NAME.fullmatch(function if is_unittest else name))


def _runs_of(test: Artifact, index: Tests, catalog: Catalog) -> list[tuple[str, str]]:
    """The path and name under which it is defined, and those under which it is inherited."""
    if test.shape is Shape.FILE:
        return [(test.path, "")]
    name = declared_name(test, catalog.files[test.path])
    owner, _, method = name.rpartition(".")
    heirs = index.heirs(test) if owner else []
    return [(test.path, name), *((heir.path, f"{heir.name}.{method}") for heir in heirs)]


def _gtest(tests: Sequence[Artifact], _: Catalog) -> list[str]:
    patterns = []
    for test in tests:
        for typed, sort, suite, name in _GOOGLE_TEST.findall(test.text):
            full = f"{suite}/*.{name}" if typed else f"{suite}.{name}" + "/*" * (sort == "_P")
            patterns += [full, f"*/{full}"] if sort == "_P" else [full]
    return ["--gtest_filter=" + ":".join(_unique(patterns))]


def _jest(tests: Sequence[Artifact], catalog: Catalog) -> list[str]:
    return ["--runTestsByPath", *_vitest(tests, catalog)]


def _vitest(tests: Sequence[Artifact], catalog: Catalog) -> list[str]:
    paths = _unique(_operand(test.path) for test in tests)
    if not all(test.alias for test in tests):
        return paths  # a pattern would also hold for what has no title, such as a whole file
    titles = _unique(_title_pattern(test, catalog.files[test.path]) for test in tests)
    return [*paths, "--testNamePattern=" + "|".join(titles)]


def _title_pattern(test: Artifact, file: SourceFile) -> str:
    """Where titles meet, there may be a group whose title is computed, and so unknown here."""
    parts = re.split(f" > |[{ANY_TEXT}{ANY_NUMBER}]", title_of(test, file))
    escaped = (_SPECIAL.sub(r"\\\g<0>", part.strip()) for part in parts if part.strip())
    # In JavaScript, `[^]` is any character, even a line end.
    pattern = "[^]*".join(re.sub(r"\s+", r"\\s+", part) for part in escaped)
    return pattern + r"\s*$" * bool(parts[-1].strip())


def _go(tests: Sequence[Artifact], _: Catalog) -> list[str]:
    packages = _unique(f"./{places.folder_of(test.path)}".rstrip("/") for test in tests)
    if not all(_GO_TEST.fullmatch(test.name) for test in tests):
        return packages  # nothing says which function runs a suite's method
    return [f"-run=^({'|'.join(_unique(test.name for test in tests))})$", *packages]


def _maven(tests: Sequence[Artifact], catalog: Catalog) -> list[str]:
    patterns = []
    index = Tests(catalog)
    for path, name in (run for test in tests for run in _runs_of(test, index, catalog)):
        owner, _, method = name.rpartition(".")
        package = package_of(catalog.files[path])
        qualified = f"{package}.{owner.replace('.', '$') or places.stem(path) + '*'}".lstrip(".")
        patterns.append(f"{qualified}#{method}" if owner and method.isidentifier() else qualified)
    # Most modules of a project have none of the tests.
    return ["-Dtest=" + ",".join(_unique(patterns)), "-Dsurefire.failIfNoSpecifiedTests=false"]


def _nextest(tests: Sequence[Artifact], catalog: Catalog) -> list[str]:
    # That attribute gives a module another name than its file's.
    is_renamed = any(
        "#[path" in f.artifacts[0].text for f in catalog.code.files if f.format == "Rust"
    )
    filters = []
    for test in tests:
        names = [] if is_renamed else list(rust_module(test.path).modules)
        if test.shape is not Shape.FILE:
            names += declared_name(test, catalog.files[test.path]).split(".")
        path = _SPECIAL.sub(r"\\\g<0>", "::".join(names))
        filters.append(f"test(/(^|::){path}(::|$)/)" if names else "all()")
    return ["--workspace", "-E", " | ".join(_unique(filters))]


def _operand(path: str) -> str:
    return f"./{path}" if path.startswith(("-", "@")) else path


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


RUNNERS: dict[str, Runner] = {
    "pytest": Runner(("Python",), _pytest),
    "gtest": Runner(C_FAMILY, _gtest, _GOOGLE_TEST),
    "jest": Runner(SCRIPTS, _jest),
    "vitest": Runner(SCRIPTS, _vitest),
    "go": Runner(("Go",), _go),
    "maven": Runner(("Java", "Kotlin"), _maven),
    "nextest": Runner(("Rust",), _nextest),
}
