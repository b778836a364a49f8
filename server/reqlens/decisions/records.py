"""What a decision file holds. `files` says how it is laid out."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from reqlens.model import Kind, Shape

FORMAT = 2


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    REVIEWED = "reviewed"
    """A declared link was found right as its ends stood. It lapses with the marker."""
    DISMISSED = "dismissed"
    """A tag does not fit an item."""


class Origin(StrEnum):
    """Where an action came from."""

    REVIEW = "review"
    """A person decided, on one link or on many at once."""
    IMPORT = "import"
    """It was copied from a trace matrix that lists only links."""
    IMPORTED_ANSWERS = "imported-answers"
    """It was copied from a matrix that has rejections too."""


class Stored(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    pass


class Anchor(Stored, frozen=True, kw_only=True):
    """An artifact as it stood when it was decided on, with enough to find it again."""

    id: str
    name: str
    path: str
    kind: Kind
    shape: Shape
    fingerprint: str
    sketch: str
    twins: tuple[str, ...] = ()
    """Other artifacts that had the same fingerprint, and so must not be mistaken for it."""
    revision: str = ""
    text: tuple[str, ...] = ()
    """Only format 1 stored its first lines. They are never shown, and never written."""


class Decision(Stored, frozen=True, kw_only=True):
    verdict: Verdict
    source: Anchor
    target: Anchor | None = None
    tag: str = ""
    supersedes: tuple[str, ...] = ()
    proposed_by: str = ""
    """The agent whose proposal it confirms."""

    def __str__(self) -> str:
        other = self.target.id if self.target else f"the tag {self.tag}"
        return f"{self.verdict} {self.source.id} → {other}"


class Action(Stored, frozen=True, kw_only=True):
    """One file: what one click or command did. It is written whole, and undone whole."""

    format: int
    id: str
    author: str
    time: str
    origin: Origin
    decisions: tuple[Decision, ...] = ()
    undoes: str = ""


def time_after(earlier: Iterable[str]) -> str:
    """Now, or later if the clock was set back, so that the newest record sorts last."""
    now = datetime.now(UTC)
    with suppress(ValueError, OverflowError):
        latest = datetime.fromisoformat(max(earlier, default="")).astimezone(UTC)
        now = max(now, latest + timedelta(microseconds=1))
    return now.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
