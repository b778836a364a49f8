"""Fits the hyperparameters in `reqlens/links/learners/kernel.py`.

    python benchmarks/fit_kernel.py SETS {code,prose} [PROJECT_TO_LEAVE_OUT]

Plays reviewers with the shipped hyperparameters, then moves these so that the reviewers' answers
predict the remaining pairs better, and prints the result.
"""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import msgspec
import numpy as np
from scipy.optimize import minimize

import options
import trace_sets
from reqlens.links.learners import kernel
from reqlens.links.learners.base import Answers
from reqlens.links.learners.gaussian import GaussianLearner, Posterior
from reqlens.links.learners.kernel import Hyperparameters, PairKernel
from reqlens.links.ranking.shortlist import RankedPairs, Shortlist
from reqlens.numeric.vectors import Flags, Floats, best_of

RIDGE = 0.002
LEAST_NOISE = 0.015  # people do slip
SAMPLED_PAIRS = 1200
BUDGETS = (15, 45, 100)
LARGEST_SET = 200_000


@dataclass
class Episode:
    asked: RankedPairs
    answers: Flags
    rest: RankedPairs
    truth: Flags
    weights: Floats


def play(shortlist: Shortlist, truth: Flags, *, from_lenses: bool) -> list[Episode]:
    """One reviewer's state at several points of a review."""
    learner, pairs = GaussianLearner(shortlist.inputs), shortlist.pairs
    is_link = truth[pairs.document, pairs.source]
    budgets = BUDGETS if from_lenses else sorted({*BUDGETS, min(300, truth.size * 6 // 100)})
    random, asked, episodes = np.random.default_rng(0), np.zeros(0, int), []
    for budget in budgets:
        while len(asked) < budget:
            belief = learner.believe(Answers(pairs[asked], is_link[asked]))
            appeal = belief.probability if from_lenses else belief.informativeness
            appeal = appeal[: len(pairs)].copy()
            appeal[asked] = -1
            asked = np.append(asked, best_of(appeal, 5 if from_lenses else 1))
        chance = np.sqrt(pairs.prior)
        chance = np.where(is_link, 1, np.minimum(1, chance * SAMPLED_PAIRS / chance.sum()))
        chance[asked] = 0
        rest = np.flatnonzero(random.random(len(pairs)) < chance)
        weights = 1 / chance[rest] / truth.sum()
        episodes.append(Episode(pairs[asked], is_link[asked], pairs[rest], is_link[rest], weights))
    return episodes


def loss(pair_kernel: PairKernel, episode: Episode) -> float:
    """Log loss keeps it calibrated; the squared error minds the pairs near the cut-off."""
    probability = Posterior(pair_kernel, episode.asked, episode.answers).predict(episode.rest)[0]
    right = np.where(episode.truth, probability, 1 - probability)
    return float(episode.weights @ (4 * (1 - right) ** 2 - np.log(right + 1e-3)))


def flatten(parameters: Hyperparameters) -> dict[tuple[str, str], float]:
    found: dict[tuple[str, str], float] = {}
    for name, value in asdict(parameters).items():
        inner = value if isinstance(value, dict) else {"": value}
        found |= {(name, key): x for key, x in inner.items() if x and key != "folder"}
    return found


def rebuilt(parameters: Hyperparameters, values: dict[tuple[str, str], float]) -> Hyperparameters:
    fields = asdict(parameters)
    for (name, key), value in values.items():
        fields[name] = fields[name] | {key: value} if key else value
    fields["noise"] = max(fields["noise"], LEAST_NOISE)
    return msgspec.convert(fields, Hyperparameters)


@click.command(help=__doc__)
@options.sets_folder
@click.argument("side", type=click.Choice(["code", "prose"]))
@click.argument("left_out", metavar="[PROJECT_TO_LEAVE_OUT]", default="")
@options.only("set")
@options.count("--steps", 6, "The most steps that the optimiser takes.")
def main(folder: Path, side: str, left_out: str, names: tuple[str, ...], steps: int) -> None:
    start = kernel.FOR_CODE if side == "code" else kernel.FOR_PROSE
    cases = []
    for data in trace_sets.load_all(folder, names):
        truth = data.truth_table
        if (
            data.corpus.is_code == (side == "code")
            and data.project != left_out
            and truth.size < LARGEST_SET
        ):
            shortlist = Shortlist(data.inputs())
            played = [play(shortlist, truth, from_lenses=way) for way in (False, True)]
            cases.append((data.project, shortlist, [*played[0], *played[1]]))
    if not cases:
        raise click.UsageError(f"There is no set of {side} to fit to.")
    siblings = Counter(project for project, _, _ in cases)
    keys, origin = list(flatten(start)), np.log(list(flatten(start).values()))

    def objective(logs: Floats) -> float:
        parameters = rebuilt(start, dict(zip(keys, np.exp(logs).tolist(), strict=True)))
        total = 0.0
        for project, shortlist, episodes in cases:
            pair_kernel = PairKernel(shortlist, parameters)
            total += np.mean([loss(pair_kernel, e) for e in episodes]) / siblings[project] ** 0.5
        return float(total / len(siblings) + RIDGE * ((logs - origin) ** 2).sum())

    best = minimize(objective, origin, method="L-BFGS-B", options={"eps": 0.02, "maxiter": steps})
    print(f"loss {objective(origin):.3f} -> {best.fun:.3f}")
    print(rebuilt(start, dict(zip(keys, np.exp(best.x).round(3).tolist(), strict=True))))


if __name__ == "__main__":
    main()
