"""Doorstop items, as YAML or Markdown. A document's validators are never loaded."""

import base64
import hashlib
from typing import Any

import yaml

from reqlens.model import Artifact, Naming, Role, Severity, line_span
from reqlens.sources import ids, places
from reqlens.sources.formats import front_matter, outline, yaml_entries
from reqlens.sources.formats.yaml_entries import YamlEntry
from reqlens.sources.reading import Reading

UNKNOWN_ATTRIBUTES = "?"
"""Among a document's reviewed attributes, if its settings could not be read."""

_FALSE = ("false", "no", "off")
_OWN_KEYS = (
    "active",
    "derived",
    "header",
    "level",
    "links",
    "normative",
    "ref",
    "references",
    "text",
)


def reviewed_attributes(settings: str) -> tuple[str, ...]:
    """The further keys that a `.doorstop.yml` puts into its items' fingerprints."""
    try:
        names = yaml.load(settings, yaml.CBaseLoader).get("attributes", {}).get("reviewed", [])
    except yaml.YAMLError, AttributeError:
        return (UNKNOWN_ATTRIBUTES,)
    return tuple(sorted({name if isinstance(name, str) else UNKNOWN_ATTRIBUTES for name in names}))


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
    name = places.stem(reading.path)
    if is_markdown:
        front_matter.add_item(reading, {}, end + 1, reading.candidate(name))
        artifact = reading.artifacts[0]
        artifact.name = name
    else:
        artifact = Artifact(
            name=name,
            title=entries["header"].text if "header" in entries else "",
            text=entries["text"].text if "text" in entries else "",
            span=line_span(0),
            first_line=0,
            last_line=len(lines) - 1,
        )
        reading.add_item(artifact)
    artifact.naming, artifact.alias = Naming.GLOBAL, ids.unpadded(name)
    for key, meaning in (("normative", "a heading or a note"), ("active", "retired")):
        if key in entries and entries[key].text.lower() in _FALSE:
            artifact.inactive = f"`{key}: false` marks it as {meaning}"
    front_matter.add_tags(artifact, entries)
    front_matter.add_fields(artifact, entries, _OWN_KEYS)
    # Doorstop sees values as YAML types them. Its reader has bounded nesting and aliases by now.
    try:
        values = yaml.load("\n".join(reading.lines[start:end]), yaml.CSafeLoader)
    except yaml.YAMLError, ValueError:
        values = None
    values = values if isinstance(values, dict) else {}
    references = [r for r in _listed(values.get("references")) if isinstance(r, dict)]
    if values and UNKNOWN_ATTRIBUTES not in reading.options:
        text = _body(reading.lines[end + 1 :]) if is_markdown else str(values.get("text") or "")
        artifact.stamp = _stamp(name, text, values, references, reading.options)
    _add_links(reading, entries)
    _add_references(reading, entries, references)


def _add_links(reading: Reading, entries: dict[str, YamlEntry]) -> None:
    if links := entries.get("links"):
        reading.link_fields.append(links.as_field())
        for scalar in links.scalars:
            if scalar.key in ("", ":"):
                reading.cite(0, scalar.value, scalar.span, Role.REFINES, required=True)
            elif reading.citations and len(scalar.value) > len("false"):
                reading.citations[-1].stamp = scalar.value


def _add_references(
    reading: Reading, entries: dict[str, YamlEntry], references: list[dict[Any, Any]]
) -> None:
    scalars = entries["references"].scalars if "references" in entries else []
    keywords = iter([str(r.get("keyword") or "") for r in references if r.get("path")])
    for path in (scalar for scalar in scalars if scalar.key == "path"):
        reading.cite_file(0, path.value, path.span, required=True, symbol=next(keywords, ""))
    if (old_style := entries.get("ref")) and old_style.text:
        reading.cite_file(0, "", old_style.scalars[0].span, required=True, symbol=old_style.text)


def _body(lines: list[str]) -> str:
    """A Markdown item's text, without the heading that opens it."""
    text = "\n".join(lines).strip()
    return text.partition("\n")[2] if text.startswith("# ") else text


def _stamp(
    uid: str,
    text: str,
    values: dict[Any, Any],
    references: list[dict[Any, Any]],
    keys: tuple[str, ...],
) -> str:
    """The fingerprint that Doorstop stores in the links to this item."""
    parts = [uid, "\n".join(line.rstrip() for line in text.strip("\n").split("\n"))]
    parts.append(str(values.get("ref") or "").strip())
    if references:
        order = ("type", "path", "keyword", "sha")
        parts.append(str([{key: r[key] for key in order if key in r} for r in references]))
    parts += [_serialised(values[key]) for key in keys if key in values]
    digest = hashlib.sha256("".join(parts).encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest).decode()


def _serialised(value: object) -> str:
    if isinstance(value, list):
        return "\\L" + "".join(map(_serialised, value))
    if isinstance(value, dict):
        return "\\D" + "".join(_serialised(value[key]) for key in sorted(value, key=str))
    return f"\\T{type(value)}\\V" + str(value).replace("\\", "\\\\")


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
