"""The annotations, tags and titles in which a test names what it verifies."""

import re
from collections.abc import Iterator

from reqlens.sources.code.parsed import Extent, ParsedSource, Unit

_NAME = re.compile(rb"[@#\[]*+(?:\w++[.:]++)*+(\w*)")
_TRACING = re.compile(
    rb"requirement|lobster|^reqs?(?:_?ids?)?$|^traces?(?:_?to)?$|implements|satisfies|verifies|^covers$|fulfill?s",
    re.I,
)
_TEST_DATA = re.compile(
    rb"param|source|data|^(?:test_?)?cases?$|values|given|example|argument|patch|mock|fixture|skip"
    rb"|xfail|disabled|ignore|expect|should_?panic|object|dict|setting|sql|env|file|depend|using",
    re.IGNORECASE,
)
_PROPERTY = re.compile(
    rb"""\b(?:RecordProperty|record_property)\(\s*["'](?P<key>[\w-]+)["'],(?P<label>[^()]*)"""
)
_LOBSTER_TRACE = re.compile(rb"\bLOBSTER_TRACE\((?P<label>[^()]*)")
_IN_A_TEST_FILE = re.compile(
    rb"""\b(?:SECTION|SUBCASE|t\.Run)\((?P<label>\s*"[^\n{]*")
    | ^[ \t]*(?P<mark>pytestmark\ =.*(?:\n[ \t].*\bmark\..*)*)""",
    re.MULTILINE | re.VERBOSE,
)
_SIGNS_IN_A_TEST_FILE = b"SECTION(", b"SUBCASE(", b"t.Run(", b"pytestmark"
_WITHOUT_A_GRAMMAR = re.compile(
    rb"""^[ \t]*(?P<label>(?:it|test|@test)[ (]["'].*|@(?:Tag|DisplayName|Req\w*)\(.*)""",
    re.MULTILINE,
)


def of_unit(source: bytes, unit: Unit, *, is_test: bool) -> Iterator[tuple[Extent, str]]:
    """Each with the annotation's name, if that says what the link is."""
    for extent in (*unit.labels, *(unit.inherited_labels if unit.is_test_case else ())):
        is_title = extent == unit.name_at or source[extent[0]] in b"\"'`{("
        found = None if is_title else _NAME.match(source, *extent)
        name = found[1] if found else b""
        if _TRACING.search(name):
            yield extent, name.decode()
        elif is_test and not _TEST_DATA.search(name):
            yield extent, ""


def in_statements(
    code: bytes, parsed: ParsedSource, *, is_test: bool
) -> Iterator[tuple[Extent, str]]:
    """Those that a framework takes as calls. `code` has its comments blanked."""
    for found in _PROPERTY.finditer(code) if b"roperty(" in code else ():
        if _TRACING.search(found["key"]) and parsed.is_code(found.start()):
            yield found.span("label"), found["key"].decode()
    for found in _LOBSTER_TRACE.finditer(code) if b"LOBSTER_TRACE(" in code else ():
        yield found.span("label"), "lobster-tracing"
    pattern = _IN_A_TEST_FILE if parsed.root else _WITHOUT_A_GRAMMAR
    may_have_any = not parsed.root or any(map(code.__contains__, _SIGNS_IN_A_TEST_FILE))
    for found in pattern.finditer(code) if is_test and may_have_any else ():
        is_data = found.lastgroup == "mark" and re.search(rb"parametrize|skip|xfail", found[0])
        if parsed.is_code(found.start()) and not is_data:
            yield found.span(found.lastgroup or 0), ""
