"""`reqlens rename`."""

from functools import cache, partial

import click

from reqlens import prose
from reqlens.cli import console
from reqlens.edits import disk
from reqlens.service import renaming
from reqlens.sources import ids
from reqlens.writing import replace_file


@click.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Change an id in its definition, in markers and in link fields. Decisions follow it."""
    workspace = console.open_workspace()
    snapshot, item = workspace.snapshot, console.artifact_named(workspace, old)
    read = cache(partial(disk.read, snapshot.contents))
    edits = renaming.edits_for(snapshot, item, new, read)
    changed = {
        path: disk.encoded(workspace.root, path, own, read(path).text)
        for path, own in edits.items()
    }
    for path, data in changed.items():
        replace_file(workspace.root / path, data)
    places = prose.counted(sum(map(len, edits.values())), "place")
    console.say(f"Renamed {item.name} to {new} in {places} of {prose.counted(len(edits), 'file')}.")
    workspace.notice(edits)
    for other in workspace.snapshot.catalog.names.items:
        if item.name in other.text and item.name in ids.TOKEN.findall(other.text):
            console.note(f"{other.location}: the text of {other.label} still says {item.name}.")
