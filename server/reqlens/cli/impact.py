"""`reqlens impact`."""

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.model import Kind
from reqlens.trace.impact import Impact
from reqlens.trace.impact import impact as analyse

Section = tuple[str, tuple[str, ...], list[tuple[str, ...]]]

_HEADINGS = {
    "Requirements touched": (Kind.USE_CASE, Kind.REQUIREMENT),
    "Tests to run": (Kind.TEST,),
    "Code to look at": (Kind.CODE,),
    "Work items touched": (Kind.WORK_ITEM,),
}


@click.command()
@click.argument("rev", default="HEAD")
@console.format_option("markdown")
def impact(rev: str, form: str) -> None:
    """Show the requirements, tests and code that a change touches.

    The change is all that happened since the current branch left REV, committed or not. With no
    REV, it is the uncommitted work.
    """
    workspace = console.open_workspace()
    found = analyse(workspace.snapshot, rev)
    if form == "json":
        console.print_json(schema.impact_json(found))
    elif not found.changes:
        console.say(f"No artifact has changed since {found.base[:12]}.")
    elif form == "markdown":
        console.say(f"## Impact since `{found.base[:12]}`")
        for title, header, rows in _sections(found):
            console.say(
                f"\n### {title} ({len(rows)})\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}"
            )
            for row in rows:
                console.say(f"| {' | '.join(map(_markdown_cell, row))} |")
    else:
        for title, header, rows in _sections(found):
            console.say(f"{title} ({len(rows)})")
            console.print_table(header, rows)
            console.say()
    console.warn_of_gaps(workspace)


def _markdown_cell(text: str) -> str:
    """In a pull request, an at sign would notify somebody."""
    return prose.markdown(" ".join(text.split())).replace("@", "&#64;")


def _sections(found: Impact) -> list[Section]:
    changed: list[tuple[str, ...]] = [
        (c.artifact.caption, c.what, c.artifact.location) for c in found.changes
    ]
    sections: list[Section] = [("Changed", ("Artifact", "Change", "Location"), changed)]
    for title, kinds in _HEADINGS.items():
        rows: list[tuple[str, ...]] = [
            (t.artifact.caption, " → ".join(a.label for a in t.chain), t.artifact.location)
            for t in found.touched
            if t.artifact.kind in kinds
        ]
        if rows:
            sections.append((title, ("Artifact", "Through", "Location"), rows))
    return sections
