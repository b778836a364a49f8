"""What the editor features return. Lines start at 0, and columns count code points."""

from dataclasses import dataclass, field
from enum import StrEnum

from reqlens.edits.buffer import Edit
from reqlens.model import Span


class Verb(StrEnum):
    """The server's commands."""

    STATUS = "reqlens.status"
    LINKS = "reqlens.links"
    NEXT = "reqlens.next"
    ACCEPT = "reqlens.accept"
    REJECT = "reqlens.reject"
    DECIDE = "reqlens.decide"
    CANDIDATES = "reqlens.candidates"
    UNDO = "reqlens.undo"
    REPOINT = "reqlens.repoint"
    OPEN = "reqlens.open"
    SHOW = "reqlens.show"
    START_LINK = "reqlens.startLink"
    ADD_TAGS = "reqlens.addTags"
    DISMISS_TAGS = "reqlens.dismissTags"
    PARTNERS = "reqlens.partners"
    OVERVIEW = "reqlens.overview"
    QUESTION = "reqlens.question"


@dataclass(frozen=True)
class Command:
    title: str
    verb: Verb
    argument: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Lens:
    line: int
    command: Command


@dataclass(frozen=True)
class CodeAction:
    title: str
    command: Command | None = None
    edits: tuple[Edit, ...] = ()
    is_fix: bool = False


@dataclass(frozen=True)
class Completion:
    label: str
    text: str
    span: Span
    detail: str
    note: str = ""
    filter_text: str = ""


@dataclass(frozen=True)
class Place:
    path: str
    span: Span
