"""The stretches of a source file that never run, and so are no evidence."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.model import Shape
from reqlens.sources.code.parsed import ParsedSource, Unit

_DIRECTIVE = re.compile(rb"#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b[ \t(]*(\w*)[ \t)]*(.*)")
_FALSE_BRANCH = re.compile(rb"if[ (]*+(?:False|false|0)[ )]*+[:{\n]")
_NOT_BUILT = re.compile(rb"^(?://go:build|// \+build) ignore\b", re.MULTILINE)
_SKIPPING_LABEL = re.compile(
    rb"""@?(?:\w+\.)*(?:skip|Disabled|Ignore|Explicit|expectedFailure)\b
    | @(?:\w+\.)*xfail\b(?!\(\s*(?!reason|strict|raises|run|True|\)))
    | @(?:\w+\.)*(?:skip[iI]f\(\s*(?:True|1)|skipUnless\(\s*(?:False|0))\s*[,)]
    | \#\[(?:ignore\b|cfg\((?:any\(\)|FALSE|false)\))
    | (?:@Test|Fact|Theory|TestCase)\(.*\b(?:enabled\s*=\s*false|(?:Skip|Ignore)\s*=\s*\S)
    | \{.*\b(?:skip|todo):\s*(?:true|["'])
    | (?i:(?:\[tags\]|\w+\ tags).*robot:(?:skip|exclude)(?!-))""",
    re.VERBOSE | re.DOTALL,
)
_SKIPPING_CALL = re.compile(
    r"^x|^IGNORE_|\.(?:(?:skip|todo|fixme|fail(?:ing|s)?)\b|skipIf\(true\)|(?:runI|i)f\(false\))"
)
_FOCUSING_CALL = re.compile(r"^f(?:it|describe)|\.only\b")
_SKIPPING_STATEMENT = re.compile(
    rb"""\b(?:pytest\.(?:skip|xfail)\( | pytestmark\b[^\n]*(?:\n\s[^\n]*)*?mark\.(?:skip|xfail)\b
    | __test__\ =\ False | skipTest\( | raise\ (?:unittest\.)?SkipTest | [tb]\.Skip(?:f|Now)?\(
    | GTEST_SKIP\( | TEST_IGNORE(?:_MESSAGE)?\( | ztest_test_skip\( | SKIP\(
    | (?:this|test|t|ctx|context)\.(?:skip|fixme)\((?:true|\))
    | Assert\.(?:Ignore|Inconclusive|Skip)\( | assumeTrue\(false\b | Assumptions\.abort\(
    | (?<=\n\ \ \ \ )Skip(?:\ \ |$))""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNS_OF_SKIPPING = (b"skip", b"xfail", b"__test__", b"_ignore", b"assert.i", b"assum", b".fixme")
_CONDITIONAL = re.compile(
    r"(?:^|_)(?:if|ifdef|elif|else|switch|case|match|except|catch|for|while|conditional|ternary"
    r"|binary|boolean|lambda|literal)(?:_|$)"
)
_SET_UP = re.compile(r"(?:^|\.)set_?up(?:_?(?:class|method|module|testsuite))?$", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    rb"[:{]\s*+(?:raise NotImplementedError|throw new Not(?:Yet)?Implemented\w*"
    rb"|todo!|unimplemented!)(?:\([^()]*\))?[;\s}]*$"
)
_SIGNS_OF_A_PLACEHOLDER = (b"notimplemented", b"notyetimplemented", b"todo!", b"unimplemented!")


@dataclass(frozen=True)
class Region:
    start: int
    end: int
    reason: str


def regions(source: bytes, code: bytes, parsed: ParsedSource) -> list[Region]:
    """`code` is the source with its comments blanked."""
    lower, tests = code.lower(), [unit for unit in parsed.units if unit.is_test_case]
    found = [*_never_compiled(source, code, parsed), *_declared_skipped(source, parsed)]
    if any(sign in lower for sign in _SIGNS_OF_SKIPPING):
        found += _skipping_themselves(code, parsed)
    if any(sign in lower for sign in _SIGNS_OF_A_PLACEHOLDER):
        found += _placeholders(code, parsed)
    found += _out_of_focus(parsed, tests)
    return found + list(_with_no_live_test(len(source) + 1, parsed, tests, found)) if found else []


def reason_at(offset: int, found: list[Region]) -> str:
    return next((region.reason for region in found if region.start <= offset < region.end), "")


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
            branches.append((found.end() if is_dead else None, is_settled))
    for found in _FALSE_BRANCH.finditer(code):
        keyword = parsed.node_at(found.start())
        statement = keyword.parent if keyword and keyword.type == "if" else None
        if statement and (branch := statement.child_by_field_name("consequence")):
            yield Region(found.start() + 2, branch.end_byte, "its condition is always false")


def _declared_skipped(source: bytes, parsed: ParsedSource) -> Iterator[Region]:
    for unit in (*parsed.groups, *parsed.units):
        labels = (*unit.labels, *unit.inherited_labels)
        sign = next((m[0] for at in labels if (m := _SKIPPING_LABEL.match(source, *at))), b"")
        if unit.declared_by and _SKIPPING_CALL.search(unit.declared_by):
            sign = unit.declared_by.encode()
        elif unit.declared_by and re.search(r"(?:^|\.)DISABLED_", unit.name):
            sign = b"DISABLED_"
        if sign:
            yield Region(unit.start, unit.end, _skipped_by(sign))


def _skipping_themselves(code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    """A skip under a condition lets the test run somewhere, so only other skips count."""
    for found in _SKIPPING_STATEMENT.finditer(code):
        at = found.start()
        around = [u for u in (*parsed.groups, *parsed.units) if u.start <= at < u.end]
        owner = max(around, key=lambda unit: unit.start, default=None)
        node = parsed.node_at(at)
        while node and node.start_byte > (owner.name_at[0] if owner else -1):
            if _CONDITIONAL.search(node.type):
                break
            node = node.parent
        else:
            if parsed.is_code(at) and (owner or parsed.root):
                owner = owner.parent if owner and _SET_UP.search(owner.name) else owner
                start, end = (owner.start, owner.end) if owner else (0, len(code) + 1)
                yield Region(start, end, _skipped_by(found[0]))


def _placeholders(code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    for unit in parsed.units:
        found = _PLACEHOLDER.search(code, unit.name_at[1], unit.end)
        if found and unit.shape is Shape.FUNCTION:
            # The statement must be all of the body, and not only the last branch.
            node = parsed.node_at(found.start())
            holder = node.parent if node else None
            holder = holder.parent if holder and holder.type.endswith("block") else holder
            if holder and holder.start_byte <= unit.name_at[0]:
                yield Region(unit.start, unit.end, "its body only says that it is not implemented")


def _out_of_focus(parsed: ParsedSource, tests: list[Unit]) -> list[Region]:
    focused = [
        Region(unit.start, unit.end, unit.declared_by)
        for unit in (*parsed.groups, *tests)
        if unit.declared_by and _FOCUSING_CALL.search(unit.declared_by)
    ]
    others = (test for test in tests if focused and not reason_at(test.start, focused))
    return [
        Region(t.start, t.end, f"{focused[0].reason} lets only other tests run") for t in others
    ]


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


def _skipped_by(sign: bytes) -> str:
    words = " ".join(sign.decode(errors="replace").split()).rstrip("(, ")
    return f"it is skipped ({words if len(words) < 50 else '…' + words[-30:]})"
