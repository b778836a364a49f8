"""Times `reqlens tags` on a backlog of the size in TagRec's paper, made by repeating a tracker.

python benchmarks/backlog.py TRACKERS NAME
"""

import itertools
from pathlib import Path

import click

import options
import trackers
import workspaces
from reqlens.service.workspace import Workspace


@click.command(help=__doc__)
@options.trackers_folder
@click.argument("name")
@options.count("--items", 47_563, "The size of the backlog.")
def main(folder: Path, name: str, items: int) -> None:
    texts = itertools.cycle(trackers.files(folder, *trackers.names(folder, [name])).values())
    with workspaces.scratch() as scratch:
        root = scratch / "workspace"
        for number, text in zip(range(items), texts, strict=False):
            workspaces.write(root, f"issues/WI-{number}.md", text.encode(errors="replace").decode())
        seconds, megabytes = workspaces.timed("reqlens", "tags", "--json", folder=root)
        # A time means little unless reqlens took the files for items.
        found = len(list(Workspace(root).snapshot.catalog))
    print(f"{found:,} items, with no cache: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
