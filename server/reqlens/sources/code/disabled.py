"""The stretches of a source file that never run, and so are no evidence."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.model import Shape
from reqlens.sources.code.parsed import Extent, ParsedSource, Unit

_DIRECTIVE = re.compile(rb"#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b[ \t(]*(\w*)[ \t)]*(.*)")
_FALSE_BRANCH = re.compile(rb"if[ (]*+(?:False|false|0)[ )]*+[:{\n]")
_NOT_BUILT = re.compile(rb"^(?://go:build|// \+build) ignore\b", re.MULTILINE)
_SKIPPING_LABEL = re.compile(
    rb"""@?(?:\w+\.)*(?:skip|Disabled|Ignore|Explicit|expectedFailure)\b
    | @(?:\w+\.)*xfail\b(?!\(\s*(?!reason|strict|raises|run|True|\)))
    | @(?:\w+\.)*(?:skip[iI]f\(\s*(?:True|1)|skipUnless\(\s*(?:False|0))\s*[,)]
    | \#\[(?:ignore\b|cfg\((?:any\(\)|FALSE|false)\))
    | (?:@Test|Fact|Theory|TestCase)\(.*\b(?:enabled\s*=\s*false|(?:Skip|Ignore)\s*=\s*\S)
    | \(.*(?:\b(?:disabled|skip)\((?:true)?\)|\[(?:\.|!hide|!mayfail|!shouldfail))
    | @(?:Test|Suite)\(.*\.disabled\((?!if) | @(?:pytest\.)?fixture\b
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
    | __test__\ ?=\ ?False | skipTest\( | raise\ (?:unittest\.)?SkipTest | [tb]\.Skip(?:f|Now)?\(
    | GTEST_SKIP\( | TEST_IGNORE(?:_MESSAGE)?\( | ztest_test_skip\( | SKIP\(
    | (?:this|test|t|ctx|context)\.(?:skip|fixme)\((?:true|\))
    | Assert\.(?:Ignore|Inconclusive|Skip)\( | assumeTrue\(false\b | Assumptions\.abort\(
    | XCTSkip\( | XCTExpectFailure\([^{\n]*$ | (?<=\n\ \ \ \ )Skip(?:\ \ |$))""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNS_OF_SKIPPING = (
    b"skip",
    b"xfail",
    b"__test__",
    b"_ignore",
    b"assert.i",
    b"assum",
    b".fixme",
    b"xctexpect",
)
_CONDITIONAL = re.compile(
    r"(?:^|_)(?:if|ifdef|elif|else|switch|case|match|except|catch|for|while|conditional|ternary"
    r"|binary|boolean|lambda|literal)(?:_|$)"
)
_SET_UP = re.compile(r"(?:^|\.)set_?up(?:_?(?:class|method|module|testsuite))?$", re.IGNORECASE)
_NOT_COLLECTED = re.compile(r"(?:^|\.)(?:DISABLED_|(?:_+|x|disabled?_?|skip_)test)")
_RUN = re.compile(rb"\bRUN_TEST\(\s*(\w+)")
_SKIPPED_BLOCK = re.compile(
    rb"""^([ \t]*+)(x(?:it|describe|context|specify|test|should)\b | @Disabled\b | @Ignore\b
    | "![^"\n]*+"(?=\ \{) | [^\n]{1,200}?\.config\(enabled\ =\ false).*(?:\n\1[ \t].*|\n(?=\n))*""",
    re.MULTILINE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    rb"""(?:[:{=]|\bbegin\b)\s*+(?:pragma\b[^;]*+;\s*+)?
    (?:(?:raise|throw|return|panic|\w*\.?fail|fatalError)\b[^;{}\n]*?
      (?i:not[ _]?(?:yet[ _]?)?implemented|unimplemented|ENOSYS)[^;{}\n]*+
    | (?:todo!|unimplemented!|TODO)\([^()]*+\)
    | (?P<empty>(?:pass|\.\.\.)?))[;\s}]*+(?:end\b[\w\ ]*+;)?$""",
    re.VERBOSE,
)
_STILL_TO_WRITE = re.compile(rb"\b(?:TODO|FIXME)\b|(?:\#|//)\s*(?:assert|ASSERT|EXPECT|expect\()")
_SIGNS_OF_A_PLACEHOLDER = re.compile(rb"implemented|todo|fixme|enosys|[#/] ?(?:assert|expect)")


_BODIES = ("block", "compound_statement", "function_body")
_LONGEST_PLACEHOLDER = 600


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
        found += _skipping_themselves(source, code, parsed)
    if _SIGNS_OF_A_PLACEHOLDER.search(source.lower()):
        found += _placeholders(source, code, parsed)
    found += [*_out_of_focus(parsed, tests), *_never_collected(source, code, tests)]
    for block in _SKIPPED_BLOCK.finditer(code) if not parsed.root or b"kotest" in code else ():
        found.append(
            Region(_with_comments(block.start(), source, code), block.end(), _skipped_by(block[2]))
        )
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
            start = _with_comments(found.start(), source, code) if word == b"if" else found.end()
            branches.append((start if is_dead else None, is_settled))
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
        elif unit.is_test and (prefix := _NOT_COLLECTED.search(unit.name)):
            sign = prefix[0].lstrip(".").encode()
        if sign:
            yield Region(unit.start, unit.end, _skipped_by(sign))


def _skipping_themselves(source: bytes, code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    """A skip under a condition lets the test run somewhere, so only other skips count."""
    for found in _SKIPPING_STATEMENT.finditer(code):
        at = found.start()
        around = [u for u in (*parsed.groups, *parsed.units) if u.start <= at < u.end]
        owner = max(around, key=lambda unit: unit.start, default=None)
        node = parsed.node_at(at)
        while node and node.start_byte > (owner.name_at[0] if owner else -1):
            if _CONDITIONAL.search(node.type):
                call = node.parent.parent if node.parent else None
                if call and code.startswith(b"t.Run(", call.start_byte):
                    start = _with_comments(call.start_byte, source, code)
                    yield Region(start, call.end_byte, _skipped_by(found[0]))
                break
            node = node.parent
        else:
            if parsed.is_code(at) and (owner or parsed.root):
                for start, end in _reach_of(owner, parsed, len(code) + 1):
                    yield Region(start, end, _skipped_by(found[0]))


def _reach_of(owner: Unit | None, parsed: ParsedSource, size: int) -> list[Extent]:
    """A skip in a fixture's set-up holds for all tests of that fixture."""
    if owner and not _SET_UP.search(owner.name):
        return [(owner.start, owner.end)]
    if not (fixture := owner.name.rpartition(".")[0] if owner else ""):
        return [(0, size)]
    return [(u.start, u.end) for u in parsed.units if f"{u.name}.".startswith(f"{fixture}.")]


def _never_collected(source: bytes, code: bytes, tests: list[Unit]) -> Iterator[Region]:
    dropped = {*_RUN.findall(source)} - {*_RUN.findall(code)} if b"RUN_TEST" in source else set()
    last = {test.name.partition("(")[0]: test for test in tests}
    for test in tests:
        is_python = source.endswith(b"def ", 0, test.name_at[0])
        if test.name.encode() in dropped:
            yield Region(test.start, test.end, "its RUN_TEST is commented out")
        elif is_python and last[test.name.partition("(")[0]] is not test:
            yield Region(test.start, test.end, "a later test of the same name replaces it")


def _with_comments(offset: int, source: bytes, code: bytes) -> int:
    """The start of a line, or of the comments directly above it."""
    start = source.rfind(b"\n", 0, offset) + 1
    while start:
        above = source.rfind(b"\n", 0, start - 1) + 1
        if code[above:start].strip() or not source[above:start].strip():
            break
        start = above
    return start


def _placeholders(source: bytes, code: bytes, parsed: ParsedSource) -> Iterator[Region]:
    for unit in parsed.units:
        body = max(unit.name_at[1], unit.end - _LONGEST_PLACEHOLDER), unit.end
        found = _PLACEHOLDER.search(code, *body) if unit.shape is Shape.FUNCTION else None
        if found and (found["empty"] is None or _STILL_TO_WRITE.search(source, *found.span())):
            # The statement must be all of the body, and not only the last branch.
            node = parsed.node_at(found.start())
            holder = node.parent if node else None
            while holder and holder.type.endswith(_BODIES):
                holder = holder.parent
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
