"""The gate's faults as the editor shows them, with what only an open file can tell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reqlens.edits.buffer import Buffer
from reqlens.model import Artifact, Severity, Tag
from reqlens.service.view import View
from reqlens.sources import ids
from reqlens.trace import omissions
from reqlens.trace.declared import Unresolved
from reqlens.trace.fault import Fault
from reqlens.trace.link import Link

_LIKELY = 0.2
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
    found = [_with_the_likeliest(view, fault) for fault in found]
    for _, tag, usual in rare_spellings(view, buffer):
        message = f"{tag.name} is usually written {usual}."
        found.append(Fault("twin-tag", message, file.path, tag.span, tag.name, Severity.HINT))
    return found


def at_both_ends(faults: Iterable[Fault]) -> Iterator[Fault]:
    """The gate names a stale link once. Whoever works on its code should see it there too."""
    for fault in faults:
        yield fault
        if isinstance(link := fault.cause, Link) and link.stale and fault.path != link.target.path:
            yield replace(fault, path=link.target.path, span=link.target.span)


def probably_meant(view: View, found: Unresolved) -> list[Artifact]:
    """The items that are spelled like an unknown id, and before them those that suit its code."""
    catalog, name = view.snapshot.catalog, found.citation.name
    owner = catalog.counterpart(found.owner) or found.owner
    likely = (x.partner(owner) for x in view.likely(owner, 2) if (x.probability or 0) >= _LIKELY)
    fitting = (item for item in likely if ids.family(item.name) == ids.family(name))
    alike = catalog.names.similar(found.citation, found.owner)
    return list({item.id: item for item in (*fitting, *alike)}.values())


def _with_the_likeliest(view: View, fault: Fault) -> Fault:
    said, asks, _ = fault.message.partition(omissions.DID_YOU_MEAN)
    meant = (
        probably_meant(view, fault.cause) if asks and isinstance(fault.cause, Unresolved) else []
    )
    return replace(fault, message=f"{said}{asks}{meant[0].name}?") if meant else fault


def rare_spellings(view: View, buffer: Buffer) -> Iterator[tuple[Artifact, Tag, str]]:
    if not view.taggers:
        return
    for item in buffer.file.artifacts:
        spellings = view.taggers.of(item.kind).history.spellings
        for tag in item.tags if item.tag_field else ():
            if (usual := spellings.commonest(tag.name)) != tag.name:
                yield item, tag, usual
