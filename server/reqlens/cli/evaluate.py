"""`reqlens eval`."""

import re
from operator import attrgetter
from pathlib import Path

import click

from reqlens.cli import console
from reqlens.evaluation.learners import TFIDF, for_links, for_tags
from reqlens.writing import replace_file

_MEASURES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "rest_f1": "F1 of the rest",
    "map": "MAP",
    "first_right": "First right",
}
_CURVE_WIDTH = 25


@click.group("eval")
def evaluate() -> None:
    """Measure accuracy on this workspace."""


@evaluate.command()
@click.option(
    "--answers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of the true links, with the columns source and target.",
)
@click.option(
    "--learner",
    "learners",
    multiple=True,
    type=click.Choice([*for_links(), TFIDF]),
    help="Repeat it to compare with the first.  [default: the configured one, and tfidf]",
)
@click.option(
    "--budget",
    default="0,10,25,50,100",
    show_default=True,
    help="Numbers of answers, or percentages of all pairs such as 6%.",
)
@click.option(
    "--runs",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="Seeded runs of the learners that use chance.",
)
@click.option(
    "--keep",
    type=click.FloatRange(0, 1),
    default=0,
    help="The share of linked files that keep their links.",
)
@click.option(
    "--lenses", is_flag=True, help="Answer the likeliest links instead of the learner's questions."
)
@click.option("--units", is_flag=True, help="Want the very function, not just its file.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the learning curves into an SVG file.",
)
@console.json_option
def links(
    answers: Path | None,
    learners: tuple[str, ...],
    budget: str,
    runs: int,
    keep: float,
    lenses: bool,
    units: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Hide the known links, play a reviewer, and see how many come back.

    The known links are the declared and accepted ones, unless --answers gives others. No decision
    is changed.
    """
    from reqlens.evaluation import curves
    from reqlens.evaluation.comparison import compare
    from reqlens.evaluation.links import Trial
    from reqlens.report.importing import read_matrix
    from reqlens.report.outputs import refuse_to_overwrite

    if not re.fullmatch(r"\d+(?:(?:\.\d+)?%)?(?:, *\d+(?:(?:\.\d+)?%)?)*", budget):
        raise click.BadParameter(
            "give numbers or percentages, such as 0,25,6%", param_hint="--budget"
        )
    if plot:
        refuse_to_overwrite(plot)
    snapshot = console.open_workspace().snapshot
    known = [(link.source, link.target) for link in snapshot.matrix if link.is_linked]
    if answers:
        known = [(a, b) for a, b, is_link in read_matrix(answers, snapshot.catalog) if is_link]
    trial = Trial(snapshot.contents, known, by_unit=units, kept_share=keep)
    amounts = (
        trial.pairs * float(x[:-1]) / 100 if x.endswith("%") else int(x) for x in budget.split(",")
    )
    budgets = sorted({min(round(amount), trial.pairs) for amount in amounts})
    names = learners or (snapshot.config.links.learner, TFIDF)
    with console.progress_bar("Reviewing", steps_worth_a_bar=1) as progress:
        rows = compare(trial, names, budgets, runs, progress, from_lenses=lenses)
    if plot:
        points = {
            name: [(row["answers"], row["f1"]) for row in rows if row["learner"] == name]
            for name in names
        }
        replace_file(plot, curves.svg(points).encode())
    if as_json:
        console.print_json({"links": len(trial.truth), "pairs": trial.pairs, "results": rows})
        return
    console.say(f"{len(trial.truth):,} hidden links among {trial.pairs:,} pairs.")
    console.print_table(
        ("Learner", "Answers", *_MEASURES.values(), "p", "F1 curve"),
        (
            (
                row["learner"], row["answers"], *(f"{row[key]:.1f}" for key in _MEASURES),
                "" if row["p"] is None else f"{row['p']:.3f}",
                "█" * round(_CURVE_WIDTH * row["f1"] / 100),
            )
            for row in rows
            if row["learner"] != TFIDF or row["answers"] == budgets[0]
        ),
    )  # fmt: skip
    console.note(
        "tfidf takes no answers, and is told its best threshold. "
        "p compares F1 with the first learner's."
    )


@evaluate.command()
@click.option(
    "--learner",
    "learners",
    multiple=True,
    type=click.Choice(list(for_tags())),
    help="Repeat it for several.  [default: all]",
)
@click.option(
    "--mode", "modes", multiple=True, type=click.Choice(["frozen", "live"]), help="[default: both]"
)
@click.option(
    "-k", type=click.IntRange(1), default=5, show_default=True, help="How many suggestions count."
)
@console.json_option
def tags(learners: tuple[str, ...], modes: tuple[str, ...], k: int, as_json: bool) -> None:
    """Replay the work items' history, and score the tags for the newest fifth.

    Frozen learns only from the older items. Live also learns each new item after ranking it.
    """
    from reqlens.evaluation.tags import TagScore, score

    contents = console.open_workspace().snapshot.contents
    items = contents.catalog.names.work_items
    plan = [
        (learner, mode)
        for mode in modes or ("frozen", "live")
        for learner in learners or for_tags()
    ]
    scores: list[TagScore] = []
    with console.progress_bar("Replaying", steps_worth_a_bar=1) as progress:
        for learner, mode in plan:
            progress(len(scores), len(plan))
            scores.append(score(items, contents.languages.work_items, learner, mode, k))
    if as_json:
        console.print_json(scores)
        return
    console.say(f"Scored on the newest {scores[0].items:,} tagged items.")
    measures = attrgetter("recall_at_k", "precision_at_k", "precision_at_1", "mrr")
    console.print_table(
        ("Mode", "Learner", f"Recall@{k}", f"Precision@{k}", "Precision@1", "MRR"),
        ((s.mode, s.learner, *(f"{value:.1f}" for value in measures(s))) for s in scores),
    )
