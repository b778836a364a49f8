"""What the features return. Positions are the model's: lines from 0, columns in code points."""

from dataclasses import dataclass, field
from enum import StrEnum

from reqlens.model import Span


class Verb(StrEnum):
    """The server's commands."""

    STATUS = "reqlens.status"
    LINKS = "reqlens.links"
    NEXT = "reqlens.next"
    ACCEPT = "reqlens.accept"
    REJECT = "reqlens.reject"
    UNDO = "reqlens.undo"
    REPOINT = "reqlens.repoint"
    OPEN = "reqlens.open"
    FOLD = "reqlens.fold"
    REFRESH = "reqlens.refresh"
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
class Edit:
    """Replaces a stretch of one line. New line ends are `\\n`, whatever the file uses."""

    path: str
    span: Span
    text: str


@dataclass(frozen=True)
class Lens:
    line: int
    command: Command


@dataclass(frozen=True)
class Action:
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
