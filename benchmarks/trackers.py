"""Opens public issue trackers.

A tracker is a `NAME.jsonl.gz` with one item per line, oldest first, each with `title`, `body`,
`tags` and `created`.
"""

import gzip
import json
from pathlib import Path
from typing import Any

from reqlens.config import Group
from reqlens.model import Artifact, Kind
from reqlens.sources import readers

WORK_ITEMS = Group(kind=Kind.WORK_ITEM, include=("items/**",))


def names(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(".jsonl.gz") for path in folder.glob("*.jsonl.gz"))


def files(folder: Path, name: str) -> dict[str, str]:
    """The tracker as Markdown files, by path."""
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8", newline="\n") as stream:
        return {f"items/WI-{n:06}.md": _markdown(json.loads(line)) for n, line in enumerate(stream)}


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


def _markdown(item: dict[str, Any]) -> str:
    fields = {
        "tags": item["tags"],
        "title": " ".join(item["title"].split()),
        "created": item["created"],
    }
    head = "".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()
    )
    return f"---\n{head}---\n{item['body']}\n"
