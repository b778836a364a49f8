"""The two servers."""

from pathlib import Path

import click

from reqlens.service import runtime


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted; it is the only way.")
@click.option("--clientProcessId", hidden=True, expose_value=False)
def serve() -> None:
    """Run the language server on standard input and output."""
    with runtime.building_what_lasts():
        from reqlens.lsp import main

    main.serve()


@click.command()
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="A folder of the workspace, if not the current one.",
)
def mcp(root: Path) -> None:
    """Run the MCP server for coding agents on standard input and output."""
    from reqlens.agent import main

    main.serve(root)
