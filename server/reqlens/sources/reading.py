"""What a reader is given, and where it puts what it finds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from reqlens import limits
from reqlens.config import Group
from reqlens.model import (
    SPECIFYING,
    Artifact,
    Citation,
    Field,
    Kind,
    Problem,
    Role,
    Severity,
    Span,
    Syntax,
    line_span,
)
from reqlens.sources import ids, places, standing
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
    analyzer: Analyzer
    options: tuple[str, ...] = ()

    format: str = ""
    artifacts: list[Artifact] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    link_fields: list[Field] = field(default_factory=list)
    comments: list[tuple[int, int, int, int]] = field(default_factory=list)
    chapters: dict[int, str] = field(default_factory=dict)
    """By an item's number, the heading that it stands under."""
    skipped: str = ""
    defines: bytes = b""
    uses: bytes = b""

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

    def kind(self, name: str, by_columns: Kind | None = None, type_: str = "") -> Kind:
        """An item's kind: a test by its type; else by the configuration, its id or its path."""
        if standing.names_a_test(type_) and not (self.group and self.group.kind not in SPECIFYING):
            return Kind.TEST
        if self.group:
            return self.group.kind
        kind = ids.kind_of(name) or places.kind_of_folder(self.path) or by_columns
        return kind or places.kind_of_list(self.path) or Kind.REQUIREMENT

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
    words = " ".join(re.sub(r"[*`]", "", text[: 4 * _LONGEST_TITLE]).split())
    if len(words) <= _LONGEST_TITLE:
        return words
    return words[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
