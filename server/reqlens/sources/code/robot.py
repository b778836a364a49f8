"""Robot Framework: each test case is a unit, and its name and tags are its labels."""

import re
from collections import Counter

from reqlens.model import Shape
from reqlens.sources.code.parsed import ParsedSource, Unit

_CONTINUED = rb".*(?:\n[ \t]*\.\.\..*)*"
_SECTION = re.compile(rb"^\*+ ?([\w ]+?) ?\**[ \t]*$", re.M)
_CASE = re.compile(rb"^(?:#.*\n)*+(?P<name>[^\s#.](?:\S| (?=\S))*)", re.M)
_TAGS = re.compile(rb"\[tags\]" + _CONTINUED, re.I)
_SUITE_TAGS = re.compile(rb"^(?:test|task|force) tags" + _CONTINUED, re.I | re.M)
_DEFAULT_TAGS = re.compile(rb"^default tags" + _CONTINUED, re.I | re.M)
_COMMENT = re.compile(
    rb"(?:^|(?<=  )|(?<=\t))#.*|(?:(?<=\[documentation\])|(?<=^documentation))" + _CONTINUED,
    re.I | re.M,
)
_VARIABLE = re.compile(rb"^[$@&]\{(\w+)\}" + _CONTINUED, re.M)


def parse(source: bytes) -> ParsedSource:
    parsed = ParsedSource([found.span() for found in _COMMENT.finditer(source)], [])
    parsed.constants = [(found.span(1), found.span()) for found in _VARIABLE.finditer(source)]
    suite, default = ([m.span() for m in p.finditer(source)] for p in (_SUITE_TAGS, _DEFAULT_TAGS))
    sections, seen = list(_SECTION.finditer(source)), Counter[str]()
    for section, stop in zip(sections, _starts(sections, len(source)), strict=True):
        is_wanted = section[1].lower().startswith((b"test case", b"task"))
        cases = list(_CASE.finditer(source, section.end(), stop)) if is_wanted else []
        for case, following in zip(cases, _starts(cases, stop), strict=True):
            name = case["name"].decode(errors="replace")
            seen[name] += 1
            tags = [found.span() for found in _TAGS.finditer(source, case.end(), following)]
            unit = Unit(
                Shape.FUNCTION,
                name if seen[name] == 1 else f"{name}#{seen[name]}",
                case.span("name"),
                case.start(),
                case.start() + len(source[case.start() : following].rstrip()),
                is_test_case=True,
                is_test=True,
                labels=[case.span("name"), *tags],
                inherited_labels=suite if tags else suite + default,
            )
            parsed.units.append(unit)
    return parsed


def _starts(found: list[re.Match[bytes]], end: int) -> list[int]:
    """Where the one after each begins."""
    return [*(match.start() for match in found), end][1:]
