"""`reqlens tags`."""

import difflib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.edits import disk
from reqlens.errors import ReqlensError
from reqlens.model import Artifact
from reqlens.service import discovery, tagging
from reqlens.service.tagging import Backlog
from reqlens.service.workspace import Workspace

if TYPE_CHECKING:
    pass


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="Tags per item.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The least strength, from 0 to 1.")
@click.option("--preview", is_flag=True, help="Show what --write would change.")
@click.option("--write", is_flag=True, help="Add the tags above the threshold to the files.")
@click.option("--yes", is_flag=True, help="With --write, do not ask first.")
@click.option("--tag", metavar="TAG", help="List the items, tagged or not, that belong to a tag.")
@click.option("--twins", is_flag=True, help="List tags that are spelled in several ways.")
@console.json_option
def tags(
    paths: tuple[str, ...],
    top: int,
    threshold: float | None,
    preview: bool,
    write: bool,
    yes: bool,
    tag: str | None,
    twins: bool,
    as_json: bool,
) -> None:
    """Suggest tags for work items.

    Each PATH is a file, a folder or an item's id. With none, the whole backlog is covered.
    """
    workspace = console.open_workspace()
    working = partial(console.progress_bar, steps_worth_a_bar=2000)
    backlog = Backlog(workspace.snapshot, _chosen(workspace, paths), working)
    if twins:
        _list_twins(backlog, as_json)
    elif tag:
        _list_members(backlog, tag, threshold, as_json)
    elif write or preview:
        least = workspace.snapshot.config.tags.threshold if threshold is None else threshold
        _write(backlog, top, least, ask=not yes, only_preview=preview)
    else:
        _list_suggestions(backlog, top, threshold or 0, as_json)


def _chosen(workspace: Workspace, paths: Sequence[str]) -> list[Artifact]:
    snapshot = workspace.snapshot
    found = [] if paths else snapshot.catalog.names.work_items
    for typed in paths:
        path = console.relative_path(workspace, typed)
        below = tagging.items_below(snapshot, path)
        if not below and (workspace.root / path).exists():
            cause = f"{typed} holds no items: {discovery.explain(snapshot, path)}."
            if len(paths) == 1:
                raise ReqlensError(cause)
            console.note(cause)  # a shell's pattern often takes in a readme
        else:
            found += below or [console.artifact_named(workspace, typed)]
    if not found:
        raise ReqlensError(
            f"No work items were found in {workspace.root}. They are Markdown files in a folder "
            "such as issues/ or tasks/, or a tracker's export. `reqlens list --why FILE` says more."
        )
    return list({item.id: item for item in found}.values())


def _list_suggestions(backlog: Backlog, top: int, least: float, as_json: bool) -> None:
    rows = list(zip(backlog.items, backlog.suggestions(top, least), strict=True))

    if as_json:
        console.print_json([schema.tagged_json(*row) for row in rows])
    elif len(rows) == 1:
        console.say(rows[0][0].caption)
        console.print_table(
            ("Tag", "Strength", "Words behind it"),
            ((t.name, t.shown_strength, ", ".join(t.words)) for t in rows[0][1]),
        )
    else:
        console.print_table(
            ("Item", "Title", "Has", "Suggested"),
            (
                (
                    item.id,
                    item.title,
                    ", ".join(t.name for t in item.tags),
                    ", ".join(f"{t.name} {t.shown_strength}" for t in found),
                )
                for item, found in rows
                if found
            ),
        )


def _list_members(backlog: Backlog, tag: str, least: float | None, as_json: bool) -> None:
    members, name = backlog.members(tag, least), backlog.usual_spelling(tag)
    if as_json:
        console.print_json(list(map(schema.member_json, members)))
        return
    console.print_table(
        ("Item", "Membership", "Title"),
        (
            (m.item.id, "tagged" if m.is_tagged else prose.percent(m.strength), m.item.title)
            for m in members
        ),
    )
    console.note(f"Words that define {name}: {', '.join(backlog.tagger.defining_words(name))}")


def _list_twins(backlog: Backlog, as_json: bool) -> None:
    spellings = backlog.tagger.history.spellings
    if as_json:
        console.print_json(
            [{name: spellings.uses[name] for name in names} for names in spellings.twins()]
        )
    elif spellings.twins():
        counted = (
            [f"{name} ({spellings.uses[name]})" for name in names] for names in spellings.twins()
        )
        console.print_table(
            ("Usual spelling", "Also written"), ((x[0], ", ".join(x[1:])) for x in counted)
        )
    else:
        console.say("No tag is spelled in two ways.")


def _write(backlog: Backlog, top: int, least: float, *, ask: bool, only_preview: bool) -> None:
    planned = backlog.additions(top, least)
    for obstacle in planned.obstacles:
        console.note(obstacle)
    for path, text in planned.texts.items():
        old, new = text.split("\n"), disk.edited(text, planned.edits[path]).split("\n")
        console.say("\n".join(difflib.unified_diff(old, new, path, path, n=0, lineterm="")))
    files = prose.counted(len(planned.edits), "file")
    if not planned.edits:
        unreached = f"No suggestion reaches the threshold of {least:g}."
        console.say("Nothing could be written." if planned.obstacles else unreached)
    elif only_preview or (ask and not _is_confirmed(f"Change {files}?")):
        console.say(f"Nothing was written. `--write --yes` changes {files}.")
    else:
        backlog.write(planned)
        console.say(f"Changed {files}.")


def _is_confirmed(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        return False
