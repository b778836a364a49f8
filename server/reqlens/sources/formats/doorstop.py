"""Doorstop items, as YAML or Markdown. A document's validators are never loaded."""

from reqlens.model import Artifact, Kind, Naming, Role, Severity, line_span
from reqlens.sources import ids, places
from reqlens.sources.formats import front_matter, outline, yaml_entries
from reqlens.sources.formats.yaml_entries import YamlEntry
from reqlens.sources.reading import Reading

_FALSE = ("false", "no", "off")


def read(reading: Reading) -> None:
    reading.format = "Doorstop"
    lines = reading.typed_lines
    is_markdown = places.suffix(reading.path) == ".md"
    start = outline.front_matter_start(lines) if is_markdown else 0
    end = outline.front_matter_end(lines) if is_markdown else len(lines)
    entries = yaml_entries.read(reading, start, end)
    if not entries.keys() & {"text", "level", "links", "normative", "active"}:
        reading.skipped = "it has none of a Doorstop item's keys"
        reading.problems.clear()
        return
    for flaw in reading.problems:  # Doorstop itself refuses the file, and a link may be lost
        flaw.code, flaw.severity = "unreadable", Severity.ERROR
    for key, meaning in (("active", "retired"), ("normative", "a heading or a note")):
        if key in entries and entries[key].text.lower() in _FALSE:
            reading.skipped = f"`{key}: false` marks it as {meaning}"
            return
    name = places.stem(reading.path)
    kind = reading.group.kind if reading.group else ids.kind_of(name) or Kind.REQUIREMENT
    if is_markdown:
        front_matter.add_item(reading, {}, end + 1, kind)
        artifact = reading.artifacts[0]
        artifact.name = name
    else:
        artifact = Artifact(
            name=name,
            kind=kind,
            title=entries["header"].text if "header" in entries else "",
            text=entries["text"].text if "text" in entries else "",
            span=line_span(0),
            first_line=0,
            last_line=len(lines) - 1,
        )
        reading.add(artifact)
    artifact.naming = Naming.GLOBAL
    front_matter.add_tags(artifact, entries)
    _add_links(reading, entries)


def _add_links(reading: Reading, entries: dict[str, YamlEntry]) -> None:
    if links := entries.get("links"):
        reading.link_fields.append(links.as_field())
        for scalar in links.scalars:
            if scalar.key in ("", ":"):  # a bare id, or an id with the parent's fingerprint
                reading.cite(0, scalar.value, scalar.span, Role.REFINES, required=True)
    scalars = entries["references"].scalars if "references" in entries else []
    paths = [scalar for scalar in scalars if scalar.key == "path"]
    keywords = [scalar.value for scalar in scalars if scalar.key == "keyword"]
    # Keys come in any order, so keywords can be paired with paths only if none is left out.
    for index, path in enumerate(paths):
        symbol = keywords[index] if len(keywords) == len(paths) else ""
        reading.cite_file(0, path.value, path.span, required=True, symbol=symbol)
    if (old_style := entries.get("ref")) and old_style.text:
        reading.cite_file(0, "", old_style.scalars[0].span, required=False, symbol=old_style.text)
