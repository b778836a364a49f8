"""What a reader is given, and where it puts what it finds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reqlens import limits
from reqlens.config import Group
from reqlens.model import (
    Artifact,
    Citation,
    CodeId,
    Field,
    Passage,
    Problem,
    Role,
    Severity,
    Span,
    Syntax,
    line_span,
)
from reqlens.sources import ids, rules
from reqlens.text.decoding import decode
from reqlens.text.words import Analyzer

_LONGEST_TITLE = 80


class Unreadable(Exception):
    """Nothing in the file can be used. The message gives the cause."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


@dataclass
class Reading:
    path: str
    content: bytes | str
    """Bytes from the disk, or the text of an editor's buffer."""
    group: Group | None
    """The `[[artifacts]]` entry that included the file, if the workspace has any."""
    analyzer: Analyzer | None
    """None if its words need not be counted."""
    options: tuple[str, ...] = ()
    id_pattern: str = ""
    """How the configuration says that ids are written."""

    format: str = ""
    artifacts: list[Artifact] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    code_ids: list[CodeId] = field(default_factory=list)
    passages: dict[str, Passage] = field(default_factory=dict)
    clauses: list[Artifact] = field(default_factory=list)
    own_lines: list[str] = field(default_factory=list)
    """A document's lines without its examples, to be searched for what was not read."""
    link_fields: list[Field] = field(default_factory=list)
    comments: list[tuple[int, int, int, int]] = field(default_factory=list)
    chapters: dict[int | str, str] = field(default_factory=dict)
    """By an item's number or a clause's name, the heading that it stands under."""
    skipped: str = ""
    defines: bytes = b""
    prototypes: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def data(self) -> bytes:
        return (
            self.content
            if isinstance(self.content, bytes)
            else self.content.encode(errors="replace")
        )

    @cached_property
    def text(self) -> str:
        text = self.content if isinstance(self.content, str) else decode(self.content)
        if text.count("\0", 0, 4096) > 3:  # exports and pasted logs hold a stray one
            raise Unreadable("it is binary, or UTF-16 without a byte-order mark")
        return text.replace("\0", " ")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def typed_lines(self) -> list[str]:
        """The lines to look for syntax in. Cutting huge ones short bounds every pattern's time."""
        limit = limits.LINE_CHARACTERS
        return [line[:limit].replace("\N{NO-BREAK SPACE}", " ") for line in self.lines]

    @property
    def whole_file(self) -> bool:
        return self.group is not None and self.group.unit == "file"

    @property
    def id_form(self) -> re.Pattern[str]:
        return re.compile(self.id_pattern or ids.NUMBERED)

    def candidate(self, name: str, **signs: Any) -> rules.Candidate:
        return rules.Candidate(path=self.path, name=name, group=self.group, **signs)

    def likely_ids(self, names: Sequence[str], form: rules.Form) -> set[str]:
        """Leaves out words that only look like ids, such as `Step1` or a lone `GPT-4`."""
        families: dict[str, set[str]] = {}
        for name in names:
            families.setdefault(ids.family(name), set()).add(name)
        form = rules.Form.DECLARED if self.id_pattern else form
        each = (self.candidate(n, form=form, family=families[ids.family(n)]) for n in names)
        return {candidate.name for candidate in each if rules.decide(candidate)[0]}

    def add_item(self, item: Artifact, candidate: rules.Candidate | None = None) -> int:
        """Gives it its kind, and adds it."""
        kind, item.rule = rules.decide(candidate or self.candidate(item.name, type=item.type))
        item.kind = kind or item.kind
        return self.add(item)

    def add(self, artifact: Artifact) -> int:
        """Returns the number by which citations name it as their owner."""
        self.artifacts.append(artifact)
        return len(self.artifacts) - 1

    def cite(
        self,
        owner: int,
        name: str,
        span: Span,
        role: Role,
        is_reversed: bool = False,
        *,
        required: bool,
    ) -> None:
        """Records an id from one of an item's link fields."""
        name, revision = ids.split_revision(name)
        self.citations.append(
            Citation(
                name=name,
                revision=revision,
                span=span,
                owner=owner,
                syntax=Syntax.FIELD,
                role=role,
                is_reversed=is_reversed,
                required=required,
            )
        )

    def nest(self, owner: int, parent: str) -> None:
        """Records that an item is a part of another by where it stands."""
        self.citations.append(part_of(parent, owner, self.artifacts[owner].span))

    def cite_file(
        self,
        owner: int,
        path: str,
        span: Span,
        *,
        required: bool,
        symbol: str = "",
        role: Role = Role.IMPLEMENTS,
    ) -> None:
        self.citations.append(
            Citation(
                name=path.replace("\\", "/").removeprefix("./"),
                within=symbol,
                span=span,
                owner=owner,
                syntax=Syntax.PATH,
                role=role,
                is_reversed=True,
                required=required,
            )
        )

    def warn(self, line: int, message: str) -> None:
        """Reports a flaw that did not stop the reader."""
        self.problems.append(Problem("malformed", message, line_span(line), Severity.WARNING))

    def miss(self, span: Span, message: str, *, unless: str = "", cause: str = "") -> None:
        """Reports what looks like a specification, an item or a marker, and was not read."""
        self.problems.append(Problem("unread", message, span, Severity.WARNING, unless, cause))

    def miss_the_rest(self, line: int) -> None:
        self.miss(
            line_span(line), "This block is never closed, so the rest of the file was not read."
        )

    def fail(self, line: int, message: str) -> None:
        """Reports a flaw that may have cost an item or a link."""
        self.problems.append(Problem("unreadable", message, line_span(line)))


def part_of(parent: str, owner: int, span: Span) -> Citation:
    return Citation(
        name=parent, span=span, owner=owner, syntax=Syntax.NESTING, role=Role.REFINES, required=True
    )


def joined(lines: Iterable[str]) -> str:
    return "\n".join(lines).strip()


def opening_words(text: str) -> str:
    """A stand-in title for an item that has none."""
    words = " ".join(re.sub(r"\*\*\]\*\*|[*`]", "", text[: 4 * _LONGEST_TITLE]).split())
    if len(words) <= _LONGEST_TITLE:
        return words
    return words[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
