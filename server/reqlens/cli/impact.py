"""`reqlens impact`."""

import shlex

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.index.catalog import Catalog
from reqlens.report import runners
from reqlens.report.impact import impact_tables
from reqlens.service import queries
from reqlens.service.view import View
from reqlens.trace.impact import Impact
from reqlens.trace.impact import impact as analyse
from reqlens.trace.link import Link


@click.command()
@click.argument("rev", default="HEAD")
@console.format_option("markdown")
@click.option(
    "--runner",
    type=click.Choice(list(runners.RUNNERS)),
    help="Print only the tests to run, as that runner's arguments, quoted for a POSIX shell.",
)
def impact(rev: str, form: str, runner: str | None) -> None:
    """Show the requirements, tests and code that a change touches.

    The change is all that happened since the current branch left REV, committed or not. With no
    REV, it is the uncommitted work.
    """
    workspace = console.open_workspace()
    found = analyse(workspace.snapshot, rev)
    if runner:
        _print_arguments(runner, found, workspace.snapshot.catalog)
    else:
        view = console.with_suggestions(workspace) if found.untraced else View(workspace.snapshot)
        _print(found, queries.guesses_for(view, found.untraced), form)
    console.warn_of_gaps(workspace)


def _print_arguments(runner: str, found: Impact, catalog: Catalog) -> None:
    selection = runners.arguments(runner, [test.artifact for test in found.tests], catalog)
    if selection.arguments:
        console.say(shlex.join(selection.arguments))
    for test in selection.left_out:
        console.note(f"{runner} cannot run {test.id}.")
    if found.untraced:
        count = prose.counted(len(found.untraced), "changed unit")
        console.note(f"No requirement is linked to {count}, so tests may be missing.")


def _print(found: Impact, guesses: list[Link], form: str) -> None:
    if form == "json":
        console.print_json(schema.impact_json(found, guesses))
    elif not found.changes:
        console.say(f"No artifact has changed since {found.base[:12]}.")
    elif form == "markdown":
        console.say(f"## Impact since `{found.base[:12]}`")
        for title, header, rows in impact_tables(found, guesses):
            console.say(
                f"\n### {title} ({len(rows)})\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}"
            )
            for row in rows:
                console.say(f"| {' | '.join(_markdown_cell(str(cell)) for cell in row)} |")
    else:
        for title, header, rows in impact_tables(found, guesses):
            console.say(f"{title} ({len(rows)})")
            console.print_table(header, rows)
            console.say()


def _markdown_cell(text: str) -> str:
    """In a pull request, an at sign would notify somebody."""
    return prose.markdown(" ".join(text.split())).replace("@", "&#64;")
