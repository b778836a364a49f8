"""What the markers of one file add up to, and the comment that is being read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from reqlens.model import Citation, CodeId, Problem, Span, Syntax
from reqlens.sources import ids
from reqlens.sources.code.judging import role_of


@dataclass
class Findings:
    citations: list[Citation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    code_ids: list[CodeId] = field(default_factory=list)
    class_scoped: list[Citation] = field(default_factory=list)
    file_scoped: list[Citation] = field(default_factory=list)
    open_ranges: dict[str, Citation] = field(default_factory=dict)
    is_skipping: bool = False
    """The file has asked that markers be ignored from here on."""
    ignoring_from: Span | None = None
    features: list[tuple[int, str]] = field(default_factory=lambda: [(0, "")])
    """Those that the comment names, each with its offset; else the last one named before it."""


@dataclass
class Comment:
    text: str
    line: int
    column: int
    owner: int
    found: Findings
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

    def take(self, marker: re.Pattern[str], read: Callable[[Comment, re.Match[str]], None]) -> None:
        """Reads markers and blanks them, or their ids would be cited again as bare words."""

        def blanked(found: re.Match[str]) -> str:
            read(self, found)
            return re.sub(r"[^\n]", " ", found[0])

        self.text = marker.sub(blanked, self.text)

    def cite(
        self, at: tuple[int, int], syntax: Syntax, keyword: str, *, required: bool = True
    ) -> Citation:
        name, revision = ids.split_revision(self.text[slice(*at)])
        citation = Citation(
            name=name,
            revision=revision,
            span=self.span(*at),
            owner=self.owner,
            syntax=syntax,
            role=role_of(keyword),
            required=required,
            within=ids.scope_before(self.text, at[0]),
            keyword=keyword,
        )
        if not self.found.is_skipping:
            self.found.citations.append(citation)
        return citation

    def define(
        self, name: str, at: tuple[int, int], stands_for: str = "", needs: tuple[str, ...] = ()
    ) -> None:
        if not self.found.is_skipping:
            self.found.code_ids.append(CodeId(name, self.span(*at), self.owner, stands_for, needs))

    def complain(self, span: Span, message: str) -> None:
        if not self.found.is_skipping:
            self.found.problems.append(Problem("incomplete-marker", message, span))
