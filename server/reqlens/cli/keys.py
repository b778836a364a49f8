"""Reads single keys and short lines, from a terminal or a pipe."""

import sys
from collections.abc import Mapping

import click

QUIT = "q"


def read_key(meanings: Mapping[str, str]) -> str:
    """Passes over keys that have no meaning. The end of the input quits."""
    while True:
        try:
            typed = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1).replace("\r", " ")
        except EOFError, KeyboardInterrupt:
            return QUIT
        if typed in ("", "q", "Q", "\x1b"):
            return QUIT
        if typed.lower() in meanings:
            return meanings[typed.lower()]


def read_line(prompt: str) -> str:
    click.echo(prompt, nl=False)
    return sys.stdin.readline().strip()
