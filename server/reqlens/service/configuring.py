"""Writes what was detected as a configuration."""

import json
import os
import re
from collections import Counter
from pathlib import Path

from reqlens.config import FILE_NAME
from reqlens.errors import ReqlensError
from reqlens.model import Kind, Shape, SourceFile
from reqlens.sources import places
from reqlens.trace.snapshot import Snapshot
from reqlens.writing import replace_file

_MIXED = "mixed"
_NAMES: dict[str, str] = {
    _MIXED: "documents",
    Kind.USE_CASE: "use-cases",
    Kind.REQUIREMENT: "requirements",
    Kind.WORK_ITEM: "work-items",
    Kind.CODE: "code",
    Kind.TEST: "tests",
    Kind.STUB: "stubs",
}
_FILES_PER_EXCLUSION = 3
_FOOTER = """
# By default, requirements and use cases are traced to code, tests and each other.
# [[trace]]
# source = "requirements"
# target = "code"

# The percentage of requirements that `reqlens check` wants implemented and tested.
# [check]
# implemented = 100
# tested = 80
"""


def write_configuration(snapshot: Snapshot) -> Path:
    file = snapshot.contents.root / FILE_NAME
    if os.path.lexists(file):
        raise ReqlensError(f"{file} exists already, and was left alone.")
    replace_file(file, as_configuration(snapshot).encode())
    return file


def as_configuration(snapshot: Snapshot) -> str:
    # Files that detection passes over count too, since a pattern must not let them in.
    kinds = {
        path: _kind_of(snapshot.catalog.files.get(path))
        for path, _ in snapshot.contents.discovery.files()
    }
    languages = snapshot.contents.languages
    lines = [f'language = "{languages.others}"']
    if languages.work_items != languages.others:
        lines[0] = f"# {lines[0]}"
    lines += [
        "",
        "# Prefixes of ids that are kept in another tool, and so are not broken.",
        "external = []",
    ]
    for kind, patterns in sorted(_patterns(kinds).items(), key=lambda x: list(_NAMES).index(x[0])):
        lines += ["", "[[artifacts]]", f'name = "{_NAMES[kind]}"']
        lines.append("# The kinds of these are detected." if kind == _MIXED else f'kind = "{kind}"')
        lines.append(_listed("include", patterns))
        unwanted = (_widest_first(path) for path, own in kinds.items() if not own)
        if excluded := {found[-1] for found in unwanted if not patterns.isdisjoint(found)}:
            lines.append(_listed("exclude", excluded))
    return "\n".join(lines) + "\n" + _FOOTER


def _kind_of(file: SourceFile | None) -> str | None:
    if not (file and file.artifacts):
        return None
    kinds = {artifact.kind for artifact in file.artifacts if artifact.shape is Shape.ITEM}
    # With a kind, a specification that is only quoted would be an item itself.
    return _MIXED if len(kinds) > 1 or file.passages else file.artifacts[0].kind


def _patterns(kinds: dict[str, str | None]) -> dict[str, set[str]]:
    """For each file, the widest pattern that takes in no other kind, and few files to exclude."""
    reach: dict[str, Counter[str | None]] = {}
    for path, kind in kinds.items():
        for pattern in _widest_first(path):
            reach.setdefault(pattern, Counter())[kind] += 1

    def fits(counts: Counter[str | None], kind: str) -> bool:
        return counts.keys() <= {kind, None} and counts[None] * _FILES_PER_EXCLUSION <= counts[kind]

    found: dict[str, set[str]] = {}
    for path, kind in kinds.items():
        if kind:
            widest = next(p for p in _widest_first(path) if fits(reach[p], kind))
            found.setdefault(kind, set()).add(widest)
    return found


def _listed(key: str, patterns: set[str]) -> str:
    quoted = [json.dumps(pattern, ensure_ascii=False) for pattern in sorted(patterns)]
    values = quoted[0] if len(quoted) == 1 else "".join(f"\n    {x}," for x in quoted) + "\n"
    return f"{key} = [{values}]"


def _widest_first(path: str) -> list[str]:
    *folders, name = re.sub(r"([?\[\]!#])", r"\\\1", path).split("/")
    ending = "." + name.rpartition(".")[2] if places.suffix(path) else name
    below = [f"{'/'.join(folders[: depth + 1])}/**/*{ending}" for depth in range(len(folders))]
    here = "/".join(folders)
    marked = re.search(r"^test_|[._](?:test|spec)\.\w+$|Tests?\.\w+$", name)
    tests = (
        [f"{here}/{marked[0]}*{ending}" if marked.start() == 0 else f"{here}/*{marked[0]}"]
        if marked
        else []
    )
    return [*below, f"{here}/*{ending}", *tests, f"{here}/{name}"]
