"""A run of comments as lines of prose, each with what sort of passage it stands in."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

_OPENER = re.compile(
    r"""[ \t]*+(?:[rRuU]?\"\"\"|[rRuU]?'''|<!--|/\*++[!<]?|//++[!<]?|\(\*|\#++|--++|\*++(?!/)
    |[;%!]++|\.\.\.|^['"])?[ \t]*+""",
    re.VERBOSE,
)
_CLOSERS = ("*/", '"""', "'''", "-->", "*)")
_DOCUMENTATION = ("///", "//!", "/**", "/*!", '"""', "'''", "*", 'r"""')
_FENCE = re.compile(r"```|~~~|[@\\](?:end)?(?:code|verbatim)\b|</?(?:pre|code)>$")
_EXAMPLE_HEADING = re.compile(
    r"(?i:(?:\b(?:examples?|usage|like this|as follows)|\be\.g\.?|:):$|^[#@ ]*examples?$)"
)
_UNFINISHED = re.compile(
    r"\b(?:TODO|FIXME|XXX|TBD)\b(?! list)|(?i:[@\\]todo\b|^\W*(?:to-?do|fixme)\b)"
)
_DEFINITION = re.compile(
    r"""(?:async\ )?def\ \w+\(.*[(,:]$ | class\ \w+.*[:{]$
    | (?:(?:pub\S*|export|async)\ )*(?:fn|func|function|fun)\b.*\(.*[{(,}]$
    | \w*TEST\w*\(\s*[\w"] | x?(?:it|test|describe)[.\w]*\(["'`] | @\w*Test\b | \#\[[\w:]*test\]
    | \[(?:Test\w*|Fact|Theory)\] | @pytest\.
    | (?:[\w:<>,*&\[\]]++\ ++\**+){1,6}[\w:~]++\([^()]*+\)(?:[\w\ ,]*+\{)
    | (?:(?:static|public|private)\ )*(?:void|int|bool|u?int\d+_t)\ \**\w+\([^()]*+\)$""",
    re.VERBOSE,
)
_NESTED_COMMENT = {"#": ("# ", '"""'), "//": ("//", "/*")}
_LONGEST_LINE = 2000


class Passage(Enum):
    PROSE = auto()
    EXAMPLE = auto()
    COMMENTED_OUT = auto()


@dataclass(slots=True)
class Line:
    text: str
    """Without the comment's signs."""
    column: int
    passage: Passage = Passage.PROSE
    unfinished_from: int | None = None
    """The column from which it speaks of work that is still to do."""
    follows_a_todo: bool = False
    """A TODO stands above it in the same paragraph, though it may start a new thought."""


@lru_cache(16)  # most files open with the same licence
def lines_of(text: str, column: int) -> list[Line]:
    """`column` is where the first comment starts."""
    lines: list[Line] = []
    is_documentation = text.startswith(_DOCUMENTATION)
    for typed in (" " * column + text).split("\n"):
        opener = _OPENER.match(typed[column:] if not lines else typed)
        start = (opener.end() if opener else 0) + (0 if lines else column)
        prose = typed[start : start + _LONGEST_LINE].rstrip()
        prose = next((prose[: -len(x)].rstrip("* ") for x in _CLOSERS if prose.endswith(x)), prose)
        lines.append(Line(prose, start))
        if opener and prose.startswith(_NESTED_COMMENT.get(opener[0].strip(), ())):
            lines[-1].passage = Passage.COMMENTED_OUT
    _mark_examples(lines)
    _mark_commented_out(lines, is_documentation)
    _mark_unfinished(lines)
    return lines


def is_dead(comment: str) -> bool:
    """Whether a comment of one line is commented-out code, or work that is still to do."""
    (line,) = lines_of(comment, 0)
    return line.passage is Passage.COMMENTED_OUT or line.unfinished_from is not None


def _mark_examples(lines: list[Line]) -> None:
    is_fenced, heading, is_first = False, None, False
    for line in lines:
        if _FENCE.match(line.text) and line.text.count("```") < 2:
            is_fenced, heading = not is_fenced, None
        elif heading and line.text and not (is_first or line.column > heading.column):
            heading = None
        if is_fenced or heading or line.text.startswith(">>>"):
            line.passage = Passage.EXAMPLE
        is_first = is_first and not line.text
        if not heading and _EXAMPLE_HEADING.search(line.text[-20:]):
            heading, is_first = line, True


def _mark_commented_out(lines: list[Line], is_documentation: bool) -> None:
    """What stands above the header of a definition, or is indented below it, goes with it."""
    margin = min((line.column for line in lines[1:] if line.text), default=0)
    header: Line | None = None
    unmarked_from = 0
    for number, line in enumerate(lines):
        is_shown = is_documentation and number and line.column > margin
        if line.passage is not Passage.EXAMPLE and not is_shown and _DEFINITION.match(line.text):
            header = header if header and header.column <= line.column else line
            for above in lines[unmarked_from : number + 1]:
                above.passage = Passage.COMMENTED_OUT
            unmarked_from = number + 1
        elif header and (line.column > header.column or line.text[:1] in "{})"):
            line.passage = Passage.COMMENTED_OUT
        else:
            header = None


def _mark_unfinished(lines: list[Line]) -> None:
    todo: Line | None = None
    for line in lines:
        if found := _UNFINISHED.search(line.text):
            todo, line.unfinished_from = line, line.column + found.start()
        elif not line.text:
            todo = todo if todo and todo.text.endswith(":") else None
        elif todo:
            line.follows_a_todo = True
            is_listed = line.column > todo.column or line.text[0] in "-*" or todo.text[-1] == ":"
            if is_listed:
                line.unfinished_from = 0
