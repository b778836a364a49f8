"""Writes a link into the code, in the syntax that the project already uses."""

import re
from collections import Counter

from reqlens.edits.buffer import Buffer, Edit
from reqlens.model import Artifact, Kind, Naming, Shape, Span, Syntax
from reqlens.sources import criteria, ids, places
from reqlens.sources.code import languages
from reqlens.trace.snapshot import Snapshot

_MUST_COME_FIRST = re.compile(r"#!|#.*coding[:=]|<\?")
_CRITERION = re.compile(r"\d+\.\d+")
_DOCSTRING = re.compile(r"""\s*[rRuU]?(\"\"\"|''')""")
_END_OF_HEADER = re.compile(r":\s*(?:#.*)?$")


def marker_edit(snapshot: Snapshot, buffer: Buffer, unit: Artifact, item: Artifact) -> Edit | None:
    """None if the item has no id that a comment could hold."""
    name = citable_name(item)
    if unit.shape is Shape.ITEM or not name:
        return None
    syntax, keyword = _habit(snapshot, unit)
    marker = {
        Syntax.RELATION: f"@relation({name}, scope={unit.shape})",
        Syntax.ARROW: f"[{keyword}->{name}~{item.revision}]",
        Syntax.KEYWORD: f"{keyword}{name}" if keyword.endswith("_") else f"{keyword} {name}",
    }.get(syntax, f"{'Verifies' if unit.kind is Kind.TEST else 'Implements'} {name}")
    if syntax is Syntax.ARROW and not item.revision:
        marker = f"[{keyword}->{name}]"
    if item.type.endswith("[]"):  # tracey's
        verb, revision = "verify" if unit.kind is Kind.TEST else "impl", f"+{item.revision}"
        marker = f"{item.type[:-2]}[{verb} {item.name}{revision * (revision != '+1')}]"
    elif not ids.could_be_cited(name) and "." in name and syntax is not Syntax.RELATION:
        marker = f"lobster-trace: {name}"
    if _CRITERION.fullmatch(name):
        marker = f"{_feature_of(item)}Validates: Requirements {name}"
    language = languages.BY_SUFFIX.get(places.suffix(unit.path), languages.UNKNOWN)
    # StrictDoc reads a Python function's markers from its docstring only.
    wants_docstring = syntax is Syntax.RELATION and language.name == "Python"
    if wants_docstring and (edit := _in_docstring(buffer, unit, marker)):
        return edit
    number = unit.first_line
    while unit.shape is Shape.FILE and _MUST_COME_FIRST.match(buffer.line(number)):
        number += 1
    comment = " ".join(filter(None, (language.comment[0], marker, language.comment[1])))
    gap = "\n" if unit.shape is Shape.FILE else ""
    return Edit(unit.path, Span(number, 0, 0), f"{_indent(buffer.line(number))}{comment}\n{gap}")


def feature_edit(buffer: Buffer, cited_at: Span, criterion: Artifact) -> Edit | None:
    """Names the feature in front of the Kiro marker that holds a citation."""
    labels = criteria.LABEL_IN_COMMENT.finditer(buffer.line(cited_at.line), 0, cited_at.end)
    starts = [label.start() for label in labels]
    if not starts:
        return None
    at = Span(cited_at.line, starts[-1], starts[-1])
    return Edit(buffer.file.path, at, _feature_of(criterion))


def _feature_of(criterion: Artifact) -> str:
    return f"Feature: {criterion.scope.rpartition('/')[2]}. "


def citable_name(item: Artifact) -> str:
    """Only id characters get into code, so that a name cannot end the comment."""
    scope = item.scope.rpartition("/")[2]
    if not all(map(ids.TOKEN.fullmatch, [*item.name.split("/"), *[scope] * bool(scope)])):
        return ""
    if _CRITERION.fullmatch(item.name) or item.type.endswith("[]"):
        return item.name
    if not (ids.could_be_cited(item.name) or (item.naming is Naming.GLOBAL and "." in item.name)):
        return ""
    return f"{scope}/{item.name}" if scope else item.name


def _habit(snapshot: Snapshot, unit: Artifact) -> tuple[Syntax, str]:
    """The commonest form of marker in code, or in tests."""
    in_code = [
        d for d in snapshot.contents.declared.declarations if d.owner.shape is not Shape.ITEM
    ]
    same_kind = [found for found in in_code if found.owner.kind is unit.kind]
    forms = Counter((d.citation.syntax, d.citation.keyword) for d in same_kind or in_code)
    syntax, keyword = max(forms, key=forms.__getitem__, default=(Syntax.PLAIN, ""))
    if syntax is Syntax.ARROW and not same_kind:
        return syntax, "utest" if unit.kind is Kind.TEST else "impl"
    is_reusable = syntax is not Syntax.KEYWORD or (same_kind and "Requirements" not in keyword)
    return (syntax, keyword) if is_reusable else (Syntax.PLAIN, "")


def _in_docstring(buffer: Buffer, unit: Artifact, marker: str) -> Edit | None:
    if unit.shape is Shape.FILE:
        return None
    below = range(unit.line, unit.last_line)
    header_end = next((n for n in below if _END_OF_HEADER.search(buffer.line(n))), None)
    if header_end is None:
        return None
    body = next(n for n in range(header_end + 1, unit.last_line + 1) if buffer.line(n).strip())
    indent = _indent(buffer.line(body))
    docstring = next((c for c in buffer.file.comments if c[0] == body), None)
    if not (docstring and _DOCSTRING.match(buffer.line(body))):
        return Edit(unit.path, Span(body, 0, 0), f'{indent}"""{marker}"""\n')
    last, column = docstring[2], docstring[3] - 3
    text = (
        f"{marker}\n{indent}"
        if not buffer.line(last)[:column].strip()
        else f"\n\n{indent}{marker}\n{indent}"
    )
    return Edit(unit.path, Span(last, column, column), text)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
