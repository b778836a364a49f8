"""The commands that list and decide links."""

from functools import cache, partial
from pathlib import Path

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.edits import disk
from reqlens.errors import ReqlensError
from reqlens.model import Artifact
from reqlens.service import deciding, proposing, queries
from reqlens.service.workspace import Workspace
from reqlens.trace.link import Link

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
    """List declared, decided, proposed and suggested links."""
    workspace = console.open_workspace()
    subject = console.artifact_named(workspace, artifact) if artifact else None
    view = console.with_suggestions(workspace)
    found = queries.links(view, top, subject)

    def why(link: Link) -> str:
        if link.probability is None:
            return "; ".join(
                dict.fromkeys([link.provenance, *[str(link.proposal)] * bool(link.proposal)])
            )
        words = ", ".join(view.shared_words(link.source, link.target, 4))
        return "; ".join(
            filter(None, [words, *(view.reasons(link) if subject or link.mention else ())])
        )

    if as_json:
        console.print_json([schema.link_json(link) for link in found])
    else:
        rows = ((_state(link), link.source.id, link.target.id, why(link)) for link in found)
        console.print_table(("State", "Source", "Target", "Evidence, or shared words"), rows)
        missing = prose.counted(view.missing, "link")
        console.note(
            f"{len(found):,} listed. Probably still undecided in this workspace: {missing}."
        )
    console.warn_of_gaps(workspace)


def _state(link: Link) -> str:
    if link.probability is not None:
        return f"{link.state} {prose.percent(link.probability)}"
    return link.state if link.condition == link.state else f"{link.state}, {link.condition}"


@click.command(epilog=_NAMING)
@click.argument("ends", nargs=-1, metavar="[A [B]]")
@click.option(
    "--declared", is_flag=True, help="Mark all unreviewed declared links (of A) reviewed."
)
@click.option("--stale", is_flag=True, help="Confirm all stale links (of A).")
@click.option(
    "--proposed", is_flag=True, help="Confirm the agents' proposals (on A), for and against."
)
@click.option("--marker", is_flag=True, help="Also write a marker into the code.")
@console.json_option
def accept(
    ends: tuple[str, ...], declared: bool, stale: bool, proposed: bool, marker: bool, as_json: bool
) -> None:
    """Accept a link, suggested or not.

    This also confirms a stale link, settles a dispute, and marks a declared link reviewed.
    """
    is_bulk = declared or stale or proposed
    if len(ends) > 1 if is_bulk else len(ends) != 2:
        raise click.UsageError(
            "Name two artifacts, or at most one with --declared, --stale or --proposed."
        )
    if proposed and (declared or stale):
        raise click.UsageError("Give --proposed on its own.")
    workspace = console.open_workspace()
    if not is_bulk:
        link = _decide(workspace, ends, is_linked=True, as_json=as_json)
        if marker and not link.declarations:
            _write_marker(workspace, link)
        return
    of = console.artifact_named(workspace, ends[0]) if ends else None
    if proposed:
        chosen = _confirm_proposals(workspace, of)
        accepted = sum(link.is_linked for link in chosen)
        counts = {"accepted": accepted, "rejected": len(chosen) - accepted}
        said = f"Accepted {prose.counted(accepted, 'link')} and rejected {counts['rejected']:,}."
    else:
        chosen = _confirm_links(workspace, of, declared=declared, stale=stale)
        counts = {"reviewed": len(chosen)}
        said = f"Marked {prose.counted(len(chosen), 'link')} reviewed."
    if as_json:
        console.print_json(counts)
    else:
        console.say(said)
    for caveat in dict.fromkeys(deciding.caveat_on(workspace.snapshot, link) for link in chosen):
        if caveat:
            console.note(caveat)


def _confirm_links(
    workspace: Workspace, of: Artifact | None, *, declared: bool, stale: bool
) -> list[Link]:
    proposed = workspace.snapshot.proposed
    chosen = deciding.confirm(workspace, of, declared=declared, stale=stale)
    for link in (proposed[link.pair] for link in chosen if link.pair in proposed):
        if link.proposal and not link.proposal.linked:
            console.note(f"Confirmed {link.source.id} → {link.target.id}, though {link.proposal}")
    return chosen


def _confirm_proposals(workspace: Workspace, of: Artifact | None) -> list[Link]:
    confirmed = proposing.confirm(workspace, of)
    for cause in confirmed.left:
        console.note(cause)
    return confirmed.links


@click.command(epilog=_NAMING)
@click.argument("ends", nargs=2, metavar="A B")
@console.json_option
def reject(ends: tuple[str, ...], as_json: bool) -> None:
    """Reject a link. This also drops a stale link, and settles a dispute."""
    _decide(console.open_workspace(), ends, is_linked=False, as_json=as_json)


def _decide(workspace: Workspace, ends: tuple[str, ...], *, is_linked: bool, as_json: bool) -> Link:
    first, second = (console.artifact_named(workspace, end) for end in ends)
    decided = deciding.decide_as_seen(workspace, [(first.id, second.id, is_linked)], {})
    (link,) = decided.links
    if as_json:
        console.print_json(schema.link_json(link))
    elif decided.action:
        console.say(str(decided.action.decisions[0]))
    else:
        console.say(f"Nothing changed: {link.source.id} → {link.target.id} is {link.provenance}.")
    if decided.caveat:
        console.note(decided.caveat)
    return link


def _write_marker(workspace: Workspace, link: Link) -> None:
    read = cache(partial(disk.read, workspace.snapshot.contents))
    if not (edit := deciding.marker_for(workspace.snapshot, link, read)):
        raise ReqlensError(
            "The link is saved, but a marker needs code, and an id that a comment can hold."
        )
    disk.apply(workspace.root, edit.path, [edit], read(edit.path).text)
    console.note(f"{edit.path}:{edit.span.line + 1}: {edit.text.strip()}")


@click.command()
@console.json_option
def undo(as_json: bool) -> None:
    """Take back your latest decision. Repeat it to go further back."""
    action = deciding.undo(console.open_workspace())
    if as_json:
        console.print_json(schema.undone_json(action))
    elif len(action.decisions) == 1:
        console.say(f"Undid: {action.decisions[0]}")
    else:
        console.say(f"Undid: {prose.counted(len(action.decisions), 'decision')}")


@click.command(epilog=_NAMING)
@click.argument("old")
@click.argument("new", required=False)
@click.option("--drop", is_flag=True, help="Drop the links instead.")
def repoint(old: str, new: str | None, drop: bool) -> None:
    """Move the links of an artifact that has gone to another."""
    if bool(new) == drop:
        raise click.UsageError("Give either NEW or --drop.")
    workspace = console.open_workspace()
    found = deciding.dangling_from(workspace.snapshot, old)
    deciding.repoint(workspace, found, console.artifact_named(workspace, new) if new else None)
    console.say(f"{'Dropped' if drop else 'Re-pointed'} {prose.counted(len(found), 'link')}.")


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def import_matrix(file: Path) -> None:
    """Import a trace matrix from CSV or xlsx as decisions.

    FILE needs the columns `source` and `target`, and may have `state` (accepted or rejected).
    If any row cannot be used, none is. `reqlens undo` takes back the whole import.
    """
    imported = deciding.import_matrix(console.open_workspace(), file)
    console.say(
        f"Imported {prose.counted(imported.new, 'decision')}; "
        f"{imported.on_record:,} were on record already."
    )


@click.command()
def upgrade() -> None:
    """Rewrite old decision files in today's format, which holds no source code."""
    count = console.open_workspace().upgrade()
    console.say(f"Rewrote {prose.counted(count, 'decision file')}.")
