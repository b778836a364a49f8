"""ReqIF files, alone or zipped as `.reqifz`."""

import re
from xml.etree.ElementTree import Element

from reqlens.model import Artifact, Naming, Role, Tag, line_span
from reqlens.sources import relations
from reqlens.sources.formats import archives, fields, xml_trees
from reqlens.sources.reading import Reading
from reqlens.text.decoding import decode

# Vendors name attributes differently. Each list runs from the surest name to the least sure.
_ID = ("foreignid", "uid", "id", "requirementid", "reqid", "iepuid", "puid", "objectidentifier")
_TITLE = ("name", "title", "summary")
_HEADING = ("chaptername", "objectheading", "heading")
_TEXT = ("text", "objecttext", "statement", "description", "content", "requirementtext")
_OBJECT = re.compile(r"<(?:\w+:)?SPEC-OBJECT\s")
_TELLING = frozenset({"del", "s", "strike", "sup", "sub", "object"})
_BLOCKS = frozenset({"p", "div", "br", "li", "tr", "td", "th", "h1", "h2", "h3", "h4"})


def read(reading: Reading) -> None:
    reading.format = "ReqIF"
    _read_document(reading, reading.text, has_lines=True)


def read_zipped(reading: Reading) -> None:
    reading.format = "ReqIF"
    for data in archives.members(reading.data, ".reqif"):
        _read_document(reading, decode(data), has_lines=False)


def _read_document(reading: Reading, text: str, *, has_lines: bool) -> None:
    root = xml_trees.parse(text)
    names = {
        e.get("IDENTIFIER"): e.get("LONG-NAME", "") for e in root.iter() if e.get("IDENTIFIER")
    }
    lines = iter(_object_lines(text) if has_lines else ())
    owners: dict[str | None, int] = {}
    for element in root.iterfind(".//{*}SPEC-OBJECT"):
        if artifact := _artifact(reading, element, names, next(lines, 0)):
            owners[element.get("IDENTIFIER")] = reading.add_item(artifact)
    known = {e.get("IDENTIFIER", "") for e in root.iterfind(".//{*}SPEC-OBJECT")}
    reading.skipped = "its objects are all headings, or have no text"
    for relation in root.iterfind(".//{*}SPEC-RELATION"):
        source, target = (
            relation.findtext(f"{{*}}{end}/{{*}}SPEC-OBJECT-REF", "").strip()
            for end in ("SOURCE", "TARGET")
        )
        type_ = names.get(relation.findtext("{*}TYPE/*", "").strip(), "")
        for end in {source, target} - known:
            span = reading.artifacts[owners[source]].span if source in owners else line_span(0)
            message = f"A relation was not read: no object has the identifier {end!r}."
            cause = f"Relations in {reading.path} lead to objects that are not in the workspace."
            reading.miss(span, message, unless=end, cause=cause)
        if source in owners:
            span = reading.artifacts[owners[source]].span
            role = relations.role_named(type_) if type_ else (Role.REFINES, False)
            reading.cite(owners[source], target, span, *role, required=False)


def _object_lines(text: str) -> list[int]:
    lines, line, counted = [], 0, 0
    for found in _OBJECT.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        lines.append(line)
    return lines


def _artifact(
    reading: Reading, element: Element, names: dict[str | None, str], line: int
) -> Artifact | None:
    values: dict[str, str] = {}
    labels: list[str] = []
    others: list[tuple[str, str]] = []
    for value in element.iterfind("{*}VALUES/*"):
        definition = value.findtext("{*}DEFINITION/*", "").strip()
        key = relations.plain_key(names.get(definition) or definition).removeprefix("reqif")
        references = value.iterfind("{*}VALUES/{*}ENUM-VALUE-REF")
        chosen = [names.get((reference.text or "").strip(), "") for reference in references]
        labels += chosen
        text = _plain_text(value)
        if value.tag.endswith(("STRING", "XHTML")) or key in _ID:
            values[key] = text
        others += [
            (key, text or ", ".join(sorted(chosen))),
            (f"{key} markup", _telling_markup(value)),
        ]

    def first(keys: tuple[str, ...]) -> str:
        return next((values[key] for key in keys if values.get(key)), "")

    text = first(_TEXT)
    if not text and first(_HEADING):
        return None
    if not text and not values.keys() & _TEXT:  # the attributes have no names that say anything
        unnamed = (value for key, value in values.items() if key not in _ID + _TITLE)
        text = max(unnamed, key=len, default="") or element.get("DESC", "")
    title = first(_TITLE) or first(_HEADING) or element.get("LONG-NAME", "")
    identifier = element.get("IDENTIFIER", "")
    name = first(_ID) or identifier
    if not name or not (text or title):
        return None
    type_ = names.get(element.findtext("{*}TYPE/*", "").strip(), "")
    artifact = Artifact(
        name=name,
        alias=identifier,
        type=type_,
        title=" ".join(title.split()),
        text=text,
        span=line_span(line),
        first_line=line,
        last_line=line,
        naming=Naming.DERIVED if name.isdigit() else Naming.FREE,
        tags=tuple(Tag(label, line_span(line)) for label in dict.fromkeys(labels) if label),
    )
    for key, said in others:
        if said not in (name, title, text):
            fields.describe(artifact, key, said)
    return artifact


def _telling_markup(value: Element) -> str:
    """What is struck out, raised, lowered or embedded, and which cells of a table are filled."""
    found = []
    for inner in value.iterfind("{*}THE-VALUE//*"):
        tag = inner.tag.rpartition("}")[2]
        if tag == "tr":
            found.append("|".join("x" * any(map(str.strip, cell.itertext())) for cell in inner))
        elif tag in _TELLING or "line-through" in inner.get("style", ""):
            found.append(f"{tag} {''.join(inner.itertext()).strip()} {inner.get('data', '')}")
    return "\n".join(found)


def _plain_text(value: Element) -> str:
    markup = value.find("{*}THE-VALUE")
    if markup is None:
        return value.get("THE-VALUE", "").strip()
    for inner in markup.iter():
        if inner.tag.rpartition("}")[2] in _BLOCKS:
            inner.text, inner.tail = f" {inner.text or ''}", f" {inner.tail or ''}"
    return " ".join("".join(markup.itertext()).split())
