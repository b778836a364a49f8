"""The gate's faults as the editor shows them, with what only an open file can tell."""

from collections.abc import Iterator, Sequence

from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Severity, Tag
from reqlens.service.view import View
from reqlens.trace import omissions
from reqlens.trace.fault import Fault

_FROM_THE_TEXT = frozenset(
    {"broken-marker", "incomplete-marker", "malformed", "unreadable", "unread"}
)


def for_buffer(view: View, buffer: Buffer, indexed: Sequence[Fault]) -> list[Fault]:
    """`indexed` are the file's faults as the index has it, which may be older than the buffer."""
    snapshot, file = view.snapshot, buffer.file
    found = list(indexed)
    if file is not snapshot.catalog.files.get(file.path) and file.format:
        found = [fault for fault in indexed if fault.rule not in _FROM_THE_TEXT]
        found += omissions.in_file(
            snapshot, file, snapshot.contents.declared.resolve(file).unresolved
        )
    for _, tag, usual in rare_spellings(view, buffer):
        message = f"{tag.name} is usually written {usual}."
        found.append(Fault("twin-tag", message, file.path, tag.span, tag.name, Severity.HINT))
    return found


def rare_spellings(view: View, buffer: Buffer) -> Iterator[tuple[Artifact, Tag, str]]:
    if not view.taggers:
        return
    for item in buffer.file.artifacts:
        spellings = view.taggers.of(item.kind).history.spellings
        for tag in item.tags if item.tag_field else ():
            if (usual := spellings.commonest(tag.name)) != tag.name:
                yield item, tag, usual
