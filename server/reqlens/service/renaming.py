"""Changes an item's id in its definition, in markers, link fields, decisions and the baseline."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from reqlens.decisions import anchors, files
from reqlens.decisions.records import FORMAT, Action, Anchor
from reqlens.edits import disk
from reqlens.edits.buffer import Buffer, Edit
from reqlens.errors import ReqlensError
from reqlens.model import Artifact, Naming, Shape, SourceFile, Span, Syntax
from reqlens.sources import clauses, ids
from reqlens.text.decoding import decode
from reqlens.trace import baseline
from reqlens.trace.snapshot import Snapshot

type Read = Callable[[str], Buffer]
type Successors = dict[str, tuple[Artifact, Artifact]]
"""By id, each artifact that the edits change: as it is, and as it will be."""

_IN_A_URL = re.compile(r"://\S*$")


@dataclass
class Renaming:
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    """By path, the text that the edits were made for."""

    def rewrite(self, path: str, text: str, new_text: str) -> None:
        whole = Span(0, 0, len(text.rpartition("\n")[2]))
        self.edits[path], self.texts[path] = [Edit(path, whole, new_text, text.count("\n"))], text


def check_renamable(snapshot: Snapshot, item: Artifact) -> None:
    if item.shape is not Shape.ITEM:
        raise ReqlensError(f"{item.label} is code. Its links follow it when you rename it.")
    if item.rule == clauses.RULE or item.naming is Naming.DERIVED:
        raise _not_written(item)
    # Without its id, an item that has changed can no longer be compared with what it was.
    ends = (end for link in snapshot.matrix if link.stale for end in (link.source, link.target))
    if any(_is_about(end, item) for end in ends):
        raise ReqlensError(f"{item.name} has stale links. Review them first.")


def plan(
    snapshot: Snapshot, stored: Mapping[str, Action], item: Artifact, new: str, read: Read
) -> Renaming:
    """Refuses unless every place can be changed, and reads as before afterwards."""
    check_renamable(snapshot, item)
    if not re.fullmatch(r"\w[\w.~/-]*", new):
        raise ReqlensError(f"{new!r} cannot be an id. Use letters, digits and - _ . ~")
    if taken := [other for other in snapshot.catalog.names.called(new) if other.id != item.id]:
        raise ReqlensError(f"{new} is taken, at {taken[0].location}.")
    declared, planned = snapshot.contents.declared, Renaming()
    successors: Successors = {}
    citing = (d for d in (*declared.declarations, *declared.mentions) if _is_about(d.cited, item))
    for path in dict.fromkeys([item.path, *(found.path for found in citing)]):
        if not snapshot.catalog.files[path].digest:
            raise ReqlensError(f"{item.name} stands in {path}, an export that is never edited.")
        buffer = read(path)
        edits = [
            Edit(path, Span(*at), new) for at in dict.fromkeys(_places(snapshot, item, buffer))
        ]
        after = snapshot.contents.read(path, disk.edited(buffer.text, edits))
        if not after or _outline(after, item.name, new) != _outline(buffer.file, item.name, new):
            raise ReqlensError(
                f"Nothing was renamed: with {new}, {path} would not read as it does."
            )
        planned.edits[path], planned.texts[path] = edits, buffer.text
        successors |= _successors(snapshot, buffer.file, after)
    for path, action in stored.items():
        if (moved := _moved(action, snapshot, successors)) != action:
            if action.format < FORMAT:
                raise ReqlensError(f"{path} is of an old format. Run `reqlens upgrade` first.")
            planned.rewrite(path, _text_of(snapshot, path), files.encode(moved).decode())
    if (snapshot.contents.root / baseline.PATH).is_file():
        text = _text_of(snapshot, baseline.PATH)
        new_id = item.id.removesuffix(item.name) + new
        if (renamed := baseline.with_another_id(text, item.id, new_id)) != text:
            planned.rewrite(baseline.PATH, text, renamed)
    return planned


def _text_of(snapshot: Snapshot, path: str) -> str:
    return decode((snapshot.contents.root / path).read_bytes())


def _not_written(item: Artifact) -> ReqlensError:
    return ReqlensError(
        f"The id {item.name} comes from its place, title or file name. Change that."
    )


def _is_about(cited: Artifact, item: Artifact) -> bool:
    is_its_part = cited.rule == clauses.RULE and clauses.whole_of(cited.id) == item.id
    return cited.id == item.id or is_its_part


def _places(snapshot: Snapshot, item: Artifact, buffer: Buffer) -> Iterator[tuple[int, int, int]]:
    """In the buffer, which may be newer than the index."""
    file, resolved = buffer.file, snapshot.contents.declared.resolve(buffer.file)
    own = [a.span for a in file.artifacts if snapshot.catalog.counterpart(a) is item]
    cited = (
        found.citation.span
        for found in (*resolved.declarations, *resolved.mentions)
        if _is_about(found.cited, item) and found.citation.syntax is not Syntax.NESTING
    )
    name = re.compile(rf"(?<![^\W_]){re.escape(item.name)}(?![^\W_])", re.IGNORECASE)
    for span in (*own, *cited):
        line = buffer.line(span.line)
        if found := name.search(line, span.start, span.end or len(line)):
            if not _IN_A_URL.search(line, 0, found.start()):
                yield span.line, *found.span()
        elif span in own:
            raise _not_written(item)
        else:
            raise ReqlensError(
                f"Nothing was renamed: {file.path}:{span.line + 1} names {item.name} in another "
                "way. Write the id out there first."
            )


def _wholes(file: SourceFile) -> list[Artifact]:
    return [artifact for artifact in file.artifacts if artifact.rule != clauses.RULE]


def _outline(file: SourceFile, old: str, new: str) -> list[object]:
    """What a renaming must leave as it is."""

    def neutral(name: str) -> str:
        name = name.casefold()
        prefixes = (
            id_ for id_ in (old.casefold(), new.casefold()) if f"{name}.".startswith(f"{id_}.")
        )
        return name.removeprefix(max(prefixes, key=len, default=""))

    items = (artifact for artifact in _wholes(file) if artifact.shape is Shape.ITEM)
    written = (c for c in file.citations if c.syntax is not Syntax.NESTING)
    return [
        len(_wholes(file)),
        len(file.clauses),
        *((neutral(item.name), item.kind, item.fingerprint) for item in items),
        *((neutral(c.name), c.role, c.owner) for c in written if ids.could_be_cited(c.name)),
    ]


def _successors(snapshot: Snapshot, before: SourceFile, after: SourceFile) -> Successors:
    """A test changes too if its title or an annotation holds the id."""
    pairs = zip([*_wholes(before), *before.clauses], [*_wholes(after), *after.clauses], strict=True)
    changed = (p for p in pairs if (p[0].name, p[0].fingerprint) != (p[1].name, p[1].fingerprint))
    return {(snapshot.catalog.counterpart(old) or old).id: (old, new) for old, new in changed}


def _moved(action: Action, snapshot: Snapshot, successors: Successors) -> Action:
    """With its author and time as they were, since nobody has judged anything anew."""

    def renamed(id_: str) -> str:
        if id_ not in successors:
            return id_
        old, new = successors[id_]
        return id_.removesuffix(old.name) + new.name if id_.endswith(old.name) else id_

    def follow(anchor: Anchor) -> Anchor:
        found = anchors.locate(anchor, snapshot.catalog)
        anchor = replace(anchor, twins=tuple(map(renamed, anchor.twins)))
        if not (found and found.id in successors):
            return anchor
        old, new = successors[found.id]
        fingerprint = (
            new.fingerprint if anchor.fingerprint == old.fingerprint else anchor.fingerprint
        )
        return replace(anchor, id=renamed(found.id), name=new.name, fingerprint=fingerprint)

    decisions = (
        replace(d, source=follow(d.source), target=d.target and follow(d.target))
        for d in action.decisions
    )
    return replace(action, decisions=tuple(decisions))


def leftovers(snapshot: Snapshot, name: str) -> Iterator[str]:
    """The places in documents that still have an id."""
    for file in (file for file in snapshot.catalog.documents.files if file.digest):
        for number, line in enumerate(disk.read(snapshot.contents, file.path).lines, 1):
            if name in line and name in ids.TOKEN.findall(line):
                yield f"{file.path}:{number}"
