"""The named syntaxes of markers. Adding one is adding a pattern, its reader and a row."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from reqlens.model import Role, Syntax
from reqlens.sources import criteria, ids, relations
from reqlens.sources.code.findings import Comment
from reqlens.sources.formats import tracey

Match = re.Match[str]

_QUOTE = re.compile(
    r"(?<![^\s/])(?P<sign>//|#|\*|--)= *(?P<document>[\w./:-]+)#(?P<section>[\w.-]+)[ \t]*"
    r"(?P<rest>(?:\n[ \t]*(?P=sign)= *\w+ *=.*)*(?:\n[ \t]*(?P=sign)#.*)*)"
)
_RELATION = re.compile(r"@relation[({]([^(){}]{0,2000})([)}])?")
_ARROW = re.compile(
    r"\[ *(?P<type>\w+)(?:~(?P<own>[\w.-]*)~\d+)? *-> *"
    r"(?P<ids>\w[\w.~-]*+(?: *, *\w+~[\w.~-]*+)*+)"
    r"(?: *>>(?P<needs>[\w, ]+))? *(?P<closed>\])?"
)
_IGNORED = re.compile(
    r"^[\s#/*!]*+@tracey:ignore-(?:next-line.*\n.*|start(?s:.*?)(?:@tracey:ignore-end|\Z)|end)",
    re.MULTILINE,
)
_RANGE = re.compile(
    r"(?<![\w.-])(?P<prefix>[A-Z][A-Z_-]{0,30}+)(?P<first>\d{1,6}+)"
    r"(?:(?: to | through | ?(?:\.\.\.?|…) ?)(?P=prefix)(?P<last>\d{1,6}+)"
    r"|(?P<more>(?:/\d{1,6}+)++))"
    r"(?![\w/]|\.\d)"
)
_BRACKET = re.compile(
    rf"(?<![\w.\])])(?P<prefix>[a-z][a-z\d]{{0,11}})\["
    r"(?:(?P<verb>impl|verify|depends|related|define) +"
    rf"|(?<=\br\[)|(?=[\w-]+\.\w)){tracey.NAME}\]"
)
_KEYWORD = re.compile(
    r"([@\\](?:implements|satisfies|verifies|validates|covers|requirement|req|trace|need-ids:?)"
    r"|(?<![\w-])(?:req-id|lobster-trace):)[ \t]+(?P<ids>[\w.~/-]+(?:, *[\w.~/-]+)*)",
    re.IGNORECASE,
)
_LONE_KEYWORD = re.compile(
    r"^[\s#/*!;-]*+(@(?:implements|satisfies|verifies))[ \t]*+(?:\*/)?$(?!\n\W*+[\w.~-]*[\d~])",
    re.M,
)
_JOINED = re.compile(
    rf"\b((?:Code|Test|Implement|Cover|Validate)s?_|(?:Verif|Satisf)ies_)(?=[A-Z]{{2}})({ids.NUMBERED})\b"
)
_ONE_LINE_NEED = re.compile(
    r"(?<![\w@])@[^,@\n]++, *(?P<id>[A-Z][A-Z\d_]{3,}+)"
    r"(?:, *\w+(?:, *\[(?P<ids>[\w, -]*)\].*)?)?(?= *(?:\*/)?$)",
    re.MULTILINE,
)
_SOURCE_NODE = re.compile(
    r"^[\s#/*!]*+(?:UID|SPDX-Req-ID): *(?P<id>\w[\w./-]*+)[ \t]*$", re.MULTILINE
)

_CUT_OFF = re.compile(r"-(?:[\s,]|$)")
_OPTION = re.compile(r"(\w+) *= *(\w*)")
_SCOPES = ("file", "class", "function", "line", "range_start", "range_end")
_DOCUMENT_TYPES = frozenset({"arch", "doc", "dsn", "feat", "oman", "req", "uman"})
_ROLE_BY_VERB = {"impl": Role.IMPLEMENTS, "verify": Role.VERIFIES}
_ROLE_BY_TYPE = {"citation": Role.IMPLEMENTS, "implementation": Role.IMPLEMENTS,
                 "implication": Role.IMPLEMENTS, "test": Role.VERIFIES}  # fmt: skip


def _read_quote(comment: Comment, found: Match) -> None:
    """Duvet. An exception or a TODO covers nothing."""
    lines = [line.strip().removeprefix(found["sign"]) for line in found["rest"].split("\n")[1:]]
    options = dict(_OPTION.findall(" ".join(line[:40] for line in lines if line[0] == "=")))
    citation = comment.cite(found.span("document"), Syntax.QUOTE, "")
    citation.within = found["section"]
    citation.role = _ROLE_BY_TYPE.get(options.get("type", "citation").lower(), Role.RELATES)
    citation.quote = "".join(word for line in lines if line[0] == "#" for word in line[1:].split())


def _read_relation(comment: Comment, found: Match) -> None:
    """StrictDoc."""
    options, file = dict(_OPTION.findall(found[1])), comment.found
    scope = options.get("scope", "")
    first_option = _OPTION.search(found.string, *found.span(1))
    end = first_option.start() if first_option else found.end(1)
    names = list(ids.names_in(found.string, found.start(1), end))
    span = comment.span(found.start(), found.start(1))
    if [name[0] for name in names] == ["skip"]:
        file.is_skipping = scope in ("range_start", "file")
        return
    if found[1] in ("...", "…"):  # prose about the syntax
        return
    if not found[2] or not names:
        comment.complain(span, "This marker needs an id and a closing bracket.")
        return
    if scope and scope not in _SCOPES:
        comment.complain(span, f"Unknown scope {scope!r}; choose from {', '.join(_SCOPES)}.")
    for name in names:
        if scope == "range_end":
            if not file.open_ranges.pop(name[0], None):
                comment.complain(span, f"No scope=range_start opens this range of {name[0]}.")
            continue
        citation = comment.cite(name.span(), Syntax.RELATION, options.get("role", ""))
        if role := options.get("role"):
            citation.role = relations.role_named(role)[0]
        if scope == "file":
            citation.owner = 0
            file.file_scoped.append(citation)
        elif scope == "class":
            file.class_scoped.append(citation)
        elif scope == "range_start" and not file.is_skipping:
            file.open_ranges[name[0]] = citation


def _read_arrow(comment: Comment, found: Match) -> None:
    """OpenFastTrace. A tag with a name or with needs is an item itself."""
    type_, needs = found["type"], tuple(re.findall(r"\w+", found["needs"] or ""))
    if not ("~" in found["ids"] or (found["closed"] and re.fullmatch(r"impl|\w?test", type_))):
        return  # such as `items[node->next]` in commented-out code
    for name in re.compile(r"[^\s,]+").finditer(found.string, *found.span("ids")):
        citation = comment.cite(name.span(), Syntax.ARROW, type_)
        if type_ in _DOCUMENT_TYPES:
            citation.role = Role.RELATES
        if not found["closed"]:
            comment.complain(citation.span, "This marker lacks its closing bracket.")
        elif "~" in name[0] and not citation.revision:
            citation.name = citation.name.rstrip("~")
            comment.complain(citation.span, f"{name[0]} is not of the form type~name~revision.")
        elif found["own"] or needs:
            own = found["own"] or citation.name.partition("~")[2]
            comment.define(f"{type_}~{own}", name.span(), citation.name, needs)


def _read_ignored(comment: Comment, found: Match) -> None:
    """tracey's directives. A stretch may end in a later comment."""
    if found[0].endswith("ignore-end"):
        comment.found.is_skipping, comment.found.ignoring_from = False, None
    elif (at := found[0].find("@tracey:ignore-start")) >= 0:
        start = found.start() + at
        comment.found.is_skipping, comment.found.ignoring_from = (
            True,
            comment.span(start, start + 1),
        )


def _read_range(comment: Comment, found: Match) -> None:
    """`REQ-4 to REQ-7` and `REQ-4/5`. They are bare ids, which the words around may not state."""
    numbers = [
        found["first"],
        *(found["more"] or "").split("/")[1:],
        *filter(None, [found["last"]]),
    ]
    if found["last"] and 0 < int(found["last"]) - int(found["first"]) < criteria.LONGEST_RANGE:
        between = range(int(found["first"]), int(found["last"]) + 1)
        numbers = [str(number).zfill(len(found["first"])) for number in between]
    for number in numbers:
        comment.cite(found.span(), Syntax.PLAIN, "", required=False).name = found["prefix"] + number


def _read_bracket(comment: Comment, found: Match) -> None:
    """tracey. Without a verb it may as well be an index, as in `r[i]`."""
    is_sure = bool(found["verb"]) or (
        found["prefix"] == tracey.USUAL_PREFIX and "." in found["name"]
    )
    verb = found["verb"] or "impl"
    citation = comment.cite(found.span("name"), Syntax.BRACKET, verb, required=is_sure)
    citation.role = _ROLE_BY_VERB.get(verb, Role.RELATES)
    citation.within, citation.revision = tracey.scope_of(found["prefix"]), found["revision"] or "1"


def _read_keyword(comment: Comment, found: Match) -> None:
    for name in ids.names_in(found.string, *found.span("ids")):
        # JSDoc's `@implements Iterable` names a type, not an item.
        required = ids.is_id(name[0]) or (found[1].endswith(":") and not name[0].isdecimal())
        citation = comment.cite(name.span(), Syntax.KEYWORD, found[1], required=required)
        if "validates" in found[1].lower():
            citation.role = Role.VERIFIES
        if _CUT_OFF.match(found.string, name.end()) and name[0].isupper():
            comment.complain(citation.span, f"The id {name[0]}- is cut off.")


def _read_lone_keyword(comment: Comment, found: Match) -> None:
    comment.complain(comment.span(*found.span(1)), "This marker needs an id.")


def _read_joined(comment: Comment, found: Match) -> None:
    comment.cite(found.span(2), Syntax.KEYWORD, found[1], required=found[1].endswith("s_"))


def _read_kiro(comment: Comment, found: Match) -> None:
    features = comment.found.features
    feature = features[max(bisect_left(features, (found.start(),)) - 1, 0)][1]
    keyword = f"{found[1] or ''}Requirements".lstrip("_")
    for name, at in criteria.listed(found.string, found.end()):
        citation = comment.cite(
            (at.start, at.end), Syntax.KEYWORD, keyword, required=bool(found[1])
        )
        citation.name, citation.within = name, feature
        citation.role = Role.VERIFIES if found[1] == "Validates: " else Role.IMPLEMENTS


def _read_one_line_need(comment: Comment, found: Match) -> None:
    """sphinx-codelinks: `@Title, ID, type, [links]`."""
    comment.define(found["id"], found.span("id"))
    for name in ids.names_in(found.string, *found.span("ids")) if found["ids"] else ():
        comment.cite(name.span(), Syntax.KEYWORD, "@need-ids:")


def _read_source_node(comment: Comment, found: Match) -> None:
    """StrictDoc's node in a comment."""
    comment.define(found["id"], found.span("id"))


@dataclass(frozen=True)
class NamedSyntax:
    signs: tuple[str, ...]
    """One of these is in every such marker, in lower case. It spares most comments the pattern."""
    pattern: re.Pattern[str]
    read: Callable[[Comment, Match], None]
    is_only_a_link: bool = True
    """Otherwise its words also say what the code is about."""


_KEYWORD_SIGNS = (
    "implements",
    "satisfies",
    "verifies",
    "validates",
    "covers",
    "req",
    "trace",
    "need-ids",
)
SYNTAXES = (
    NamedSyntax(("@tracey:",), _IGNORED, _read_ignored),
    NamedSyntax(("//=", "#=", "*=", "--="), _QUOTE, _read_quote),
    NamedSyntax(("@relation",), _RELATION, _read_relation),
    NamedSyntax(("->",), _ARROW, _read_arrow),
    NamedSyntax(("[",), _BRACKET, _read_bracket),
    NamedSyntax(("@implements", "@satisfies", "@verifies"), _LONE_KEYWORD, _read_lone_keyword),
    NamedSyntax(_KEYWORD_SIGNS, _KEYWORD, _read_keyword),
    NamedSyntax(("s_", "e_", "t_"), _JOINED, _read_joined),
    NamedSyntax(("requirement",), criteria.LABEL_IN_COMMENT, _read_kiro, is_only_a_link=False),
    NamedSyntax(("@",), _ONE_LINE_NEED, _read_one_line_need, is_only_a_link=False),
    NamedSyntax(("id:",), _SOURCE_NODE, _read_source_node),
    NamedSyntax(
        (" to ", " through ", "..", "…", *(f"/{digit}" for digit in range(10))),
        _RANGE,
        _read_range,
        is_only_a_link=False,
    ),
)
_SIGNS = [(sign, number) for number, row in enumerate(SYNTAXES) for sign in row.signs]


def likely_in(text: str) -> list[NamedSyntax]:
    lower = text.lower()
    return [SYNTAXES[n] for n in sorted({number for sign, number in _SIGNS if sign in lower})]


def without_markers(text: str) -> str:
    for row in likely_in(text):
        text = row.pattern.sub("", text) if row.is_only_a_link else text
    return text
