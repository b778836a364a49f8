"""Citations in comments and in the labels of tests.

Every word that could be an id is recorded. Whether a bare one states a link is for `statements`
to say. The named syntaxes always do, and add scope, role, revision, and that the id must exist.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field

from reqlens.model import Citation, Problem, Role, Span, Syntax
from reqlens.sources import criteria, ids, relations
from reqlens.sources.code import comments, statements
from reqlens.sources.code.comments import Line, Passage

_RELATION = re.compile(r"@relation[({]([^(){}]{0,2000})([)}])?")
_ARROW = re.compile(r"\[(\w+)(?:~[\w.-]*~\d+)? ?-> ?(\w[\w.~-]*)(?: ?>>[\w, ]+)?(\])?")
_KEYWORD = re.compile(
    r"([@\\](?:implements|satisfies|verifies|validates|covers|requirement|req|trace|need-ids:?)"
    r"|(?<![\w-])(?:req-id|lobster-trace):)[ \t]+(?P<ids>[\w.~/-]+(?:, *[\w.~/-]+)*)",
    re.IGNORECASE,
)
_OPTION = re.compile(r"(\w+) *= *(\w*)")
_SCOPES = ("file", "class", "function", "line", "range_start", "range_end")
_VERIFYING = re.compile(r"test|verif|vérif|prüf|провер", re.IGNORECASE)
_DOCUMENT_TYPES = frozenset({"arch", "doc", "dsn", "feat", "oman", "req", "uman"})
_QUOTED_MARKER = re.compile(r"""\S.*[\s(](?:[`"'][#/* ]*+[@\\\[][^`"']*|["'])$""")
_TAKEN_BACK = re.compile(r"[\s\]):–—(-]*(?:is )?(?:not (?:yet )?(?:implemented|tested)|TODO\W*$)")
_IN_A_SENTENCE = re.compile(r"\) [a-z]")
_MARK = re.compile(r"(?<=[@.])mark\.")
_SIGN_OF_A_MARKER = re.compile(
    r"@relation|->|req|trace|need-ids|implements|satisf|verif|valid|cover"
)

ANY_MARKER = re.compile("|".join(p.pattern for p in (_RELATION, _ARROW, _KEYWORD)), re.IGNORECASE)


@dataclass
class Markers:
    """Collects the citations in one file's comments, which must be given in order."""

    citations: list[Citation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    class_scoped: list[Citation] = field(default_factory=list)
    file_scoped: list[Citation] = field(default_factory=list)
    _open_ranges: dict[str, Citation] = field(default_factory=dict)
    _skipping: bool = False
    _features: list[tuple[int, str]] = field(default_factory=lambda: [(0, "")])
    """Those that the comment names, each with its offset; else the last one named before it."""

    def read_comments(self, text: str, line: int, column: int, owner: int) -> list[Citation]:
        """Takes a run of comments with only space between them."""
        flawless = len(self.problems)
        found = self._citations_in(text, line, column, owner)
        if found or self.problems[flawless:]:
            lines = comments.lines_of(text, column)
            self.problems[flawless:] = [
                p for p in self.problems[flawless:] if _is_meant(p.span, lines[p.span.line - line])
            ]
            _judge(found, lines, line)
        return found

    def read_label(self, text: str, line: int, column: int, owner: int, key: str) -> list[Citation]:
        """Takes a test's annotation, tag or title. `key` is the name that it is filed under."""
        found = self._citations_in(_MARK.sub("     ", text), line, column, owner)
        lines = (" " * column + text).split("\n")
        for citation in (citation for citation in found if citation.syntax is Syntax.PLAIN):
            citation.keyword, citation.role = key, _role(key)
            citation.is_partial = "partial" in key.lower()
            if statements.is_denied(lines[citation.span.line - line][citation.span.end :]):
                _demote(citation, is_denied=True)
        return found

    def _citations_in(self, text: str, line: int, column: int, owner: int) -> list[Citation]:
        named = [(found.start(), found[1]) for found in criteria.FEATURE.finditer(text)]
        self._features = named or self._features[-1:]
        place = _Comment(text, line, column, owner)
        earlier = len(self.citations)
        if _SIGN_OF_A_MARKER.search(text.lower()):
            place.take(_RELATION, self._read_relation)
            place.take(_ARROW, self._read_arrow)
            place.take(_KEYWORD, self._read_keyword)
            place.take(criteria.LABEL_IN_COMMENT, self._read_kiro)
        for found in ids.COMPOUND.finditer(place.text):
            if ids.could_be_cited(found[0]):
                self._cite(place, found, Syntax.PLAIN, "", required=False)
        return self.citations[earlier:]

    def finish(self) -> None:
        for name, citation in self._open_ranges.items():
            if citation.required:
                message = f"The range of {name} is never closed by scope=range_end."
                self._complain(citation.span, message)

    def _read_relation(self, place: "_Comment", found: re.Match[str]) -> None:
        options = dict(_OPTION.findall(found[1]))
        scope = options.get("scope", "")
        first_option = _OPTION.search(found.string, *found.span(1))
        end = first_option.start() if first_option else found.end(1)
        names = list(ids.names_in(found.string, found.start(1), end))
        span = place.span(found.start(), found.start(1))
        if [name[0] for name in names] == ["skip"]:
            self._skipping = scope in ("range_start", "file")
            return
        if not found[2] or not names:
            self._complain(span, "This marker needs an id and a closing bracket.")
            return
        if scope and scope not in _SCOPES:
            self._complain(span, f"Unknown scope {scope!r}; choose from {', '.join(_SCOPES)}.")
        for name in names:
            if scope == "range_end":
                if not self._open_ranges.pop(name[0], None):
                    self._complain(span, f"No scope=range_start opens this range of {name[0]}.")
                continue
            citation = self._cite(place, name, Syntax.RELATION, options.get("role", ""))
            if role := options.get("role"):
                citation.role = relations.role_named(role)[0]
            if scope == "file":
                citation.owner = 0
                self.file_scoped.append(citation)
            elif scope == "class":
                self.class_scoped.append(citation)
            elif scope == "range_start" and not self._skipping:
                self._open_ranges[name[0]] = citation

    def _read_arrow(self, place: "_Comment", found: re.Match[str]) -> None:
        is_marker = "~" in found[2] or (found[3] and re.fullmatch(r"impl|\w?test", found[1]))
        if not is_marker:  # such as `items[node->next]` in commented-out code
            return
        citation = self._cite(place, found, Syntax.ARROW, found[1], group=2)
        if found[1] in _DOCUMENT_TYPES:
            citation.role = Role.RELATES
        if not found[3]:
            self._complain(citation.span, "This marker lacks its closing bracket.")
        elif "~" in found[2] and not citation.revision:
            citation.name = citation.name.rstrip("~")
            self._complain(citation.span, f"{found[2]} is not of the form type~name~revision.")

    def _read_keyword(self, place: "_Comment", found: re.Match[str]) -> None:
        for name in ids.names_in(found.string, *found.span("ids")):
            # JSDoc's `@implements Iterable` names a type, not an item.
            required = ids.is_numbered(name[0]) or "__" in name[0] or "-id" in found[1].lower()
            citation = self._cite(place, name, Syntax.KEYWORD, found[1], required=required)
            if "validates" in found[1].lower():
                citation.role = Role.VERIFIES

    def _read_kiro(self, place: "_Comment", found: re.Match[str]) -> None:
        above = bisect_left(self._features, (found.start(),))
        for name, at in criteria.listed(found.string, found.end()):
            citation = Citation(
                name=name,
                span=place.span(at.start, at.end),
                owner=place.owner,
                syntax=Syntax.KEYWORD,
                role=Role.VERIFIES if found[1] == "Validates: " else Role.IMPLEMENTS,
                required=bool(found[1]),
                within=self._features[max(above - 1, 0)][1],
                keyword=f"{found[1] or ''}Requirements".lstrip("_"),
            )
            self.citations.append(citation)

    def _cite(
        self,
        place: "_Comment",
        found: re.Match[str],
        syntax: Syntax,
        keyword: str,
        *,
        required: bool = True,
        group: int = 0,
    ) -> Citation:
        name, revision = ids.split_revision(found[group])
        citation = Citation(
            name=name,
            revision=revision,
            span=place.span(*found.span(group)),
            owner=place.owner,
            syntax=syntax,
            role=_role(keyword),
            required=required,
            within=ids.scope_before(found.string, found.start(group)),
            keyword=keyword,
        )
        if not self._skipping:
            self.citations.append(citation)
        return citation

    def _complain(self, span: Span, message: str) -> None:
        if not self._skipping:
            self.problems.append(Problem("incomplete-marker", message, span))


def _judge(citations: list[Citation], lines: list[Line], first_line: int) -> None:
    bare: dict[int, list[Citation]] = {}
    for citation in citations:
        if citation.syntax is Syntax.PLAIN:
            bare.setdefault(citation.span.line - first_line, []).append(citation)
    stated = {id(citation): how for citation, how in statements.statements(lines, bare)}
    for citation in citations:
        line = lines[citation.span.line - first_line]
        is_bare, how = citation.syntax is Syntax.PLAIN, stated.get(id(citation))
        if how:
            citation.keyword, citation.role = how.verb, _role(how.verb)
            citation.is_partial = how.is_partial
        lead, tail = _around(citation.span, line)
        is_meant = _is_meant(citation.span, line, allow_dead=True)
        if (is_bare and not how) or not is_meant:
            _demote(citation, is_denied=not is_meant or statements.is_negative(lead, tail))
        elif _IN_A_SENTENCE.match(tail) and lead.count(" ") > 1 and not ids.is_id(citation.name):
            citation.required = False  # prose about the syntax itself
        elif line.passage is Passage.COMMENTED_OUT:
            citation.inactive, citation.required = "it is commented out", False


def _is_meant(span: Span, line: Line, *, allow_dead: bool = False) -> bool:
    """Not if it is an example, is still to do, or is denied."""
    lead, tail = _around(span, line)
    if line.passage is Passage.EXAMPLE or (line.passage is not Passage.PROSE and not allow_dead):
        return False
    is_unfinished = line.unfinished_from is not None and line.unfinished_from <= span.start
    # A finished sentence ends the TODO that shares its line with a marker.
    if is_unfinished and ". " not in lead[max(0, (line.unfinished_from or 0) - line.column) :]:
        return False
    is_quoted = bool(_QUOTED_MARKER.search(lead[-200:])) and line.passage is Passage.PROSE
    return not (is_quoted or statements.is_quoted_as_an_example(lead) or _TAKEN_BACK.match(tail))


def _around(span: Span, line: Line) -> tuple[str, str]:
    return line.text[: max(0, span.start - line.column)], line.text[span.end - line.column :]


def _demote(citation: Citation, *, is_denied: bool) -> None:
    citation.role, citation.required = Role.MENTIONS, False
    citation.inactive = "the comment speaks against it" if is_denied else ""


def _role(keyword: str) -> Role:
    return Role.VERIFIES if _VERIFYING.search(keyword) else Role.IMPLEMENTS


@dataclass
class _Comment:
    text: str
    line: int
    column: int
    owner: int
    _counted: int = 0
    _lines_before: int = 0

    def span(self, start: int, end: int) -> Span:
        if start < self._counted:
            self._counted = self._lines_before = 0
        self._lines_before += self.text.count("\n", self._counted, start)
        self._counted = start
        column = start - self.text.rfind("\n", 0, start) - 1
        column += 0 if self._lines_before else self.column
        return Span(self.line + self._lines_before, column, column + end - start)

    def take(
        self, marker: re.Pattern[str], read: Callable[["_Comment", re.Match[str]], None]
    ) -> None:
        """Reads markers and blanks them, or their ids would be cited again as bare words."""

        def blanked(found: re.Match[str]) -> str:
            read(self, found)
            return re.sub(r"[^\n]", " ", found[0])

        self.text = marker.sub(blanked, self.text)
