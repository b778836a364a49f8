"""`reqlens report`."""

import sys
from collections import Counter
from pathlib import Path

import click

from reqlens import schema
from reqlens.cli import console
from reqlens.report import data, outputs, page, sheets, tables
from reqlens.report.data import Report
from reqlens.report.tables import Table
from reqlens.service import reporting
from reqlens.trace.link import Link
from reqlens.trace.release import Release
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
    "--backward", is_flag=True, help="In the terminal, list code and tests, traced or not."
)
@click.option(
    "--since", metavar="REV", default="", help="Add what has changed since a tag or commit."
)
@console.results_option
@click.option(
    "--suggestions", is_flag=True, help="Add suggestions, apart from the evidence (not in CSV)."
)
def report(
    output: Path | None,
    form: str | None,
    backward: bool,
    since: str,
    results: tuple[str, ...],
    suggestions: bool,
) -> None:
    """Show coverage and the trace matrix, or export them.

    Only declared and accepted links that are not stale count as coverage.
    """
    form = form or (output.suffix.lower().lstrip(".") if output else "text")
    if form not in _FORMATS or (output and form == "text") or (not output and form == "xlsx"):
        raise click.UsageError("Name an output file that ends in .html, .xlsx, .csv or .json.")
    if output:
        outputs.refuse_to_overwrite(output)
    workspace = console.open_workspace(results, ranks=suggestions)
    guesses = console.with_suggestions(workspace).suggestions if suggestions else None
    built = reporting.report(workspace.snapshot, guesses.suggested() if guesses else (), since)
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
    for note in built.notes:
        console.note(note)


def _as_json(built: Report) -> bytes:
    return console.encoded(schema.report_json(built))


def _print(built: Report, backward: bool) -> None:
    if built.release:
        _print_changes(built, built.release)
    else:
        _print_table(_backward(built) if backward else _forward(built), is_titled=False)
        if built.links:
            console.say("\n✓ marks the links that somebody has reviewed.")
        inactive = [(x.source.id, x.target.id, x.inactive) for x in built.links if x.inactive]
        _print_table(Table("Links that are no evidence", ("source", "target", "why"), inactive))
        for make in (tables.external, tables.left_out, tables.suggestions):
            _print_table(make(built))
        _print_table(tables.results(built, only_unmatched=True))
    if backward or len(built.groups) > 1:
        _print_table(tables.folders(built) if backward else tables.levels(built))
    console.say(f"\n{built.project} at {built.commit}")
    for name, (count, wanted) in built.tallies().items():
        share = data.percentage(count, wanted)
        bar = ("█" * (_BAR * share // 100)).ljust(_BAR, "░")
        figure = f"{share}%" if wanted else "–"
        console.say(f"{name:<13}{bar} {figure:>4}  {count:,} of {wanted:,}")
    console.say(built.meaning_of_tested)


def _print_table(table: Table, *, is_titled: bool = True) -> None:
    if table.rows and is_titled:
        console.say(f"\n{table.title}:")
    console.print_table([name.capitalize() for name in table.header], table.rows)


def _print_changes(built: Report, release: Release) -> None:
    counts = Counter(development.what for development in release.developments)
    said = ", ".join(f"{counts[what]} {what}" for what in ("added", "changed", "removed"))
    console.say(f"Since {release.name}: {said}; {counts['coverage']} more changed in coverage.")
    for id_, what, implemented, tested, remark, words in tables.changes(built).rows:
        console.say(f"\n{id_} ({what}{f'; {remark}' * bool(remark)})")
        console.say(f"  implemented: {implemented}; has a test: {tested}")
        if words:
            console.say(f"  {words}")


def _forward(built: Report) -> Table:
    partners: dict[str, list[str]] = {}
    for link in built.links:
        partners.setdefault(link.source.id, []).append(link.target.label + _flag(link, built))
    rows = [
        (item.id, item.title, *row.statuses, ", ".join(partners.get(item.id, ())))
        for row, item in ((row, row.requirement) for row in built.rows)
    ]
    return Table("", ("requirement", "title", "implemented", "tested", "links"), rows)


def _backward(built: Report) -> Table:
    rows = [
        (
            unit.artifact.id, unit.artifact.kind, unit.traced,
            ", ".join(link.source.label + _flag(link, built) for link in unit.links),
        )
        for unit in built.units
    ]  # fmt: skip
    return Table("", ("artifact", "kind", "traced", "to"), rows)


def _flag(link: Link, built: Report) -> str:
    if not link.is_trace:
        return f" ({'related' if link.is_evidence and not link.stale else link.condition})"
    remarks = ", ".join(filter(None, (link.reservation, built.snapshot.outcome_of(link))))
    return " ✓" * bool(link.rulings) + f" ({remarks})" * bool(remarks)
