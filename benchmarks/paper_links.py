"""Reproduces Tables 4 to 6 of Du et al. (2020), and puts the default learner beside them.

python benchmarks/paper_links.py SETS [RUNS]
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import get_args

import click
import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

import options
import trace_sets
from reqlens.config import Classifier, Rebalancing
from reqlens.evaluation.comparison import p_value
from reqlens.evaluation.links import LinkScore
from reqlens.links.learners.paper import PaperFeatures, Recipe
from tables import Row, print_table, with_mean

SETS = (
    "eanci-du", "smos", "modis", "easyclinic-tc-uc", "easyclinic-tc-cc", "easyclinic-id-tc",
    "etour-du",
)  # fmt: skip
PERCENTAGES = (2, 4, 6, 8, 10)


def cross_validated(data: trace_sets.TraceSet, folds: int) -> dict[tuple[str, str], float]:
    """F1 of each classifier and rebalancing over folds of all pairs."""
    extractor = PaperFeatures(data.corpus)
    pairs = extractor.candidates()
    features, truth = extractor.of(pairs), data.truth_table[pairs.document, pairs.source]
    found = {}
    for rebalancing in get_args(Rebalancing):
        for classifier in get_args(Classifier):
            recipe, guessed = Recipe(classifier, rebalancing), np.zeros(len(truth), bool)
            for taught, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(
                features, truth
            ):
                estimator = recipe.fit(features[taught], truth[taught])
                guessed[held] = recipe.probability(estimator, features[held]) >= 0.5
            found[rebalancing, classifier] = 100 * f1_score(truth, guessed)
    return found


def means(scores: Sequence[LinkScore]) -> list[float]:
    return [
        mean(getattr(s, f"rest_{name}") for s in scores) for name in ("precision", "recall", "f1")
    ]


@click.command(help=__doc__)
@options.sets_folder
@click.argument("runs", type=click.IntRange(1), default=10)
@options.only("set")
@options.count("--folds", 10, "The folds of Table 4's cross-validation.", least=2)
def main(folder: Path, runs: int, names: tuple[str, ...], folds: int) -> None:
    sets = trace_sets.load_all(folder, names or SETS)
    by_size: list[Row] = []
    against_random: list[Row] = []
    for data in sets:
        trial = data.trial()
        budgets = [round(trial.pairs * percentage / 100) for percentage in PERCENTAGES]
        active = list(
            zip(*(trial.run("paper", budgets, seed) for seed in range(runs)), strict=True)
        )
        passive = [next(trial.run("random", budgets[2:3], seed)) for seed in range(runs)]
        (tfidf,), ours = (
            trial.run("tfidf", [0]),
            trial.run("kernel", [round(trial.pairs * 0.015), budgets[2]]),
        )
        by_size.append(
            [
                data.name,
                *(means(scores)[2] for scores in active),
                tfidf.f1,
                *(s.rest_f1 for s in ours),
            ]
        )
        p = p_value(*([score.rest_f1 for score in scores] for scores in (active[2], passive)))
        against_random.append([data.name, *means(active[2]), *means(passive), f"{p:.3f}"])
    print("Table 5: F1 over the unanswered pairs")
    print_table(
        ["Set", *(f"{x}%" for x in PERCENTAGES), "tf-idf", "Default, 1.5%", "Default, 6%"],
        with_mean(by_size),
    )
    print("Table 6: at 6%")
    print_table(
        ["Set", "AL P", "AL R", "AL F1", "TSL P", "TSL R", "TSL F1", "p"], with_mean(against_random)
    )
    print(f"Table 4: mean F1 in {folds}-fold cross-validation")
    found, classifiers = [cross_validated(data, folds) for data in sets], get_args(Classifier)
    rows = (
        [r, *(mean(one[r, c] for one in found) for c in classifiers)] for r in get_args(Rebalancing)
    )
    print_table(["Rebalancing", *classifiers], rows)


if __name__ == "__main__":
    main()
