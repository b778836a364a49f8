"""Kiro cites by bare numbers, so only a list of nothing else, behind its label, is a citation."""

import re
from collections.abc import Iterator

from reqlens.model import Span

FEATURE = re.compile(r"Feature: ([\w-]+(?:\.[\w-]+)*)")
LABEL_IN_COMMENT = re.compile(r"\b(Validates: |_)?Requirements?:? (?=\d+\.\d)")
LABEL_IN_TASK = re.compile(
    r"(?:^\s*+(?:[-*+] +)?[_*]{0,2}|(?<= )[_*]{1,2})"
    r"(?:requirements?|validates|verifies|requisit[io]s?|valida|anforderung(?:en)?|exigences?"
    r"|wymagania|требовани[ея]|需求|要件|要求|요구 ?사항)"
    r"[_*]{0,2} ?[:：][_* ]*+",
    re.IGNORECASE,
)

_CRITERION = r"\d{1,4}+\.\d{1,4}+(?!\d)"
# A whole number before a word or sign counts something: `4 hours`.
_REQUIREMENT = r"\d{1,4}+(?!\.\d|[^\W_]|%| (?!and\b)[^\W\d_])"
_TO = r" ?[–—~〜-] ?R?"
_ENTRY = re.compile(
    rf"(?:all\b|(?:req(?:uirements?|\.)? |R)?(?P<numbers>"
    rf"{_CRITERION}(?:{_TO}{_CRITERION})?|{_REQUIREMENT}(?:{_TO}{_REQUIREMENT})?))"
    r"(?:\.\d+)*(?: ?[(（][^()（）\n]*[)）])?",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[ ,;/&、，；]+(?:and )?")
_NUMBER = re.compile(r"[\d.]+")
LONGEST_RANGE = 50


def listed(text: str, start: int, line: int = 0) -> Iterator[tuple[str, Span]]:
    """The ids in a list such as `3.1, 4.2-4.4`, up to the first thing that is not one."""
    entry = _ENTRY.match(text, start)
    while entry:
        if numbers := entry["numbers"]:
            span = Span(line, *entry.span("numbers"))
            yield from ((name, span) for name in _spelled_out(_NUMBER.findall(numbers)))
        separator = _SEPARATOR.match(text, entry.end())
        entry = _ENTRY.match(text, separator.end()) if separator else None


def _spelled_out(ends: list[str]) -> list[str]:
    head, dot, first = ends[0].rpartition(".")
    other_head, _, last = ends[-1].rpartition(".")
    if head == other_head and 0 < int(last) - int(first) < LONGEST_RANGE:
        return [f"{head}{dot}{number}" for number in range(int(first), int(last) + 1)]
    return ends
