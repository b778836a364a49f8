"""Finds the comments and strings of a language that has no grammar here."""

import re
from functools import cache

from reqlens.sources.code.languages import Language
from reqlens.sources.code.parsed import ParsedSource

_LONG_STRINGS = (
    r'"""(?s:.*?)(?:"""|\Z)',
    r"<<[-~]?[\"']?(?P<end>[A-Z]{2,20})[\"']?.*\n(?s:.*?)(?:^[ \t]*(?P=end)$|\Z)",
)
_DOUBLE_QUOTED = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
# After a letter, a single quote is an apostrophe or a tick.
_SINGLE_QUOTED = r"(?<![\w\\)])'[^'\n]*+'"


def lex(source: bytes, language: Language) -> ParsedSource:
    parsed = ParsedSource([], [])
    for found in _pattern(language).finditer(source):
        (parsed.comments if found["comment"] else parsed.strings).append(found.span())
    return parsed


@cache
def _pattern(language: Language) -> re.Pattern[bytes]:
    opener, closer = language.comment
    blocks = [pair for pair in (language.block_comment, language.comment) if pair and pair[1]]
    comments = [rf"{re.escape(a)}(?s:.*?)(?:{re.escape(b)}|\Z)" for a, b in blocks]
    signs = [opener] * (not closer) + ["//"] * (language.block_comment == ("/*", "*/"))
    comments += [rf"(?<!\S){re.escape(sign)}.*" for sign in signs]
    strings = [*_LONG_STRINGS, _DOUBLE_QUOTED, *[_SINGLE_QUOTED] * (opener != "'")]
    return re.compile("|".join([f"(?P<comment>{'|'.join(comments)})", *strings]).encode(), re.M)
