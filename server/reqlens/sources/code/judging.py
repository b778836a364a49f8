"""Turns the ids in a comment that state no link into mentions."""

import re

from reqlens.model import Citation, Role, Span, Syntax
from reqlens.sources import ids
from reqlens.sources.code import statements
from reqlens.sources.code.comments import Line, Passage

_VERIFYING = re.compile(r"test|verif|vérif|prüf|провер|検証|テスト|验证|测试|검증", re.IGNORECASE)
_QUOTED_MARKER = re.compile(r"""\S.*[\s(](?:[`"'][#/* ]*+(?:[@\\\[]|\w++\[)[^`"']*|["'])$""")
_TAKEN_BACK = re.compile(r"[\s\]):–—(-]*(?:is )?(?:not (?:yet )?(?:implemented|tested)|TODO\W*$)")
_IN_A_SENTENCE = re.compile(r"[^()]*+\),? [a-z]")


def judge(citations: list[Citation], lines: list[Line], first_line: int) -> None:
    bare: dict[int, list[Citation]] = {}
    for citation in citations:
        if citation.syntax is Syntax.PLAIN:
            bare.setdefault(citation.span.line - first_line, []).append(citation)
    stated = {id(citation): how for citation, how in statements.statements(lines, bare)}
    for citation in citations:
        line = lines[citation.span.line - first_line]
        is_bare, how = citation.syntax is Syntax.PLAIN, stated.get(id(citation))
        if is_bare and not how and not ids.is_id(citation.name):  # nearly all, and mere words
            demote(citation, is_denied=False)
            continue
        if how:
            citation.keyword, citation.role = how.verb, role_of(how.verb)
            citation.is_partial = how.is_partial
        lead, tail = _around(citation.span, line)
        is_live = is_meant(citation.span, line, allow_dead=True)
        if (is_bare and not how) or not is_live:
            demote(citation, is_denied=not is_live or statements.is_negative(lead, tail))
        elif _IN_A_SENTENCE.match(tail) and lead.count(" ") > 1 and not ids.is_id(citation.name):
            citation.required = False  # prose about the syntax itself
        elif line.passage is Passage.COMMENTED_OUT:
            citation.inactive, citation.required = "it is commented out", False


def is_meant(span: Span, line: Line, *, allow_dead: bool = False) -> bool:
    """Not if it is an example, is still to do, or is denied."""
    lead, tail = _around(span, line)
    if line.passage is Passage.EXAMPLE or (line.passage is not Passage.PROSE and not allow_dead):
        return False
    is_unfinished = line.unfinished_from is not None and line.unfinished_from <= span.start
    # A finished sentence ends the TODO that shares its line with a marker.
    if is_unfinished and ". " not in lead[max(0, (line.unfinished_from or 0) - line.column) :]:
        return False
    is_quoted = bool(_QUOTED_MARKER.search(lead[-200:])) and line.passage is Passage.PROSE
    return not (is_quoted or statements.is_quoted_as_an_example(lead) or _TAKEN_BACK.match(tail))


def _around(span: Span, line: Line) -> tuple[str, str]:
    return line.text[: max(0, span.start - line.column)], line.text[span.end - line.column :]


def demote(citation: Citation, *, is_denied: bool) -> None:
    citation.role, citation.required = Role.MENTIONS, False
    citation.inactive = "the comment speaks against it" if is_denied else ""


def role_of(keyword: str) -> Role:
    return Role.VERIFIES if _VERIFYING.search(keyword) else Role.IMPLEMENTS
