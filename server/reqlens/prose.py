"""Puts users' text into messages so that it stays text."""

import re

from reqlens.model import Artifact, Shape

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\w)(?=://)", re.MULTILINE
)
_DECORATION = re.compile(
    r"^ *(?:#{1,6} +|```\w*$)|\*\*(?P<bold>[^*\n]+)\*\*|`(?P<code>[^`\n]+)`", re.MULTILINE
)
_LINK = re.compile(r"\[(`[^`]*`)\]\(file:\S*#L\d+\)")
_ESCAPE_OR_SIGN = re.compile(r"\\(.)|```\w*|`([^`]*)`|\*")
_WRAPPING = re.compile(r"(?<=[^\n]{60})\n(?=[^\W\d_])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the characters that steer a terminal or reverse the reading order."""
    return _CONTROL.sub(" ", text)


def shortened(text: str, length: int) -> str:
    """On one line."""
    words = " ".join(printable(text[: 4 * length]).split())
    return words if len(words) <= length else f"{words[: length - 1].rstrip()}…"


def excerpt(artifact: Artifact, length: int) -> str:
    """The start of its text. Prose loses its file's line wrapping, to be wrapped afresh."""
    text = printable(artifact.text[:length]) + " …" * (len(artifact.text) > length)
    return _WRAPPING.sub(" ", text) if artifact.shape is Shape.ITEM else text


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def undecorated(text: str) -> str:
    """Without the signs of Markdown's headings, bold text and code, which would show as typed."""
    return _DECORATION.sub(lambda found: found["bold"] or found["code"] or "", text)


def plain(markdown: str) -> str:
    """For a client that cannot draw it. Takes only what this module and the hovers write."""
    text = _LINK.sub(r"\1", markdown)
    return _ESCAPE_OR_SIGN.sub(lambda found: found[1] or found[2] or "", text)


def code(text: str) -> str:
    """A Markdown code span."""
    return f"`{shortened(text, 200).replace('`', chr(39))}`"


def label(text: str) -> str:
    """For lenses and pop-ups, in which VS Code draws `$(icons)` and runs `[links](command:…)`."""
    return printable(text).replace("$(", "$ (").replace("](", "] (")


def percent(probability: float | None) -> str:
    """A guess is never shown as certain."""
    return f"{min(99, max(1, round(100 * (probability or 0))))}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
