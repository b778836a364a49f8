import gc
import os
import sys
from importlib import import_module

import click

import reqlens
from reqlens.errors import ReqlensError
from reqlens.service import runtime

# A command's module is imported only when it runs, so that none pays for another's imports.
_COMMANDS = {
    "list": "workspace:list_artifacts",
    "init": "workspace:init",
    "links": "links:links",
    "accept": "links:accept",
    "reject": "links:reject",
    "undo": "links:undo",
    "repoint": "links:repoint",
    "rename": "rename:rename",
    "import": "links:import_matrix",
    "upgrade": "links:upgrade",
    "review": "review:review",
    "tags": "tags:tags",
    "check": "check:check",
    "report": "report:report",
    "impact": "impact:impact",
    "eval": "evaluate:evaluate",
    "serve": "serve:serve",
    "mcp": "serve:mcp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        with runtime.building_what_lasts():
            command: click.Command = getattr(import_module(f"reqlens.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except ReqlensError as error:
            from reqlens.prose import printable

            click.echo(f"reqlens: {printable(str(error))}", err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(reqlens.__version__, prog_name="reqlens")
def cli() -> None:
    """Find, review and keep the links between requirements and code.

    Commands work on the workspace that holds the current folder. Start with `reqlens list`, then
    `reqlens links` and `reqlens review`.

    Exit status: 0 fine, 1 `check` found faults, 2 wrong usage or unusable input.
    """


def main() -> None:
    # The matrices are small. More threads would only spin, and starve the editor's requests.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        # Windows would give a pipe or a file its old code page, which lacks most scripts.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="reqlens")
    finally:
        gc.freeze()  # or ending would first walk all that was built
