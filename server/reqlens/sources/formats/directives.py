"""Finds the directives of reStructuredText and MyST, with their options and content."""

import re

from reqlens import limits
from reqlens.model import Field, ListStyle
from reqlens.sources import relations
from reqlens.sources.formats import sphinx_needs
from reqlens.sources.formats.sections import MarkdownDocument
from reqlens.sources.formats.sphinx_needs import Directive
from reqlens.sources.reading import Unreadable

_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+?)::(?: +(.*))?$")
_FENCED_DIRECTIVE = re.compile(r"\s*(`{3,}|:{3,}|~{3,})\{([\w-]+)\} *(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(?= |$)")
_YAML_OPTION = re.compile(r"\s*([\w-]+):(?= |$)")
_LITERAL = frozenset(
    {"code", "code-block", "sourcecode", "literalinclude", "parsed-literal", "raw"}
)
_TOO_DEEP = f"its directives are nested more than {limits.NESTING} deep"


def read_rst(document: MarkdownDocument) -> None:
    found = []
    for number, line in enumerate(document.lines):
        if opening := _DIRECTIVE.match(line):
            end = _block_end(document.reading.typed_lines, number)
            found.append(Directive(opening[1], opening[2] or "", number, end, after=end))
    _read(document, found)


def read_myst(document: MarkdownDocument) -> None:
    found, size = [], len(document.lines)
    unclosed: list[tuple[Directive, str]] = []
    for number, line in enumerate(document.lines):
        if opening := _FENCED_DIRECTIVE.match(line):
            found.append(Directive(opening[2], opening[3], number, size, after=size))
            unclosed.append((found[-1], opening[1]))
            if len(unclosed) > limits.NESTING:
                raise Unreadable(_TOO_DEEP, number)
        elif unclosed and line.strip() == unclosed[-1][1]:
            directive, _ = unclosed.pop()
            directive.end, directive.after = number, number + 1
    _read(document, found)


def _read(document: MarkdownDocument, found: list[Directive]) -> None:
    for directive in found:
        _read_options(document.lines, directive)
    sphinx_needs.add_items(document, found)


def _read_options(lines: list[str], directive: Directive) -> None:
    """MyST also takes them as YAML between two lines of dashes."""
    below = range(directive.start + 1, directive.end)
    is_yaml = bool(below) and lines[below[0]].strip() == "---"
    directive.body, last = below.start, None
    for number in below[is_yaml:]:
        line = lines[number]
        if is_yaml and line.strip() == "---":
            directive.body = number + 1
            break
        if found := (_YAML_OPTION if is_yaml else _OPTION).match(line):
            if not (last or is_yaml):  # a title may be wrapped over the lines before the options
                directive.title = " ".join(
                    [directive.title, *map(str.strip, lines[below.start : number])]
                )
            last = Field(number, found.end(), number, ListStyle.COMMAS)
            directive.options[relations.plain_key(found[1])] = last
        elif not is_yaml and (
            not line.strip() or (last and _indent(line) <= _indent(lines[last.line]))
        ):
            break
        elif last:
            last.last_line = number
        directive.body = last.last_line + 1 if last else directive.body


def without_examples(lines: list[str]) -> list[str]:
    """Empties literal blocks, comments and `oft:off` regions."""
    kept, is_off = list(lines), False
    for number, line in enumerate(kept):
        bare = line.strip()
        is_off = bare == ".. oft:off" or (is_off and bare != ".. oft:on")
        if is_off:
            kept[number] = ""
            continue
        directive = _DIRECTIVE.match(line)
        if directive and _indent(line) > 4 * limits.NESTING:
            raise Unreadable(_TOO_DEEP, number)
        is_comment = not directive and (bare == ".." or bare.startswith(".. "))
        if directive[1] in _LITERAL if directive else is_comment or bare.endswith("::"):
            end = _block_end(kept, number)
            kept[number + 1 : end] = [""] * (end - number - 1)
    return kept


def _block_end(lines: list[str], start: int) -> int:
    """The line after the last one that is indented below `start`."""
    indent, end = _indent(lines[start]), start + 1
    for number in range(start + 1, len(lines)):
        if lines[number].strip():
            if _indent(lines[number]) <= indent:
                break
            end = number + 1
    return end


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
