"""`reqlens report`."""

import sys
from pathlib import Path

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.model import Role
from reqlens.report import data, outputs, page, sheets
from reqlens.report.data import Report, place
from reqlens.service import discovery
from reqlens.trace.link import Link
from reqlens.writing import replace_file

_FORMATS = ("text", "json", "csv", "xlsx", "html")
_BAR = 30


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a file, whose suffix gives the format.",
)
@click.option("--format", "form", type=click.Choice(_FORMATS))
@click.option("--json", "form", flag_value="json", help="Short for --format json.")
@click.option(
    "--backward", is_flag=True, help="In the terminal, list code and tests with what they trace to."
)
@click.option(
    "--suggestions", is_flag=True, help="Add suggestions, apart from the evidence (not in CSV)."
)
def report(output: Path | None, form: str | None, backward: bool, suggestions: bool) -> None:
    """Show coverage and the trace matrix, or export them.

    Only declared and accepted links that are not stale count as coverage.
    """
    form = form or (output.suffix.lower().lstrip(".") if output else "text")
    if form not in _FORMATS or (output and form == "text") or (not output and form == "xlsx"):
        raise click.UsageError("Name an output file that ends in .html, .xlsx, .csv or .json.")
    if output:
        outputs.refuse_to_overwrite(output)
    workspace = console.open_workspace()
    guesses = console.with_suggestions(workspace).suggestions if suggestions else None
    built = data.build(
        workspace.snapshot,
        guesses.suggested() if guesses else (),
        list(discovery.gaps(workspace.snapshot)),
    )
    writers = {"json": _as_json, "csv": sheets.as_csv, "xlsx": sheets.as_xlsx, "html": page.as_html}
    if form == "text":
        _print(built, backward)
    elif output:
        replace_file(output, writers[form](built))
        console.say(f"Wrote {output}.")
    elif sys.stdout.isatty():
        console.say(writers[form](built).decode("utf-8-sig").replace("\r\n", "\n").rstrip())
    else:
        click.echo(writers[form](built), nl=False)
    console.warn_of_gaps(workspace)


def _as_json(built: Report) -> bytes:
    return console.encoded(schema.report_json(built))


def _flag(link: Link) -> str:
    if not link.is_evidence or link.stale:
        return f" ({link.condition})"
    if link.roles == {Role.RELATES} or link.is_partial:
        return " (partial)" if link.is_partial else " (related)"
    return " ✓" if link.rulings else ""


def _print(built: Report, backward: bool) -> None:
    partners: dict[str, list[str]] = {}
    for link in built.links:
        own, other = (link.target, link.source) if backward else (link.source, link.target)
        partners.setdefault(own.id, []).append(other.label + _flag(link))
    if backward:
        targets = sorted({link.target.id: link.target for link in built.links}.values(), key=place)
        console.print_table(
            ("Artifact", "Kind", "Traces to"),
            ((a.id, a.kind, ", ".join(partners[a.id])) for a in targets),
        )
    else:
        console.print_table(
            ("Requirement", "Title", "Implemented", "Tested", "Links"),
            (
                (
                    row.requirement.id,
                    row.requirement.title,
                    row.implemented,
                    row.tested,
                    ", ".join(partners.get(row.requirement.id, ())),
                )
                for row in built.coverage
            ),
        )
    if built.links:
        console.say("\n✓ marks the links that somebody has reviewed.")
    if inactive := [link for link in built.links if link.inactive]:
        console.say("\nLinks that are no evidence:")
        console.print_table(
            ("Source", "Target", "Why"), ((x.source.id, x.target.id, x.inactive) for x in inactive)
        )
    if external := built.external:
        console.say("\nIds that are kept elsewhere:")
        console.print_table(("Id", "Cited by"), ((name, by.id) for name, by, _ in external))
    if built.left_out:
        console.say("\nItems that need no coverage:")
        console.print_table(("Item", "Why"), ((item.id, why) for item, why in built.left_out))
    if built.suggestions:
        console.say("\nSuggestions, which are not evidence:")
        console.print_table(
            ("Source", "Target", "Likelihood"),
            ((x.source.id, x.target.id, prose.percent(x.probability)) for x in built.suggestions),
        )
    console.say(f"\n{built.project} at {built.commit}")
    for name, (count, wanted) in built.tallies().items():
        share = data.percentage(count, wanted)
        bar = ("█" * (_BAR * share // 100)).ljust(_BAR, "░")
        console.say(f"{name:<12}{bar} {share:>3}%  {count:,} of {wanted:,}")
