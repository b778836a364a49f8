"""Compares link learners over seeded runs."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import mean
from typing import Any

from reqlens.evaluation.learners import TFIDF, for_links
from reqlens.evaluation.links import LinkScore, Trial
from reqlens.progress import Progress, no_progress

type Runs = dict[str, list[list[LinkScore]]]
"""For each learner and each of its runs, a score per budget."""


def compare(
    trial: Trial,
    learners: Sequence[str],
    budgets: Sequence[int],
    runs: int,
    progress: Progress = no_progress,
    *,
    from_lenses: bool = False,
) -> list[dict[str, Any]]:
    """Each learner's mean scores per budget, with `p` for its F1 against the first learner's."""
    results: Runs = {name: [] for name in learners}
    plan = [(name, seed) for name in results for seed in range(runs if _uses_chance(name) else 1)]
    for number, (name, seed) in enumerate(plan):
        results[name].append([])
        for score in trial.run(name, budgets, seed, from_lenses=from_lenses):
            results[name][-1].append(score)
            progress(number * len(budgets) + len(results[name][-1]), len(plan) * len(budgets))
    return _means(results, runs)


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """Two-sided Mann-Whitney test of two learners' scores over their runs."""
    from scipy.stats import mannwhitneyu

    return 1.0 if len({*first, *second}) == 1 else float(mannwhitneyu(first, second).pvalue)


def _uses_chance(name: str) -> bool:
    return name != TFIDF and for_links()[name].random_share > 0


def _means(results: Runs, runs: int) -> list[dict[str, Any]]:
    """A learner that uses no chance would give the same in every run."""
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
