"""Opens public issue trackers.

A tracker is a `NAME.jsonl.gz` with one item per line, oldest first, each with `title`, `body`,
`tags` and `created`, which may be null.
"""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from reqlens.config import Group
from reqlens.model import Artifact, Kind
from reqlens.sources import readers

WORK_ITEMS = Group(kind=Kind.WORK_ITEM, include=("items/**",))


class _Item(msgspec.Struct):
    title: str
    body: str
    tags: list[str]
    created: str | None


def names(folder: Path, wanted: Sequence[str] = ()) -> list[str]:
    """Those that are wanted, or else all."""
    present = sorted(path.name.removesuffix(".jsonl.gz") for path in folder.glob("*.jsonl.gz"))
    if not present or not set(wanted) <= set(present):
        raise click.UsageError(f"The trackers in {folder} are: {', '.join(present) or 'none'}.")
    return list(wanted or present)


def files(folder: Path, name: str) -> dict[str, str]:
    """The tracker as Markdown files, by path."""
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8", newline="\n") as stream:
        return {f"items/WI-{n:06}.md": _markdown(line) for n, line in enumerate(stream)}


def items(folder: Path, name: str) -> list[Artifact]:
    return [
        artifact
        for path, text in files(folder, name).items()
        for artifact in readers.read(
            readers.Assignment(path, "markdown", WORK_ITEMS),
            text.encode(errors="replace"),
            "english",
        ).artifacts
    ]


def _markdown(line: str) -> str:
    item = msgspec.convert(json.loads(line), _Item)  # msgspec's parser refuses lone surrogates
    fields = {"tags": item.tags, "title": " ".join(item.title.split()), "created": item.created}
    head = "".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()
    )
    return f"---\n{head}---\n{item.body}\n"
