"""What a fault is, and the rules of the gate."""

from dataclasses import dataclass

from reqlens.model import Artifact, Severity, Span
from reqlens.trace.declared import Unresolved
from reqlens.trace.link import Link
from reqlens.trace.placed import Placed


@dataclass(frozen=True)
class Rule:
    fault: str
    cure: str


RULES = {
    "stale": Rule(
        "An end of the link has changed, and nobody has confirmed the link since.",
        "`reqlens review` shows what changed; `reqlens accept A B` confirms a stale link.",
    ),
    "disputed": Rule(
        "Two decisions disagree and neither replaces the other.",
        "`reqlens accept A B` or `reqlens reject A B` settles a dispute.",
    ),
    "dangling": Rule(
        "An accepted link leads to an artifact that has gone.",
        "`reqlens repoint OLD NEW` moves a dangling link; `--drop` drops it.",
    ),
    "duplicate-id": Rule("Two items have one id.", "Give one of them another id."),
    "broken-marker": Rule(
        "A marker or link field names no item, or several.",
        "Correct the id, or list its prefix under `external` in reqlens.toml.",
    ),
    "incomplete-marker": Rule("A marker is not written out in full.", "Complete it."),
    "unreadable": Rule(
        "A file could not be read, so items, links or decisions may be missing.",
        "Mend the file, or list it under `exclude` in reqlens.toml.",
    ),
    "unread": Rule(
        "Something looks like a specification, an item or a marker, and was not read.",
        "Mend it, or list the file under `exclude` in reqlens.toml.",
    ),
    "malformed": Rule("A file has a flaw, but was read.", "Mend the file."),
    "uncommitted": Rule(
        "A decision or a requirement will not be committed as it was checked.",
        "Add it to git.",
    ),
    "unmet-need": Rule(
        "An item lacks something that its level needs, or that it lists under `Needs`.",
        "Cover the item with it, or take it off the list.",
    ),
    "not-implemented": Rule("A requirement has no current link to code.", "Link it to its code."),
    "not-tested": Rule("A requirement has no current link to a test.", "Link it to its tests."),
    "untraced": Rule("Code or a test serves no requirement.", "Link it to one, or remove it."),
    "test-failed": Rule("A test failed.", "Mend the code or the test, and run it again."),
    "results": Rule("The test results are missing, or older than the code.", "Run the tests."),
}


@dataclass(frozen=True)
class Fault:
    rule: str
    message: str
    path: str
    span: Span
    subject: str
    """What it is about, without line numbers, so that a baseline can recognise it."""
    severity: Severity = Severity.ERROR
    cause: Link | Placed | Unresolved | None = None
    in_common: str = ""
    """What to say, once, if many faults have this cause."""


def fault_at(
    artifact: Artifact, rule: str, message: str, subject: str, cause: Link | Placed | None = None
) -> Fault:
    return Fault(rule, message, artifact.path, artifact.span, subject, cause=cause)
