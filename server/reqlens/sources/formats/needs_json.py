"""`needs.json`, which Sphinx-Needs exports and `needimport` brings in."""

import json
import re
from typing import Any

import msgspec

from reqlens.model import Artifact, Naming, Tag, line_span
from reqlens.sources import relations
from reqlens.sources.formats import fields, sphinx_needs
from reqlens.sources.formats.issue_json import text_of
from reqlens.sources.reading import Reading, Unreadable

# What Sphinx-Needs adds of its own accord, beside the reverse of each link.
_OF_THE_BUILD = re.compile(
    r"id|type|title|content|description|tags|parts|arch|constraints.*|doc(?:name|type)|lineno.*"
    r"|(?:is|has|type|id|section|parent|external|content)_\w+|\w+_back|sections|signature|full_title"
    r"|modifications|target_id|jinja_content|template|(?:pre|post)_\w+"
)
_KEY = re.compile(r'^\s*"([^"\n]+)": \{', re.MULTILINE)


class _Version(msgspec.Struct):
    needs: dict[str, dict[str, Any]] = {}


class _Export(msgspec.Struct):
    versions: dict[str, _Version]
    current_version: str = ""


def read(reading: Reading) -> None:
    reading.format = "needs.json"
    try:
        export = msgspec.convert(json.loads(reading.text), _Export)
    except msgspec.ValidationError:
        reading.skipped = "it is no export of Sphinx-Needs"
        return
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON ({error})") from error
    latest = next(reversed(export.versions.values()), _Version())
    lines = {
        found[1]: n for n, line in enumerate(reading.typed_lines) if (found := _KEY.match(line))
    }
    for name, need in export.versions.get(export.current_version, latest).needs.items():
        _add(reading, name, need, lines.get(name, 0))


def _add(reading: Reading, name: str, need: dict[str, Any], line: int) -> None:
    span = line_span(line)
    item = Artifact(
        name=text_of(name),
        type=_text(need.get("type")),
        title=_text(need.get("title")),
        text=_text(need.get("content") or need.get("description")),
        span=span,
        first_line=line,
        last_line=line,
        naming=Naming.GLOBAL,
        may_restate=True,  # it may be built from the workspace's own documents
        inactive="it belongs to another project" if need.get("is_external") else "",
        tags=tuple(Tag(tag, span) for tag in _text(need.get("tags")).split(", ") if tag),
    )
    owner = reading.add_item(item)
    for key, value in need.items():
        if value and not _OF_THE_BUILD.fullmatch(key):
            fields.describe(item, key, _text(value))
            if isinstance(value, list):
                relation = relations.of_field(relations.plain_key(key))
                sphinx_needs.cite(reading, owner, _text(value), span, relation)


def _text(value: object) -> str:
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return text_of(", ".join(map(str, listed)))
