"""The ways in which each framework keeps a test from running."""

import re
from collections.abc import Iterator

from reqlens.sources.code.parsed import Extent, ParsedSource, Unit
from reqlens.sources.code.region import Region, reason_at, with_comments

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
_SIGNS = b"skip xfail __test__ _ignore assert.i assum .fixme xctexpect".split()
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


def regions(
    source: bytes, code: bytes, parsed: ParsedSource, tests: list[Unit]
) -> Iterator[Region]:
    """`code` is the source with its comments blanked."""
    yield from _declared_skipped(source, parsed)
    if any(map(code.lower().__contains__, _SIGNS)):
        yield from _skipping_themselves(source, code, parsed)
    yield from _out_of_focus(parsed, tests)
    yield from _never_collected(source, code, tests)
    # These tests are no units: their language has no grammar here, or they are Kotest's lambdas.
    for block in _SKIPPED_BLOCK.finditer(code) if not parsed.root or b"kotest" in code else ():
        yield Region(with_comments(block.start(), source, code), block.end(), _skipped_by(block[2]))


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
                    start = with_comments(call.start_byte, source, code)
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


def _skipped_by(sign: bytes) -> str:
    if sign.endswith(b"fixture"):
        return "it is a fixture, and no test"
    words = " ".join(sign.decode(errors="replace").split()).rstrip("(, ")
    return f"it is skipped ({words if len(words) < 50 else '…' + words[-30:]})"
