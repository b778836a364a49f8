"""`reqlens eval`."""

import re
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

import click

from reqlens.cli import console
from reqlens.evaluation.learners import FOR_LINKS, FOR_TAGS, USING_CHANCE
from reqlens.model import Kind
from reqlens.writing import replace_file

if TYPE_CHECKING:
    from reqlens.evaluation.links import Score
    from reqlens.features.listing import Json

Runs = dict[str, list[list["Score"]]]
"""For each learner and each of its runs, a score per budget."""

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
    type=click.Choice(FOR_LINKS),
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
    from reqlens.evaluation.links import Trial
    from reqlens.report.importing import read_matrix

    if not re.fullmatch(r"\d+(?:(?:\.\d+)?%)?(?:, *\d+(?:(?:\.\d+)?%)?)*", budget):
        raise click.BadParameter(
            "give numbers or percentages, such as 0,25,6%", param_hint="--budget"
        )
    snapshot = console.open_workspace().snapshot
    known = [(link.source, link.target) for link in snapshot.matrix if link.is_evidence]
    if answers:
        known = [(a, b) for a, b, is_link in read_matrix(answers, snapshot.catalog) if is_link]
    trial = Trial(snapshot.contents, known, by_unit=units, kept_share=keep)
    amounts = (
        trial.pairs * float(x[:-1]) / 100 if x.endswith("%") else int(x) for x in budget.split(",")
    )
    budgets = sorted({min(round(amount), trial.pairs) for amount in amounts})
    results: Runs = {name: [] for name in learners or (snapshot.config.links.learner, "tfidf")}
    plan = [(name, seed) for name in results for seed in range(runs if name in USING_CHANCE else 1)]
    with console.progress_bar("Reviewing", steps_worth_a_bar=1) as progress:
        for number, (name, seed) in enumerate(plan):
            results[name].append([])
            for score in trial.run(name, budgets, seed, from_lenses=lenses):
                results[name][-1].append(score)
                progress(number * len(budgets) + len(results[name][-1]), len(plan) * len(budgets))
    rows = _summary(results, runs)
    if plot:
        points = {
            name: [(row["answers"], row["f1"]) for row in rows if row["learner"] == name]
            for name in results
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
            if row["learner"] != "tfidf" or row["answers"] == budgets[0]
        ),
    )  # fmt: skip
    console.note(
        "tfidf takes no answers, and is told its best threshold. "
        "p compares F1 with the first learner's."
    )


def _summary(results: Runs, runs: int) -> "list[Json]":
    """Each learner's means per budget. One that uses no chance would give the same in every run."""
    from reqlens.evaluation.links import p_value

    rows = []
    first = next(iter(results.values()))
    for name, own in results.items():
        for at, scores in enumerate(zip(*own, strict=True)):
            numbers = (
                key for key, value in asdict(scores[0]).items() if not isinstance(value, list)
            )
            means = {
                key: round(mean(getattr(score, key) for score in scores), 2) for key in numbers
            }
            samples = ([run[at].f1 for run in some] * (runs // len(some)) for some in (first, own))
            is_comparable = own is not first and max(len(own), len(first)) > 1
            rows.append(
                {"learner": name, **means, "p": p_value(*samples) if is_comparable else None}
            )
    return rows


@evaluate.command()
@click.option(
    "--learner",
    "learners",
    multiple=True,
    type=click.Choice(FOR_TAGS),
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
    from reqlens.evaluation.tags import Score, score

    contents = console.open_workspace().snapshot.contents
    items = [item for item in contents.catalog.names.items if item.kind is Kind.WORK_ITEM]
    plan = [
        (learner, mode) for mode in modes or ("frozen", "live") for learner in learners or FOR_TAGS
    ]
    scores: list[Score] = []
    with console.progress_bar("Replaying", steps_worth_a_bar=1) as progress:
        for learner, mode in plan:
            progress(len(scores), len(plan))
            scores.append(score(items, contents.languages[True], learner, mode, k))
    if as_json:
        console.print_json(scores)
        return
    console.say(f"Scored on the newest {scores[0].items:,} tagged items.")
    measures = attrgetter("recall_at_k", "precision_at_k", "precision_at_1", "mrr")
    console.print_table(
        ("Mode", "Learner", f"Recall@{k}", f"Precision@{k}", "Precision@1", "MRR"),
        ((s.mode, s.learner, *(f"{value:.1f}" for value in measures(s))) for s in scores),
    )
