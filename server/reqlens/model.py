"""What readers find in files. Lines and columns start at 0; columns count code points."""

import re
from enum import StrEnum

from msgspec import Struct

_LAYOUT = re.compile(r"[\s*`…]+")
_OPENING = 1000


class Kind(StrEnum):
    """Ordered from the most abstract to the most concrete."""

    USE_CASE = "use-case"
    REQUIREMENT = "requirement"
    WORK_ITEM = "work-item"
    CODE = "code"
    TEST = "test"
    STUB = "stub"
    """Stands in for code while other code is tested, and so is neither."""


SPECIFYING = frozenset({Kind.USE_CASE, Kind.REQUIREMENT})


class Shape(StrEnum):
    ITEM = "item"
    FILE = "file"
    CLASS = "class"
    FUNCTION = "function"


class UnitKind(StrEnum):
    """What a piece of code is there for."""

    FUNCTION = "function"
    TEST_CASE = "test-case"
    HELPER = "helper"
    """A function among tests that sets them up, registers them or serves them."""
    CLASS = "class"
    RECORD = "record"
    """A type or file that defines no function."""


class Naming(StrEnum):
    """Where an artifact's name comes from, which decides what a clash of names means."""

    GLOBAL = "global"  # the format promises one id per project
    FREE = "free"  # typed by hand; numbering may restart in each feature folder
    DERIVED = "derived"  # taken from a file name or a title; a clash is nobody's fault


class Role(StrEnum):
    """What the citing artifact does for the cited one."""

    IMPLEMENTS = "implements"
    VERIFIES = "verifies"
    REFINES = "refines"
    SUPERSEDES = "supersedes"
    RELATES = "relates"
    MENTIONS = "mentions"
    """Its id is in a comment that states no link."""


class Syntax(StrEnum):
    """How a citation is written."""

    PLAIN = "plain"  # an id in a comment
    RELATION = "relation"  # @relation(ID, scope=function)
    ARROW = "arrow"  # [impl->ID~1]
    KEYWORD = "keyword"  # @implements ID
    BRACKET = "bracket"  # r[impl ID+1]
    QUOTE = "quote"  # //= spec.md#section, and below it //# its words
    FIELD = "field"  # an id in an item's link field
    PATH = "path"  # a file named by an item
    NESTING = "nesting"  # not written: the item is a part of the other


class ListStyle(StrEnum):
    """How a field writes several values."""

    YAML_INLINE = "yaml-inline"
    YAML_BLOCK = "yaml-block"
    YAML_STRING = "yaml-string"
    COMMAS = "commas"
    AT_SIGNS = "at-signs"


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"


class Record(Struct, array_like=True, gc=False):
    """Plain data that is cached between runs. Nobody changes one once its reader has returned."""


class Span(Record):
    line: int
    start: int
    end: int

    def holds(self, line: int, column: int) -> bool:
        return line == self.line and self.start <= column <= self.end


class Tag(Record):
    name: str
    span: Span


class Field(Record):
    """A place where people type a list. Its value starts at `column` of `line`."""

    line: int
    column: int
    last_line: int
    style: ListStyle
    key: str = ""


class Artifact(Record, kw_only=True):
    name: str
    """The project's own id, or a code unit's qualified name."""
    kind: Kind = Kind.REQUIREMENT
    rule: str = ""
    """The rule that gave it that kind."""
    title: str
    text: str
    fields: tuple[tuple[str, str], ...] = ()
    """The names and values of what else it says. Bookkeeping, such as its owner, is left out."""
    bookkeeping: tuple[tuple[str, str], ...] = ()
    """Its priority and owner, which reports show."""
    span: Span
    """Where the name stands."""
    first_line: int
    last_line: int
    id: str = ""
    """Unique in the workspace once the catalog has seen the artifact."""
    path: str = ""
    shape: Shape = Shape.ITEM
    naming: Naming = Naming.FREE
    may_restate: bool = False
    """Its form or place is also used to discuss or copy items, so it gives way to a namesake."""
    scope: str = ""
    """The feature or folder within which the name is unique, for formats that number afresh."""
    alias: str = ""
    """A second name by which it can be cited."""
    revision: str = ""
    stamp: str = ""
    """The format's own fingerprint of it, which citations may quote."""
    status: str = ""
    type: str = ""
    """As the project calls it, such as `dsn` or `Test Case`."""
    needs: tuple[str, ...] = ()
    """The types that must each cover it."""
    inactive: str = ""
    """Why it needs no coverage and gives none: `it is skipped`, `its status is rejected`."""
    constants: tuple[tuple[int, int], ...] = ()
    """The first and last line of each constant of its file that it names."""
    created: str = ""
    tags: tuple[Tag, ...] = ()
    tag_field: Field | None = None
    fingerprint: str = ""
    """Changes with what it says, not with layout, comments or a code unit's own name."""
    terms: bytes = b""
    title_terms: bytes = b""
    chapter: str = ""
    """The heading that an item stands under."""
    unit_kind: UnitKind | None = None
    branches: int = 0
    """How many conditions and loops its code has."""
    identifiers: bytes = b""
    """Hashes of the whole names and numbers in its code, from which calls are inferred."""

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def label(self) -> str:
        """What people call it: an item's id, or the name of a code unit."""
        return self.id if self.shape is Shape.ITEM else self.name

    @property
    def caption(self) -> str:
        return self.label if self.title in ("", self.name) else f"{self.label} {self.title}"

    @property
    def opens_with_title(self) -> bool:
        """The title need not be shown too. One that was made from the text lacks its markup."""
        opening, title = (_LAYOUT.sub("", t) for t in (self.text[:_OPENING], self.title))
        return opening.startswith(title)

    @property
    def version(self) -> str:
        """What an answer names, to say which text its user saw."""
        return self.fingerprint + self.revision

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line + 1}"

    def encloses(self, other: Artifact) -> bool:
        """Whether it is the other, of the same file, or a class or the file around that."""
        if self.shape is Shape.CLASS and other.shape is not Shape.FILE:
            return self.first_line <= other.first_line and other.last_line <= self.last_line
        return self.shape is Shape.FILE or self.id == other.id


class Citation(Record, kw_only=True):
    name: str
    span: Span
    owner: int
    """The index of the citing artifact in its file."""
    syntax: Syntax
    role: Role
    required: bool
    """Whether naming nothing is a fault. Otherwise the word was only a possible id."""
    is_reversed: bool = False
    """The cited artifact plays the role for the citing one, as in `verified by`."""
    is_partial: bool = False
    inactive: str = ""
    """Why it is no evidence, though its owner may be."""
    prototype: str = ""
    """It stands on the declaration of this function, and belongs to the definition."""
    revision: str = ""
    stamp: str = ""
    within: str = ""
    """Narrows the target: the feature of a scoped id, or a symbol in a cited file."""
    keyword: str = ""
    """The marker's own word, such as `utest` or `@implements`, so that new ones can match it."""
    quote: str = ""
    lines: tuple[int, int] | None = None
    """The first and the last that it means of a cited file."""


class CodeId(Record):
    """An id that a comment gives to its code, so that items and other markers can cite that."""

    name: str
    span: Span
    owner: int
    stands_for: str = ""
    """The item that it passes coverage on to."""
    needs: tuple[str, ...] = ()


class Passage(Record):
    """A section of a specification that code may quote."""

    text: str
    """Without any white space."""
    sentences: list[tuple[str, int, int]]
    """The name and the extent of each that states a requirement."""


class Problem(Record):
    code: str
    message: str
    span: Span
    severity: Severity = Severity.ERROR
    unless: str = ""
    """It is none if the workspace has an item of this id, or items from this file or its twin."""
    cause: str = ""
    """What to say in place of many that share it."""


class SourceFile(Record, kw_only=True):
    """All that one file holds."""

    path: str
    format: str = ""
    group: str = ""
    """The name of the `[[artifacts]]` entry that included it."""
    artifacts: tuple[Artifact, ...] = ()
    clauses: tuple[Artifact, ...] = ()
    """The numbered parts of its items, or the requirements in its passages. They become
    artifacts once they are cited."""
    passages: dict[str, Passage] = {}
    code_ids: tuple[CodeId, ...] = ()
    sole_kind: Kind | None = None
    """Set if all its artifacts have one kind, which spares a look at each after every save."""
    citations: tuple[Citation, ...] = ()
    problems: tuple[Problem, ...] = ()
    link_fields: tuple[Field, ...] = ()
    comments: tuple[tuple[int, int, int, int], ...] = ()
    """First line and column, then last line and column, of each comment and docstring."""
    skipped: str = ""
    """Why it holds no artifacts."""
    digest: str = ""
    blob: str = ""
    """The name that git would give a file with this content."""
    language: str = ""
    """The language in which its terms were stemmed. Empty if they were not counted."""
    vote: str = ""
    """The language that its prose seems to be in."""
    defines: bytes = b""
    """Hashes of the names that it defines for other files."""
    prototypes: dict[str, bytes] = {}
    """By a declared function's name, the terms of the comment on that declaration."""

    def of_kind(self, kind: Kind) -> tuple[Artifact, ...]:
        if self.sole_kind:
            return self.artifacts if self.sole_kind is kind else ()
        return tuple(artifact for artifact in self.artifacts if artifact.kind is kind)

    def artifact_at(self, line: int) -> Artifact | None:
        """The innermost artifact that spans the line."""
        around = (a for a in reversed(self.artifacts) if a.first_line <= line <= a.last_line)
        return min(around, key=lambda a: a.last_line - a.first_line, default=None)


def line_span(line: int) -> Span:
    return Span(line, 0, 0)
