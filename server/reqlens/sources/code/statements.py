"""Tells an id that states a link from one that is only mentioned.

A link is stated by a verb or a label before the id, or by a line that opens with the id and is
no sentence about it. In doubt it is a mention, which costs a click and never false coverage.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reqlens.model import Citation
from reqlens.sources.code.comments import Line

_ID = "\0"
_SEPARATOR = r"(?: ?\([^()\0]*+\))?[\s,;/&+\[\]`*、，と和]*+(?:(?:and|und|et|e|y)\b *+[\[`*]*+)?"
_LIST = re.compile(rf"\0++(?:{_SEPARATOR}\0++)*+")
_OPEN_LIST = re.compile(rf"\0++(?:{_SEPARATOR}\0++)*+{_SEPARATOR}$")
_NOUNS = r"requirements?|reqs?\.?|specs?|stor(?:y|ies)|use cases?|anforderung(?:en)?|requisit[io]s?"
_QUALIFIERS = (
    r"software|system|functional|safety|covered|tested|verified|implemented|satisfied|traced"
    r"|ids?|traces?|traceability|coverage|under test"
)
_VERB = re.compile(
    rf"""(?:^|[.;:,!(\[*_@–—-]|\band\b)\s*+
    (?P<subject>(?:this|these|the\ following)(?:\ \w+){{0,2}}\ |\S+\ )??(?:also\ |fully\ )?
    (?P<partly>partially\ |partly\ )?
    (?P<verb>implements|implementation\ (?:of|for)|implementing|satisfies|fulfill?s|reali[sz]es
        |meets|covers|enforces|traces?(?:\ to)?|verifies|verify|validates|checks
        |(?:unit\ |integration\ )?tests?(?:\ cases?)?(?:\ for|\ of)?
        |implementiert|erfüllt|prüft|testet|implementa|verifica|implémente|vérifie
        |реализует|проверяет)
    [\s:：*_]*+(?:(?:the\ |following\ |{_QUALIFIERS})\s*)*
    (?:(?P<sort>(?:an?|this)\ (?:[\w-]+\ )?)?(?:{_NOUNS})[\s:*_]*+)?$""",
    re.IGNORECASE | re.VERBOSE,
)
_LABEL = re.compile(
    rf"(?:^|[.;(\[] ?)[*_@# ]*+(?:(?:{_QUALIFIERS}) )?(?P<verb>{_NOUNS}|traceability)"
    rf"(?:[ -](?:{_QUALIFIERS}))?[\s:*_]*+$",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"n't\b|\b(?:not?|never|nothing|nobody|neither|nor|without|cannot|should|would|could|will|must"
    r"|might|may|to|if|when|once|until|unless|formerly|previously|old|future|later|longer|which"
    r"|that|who|what|see|missing|needs?|add|write|gaps?|open|pending|planned|related|unlike"
    r"|remaining|except|skipped|disabled|removed|nicht|kein\w*|non|pas|не)\b",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(
    r"\b(?:e\.g\.|(?:for )?examples?\b|for instance|such as)[^.]*$", re.IGNORECASE
)
_DONE = r"(?:implemented|tested|verified|covered|satisfied|fulfilled|done|met|finished|applicable)"
_DENIAL = re.compile(
    rf"""(?:\bnot|n't|\bnever|\bno\ longer|\b(?:to|will)\ be)
      \ (?:(?:yet|fully|been|being)\ )*{_DONE}\b
    | \bun(?:implemented|tested)\b | \b(?-i:TODO|TBD|FIXME|WIP)\b | \bnot\ (?:yet|here)\W*$
    | [未待](?:实现|實現|実装|対応|完成|测试|验证) | 미구현 | \bout\ of\ scope | ^\W*\?
    | ^\W*(?:is\ |are\ )?(?:still\ )?
      (?:(?:todo|tbd|n/a|open|missing|pending|planned|deferred|later|removed|obsolete|deprecated
          |skipped|disabled|not\ supported|unsupported)\W*(?:$|[(,;])
        | (?:postponed|deferred|planned|moved|de-?scoped|waived|rejected|dropped|cancell?ed)
          (?:\W*$|\ (?:to|until|for|by|in|from)\b)
        | won'?t\ ?(?:do|fix|implement) | future\ work | workaround | placeholder | violat
        | (?:open|known)\ (?:issue|point|question|gap|limitation)
        | no\ tests?\b | needs\ (?:an?\ )?(?:test|impl) | see\b
        | (?:{_DONE}|handled)\ (?:elsewhere|in\ |by\ ))""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(r"n't\b|\b(?:not?|never|nothing|unlike|missing)\b[^.]*$", re.IGNORECASE)
_PARTLY = re.compile(r"^\W*(?:only )?(?:partial(?:ly)?|partly|in part)\W*(?:only|\w+ed)?\W*$", re.I)
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)]) +|[@\\](?:brief|test) +")
_AFTER_A_LABEL = re.compile(r"[\s`*\]).,;\"']*$|[`*]*\s*[:：\])(–—|]|[`*]* -+ | [A-Z][a-z]")
_RUNS_ON = re.compile(
    r"(?:[,:(]|\b(?:and|or|of|to|in|by|for|with|from|as|on|per|see|also|is|are|the|not|than|like"
    r"|implements|verifies|satisfies|covers|requirements?))$",
    re.IGNORECASE,
)
# Chinese, Japanese and Korean. The latter two put the verb last.
_UNSPACED_NOUN = r"(?:要件|要求|需求|요구 ?사항)?[\s:：]*+"
_UNSPACED_VERB = r"(?P<verb>実装|検証|テスト|満た|实现|實現|满足|验证|测试|구현|검증)"
_NOUN_BEFORE = re.compile(_UNSPACED_NOUN)
_VERB_BEFORE = re.compile(rf"(?:^|[。，、\s]){_UNSPACED_VERB}了?[\s:：]*+{_UNSPACED_NOUN}$")
_VERB_AFTER = re.compile(rf" ?[をの的을를]? ?{_UNSPACED_VERB}")
_UNSPACED_HEDGE = re.compile(r"[未不没待]|ない|ません|予定|まだ|べき|않|예정")
_END_OF_SENTENCE = re.compile(r"(?<=\w[.!]) ")
_LONGEST_LEAD = 300
_LONGEST_PHRASE = 80


@dataclass(frozen=True)
class Statement:
    verb: str = ""
    is_partial: bool = False


def statements(
    lines: Sequence[Line], citations: dict[int, list[Citation]]
) -> Iterator[tuple[Citation, Statement]]:
    """Those of the bare ids, given by the numbers of their lines, that state a link."""
    texts = [
        _masked(line, citations.get(number, ()))
        for number, line in enumerate(lines[: max(citations, default=-1) + 1])
    ]
    above, heading = "", None
    prose = ""
    for number, (line, text) in enumerate(zip(lines, texts, strict=False)):
        if not text.strip("-=*#~_ "):
            above = prose = ""
            continue
        bullet = _BULLET.match(text)
        if heading and not (bullet or line.column > heading.column or text[0] == _ID):
            heading = None
        runs_on = not bullet and (_RUNS_ON.search(above[-20:]) or text[0].islower())
        context = heading.text if heading else above if runs_on and above[-1:] != "." else ""
        for found in _LIST.finditer(text) if number in citations else ():
            lead = text[bullet.end() if bullet else 0 : found.start()]
            statement = _statement(context, lead, text[found.end() :], prose, line)
            for citation in citations[number]:
                if statement and found.start() <= citation.span.start - line.column < found.end():
                    yield citation, statement
        above = f"{context} {text}".strip()[-_LONGEST_LEAD:]
        if text.rstrip("*_").endswith(":") and text[0] != _ID:
            heading = line
        elif _ID not in text and not heading:
            prose = text


def is_denied(tail: str) -> bool:
    """Whether the words after an id take the link back."""
    return bool(_DENIAL.search(tail))


def is_negative(lead: str, tail: str) -> bool:
    """Whether the words around a mention say that there is no link."""
    return is_denied(tail) or bool(_NEGATION.search(lead[-_LONGEST_LEAD:]))


def is_quoted_as_an_example(lead: str) -> bool:
    return bool(_EXAMPLE.search(lead[-_LONGEST_LEAD:]))


def _statement(context: str, lead: str, tail: str, prose: str, line: Line) -> Statement | None:
    """`prose` is the last line of the paragraph that held no id."""
    tail = _END_OF_SENTENCE.split(tail, 1)[0]
    own = lead.rstrip(" #[(`*")[-_LONGEST_LEAD:]
    whole = f"{context} {own}".strip()
    whole = _OPEN_LIST.sub("", whole).rstrip() if _ID in whole else whole
    verb = _verb(whole, own, context, tail)
    if (
        verb is None
        or is_denied(tail)
        or lead.endswith(('"', "'"))
        or is_quoted_as_an_example(whole)
    ):
        return None
    is_doubtful = prose[-1:] != "." and bool(_HEDGE.match(prose) or _DENIAL.search(prose))
    if (is_doubtful or line.follows_a_todo) and not (own and verb.verb[:1].isupper()):
        return None
    return Statement(verb.verb, verb.is_partial or bool(_PARTLY.match(tail)))


def _verb(whole: str, own: str, context: str, tail: str) -> Statement | None:
    """What the words before an id make of it. `own` are those on its line."""
    if not (whole + tail).isascii():
        is_opening = _NOUN_BEFORE.fullmatch(whole)
        if found := _VERB_BEFORE.search(whole) or (is_opening and _VERB_AFTER.match(tail)):
            return None if _UNSPACED_HEDGE.search(whole + tail) else Statement(found["verb"])
    if not whole:
        return Statement() if _AFTER_A_LABEL.match(tail) else None
    # A line that opens with its own verb stands alone, unless it ends the sentence above.
    stands_alone = context and not (_RUNS_ON.search(context[-20:]) or _HEDGE.search(context))
    for text in (whole, own) if stands_alone else (whole,):
        sentence = text.rpartition(". ")[2]
        found = _VERB.search(sentence, max(0, len(sentence) - _LONGEST_PHRASE))
        if found and not _HEDGE.search(sentence[: found.start("verb")] + (found["sort"] or "")):
            return Statement(found["verb"], bool(found["partly"]))
        is_labelled = _LABEL.search(text, max(0, len(text) - _LONGEST_PHRASE))
        if is_labelled and (text[-1] == ":" or _AFTER_A_LABEL.match(tail)):
            return Statement()
    return None


def _masked(line: Line, citations: Sequence[Citation]) -> str:
    text = line.text
    for citation in citations:
        start, end = citation.span.start - line.column, citation.span.end - line.column
        start -= len(citation.within) + 1 if citation.within else 0
        if start >= 0 and end <= len(text):
            text = text[:start] + _ID * (end - start) + text[end:]
    return text
