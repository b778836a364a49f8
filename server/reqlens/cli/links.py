"""The commands that list and decide links."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from reqlens.cli import console
from reqlens.errors import ReqlensError
from reqlens.features import prose

if TYPE_CHECKING:
    from reqlens.trace.link import Link
    from reqlens.workspace import Workspace

_NAMING = "Name an artifact by its id, its name, FILE, FILE::NAME or FILE:LINE."


@click.command(epilog=_NAMING)
@click.argument("artifact", required=False)
@click.option(
    "--top",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Add each artifact's N likeliest undecided partners.",
)
@console.json_option
def links(artifact: str | None, top: int, as_json: bool) -> None:
    """List declared, decided and suggested links."""
    from reqlens.features import hover, listing

    workspace = console.open_workspace()
    subject = console.artifact_named(workspace, artifact) if artifact else None
    view = console.with_suggestions(workspace)
    found = listing.links(view, top, subject)

    def why(link: "Link") -> str:
        if link.probability is None:
            return listing.provenance(link)
        words = ", ".join(view.shared_words(link.source, link.target, 4))
        return "; ".join(filter(None, [words, *(hover.reasons(view, link) if subject else ())]))

    if as_json:
        console.print_json([listing.link_json(link) for link in found])
    else:
        rows = ((_state(link), link.source.id, link.target.id, why(link)) for link in found)
        console.print_table(("State", "Source", "Target", "Evidence, or shared words"), rows)
        missing = prose.counted(listing.status(view)["missing"], "link")
        console.note(
            f"{len(found):,} listed. Probably still undecided in this workspace: {missing}."
        )
    console.warn_of_gaps(workspace)


def _state(link: "Link") -> str:
    if link.probability is not None:
        return f"{link.state} {prose.percent(link.probability)}"
    return f"{link.state}, stale" if link.stale else link.state


@click.command(epilog=_NAMING)
@click.argument("ends", nargs=-1, metavar="[A [B]]")
@click.option(
    "--declared", is_flag=True, help="Mark all unreviewed declared links (of A) reviewed."
)
@click.option("--stale", is_flag=True, help="Confirm all stale links (of A).")
@click.option("--marker", is_flag=True, help="Also write a marker into the code.")
@console.json_option
def accept(ends: tuple[str, ...], declared: bool, stale: bool, marker: bool, as_json: bool) -> None:
    """Accept a link, suggested or not.

    This also confirms a stale link, settles a dispute, and marks a declared link reviewed.
    """
    if len(ends) > 1 if declared or stale else len(ends) != 2:
        raise click.UsageError("Name two artifacts, or at most one with --declared or --stale.")
    workspace = console.open_workspace()
    if not (declared or stale):
        link = _decide(workspace, ends, is_linked=True, as_json=as_json)
        if marker and not link.declarations:
            _write_marker(workspace, link)
        return
    matrix = workspace.snapshot.matrix
    among = matrix.of(console.artifact_named(workspace, ends[0])) if ends else matrix
    chosen = [
        x for x in among if (stale if x.stale else declared and x.declarations and not x.rulings)
    ]
    workspace.decide((link.source, link.target, True) for link in chosen)
    if as_json:
        console.print_json({"reviewed": len(chosen)})
    else:
        console.say(f"Marked {prose.counted(len(chosen), 'link')} reviewed.")


@click.command(epilog=_NAMING)
@click.argument("ends", nargs=2, metavar="A B")
@console.json_option
def reject(ends: tuple[str, ...], as_json: bool) -> None:
    """Reject a link. This also drops a stale link, and settles a dispute."""
    _decide(console.open_workspace(), ends, is_linked=False, as_json=as_json)


def _decide(
    workspace: "Workspace", ends: tuple[str, ...], *, is_linked: bool, as_json: bool
) -> "Link":
    from reqlens.features import listing

    first, second = (console.artifact_named(workspace, end) for end in ends)
    action = workspace.decide([(first, second, is_linked)])
    link = workspace.snapshot.matrix.between(first, second)
    assert link
    if as_json:
        console.print_json(listing.link_json(link))
    elif action:
        console.say(listing.decision_text(action.decisions[0]))
    else:
        console.say(
            f"Nothing changed: {link.source.id} → {link.target.id} is {listing.provenance(link)}."
        )
    return link


def _write_marker(workspace: "Workspace", link: "Link") -> None:
    from reqlens.features import marking, saving

    snapshot = workspace.snapshot
    buffer = saving.buffer_from_disk(snapshot.contents, link.target.path)
    if not (edit := marking.marker_edit(snapshot, buffer, link.target, link.source)):
        raise ReqlensError(
            "The link is saved, but a marker needs code, and an id that a comment can hold."
        )
    saving.apply(workspace.root, edit.path, [edit], buffer.text)
    console.note(f"{edit.path}:{edit.span.line + 1}: {edit.text.strip()}")


@click.command()
@console.json_option
def undo(as_json: bool) -> None:
    """Take back your latest decision. Repeat it to go further back."""
    from reqlens.features import listing

    action = console.open_workspace().undo()
    undone = [listing.decision_text(decision) for decision in action.decisions]
    if as_json:
        console.print_json({"undone": undone})
    else:
        console.say(
            f"Undid: {undone[0] if len(undone) == 1 else prose.counted(len(undone), 'decision')}"
        )


@click.command(epilog=_NAMING)
@click.argument("old")
@click.argument("new", required=False)
@click.option("--drop", is_flag=True, help="Drop the links instead.")
def repoint(old: str, new: str | None, drop: bool) -> None:
    """Move the links of an artifact that has gone to another."""
    if bool(new) == drop:
        raise click.UsageError("Give either NEW or --drop.")
    workspace = console.open_workspace()
    dangling = workspace.snapshot.matrix.dangling
    found = [p for p in dangling if any(old == anchor.id for anchor in p.lost())]
    found = found or [p for p in dangling if any(old == anchor.name for anchor in p.lost())]
    meant = {end.id for placed in found for end in placed.lost() if old in (end.id, end.name)}
    if len(meant) != 1:
        lost = ", ".join(sorted({anchor.id for placed in dangling for anchor in placed.lost()}))
        raise ReqlensError(f"{old!r} is not one lost artifact. These have gone: {lost or 'none'}.")
    workspace.repoint(found, console.artifact_named(workspace, new) if new else None)
    console.say(f"{'Dropped' if drop else 'Re-pointed'} {prose.counted(len(found), 'link')}.")


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def import_matrix(file: Path) -> None:
    """Import a trace matrix from CSV or xlsx as decisions.

    FILE needs the columns `source` and `target`, and may have `state` (accepted or rejected).
    If any row cannot be used, none is. `reqlens undo` takes back the whole import.
    """
    from reqlens.report.importing import read_matrix

    workspace = console.open_workspace()
    answers, matrix = read_matrix(file, workspace.snapshot.catalog), workspace.snapshot.matrix
    # Importing is not reviewing: a link that is on record keeps its state, stale or not.
    new = [
        a for a in answers if not ((link := matrix.between(*a[:2])) and link.is_evidence and a[2])
    ]
    action = workspace.decide(new)
    count = len(action.decisions) if action else 0
    console.say(
        f"Imported {prose.counted(count, 'decision')}; "
        f"{len(answers) - count:,} were on record already."
    )
