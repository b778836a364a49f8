"""From what somebody typed to the artifact that they mean."""

from reqlens.errors import ReqlensError
from reqlens.index.catalog import Catalog, short_name
from reqlens.index.names import closest
from reqlens.model import Artifact, Shape
from reqlens.sources import places


def matches(catalog: Catalog, typed: str) -> list[Artifact]:
    """Takes an id, a name, a path, `path:line` or `path::name`."""
    if exact := catalog.get(typed):
        return [exact]
    path = typed.replace("\\", "/").removeprefix("./")
    if in_file := catalog.in_file(path):
        return list(in_file[:1] if in_file[0].shape is Shape.FILE else in_file)
    head, _, line = path.rpartition(":")
    if head in catalog.files and line.isdecimal():
        at_line = catalog.files[head].artifact_at(int(line[:9]) - 1)
        return [at_line] if at_line else []
    head, _, name = path.partition("::")
    if name and (
        units := [a for a in catalog.in_file(head) if short_name(a.name, a.shape) == name]
    ):
        return units
    items = [a for a in catalog.names.called(typed) if a.name.casefold() == typed.casefold()]
    namesakes = catalog.by_name.get(typed, []) if not items else []
    return (
        items
        or [artifact for artifact in namesakes if artifact.name == typed]
        or namesakes
        or [a for a in catalog if a.id.casefold().endswith(f"/{path.casefold()}")]
        or [
            file.artifacts[0]
            for file in catalog.documents.files + catalog.code.files
            if file.artifacts
            and (len(file.artifacts) == 1 or file.artifacts[0].shape is Shape.FILE)
            and path.casefold() in (places.file_name(file.path).casefold(), file.path.casefold())
        ]
    )


def find(catalog: Catalog, typed: str) -> Artifact:
    found = matches(catalog, typed)
    if len(found) == 1:
        return found[0]
    if found:
        some = ", ".join(artifact.id for artifact in found[:5]) + (", …" if found[5:] else "")
        raise ReqlensError(f"{typed!r} could mean {len(found)} artifacts: {some}")
    similar = closest(typed, (a.label for a in catalog))
    hint = f"Did you mean {similar[0]}?" if similar else "`reqlens list` shows them all."
    raise ReqlensError(f"No artifact is called {typed!r}. {hint}")
