"""Citations in comments.

Any known id in a comment is a link, so every word that could be one is recorded. The named
syntaxes add only what a bare id cannot say: scope, role, revision, and that the id must exist.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from reqlens.model import Citation, Problem, Role, Span, Syntax
from reqlens.sources import criteria, ids

_RELATION = re.compile(r"(?<![\"`'])@relation[({]([^(){}]{0,2000})([)}])?")
_ARROW = re.compile(r"\[(\w+)(?:~[\w.-]*~\d+)? ?-> ?(\w[\w.~-]*)(?: ?>>[\w, ]+)?(\])?")
_KEYWORD = re.compile(
    r"([@\\](?:implements|satisfies|verifies|validates|covers|requirement|req|trace|need-ids:?)"
    r"|(?<![\w-])(?:req-id|lobster-trace):)[ \t]+(?P<ids>[\w.~/-]+(?:, *[\w.~/-]+)*)",
    re.IGNORECASE,
)
_PROPERTY = re.compile(r'RecordProperty\(\s*"(\w*Verifies)",\s*"(?P<ids>[^"]*)"')
_OPTION = re.compile(r"(\w+) *= *(\w*)")
_SCOPES = ("file", "class", "function", "line", "range_start", "range_end")
_VERB = re.compile(r"\b(verifies|validates):? $", re.IGNORECASE)
_UNFINISHED = re.compile(r"\W*?(?:TODO\b|FIXME\b|[@\\]todo\b|(?i:todo|fixme)[:(])")
_VERIFYING = re.compile(r"test|verif|validat", re.IGNORECASE)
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
    _open_ranges: dict[str, Citation] = field(default_factory=dict)
    _skipping: bool = False
    _features: list[tuple[int, str]] = field(default_factory=lambda: [(0, "")])
    """Those that the comment names, each with its offset; else the last one named before it."""

    def read(self, comment: str, line: int, column: int, owner: int) -> None:
        named = [(found.start(), found[1]) for found in criteria.FEATURE.finditer(comment)]
        self._features = named or self._features[-1:]
        place = _Comment(comment, line, column, owner)
        earlier = len(self.citations)
        if _SIGN_OF_A_MARKER.search(comment.lower()):
            place.take(_RELATION, self._read_relation)
            place.take(_ARROW, self._read_arrow)
            place.take(_KEYWORD, self._read_keyword)
            place.take(criteria.LABEL_IN_COMMENT, self._read_kiro)
        for found in ids.COMPOUND.finditer(place.text):
            if ids.could_be_cited(found[0]):
                verb = _VERB.search(place.text, max(0, found.start() - 12), found.start())
                self._cite(place, found, Syntax.PLAIN, verb[1] if verb else "", required=False)
        if self.citations[earlier:]:
            _demote_unfinished(self.citations[earlier:], comment.split("\n"), line)

    def read_test_properties(self, text: str) -> Iterator[Citation]:
        """GoogleTest's `RecordProperty("Verifies", …)` is code. The caller sets each owner."""
        place = _Comment(text, 0, 0, 0)
        for found in _PROPERTY.finditer(text) if "RecordProperty" in text else ():
            for name in ids.TOKEN.finditer(text, *found.span("ids")):
                if ids.could_be_cited(name[0]):
                    yield self._cite(place, name, Syntax.PLAIN, found[1], required=False)

    def finish(self) -> None:
        for name, citation in self._open_ranges.items():
            self._complain(
                citation.span, f"The range of {name} is never closed by scope=range_end."
            )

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
            if scope == "file":
                citation.owner = 0
            elif scope == "class":
                self.class_scoped.append(citation)
            elif scope == "range_start" and not self._skipping:
                self._open_ranges[name[0]] = citation

    def _read_arrow(self, place: "_Comment", found: re.Match[str]) -> None:
        is_marker = "~" in found[2] or (found[3] and re.fullmatch(r"impl|\w?test", found[1]))
        if not is_marker:  # such as `items[node->next]` in commented-out code
            return
        citation = self._cite(place, found, Syntax.ARROW, found[1], group=2)
        if not found[3]:
            self._complain(citation.span, "This marker lacks its closing bracket.")
        elif "~" in found[2] and not citation.revision:
            citation.name = citation.name.rstrip("~")
            self._complain(citation.span, f"{found[2]} is not of the form type~name~revision.")

    def _read_keyword(self, place: "_Comment", found: re.Match[str]) -> None:
        for name in ids.names_in(found.string, *found.span("ids")):
            # JSDoc's `@implements Iterable` names a type, not an item.
            required = ids.is_numbered(name[0]) or "__" in name[0] or "-id" in found[1].lower()
            self._cite(place, name, Syntax.KEYWORD, found[1], required=required)

    def _read_kiro(self, place: "_Comment", found: re.Match[str]) -> None:
        above = bisect_left(self._features, (found.start(),))
        for name, at in criteria.listed(found.string, found.end()):
            citation = Citation(
                name=name,
                span=place.span(at.start, at.end),
                owner=place.owner,
                syntax=Syntax.KEYWORD,
                role=_role(found[1] or ""),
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


def _demote_unfinished(citations: list[Citation], lines: list[str], first_line: int) -> None:
    """`TODO: REQ-4` says that the code does not meet it yet. A named marker is taken as written."""
    for citation in citations:
        is_named = citation.syntax is not Syntax.PLAIN and citation.required
        if not is_named and _UNFINISHED.match(lines[citation.span.line - first_line], 0, 200):
            citation.role = Role.RELATES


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
