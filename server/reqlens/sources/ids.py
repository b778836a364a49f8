"""What requirement ids look like, and what they say about their artifact."""

import re
from collections.abc import Iterator

from reqlens.model import Kind

NUMBERED = r"[A-Za-z][A-Za-z0-9]{0,19}(?:[-_][A-Za-z0-9]{1,30}){0,6}?[-_]?\d+(?:[.-]\d+)*[a-z]?"
"""`REQ-4`, `UC7`, `KET-REQ-002.3`."""

TOKEN = re.compile(r"\w+(?:[-.~]\w+)*")
"""A whole word that could be an id. Matching whole words keeps `REQ-1` out of `REQ-12`."""

COMPOUND = re.compile(r"\b(?![A-Za-z]++(?![-.~]?\w))\w+(?:[-.~]\w+)*")
"""A token that is more than a run of letters."""

_NUMBERED = re.compile(NUMBERED)
_ID_CHARACTER = re.compile(r"[\d~_-]")
_LETTER = re.compile(r"[^\W\d_]")
_FAMILY = re.compile(r"[^\d~]*?(?=[-_.]?\d|~|__|$)")
_DIGITS = re.compile(r"\d+")
_SCOPE = re.compile(r"([\w.-]+)/$")
_SAE_STANDARD = re.compile(r"(?:SAE[-_]?)?J\d{4}\b")
_STANDARDS = frozenset("""
    aes ansi asil base cve cwe din do ecma en es gpl html http iec ieee ipv iso md mil misra oauth
    pep python rfc rs rsa sha ssl tls ucs usb utf v win x
""".split())  # fmt: skip
_WORDS_BY_KIND = {
    Kind.USE_CASE: "uc usecase us story",
    Kind.TEST: "tc test tst testcase utest itest stest hlt llt",
    Kind.WORK_ITEM: "wi bug task issue ticket todo",
    Kind.REQUIREMENT: "req rq requirement fr nfr sr srs sys syrs swr swreq sysreq hlr llr urs spec",
}
_KIND_BY_WORD = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}


def is_numbered(word: str) -> bool:
    """Whether it is written like an id, and is not the name of a standard such as `UTF-8`."""
    return bool(_NUMBERED.fullmatch(word)) and not _is_standard(word)


def is_id(word: str) -> bool:
    """Whether it can hardly be anything else: `REQ-4`, `dsn~boil`, `feat_req__boil`."""
    return is_numbered(word) or "~" in word or "__" in word


def could_be_cited(word: str) -> bool:
    """Plain words and bare numbers are too common in comments to be taken for ids."""
    return bool(_ID_CHARACTER.search(word) and _LETTER.search(word)) and not (
        _NUMBERED.fullmatch(word) and _is_standard(word)
    )


def _is_standard(word: str) -> bool:
    return family(word) in _STANDARDS or bool(_SAE_STANDARD.match(word))


def family(name: str) -> str:
    """The prefix that ids of one sort share: `ket-req` for `KET-REQ-2`, `dsn` for `dsn~boil`."""
    found = _FAMILY.match(name.casefold())
    return found[0] if found else ""


def pattern(name: str) -> str:
    """`REQ-4` and `REQ-12` have one pattern; `REQ004` and `req-4` each have another."""
    return _DIGITS.sub(lambda n: "0" * len(n[0]) if n[0][0] == "0" else "9", name)


def kind_of(name: str) -> Kind | None:
    """The kind that the id's prefix suggests. Later words say more: `SYS-TC-1` is a test."""
    words = reversed(re.split(r"[-_ ]", family(name)))
    return next((_KIND_BY_WORD[word] for word in words if word in _KIND_BY_WORD), None)


def split_revision(word: str) -> tuple[str, str]:
    """`dsn~boil~2` is revision 2 of `dsn~boil`."""
    name, _, revision = word.rpartition("~")
    return (name, revision) if "~" in name[1:-1] and revision.isdecimal() else (word, "")


def names_in(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The ids in a list of nothing but ids, without the scopes that stand before some."""
    return (
        word for word in TOKEN.finditer(text, start, end) if not text.startswith("/", word.end())
    )


def scope_before(text: str, start: int) -> str:
    """The `004-boil` of `004-boil/FR-2`, where the id begins at `start`."""
    found = (
        _SCOPE.search(text, max(0, start - 200), start) if text[start - 1 : start] == "/" else None
    )
    return found[1] if found else ""


def natural_order(name: str) -> str:
    """A sort key that puts `REQ-2` before `REQ-10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())
