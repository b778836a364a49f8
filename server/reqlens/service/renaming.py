"""Changes an item's id in its definition, in markers and in link fields."""

import re
from collections.abc import Callable, Iterator

from reqlens.edits import disk
from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.model import Artifact, Naming, Shape, SourceFile, Span, Syntax
from reqlens.sources import clauses, ids
from reqlens.trace.snapshot import Snapshot

Read = Callable[[str], Buffer]


def check_renamable(snapshot: Snapshot, item: Artifact) -> None:
    if item.shape is not Shape.ITEM:
        raise ReqlensError(f"{item.label} is code. Its links follow it when you rename it.")
    if item.rule == clauses.RULE or item.naming is Naming.DERIVED:
        raise ReqlensError(
            f"The id {item.name} comes from its place, title or file name. Change that."
        )
    # A decision finds a renamed item again by its text, so that must be the one that it recorded.
    placed = (p for link in snapshot.matrix.of(item) for p in snapshot.matrix.rulings_on(link.pair))
    anchors = (
        end
        for p in placed
        if not p.has_lapsed
        for end in (p.ruling.decision.source, p.ruling.decision.target)
    )
    if any(
        end and end.name == item.name and end.fingerprint != item.fingerprint for end in anchors
    ):
        raise ReqlensError(
            f"{item.name} has changed since its links were decided. "
            "Review them first, or they would be lost."
        )


def edits_for(snapshot: Snapshot, item: Artifact, new: str, read: Read) -> dict[str, list[Edit]]:
    """By path. Refuses unless every place can be changed, and reads as before afterwards."""
    check_renamable(snapshot, item)
    if not re.fullmatch(r"\w[\w.~/-]*", new):
        raise ReqlensError(f"{new!r} cannot be an id. Use letters, digits and - _ . ~")
    if taken := [other for other in snapshot.catalog.names.called(new) if other.id != item.id]:
        raise ReqlensError(f"{new} is taken, at {taken[0].location}.")
    declared, edits = snapshot.contents.declared, {}
    citing = (d for d in (*declared.declarations, *declared.mentions) if _is_about(d.cited, item))
    for path in dict.fromkeys([item.path, *(found.path for found in citing)]):
        if not snapshot.catalog.files[path].digest:
            raise ReqlensError(
                f"{item.name} stands in {path}, an export that reqlens does not edit."
            )
        buffer = read(path)
        spans = dict.fromkeys(_places(snapshot, item, buffer))
        edits[path] = [Edit(path, Span(*span), new) for span in spans]
        after = snapshot.contents.read(path, disk.edited(buffer.text, edits[path]))
        if not after or _outline(after, new) != _outline(buffer.file, item.name):
            raise ReqlensError(
                f"Nothing was renamed: with the id {new}, {path} would not read as it does now."
            )
    return edits


def _is_about(cited: Artifact, item: Artifact) -> bool:
    return item.id in (cited.id, clauses.whole_of(cited.id) * (cited.rule == clauses.RULE))


def _places(snapshot: Snapshot, item: Artifact, buffer: Buffer) -> Iterator[tuple[int, int, int]]:
    """In the buffer, which may be newer than the index."""
    file, resolved = buffer.file, snapshot.contents.declared.resolve(buffer.file)
    spans = [a.span for a in file.artifacts if snapshot.catalog.counterpart(a) is item]
    spans += [
        found.citation.span
        for found in (*resolved.declarations, *resolved.mentions)
        if _is_about(found.cited, item) and found.citation.syntax is not Syntax.NESTING
    ]
    name = re.compile(rf"(?<![^\W_]){re.escape(item.name)}(?![^\W_])", re.IGNORECASE)
    for span in spans:
        line = buffer.line(span.line)
        if not (found := name.search(line, span.start, span.end or len(line))):
            raise ReqlensError(
                f"Nothing was renamed: {file.path}:{span.line + 1} names {item.name} in another "
                "way. Write the id out there first."
            )
        yield span.line, *found.span()


def _outline(file: SourceFile, name: str) -> list[object]:
    """What a renaming must leave as it is."""
    own = name.casefold()

    def neutral(id_: str) -> str:
        id_ = id_.casefold()
        return id_.removeprefix(own) if own in (id_, clauses.whole_of(id_)) else id_

    items = (a for a in file.artifacts if a.shape is Shape.ITEM and a.rule != clauses.RULE)
    written = (c for c in file.citations if c.syntax is not Syntax.NESTING)
    return [
        *((neutral(item.name), item.kind, item.fingerprint) for item in items),
        *((neutral(c.name), c.role, c.owner) for c in written if ids.could_be_cited(c.name)),
    ]
