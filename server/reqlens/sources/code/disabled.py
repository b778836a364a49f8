"""The stretches of a source file that never run, and so are no evidence."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from reqlens.model import Shape
from reqlens.sources.code import placeholders, skips
from reqlens.sources.code.parsed import ParsedSource, Unit
from reqlens.sources.code.region import Region, reason_at, with_comments

_DIRECTIVE = re.compile(rb"#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b[ \t(]*(\w*)[ \t)]*(.*)")
_FALSE_BRANCH = re.compile(rb"if[ (]*+(?:False|false|0)[ )]*+[:{\n]")
_NOT_BUILT = re.compile(rb"^(?://go:build|// \+build) ignore\b", re.MULTILINE)


def regions(source: bytes, code: bytes, parsed: ParsedSource) -> list[Region]:
    """`code` is the source with its comments blanked."""
    tests = [unit for unit in parsed.units if unit.is_test_case]
    found = [
        *_never_compiled(source, code, parsed),
        *skips.regions(source, code, parsed, tests),
        *placeholders.regions(source, code, parsed),
    ]
    return found + list(_with_no_live_test(len(source) + 1, parsed, tests, found)) if found else []


def _never_compiled(source: bytes, code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    if b"build ignore" in source[:2000] and _NOT_BUILT.search(source, 0, 2000):
        yield Region(0, len(source) + 1, "its file is never built")
    # For each open `#if`: where its dead branch began, and whether a branch is always taken.
    branches: list[tuple[int | None, bool]] = []
    for found in _DIRECTIVE.finditer(code):
        word, value = found[1], b"" if found[3].strip() else found[2]
        is_settled = False
        if not parsed.is_code(found.start()) or not (branches or word.startswith(b"if")):
            continue
        if not word.startswith(b"if"):
            dead_from, is_settled = branches.pop()
            if dead_from is not None:
                yield Region(dead_from, found.start(), "the preprocessor always removes it")
        if word != b"endif":
            is_test = word in (b"if", b"elif")
            is_dead = is_settled or (is_test and value in (b"0", b"false", b"FALSE"))
            is_settled |= is_test and value in (b"1", b"true", b"TRUE")
            start = with_comments(found.start(), source, code) if word == b"if" else found.end()
            branches.append((start if is_dead else None, is_settled))
    for found in _FALSE_BRANCH.finditer(code):
        keyword = parsed.node_at(found.start())
        statement = keyword.parent if keyword and keyword.type == "if" else None
        if statement and (branch := statement.child_by_field_name("consequence")):
            yield Region(found.start() + 2, branch.end_byte, "its condition is always false")


def _with_no_live_test(
    size: int, parsed: ParsedSource, tests: list[Unit], found: list[Region]
) -> Iterator[Region]:
    """A marker on a class, a group or a whole file of tests rests on those in it."""
    starts = [test.start for test in tests]
    live = [test.start for test in tests if not reason_at(test.name_at[0], found)]
    holders = [
        (u.start, u.end) for u in (*parsed.groups, *parsed.units) if u.shape is not Shape.FUNCTION
    ]
    if all(unit.is_test for unit in parsed.units):
        holders.append((0, size))
    for start, end in holders:
        if _count(starts, start, end) and not _count(live, start, end):
            yield Region(start, end, "none of the tests in it runs")


def _count(offsets: list[int], start: int, end: int) -> int:
    return bisect_left(offsets, end) - bisect_left(offsets, start)
