import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted; it is the only way.")
@click.option("--clientProcessId", hidden=True, expose_value=False)
def serve() -> None:
    """Run the language server on standard input and output."""
    from reqlens.lsp import main

    main.serve()
