"""`reqlens report`."""

from pathlib import Path

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.report import data, page, sheets
from reqlens.report.data import Report, place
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
    workspace = console.open_workspace()
    guesses = console.with_suggestions(workspace).suggestions if suggestions else None
    built = data.build(workspace.snapshot, guesses.suggested() if guesses else ())
    writers = {"json": _as_json, "csv": sheets.as_csv, "xlsx": sheets.as_xlsx, "html": page.as_html}
    if form == "text":
        _print(built, backward)
    elif output:
        replace_file(output, writers[form](built))
        console.say(f"Wrote {output}.")
    else:
        click.echo(writers[form](built), nl=False)
    console.warn_of_gaps(workspace)


def _as_json(built: Report) -> bytes:
    return console.encoded(schema.report_json(built))


def _print(built: Report, backward: bool) -> None:
    partners: dict[str, list[str]] = {}
    for link in built.links:
        own, other = (link.target, link.source) if backward else (link.source, link.target)
        flag = " (stale)" if link.stale else "" if link.is_evidence else " (disputed)"
        partners.setdefault(own.id, []).append(other.label + flag)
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
    if built.suggestions:
        console.say("\nSuggestions, which are not evidence:")
        console.print_table(
            ("Source", "Target", "Likelihood"),
            ((x.source.id, x.target.id, prose.percent(x.probability)) for x in built.suggestions),
        )
    console.say(f"\n{built.project} at {built.commit}")
    for name, (count, share) in built.shares().items():
        bar = ("█" * int(_BAR * share / 100)).ljust(_BAR, "░")
        console.say(f"{name:<12}{bar} {int(share):>3}%  {count:,} of {len(built.coverage):,}")
