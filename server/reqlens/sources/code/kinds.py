"""Whether a source file is code, tests or stubs: by what it holds, and then by where it lies."""

import re

from reqlens.model import Kind, Shape
from reqlens.sources import places
from reqlens.sources.code.languages import Language
from reqlens.sources.code.parsed import Unit
from reqlens.sources.reading import Reading

_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:_*(?:(?:unit|integration|system)[-_]?)?test(?:s|cases)?_*|uts?(?:[-_][\w-]+)?"
    r"|[\w.]+\.(?:unit)?tests?)/",
    re.IGNORECASE,
)
_TEST_NAME = re.compile(
    r"\.(?:test|spec|cy)\.|_test\.go$|_spec\.rb$|\.robot$|^conftest\.py$|(?i:_ut\.|^ut_)"
    r"|(?i:test_?(?:util|helper|support))"
)
# Products have these too: end-to-end protection, a self-test, a test mode.
_DOUBTFUL_FOLDER = re.compile(r"(?<![a-z])(?:e2e|test(?:s|ing|cases?)?)(?![a-z]).*/", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(
    r"(?:^|[._-])(?i:(?:unit)?tests?)[._-]|^Test[A-Z]|[a-z\d](?:Tests?|IT)\."
)
_STUBS = re.compile(
    r"(?i:(?:^|[/._-])(?:stubs|mocks|fakes)_*/|(?:^|/)(?:stub|mock|fake)/)"
    r"|(?i:(?:^|/)(?:stub|mock|fake)s?[._-]|[._-](?:stub|mock|fake)s?\.)[^/]*$"
    r"|(?:(?:^|/)(?:Stub|Mock|Fake)[A-Z]|[a-z](?:Stub|Mock|Fake)s?\.)[^/]*$"
)
_NAMED_AS_A_TEST = re.compile(r"(?:^|\.)(?:test|Test|TEST)(?:[_A-Z\d][^.]*)?$")
_FRAMEWORK = re.compile(
    r"""^\s*(?:import|from|using|with|\#\s*include|\}\ from|"(?=testing"))[^\n]{0,200}?
    (?<![a-z])(?:pytest|unittest|gtest|catch2|doctest\.h|unity\.h|CUnit|cmocka|CppUTest|ztest|utassert
    |uttest|junit|testng|NUnit|Xunit|testing"|XCTest|kotlin\.test|kotest|AUnit|vitest|jest|playwright/test|node:test|bun:test)
    (?!\w)""",
    re.MULTILINE | re.VERBOSE,
)
_ASSERTION = re.compile(r"(?i:assert|expect)\w*[ (!.]|\b(?:CHECK|REQUIRE)\w*\(")
_HEAD = 8000


def of_file(reading: Reading, language: Language, units: list[Unit]) -> tuple[Kind, str]:
    """Its kind, and the name of the rule that says so."""
    if reading.group and reading.group.kind:
        return reading.group.kind, "configuration"
    path, text, name = reading.path, reading.text, places.file_name(reading.path)
    functions = [unit for unit in units if unit.shape is Shape.FUNCTION]
    has_tests = any(map(may_be_a_test_case, functions))
    if not has_tests and _STUBS.search(path) and not _DOUBTFUL_NAME.search(name):
        return Kind.STUB, "stub-name"
    if _TEST_FOLDER.search(path) or _TEST_NAME.search(name):
        return Kind.TEST, "test-place"
    if functions and all(unit.is_test_case for unit in functions) and language.name != "Rust":
        return Kind.TEST, "test-content"
    is_named, is_placed = bool(_DOUBTFUL_NAME.search(name)), bool(_DOUBTFUL_FOLDER.search(path))
    is_suggested = is_named or is_placed
    if not (is_suggested or has_tests):
        return Kind.CODE, "source-file"
    is_test = (
        _FRAMEWORK.search(text, 0, _HEAD)
        or (is_suggested and not language.grammar)
        or (is_named and is_placed and not functions)
        or (is_suggested and (is_named or has_tests) and _ASSERTION.search(text))
    )
    return (Kind.TEST, "test-content") if is_test else (Kind.CODE, "source-file")


def may_be_a_test_case(unit: Unit) -> bool:
    """It is one if it also stands among tests."""
    is_function = unit.shape is Shape.FUNCTION
    return unit.is_test_case or (is_function and is_named_as_a_test(unit.name))


def is_named_as_a_test(name: str) -> bool:
    return bool(_NAMED_AS_A_TEST.search(name))
