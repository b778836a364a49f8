"""What stands under the cursor, where it is defined, and what refers to it."""

from collections.abc import Iterator

from reqlens.editor.results import Place
from reqlens.edits import disk
from reqlens.edits.buffer import Buffer
from reqlens.errors import ReqlensError
from reqlens.index.catalog import Catalog
from reqlens.model import Artifact, Citation, Role, Shape, Span, Syntax, Tag
from reqlens.service.view import View
from reqlens.sources import ids
from reqlens.sources.readers import FORMATS, Assignment
from reqlens.tags import spelling

_SYMBOLS = 200
_FILES_SEARCHED = 200


def tag_at(buffer: Buffer, line: int, column: int) -> tuple[Artifact, Tag] | None:
    found = ((a, tag) for a in buffer.file.artifacts for tag in a.tags)
    return next(((a, t) for a, t in found if t.span.end and t.span.holds(line, column)), None)


def cited_at(view: View, buffer: Buffer, line: int, column: int) -> tuple[Artifact, Span] | None:
    """The artifact whose id stands there, in a marker, a field, or any other text."""
    file, text = buffer.file, buffer.line(line)
    if any(citation.span.holds(line, column) for citation in file.citations):
        resolution = view.snapshot.contents.declared.resolve(file)
        for found in (*resolution.declarations, *resolution.mentions):
            if found.citation.span.end and found.citation.span.holds(line, column):
                return found.cited, found.citation.span
    words = ids.TOKEN.finditer(ids.set_apart(text), max(0, column - 300), column + 300)
    word = next((word for word in words if word.start() <= column <= word.end()), None)
    if not word or not ids.could_be_cited(word[0]):
        return None
    span = Span(line, *word.span())
    mention = Citation(
        name=ids.split_revision(word[0])[0],
        within=ids.scope_before(text, word.start()),
        span=span,
        owner=0,
        syntax=Syntax.PLAIN,
        role=Role.RELATES,
        required=False,
    )
    items = view.snapshot.catalog.names.cited(mention, file.artifact_at(line))
    return (items[0], span) if len(items) == 1 else None


def defined_at(buffer: Buffer, line: int) -> Artifact | None:
    """The artifact whose heading or signature is on the line."""
    on_line = [
        a
        for a in buffer.file.artifacts
        if line == a.line or (a.shape is Shape.ITEM and line == a.first_line)
    ]
    return on_line[-1] if on_line else None


def item_at(view: View, buffer: Buffer, line: int, column: int) -> Artifact | None:
    if cited := cited_at(view, buffer, line, column):
        return cited[0]
    draft = defined_at(buffer, line)
    return view.snapshot.catalog.counterpart(draft) if draft and draft.shape is Shape.ITEM else None


def references(
    view: View, buffer: Buffer, line: int, column: int, *, with_definition: bool
) -> list[Place]:
    if found := tag_at(buffer, line, column):
        item, key = found[0], spelling.key(found[1].name)
        members = view.taggers.of(item.kind).members(key) if view.taggers else []
        return [
            Place(member.path, next(t.span for t in member.tags if spelling.key(t.name) == key))
            for member in members
        ]
    if not (subject := item_at(view, buffer, line, column)):
        return []
    places = [Place(subject.path, subject.span)] if with_definition else []
    for link in view.snapshot.matrix.of(subject):
        citing = [
            Place(d.path, d.citation.span) for d in link.declarations if d.cited.id == subject.id
        ]
        partner = link.partner(subject)
        places += citing or [Place(partner.path, partner.span)] * link.is_linked
    mentions = view.snapshot.contents.declared.mentions
    places += [Place(d.path, d.citation.span) for d in mentions if d.cited.id == subject.id]
    taken = {(subject.path, subject.line), *((place.path, place.span.line) for place in places)}
    return places + [p for p in _mentions(view, subject) if (p.path, p.span.line) not in taken]


def _mentions(view: View, subject: Artifact) -> Iterator[Place]:
    """Its id in the running text of other items."""
    contents = view.snapshot.contents
    items = contents.catalog.names.items if ids.could_be_cited(subject.name) else []
    paths = list(dict.fromkeys(item.path for item in items if subject.name in item.text))
    for path in paths[:_FILES_SEARCHED]:
        assignment = contents.discovery.assign(path)
        if not isinstance(assignment, Assignment) or FORMATS[assignment.format].is_export:
            continue
        try:
            buffer = disk.read(contents, path)
        except ReqlensError:
            continue
        for number, text in enumerate(buffer.lines):
            for word in ids.TOKEN.finditer(text) if subject.name in text else ():
                is_named = word[0].startswith(subject.name)
                found = cited_at(view, buffer, number, word.start()) if is_named else None
                if found and found[0].id == subject.id:
                    yield Place(path, found[1])


def symbols(catalog: Catalog, query: str) -> list[Artifact]:
    """The items whose id or title has every word of the query; those whose id has it first."""
    words = query.casefold().split()
    found = (
        a for a in catalog.names.items if all(w in f"{a.id} {a.title}".casefold() for w in words)
    )
    return sorted(found, key=lambda item: query.casefold() not in item.id.casefold())[:_SYMBOLS]
