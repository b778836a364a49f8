"""What the scripts' command lines have in common."""

from collections.abc import Callable
from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

sets_folder = click.argument("folder", metavar="SETS", type=FOLDER)
trackers_folder = click.argument("folder", metavar="TRACKERS", type=FOLDER)
write = click.option("--write", is_flag=True, help="Replace the shipped file with the result.")


def count[Command: Callable[..., None]](
    flag: str, default: int, description: str, least: int = 1
) -> Callable[[Command], Command]:
    return click.option(
        flag, type=click.IntRange(least), default=default, show_default=True, help=description
    )


def only[Command: Callable[..., None]](kind: str) -> Callable[[Command], Command]:
    description = f"Use only this {kind}. May be repeated."
    return click.option(f"--{kind}", "names", metavar="NAME", multiple=True, help=description)
