"""The structure of a Markdown file: front matter, headings, and which lines are only examples."""

import re
from dataclasses import dataclass

from reqlens.sources.formats import fields

_FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,}|~{3,}|\^{3,})[ \t]*$")
_NOT_A_PARAGRAPH = re.compile(r"\s*(?:[-*+>|] |\d+[.)] |\||$)")
_LITERAL_DIRECTIVES = ("{code", "{literal", "{raw", "{eval", "{mermaid", "{uml")


@dataclass(slots=True)
class Heading:
    line: int
    level: int
    text: str
    column: int
    end: int = 0
    """The line after its section."""
    parent: str = ""
    """The text of the heading that it stands under."""


def front_matter_end(lines: list[str]) -> int:
    """The line that closes the front matter, or 0 if there is none."""
    start = front_matter_start(lines)
    if not start:
        return 0
    for number, line in enumerate(lines[start:], start):
        if line.rstrip() in ("---", "..."):
            return number
    # Not closed yet: it runs as far as it looks like YAML.
    is_yaml = [bool(fields.YAML_KEY.match(x) or x[:1] in (" ", "-")) for x in lines[start:]]
    return start + [*is_yaml, False].index(False)


def front_matter_start(lines: list[str]) -> int:
    """The first line inside the front matter, or 0 if there is none."""
    filled = (number for number, line in enumerate(lines) if line.strip())
    first, second = next(filled, None), next(filled, None)
    if first is None or second is None or lines[first].rstrip() != "---":
        return 0
    opening = lines[second]
    return first + 1 if fields.YAML_KEY.match(opening) or opening[:1] in "#-" else 0


def without_examples(lines: list[str], start: int = 0) -> tuple[list[str], int | None]:
    """The lines, with front matter, fenced code, HTML comments and `oft:off` regions emptied.

    Also the line of a fence or comment that is never closed.
    """
    kept, opened, quotes = [""] * start, 0, 0
    fence = closer = ""
    for line in lines[start:]:
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        visible, opened = "", opened if fence or closer else len(kept)
        if fence and quotes and not line.lstrip().startswith(">"):  # it ends with its block quote
            fence = ""
        if fence:
            is_level = found and line.count(">", 0, found.start(1)) == quotes
            if found and is_level and found[1].startswith(fence) and not found[2].strip():
                fence = ""
        elif closer:
            closer = "" if closer in line else closer
        elif found and not _is_directive(found[2]) and not _closes_directive(kept, found):
            fence, quotes = found[1], line.count(">", 0, found.start(1))
        elif "oft:off" in line and "`" not in line:
            closer = "oft:on"
        elif line.lstrip().startswith("<!--"):
            closer = "" if "-->" in line else "-->"
        else:
            visible = line
        kept.append(visible)
    return kept, opened if fence or closer == "-->" else None


def _is_directive(info: str) -> bool:
    """MyST writes directives as fences, and their content is the document's own."""
    return bool(re.match(r"\{[\w-]+\}", info)) and not info.startswith(_LITERAL_DIRECTIVES)


def _closes_directive(before: list[str], fence: re.Match[str]) -> bool:
    if fence[2].strip():
        return False
    earlier = (line.strip() for line in reversed(before[-500:]))
    last = next(
        (x for x in earlier if x.startswith(fence[1]) and x[len(fence[1]) :][:1] != "`"), ""
    )
    return last.startswith(fence[1] + "{")


def headings(lines: list[str]) -> list[Heading]:
    """The headings among lines that have had their examples emptied."""
    found: list[Heading] = []
    for number, line in enumerate(lines):
        if hashes := _HEADING.match(line):
            text = line[hashes.end() :].rstrip()
            if (bare := text.rstrip("#")).endswith(" "):
                text = bare.rstrip()
            found.append(Heading(number, len(hashes[1]), text, hashes.end()))
        elif number and (rule := _UNDERLINE.match(line)) and _stands_alone(lines, number - 1):
            found.append(Heading(number - 1, "=-~^".index(rule[1][0]) + 1, lines[number - 1], 0))
    unclosed: list[Heading] = []
    for heading in found:
        heading.end = len(lines)
        while unclosed and unclosed[-1].level >= heading.level:
            unclosed.pop().end = heading.line
        heading.parent = unclosed[-1].text if unclosed else ""
        unclosed.append(heading)
    return found


def is_underline(line: str) -> bool:
    return bool(_UNDERLINE.match(line))


def _stands_alone(lines: list[str], number: int) -> bool:
    above = lines[number - 1] if number else ""
    line = lines[number]
    return not (above.strip() or _NOT_A_PARAGRAPH.match(line) or line.startswith("#"))
