"""Citations in comments and in the labels of tests.

Every word that could be an id is recorded. Whether a bare one states a link is for `judging` to
say. The named syntaxes always do, and add scope, role, revision, and that the id must exist.
"""

import re

from reqlens.model import Citation, Problem, Syntax
from reqlens.sources import criteria, ids
from reqlens.sources.code import comments, judging, statements, syntaxes
from reqlens.sources.code.findings import Comment, Findings
from reqlens.sources.reading import Reading

_MARK = re.compile(r"(?<=[@.])mark\.")


class Markers:
    """Collects the citations in one file's comments, which must be given in order."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self.found = reading, Findings()
        self._words = ids.tokens(reading.id_pattern, ids.COMPOUND)

    def read_comments(self, text: str, line: int, column: int, owner: int) -> list[Citation]:
        """Takes a run of comments with only space between them."""
        problems, code_ids = self.found.problems, self.found.code_ids
        flawless, defined = len(problems), len(code_ids)
        found = self._citations_in(Comment(text, line, column, owner, self.found))
        if found or problems[flawless:] or code_ids[defined:]:
            lines = comments.lines_of(text, column)
            problems[flawless:] = [
                p
                for p in problems[flawless:]
                if judging.is_meant(p.span, lines[p.span.line - line])
            ]
            code_ids[defined:] = [
                c for c in code_ids[defined:] if judging.is_meant(c.span, lines[c.span.line - line])
            ]
            judging.judge(found, lines, line)
        return found

    def read_label(self, text: str, line: int, column: int, owner: int, key: str) -> list[Citation]:
        """Takes a test's annotation, tag or title. `key` is the name that it is filed under."""
        label = Comment(_MARK.sub("     ", text), line, column, owner, self.found)
        found, lines = (
            self._citations_in(label, is_keyed=bool(key)),
            (" " * column + text).split("\n"),
        )
        for citation in (citation for citation in found if citation.syntax is Syntax.PLAIN):
            citation.keyword, citation.role = key, judging.role_of(key)
            citation.is_partial = "partial" in key.lower()
            citation.required = (
                bool(key) and ids.is_id(citation.name) and citation.name[0].isupper()
            )
            if statements.is_denied(lines[citation.span.line - line][citation.span.end :]):
                judging.demote(citation, is_denied=True)
        return found

    def finish(self) -> None:
        """Hands what was found to the reading."""
        reading, found = self._reading, self.found
        for name, citation in found.open_ranges.items():
            if citation.required and not found.is_skipping:
                message = f"The range of {name} is never closed by scope=range_end."
                found.problems.append(Problem("incomplete-marker", message, citation.span))
        if found.ignoring_from:
            reading.miss(found.ignoring_from, "This is never ended, so no later marker was read.")
        reading.citations += found.citations
        reading.problems += found.problems
        reading.code_ids += found.code_ids

    def _citations_in(self, comment: Comment, *, is_keyed: bool = False) -> list[Citation]:
        named = [(found.start(), found[1]) for found in criteria.FEATURE.finditer(comment.text)]
        self.found.features = named or self.found.features[-1:]
        earlier = len(self.found.citations)
        for syntax in syntaxes.likely_in(comment.text):
            comment.take(syntax.pattern, syntax.read)
        text = ids.set_apart(comment.text)
        for word in self._words.finditer(text):
            is_scoped = word[0].isdecimal() and ids.scope_before(text, word.start()).isupper()
            if (
                word.lastgroup
                or is_scoped
                or ids.could_be_cited(word[0])
                or (is_keyed and "." in word[0])
            ):
                comment.cite(word.span(), Syntax.PLAIN, "", required=False)
        return self.found.citations[earlier:]
