"""How two versions of an artifact differ, in lines and in words."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher, unified_diff

from reqlens.model import Artifact, Shape, SourceFile

_WEIGHTY = re.compile(
    r"\d|[<>≤≥=!]|n't\b|\b(?:no|not|never|none|nor|neither|cannot|without|unless|except|only|true|false"
    r"|nicht|kein\w*|nie|non|pas|jamais|не)\b|^[-+±]$",
    re.IGNORECASE,
)
_MOST_WORDS = 3000
"""Comparing more could take minutes, so the rest counts as one change."""

type Piece = tuple[str, str]
"""Words that went (`-`), came (`+`) or stayed (no sign)."""


def changed_lines(
    old: tuple[Artifact, SourceFile], new: tuple[Artifact, SourceFile]
) -> tuple[str, ...]:
    difference = list(unified_diff(_lines(*old), _lines(*new), n=0))[2:]
    return tuple(line for line in difference if line[0] in "+-")


def in_short(lines: Sequence[str], width: int = 400) -> str:
    """Every change, numbers and negations first: `"15" → "60"; added "pump"`.

    Those that do not fit in `width` are counted.
    """
    old, new = ([w for x in lines if x[0] == sign for w in x[1:].split()] for sign in "-+")
    spans = _changed_spans(old, new)
    spans.sort(key=lambda s: not any(map(_WEIGHTY.search, old[s[0] : s[1]] + new[s[2] : s[3]])))
    shown: list[str] = []
    for a, b, c, d in spans:
        # A word on each side says where, and gives a number its unit.
        lead, trail = int(min(a, c) > 0), int(b < len(old) and d < len(new))
        lead, trail = (0, trail) if trail and a < b and c < d else (lead, trail)
        before, after = (
            _fitted(words[start - lead : end + trail], min(60, width // 2))
            for words, start, end in ((old, a, b), (new, c, d))
        )
        text = (
            f'"{before}" → "{after}"'
            if before and after
            else f'added "{after}"'
            if after
            else f'removed "{before}"'
        )
        if shown and len("; ".join([*shown, text])) > width:
            return f"{'; '.join(shown)}; and {len(spans) - len(shown)} more"
        shown.append(text)
    return "; ".join(shown)


def differences(before: str, after: str) -> list[Piece]:
    """All the words of both versions."""
    old, new = before.split(), after.split()
    runs, at = [], 0
    for a, b, c, d in _changed_spans(old, new):
        runs += [("", old[at:a]), ("-", old[a:b]), ("+", new[c:d])]
        at = max(a, b)
    return [(sign, " ".join(words)) for sign, words in (*runs, ("", old[at:])) if words]


def marked(pieces: Sequence[Piece]) -> str:
    """As `git diff --word-diff` writes them."""
    forms = {"": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
    return " ".join(forms[sign].format(words) for sign, words in pieces)


def statement(artifact: Artifact) -> str:
    """All that it says."""
    is_titled = artifact.shape is Shape.ITEM and not artifact.opens_with_title
    fields = (f"{name}: {value}" for name, value in artifact.fields)
    return "\n".join([*[artifact.title] * is_titled, artifact.text, *fields])


def _changed_spans(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    matcher = SequenceMatcher(None, old[:_MOST_WORDS], new[:_MOST_WORDS], autojunk=False)
    spans = [opcode[1:] for opcode in matcher.get_opcodes() if opcode[0] != "equal"]
    if old[_MOST_WORDS:] != new[_MOST_WORDS:]:
        spans.append((_MOST_WORDS, len(old), _MOST_WORDS, len(new)))
    return spans


def _fitted(words: list[str], width: int) -> str:
    """A long change is cut around its first number or negation."""
    text = " ".join(words)
    if len(text) <= width:
        return text
    first = next((at for at, word in enumerate(words) if _WEIGHTY.search(word)), 0)
    text = "…" * (first > 1) + " ".join(words[max(0, first - 1) :])
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _lines(artifact: Artifact, file: SourceFile) -> list[str]:
    source = file.artifacts[0].text.split("\n") if artifact.constants else []
    parts = [line for first, last in artifact.constants for line in source[first : last + 1]]
    parts.append(statement(artifact))
    return [line.strip() for part in parts for line in part.split("\n") if line.strip()]
