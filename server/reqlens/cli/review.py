"""`reqlens review`."""

import os

import click

from reqlens import prose
from reqlens.cli import console
from reqlens.service import sheets
from reqlens.service.view import View
from reqlens.trace.link import Link


@click.command()
@click.argument("scope", required=False, default="")
@click.option("--pairs", is_flag=True, help="Answer the learner's most useful questions instead.")
@click.option("--count", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
def review(scope: str, pairs: bool, count: int | None) -> None:
    """Tick the code and tests of one requirement after another.

    Stale, disputed and mentioned links come first, and then the uncovered requirements. SCOPE is
    an item, or a file or folder of requirements or of code. Every answer is saved at once.
    """
    from reqlens.cli import review_pairs, review_sheets
    from reqlens.service.learning import Learners

    if scope and pairs:
        raise click.UsageError(
            "The learner's questions cover the whole workspace. Leave out SCOPE."
        )
    workspace, learners = console.open_workspace(), Learners()
    console.warn_of_gaps(workspace)
    if os.path.exists(scope):
        scope = console.relative_path(workspace, scope)
    elif scope:
        scope = console.artifact_named(workspace, scope).id

    def learn() -> View:
        return learners.view(workspace.snapshot, console.run_with_a_bar, may_patch=True)

    def is_wanted(link: Link) -> bool:
        is_own = any(sheets.is_in_scope(end, scope) for end in (link.source, link.target))
        return pairs or (is_own and (link.probability is None or bool(link.mention)))

    answered, ran_out = review_pairs.run(workspace, learn, count, is_wanted)
    if ran_out and pairs:
        console.say("There is nothing left to ask.")
    elif ran_out:
        answered += review_sheets.run(workspace, learn, count and count - answered, scope)
    console.say(f"Saved {prose.counted(answered, 'answer')}.")
