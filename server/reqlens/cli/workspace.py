"""`reqlens list` and `reqlens init`."""

import os
from collections import Counter

import click

from reqlens import schema
from reqlens.cli import console
from reqlens.index import lookup
from reqlens.model import Kind
from reqlens.service import configuring, discovery


@click.command("list")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only this kind.")
@click.option(
    "--why", metavar="FILE|ID", help="Say why a file was read or not, or an item has its kind."
)
@click.option("--skipped", is_flag=True, help="List the files that were opened but held nothing.")
@console.json_option
def list_artifacts(kind: str | None, why: str | None, skipped: bool, as_json: bool) -> None:
    """List the requirements, work items, code and tests that were found."""

    workspace = console.open_workspace()
    catalog = workspace.snapshot.catalog
    if why or skipped:
        paths = sorted(path for path, file in catalog.files.items() if file.skipped)
        paths = [console.relative_path(workspace, why)] if why else paths
        reasons = {path: discovery.explain(workspace.snapshot, path) for path in paths}
        if why and not os.path.lexists(why) and (named := lookup.matches(catalog, why)):
            reasons = {a.id: discovery.explain_artifact(workspace.snapshot, a) for a in named}
        if as_json:
            console.print_json([{"path": path, "reason": text} for path, text in reasons.items()])
        else:
            console.say("\n".join(f"{path}: {text}" for path, text in reasons.items()))
        return
    found = [artifact for artifact in catalog if kind in (None, artifact.kind)]
    if as_json:
        console.print_json([schema.artifact_json(artifact) for artifact in found])
    elif found:
        rows = ((a.kind, a.label, a.title if a.title != a.name else "", a.location) for a in found)
        console.print_table(("Kind", "Id", "Title", "Location"), rows)
        counts = Counter(artifact.kind.value for artifact in found)
        console.note(", ".join(f"{count:,} {kind}" for kind, count in counts.items()))
    console.warn_of_gaps(workspace)


@click.command()
@click.option("--print", "only_print", is_flag=True, help="Print it instead of writing it.")
def init(only_print: bool) -> None:
    """Write what was detected as a reqlens.toml to edit."""

    workspace = console.open_workspace()
    if only_print:
        click.echo(configuring.as_configuration(workspace.snapshot), nl=False)
    else:
        file = configuring.write_configuration(workspace.snapshot)
        console.say(f"Wrote {file}. From now on, only the files that it includes are read.")
    console.warn_of_gaps(workspace)
