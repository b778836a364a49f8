"""`reqlens review`."""

import os
from collections.abc import Callable
from functools import partial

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

    Proposed, stale, disputed and mentioned links come first, and then the uncovered
    requirements. SCOPE is an item, or a file or folder of requirements or of code. Every answer is
    saved at once.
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

    def is_own(link: Link) -> bool:
        return any(sheets.is_in_scope(end, scope) for end in (link.source, link.target))

    on_sheets = {link.pair for link in sheets.proposals(View(workspace.snapshot))}

    def is_proposed(link: Link) -> bool:
        return is_own(link) and bool(link.proposal) and link.pair not in on_sheets

    def is_in_doubt(link: Link) -> bool:
        return (
            is_own(link) and not link.proposal and (link.probability is None or bool(link.mention))
        )

    by_pair = partial(review_pairs.run, workspace, learn)
    by_sheet = partial(review_sheets.run, workspace, learn, scope=scope)
    stages: list[Callable[[int | None], tuple[int, bool]]] = [
        partial(by_pair, is_wanted=is_proposed),
        *[partial(by_sheet, only_proposed=True)] * bool(on_sheets),
        partial(by_pair, is_wanted=is_in_doubt),
        by_sheet,
    ]
    answered = 0
    for stage in [by_pair] if pairs else stages:
        more, ran_out = stage(count and count - answered)
        answered += more
        if not ran_out:
            break
    else:
        console.say(
            "There is nothing left to ask." if pairs else "Every requirement has been gone through."
        )
    console.say(f"Saved {prose.counted(answered, 'answer')}.")
