"""Tests that a macro declares. C's grammar takes most of them for a call and a stray block."""

import re
from dataclasses import dataclass

from reqlens.sources.code.parsed import BLANK, Extent

TEST_MACRO = re.compile(
    r"(?:TYPED_|IGNORE_|START_|TEMPLATE_)?TEST(?:_[FP]|_CASE(?:_METHOD|_FIXTURE)?|_FUNCTION)?"
    r"|ZTEST(?:_USER)?(?:_[FP])?|BOOST_(?:AUTO|FIXTURE|DATA)_TEST_CASE|SCENARIO"
)
_STRING = re.compile(rb'"(?:[^"\\\n]|\\.)*+"')
_ARGUMENTS = rb'\((?:%b|[^()"]|\([^()]*+\)){1,1000}+\)' % _STRING.pattern
_USE = re.compile(
    rb"^[ \t]*+(%b)[ \t]*+(%b)(?=\s*+\{)" % (TEST_MACRO.pattern.encode(), _ARGUMENTS), re.MULTILINE
)
_ONE_NAME, _ONLY_NAMES = re.compile(rb"\([\w\s]*\)"), re.compile(rb"\([\w\s,]*\)")
_NAMES = re.compile(rb"\(([\w\s,]*)")


@dataclass(frozen=True)
class TestMacro:
    macro: str
    name: str
    arguments: Extent
    strings: list[Extent]


def disguised(source: bytes, *, is_cpp: bool) -> tuple[bytes, dict[int, TestMacro]]:
    """The source with each of them turned into `T f( )` of the same length, and their offsets."""
    if b"TEST" not in source and b"SCENARIO" not in source:
        return source, {}
    plain, found = bytearray(source), {}
    for use in _USE.finditer(source):
        if (_ONLY_NAMES if is_cpp else _ONE_NAME).fullmatch(use[2]):
            continue  # the grammar sees a function as it is
        start, end = use.start(1), use.end()
        plain[start:end] = b"T f(%b)" % source[start + 4 : end - 1].translate(BLANK)
        strings = [string.span() for string in _STRING.finditer(source, *use.span(2))]
        names = _NAMES.match(use[2])
        name = b".".join(names[1].replace(b",", b" ").split()) if names else b""
        title = source[strings[0][0] + 1 : strings[0][1] - 1] if strings else name
        found[start] = TestMacro(
            use[1].decode(), title.decode(errors="replace"), use.span(2), strings
        )
    return bytes(plain), found
