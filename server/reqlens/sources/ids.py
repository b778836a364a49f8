"""What requirement ids look like, and what they say about their artifact."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reqlens.model import Kind

NUMBERED = (
    r"(?:[A-Za-z][A-Za-z0-9]{0,19}(?:[-_][A-Za-z0-9]{1,30}){0,6}?[-_]?|(?:[A-Z]{2,10}\.){1,4})"
    r"\d+(?:[.-]\d+)*[a-z]?"
)
"""`REQ-4`, `UC7`, `KET-REQ-002.3`, `FR.01`."""

TOKEN = re.compile(r"\w+(?:[-.~]\w+)*")
"""A whole word that could be an id. Matching whole words keeps `REQ-1` out of `REQ-12`."""

COMPOUND = re.compile(r"\b(?![A-Za-z]++(?![-.~]?\w))\w+(?:[-.~]\w+)*")
"""A token that is more than a run of letters."""

_IN_A_MESSAGE = re.compile(rf"(?<![\w/])#\d+|{COMPOUND.pattern}")
_NUMBERED = re.compile(NUMBERED)
_ID_CHARACTER = re.compile(r"[\d~_-]")
_LETTER = re.compile(r"[^\W\d_]")
_FAMILY = re.compile(r"[^\d~]*?(?=[-_.]?\d|~|__|$)")
_DIGITS = re.compile(r"\d+")
_PREFIX = re.compile(r"[^\d~.]*?(?:~|__|\.|(?=\d)|$)")
_SCOPE = re.compile(r"(?<![\w./-])((?:[\w.-]++/)++)$")
CJK = r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]"
_UNSPACED_WORDS = re.compile(rf"(?<!{CJK}){CJK}++(?![-_]?\d)")
# Each with the numbers that it really has: `RS-232` is a standard, and `RS-1` is not.
_STANDARD = re.compile(
    r"""(?:aes|ansi|cve|cwe|din|do|ecma|en|es|http|iec|ieee|iso|mil|misra|rfc|rs|rsa)[-_]?[1-9]\d\d
    | (?:asil|gpl|pep|sha|ucs|utf)[-_]?[1-9] | (?:base|es|html|http|ipv|md|oauth|python|v|win|x)\d
    | (?:http|ssl|tls|usb)(?:\d|[-_]\d\.\d) | (?:sae[-_]?)?j\d{4}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_WORDS_BY_KIND = {
    Kind.USE_CASE: "uc usecase us story",
    Kind.TEST: "tc test tst testcase utest itest stest hlt llt",
    Kind.WORK_ITEM: "wi bug task issue ticket todo",
    Kind.REQUIREMENT: "req rq requirement fr nfr sr srs sys syrs swr swreq sysreq hlr llr urs "
    "spec rqt",
}
_KIND_BY_WORD = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}


def is_numbered(word: str) -> bool:
    """Whether it is written like an id, and is not the name of a standard such as `UTF-8`."""
    return bool(_NUMBERED.fullmatch(word)) and not is_standard(word)


def is_id(word: str) -> bool:
    """Whether it can hardly be anything else: `REQ-4`, `dsn~boil`, `feat_req__boil`."""
    return is_numbered(word) or "~" in word or "__" in word


def could_be_cited(word: str) -> bool:
    """Plain words and bare numbers are too common in comments to be taken for ids."""
    return bool(_ID_CHARACTER.search(word) and _LETTER.search(word))


@lru_cache
def tokens(id_pattern: str, others: re.Pattern[str] = TOKEN) -> re.Pattern[str]:
    """Also finds the ids that the configuration describes, as the group `stated`."""
    stated = rf"(?<![\w-])(?P<stated>{id_pattern})(?![-.]?\w)|"
    return re.compile(stated + others.pattern) if id_pattern else others


def is_standard(word: str) -> bool:
    return bool(_STANDARD.match(word))


def set_apart(text: str) -> str:
    """Blanks Chinese, Japanese and Korean words, which may touch an id."""
    return text if text.isascii() else _UNSPACED_WORDS.sub(lambda run: " " * len(run[0]), text)


def prefix(name: str) -> str:
    """As `external` would list it: `REQ-`, `dsn~`, `Pump.`."""
    found = _PREFIX.match(name)
    return found[0] if found and found[0] else name


def unpadded(name: str) -> str:
    """`REQ-001` is `REQ1`."""
    return re.sub(r"[-_.]?0*(?=\d+$)", "", name, count=1)


def scrambled(name: str) -> str:
    """The same for ids that differ only in their separators or the order of their letters."""
    return "".join([*sorted(_LETTER.findall(name.casefold())), *_DIGITS.findall(name)])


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


def cited_in_a_message(text: str) -> Iterator[str]:
    """The words of a commit message that could be ids. `#12` is a tracker's."""
    words = _IN_A_MESSAGE.findall(text)
    return (split_revision(word)[0] for word in words if word[0] == "#" or could_be_cited(word))


def scope_before(text: str, start: int) -> str:
    """The `004-boil` of `004-boil/FR-2`, where the id begins at `start`."""
    found = (
        _SCOPE.search(text, max(0, start - 200), start) if text[start - 1 : start] == "/" else None
    )
    return found[1][:-1] if found else ""


def natural_order(name: str) -> str:
    """A sort key that puts `REQ-2` before `REQ-10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())
