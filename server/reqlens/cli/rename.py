"""`reqlens rename`."""

from functools import partial

import click

from reqlens import prose
from reqlens.cli import console
from reqlens.edits import disk
from reqlens.service import renaming
from reqlens.writing import replace_file


@click.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Change an id in its definition, in markers and in link fields. Decisions follow it."""
    workspace = console.open_workspace()
    snapshot, item = workspace.snapshot, console.artifact_named(workspace, old)
    read = partial(disk.read, snapshot.contents)
    planned = renaming.plan(snapshot, workspace.stored, item, new, read)
    changed = {
        path: disk.encoded(workspace.root, path, edits, planned.texts[path])
        for path, edits in planned.edits.items()
    }
    for path, data in changed.items():
        replace_file(workspace.root / path, data)
    console.say(f"Renamed {item.name} to {new} in {prose.counted(len(changed), 'file')}.")
    for place in renaming.leftovers(snapshot, item.name):
        console.note(f"{place}: the text still says {item.name}.")
