"""Opens public issue trackers.

A tracker is a `NAME.jsonl.gz` with one item per line, oldest first, each with `title`, `body`,
`tags` and `created`, which may be null.
"""

import gzip
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from reqlens.config import Group
from reqlens.model import Artifact, Kind
from reqlens.sources import readers
from reqlens.tags import spelling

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


def with_rare_tags(tracker: Sequence[Artifact]) -> list[Artifact]:
    """Keeps the tags that a third of their items name, except the commonest hundredth of all."""
    uses, named = _uses(tracker), Counter[str]()
    for item in tracker:
        letters = "".join(filter(str.isalnum, f"{item.title}{item.text}".lower()))
        named.update(key for tag in item.tags if (key := spelling.key(tag.name)) in letters)
    rare = uses.most_common()[len(uses) // 100 :]
    return _with_only(tracker, {key for key, count in rare if 3 * named[key] >= count})


def with_few_tags(tracker: Sequence[Artifact]) -> list[Artifact]:
    """Keeps the 20 commonest tags, as in a project that chooses from a fixed list."""
    return _with_only(tracker, {key for key, _ in _uses(tracker).most_common(20)})


def _uses(tracker: Sequence[Artifact]) -> Counter[str]:
    return Counter(spelling.key(tag.name) for item in tracker for tag in item.tags)


def _with_only(tracker: Sequence[Artifact], keys: set[str]) -> list[Artifact]:
    """Leaves out the items that keep no tag."""
    trimmed = (
        replace(item, tags=tuple(tag for tag in item.tags if spelling.key(tag.name) in keys))
        for item in tracker
    )
    return [item for item in trimmed if item.tags]


def _markdown(line: str) -> str:
    item = msgspec.convert(json.loads(line), _Item)  # msgspec's parser refuses lone surrogates
    fields = {"tags": item.tags, "title": " ".join(item.title.split()), "created": item.created}
    head = "".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()
    )
    return f"---\n{head}---\n{item.body}\n"
