"""Fits the shapes in `reqlens/links/kernel.py`.

    python benchmarks/fit_kernel.py SETS {code,prose} [PROJECT_TO_LEAVE_OUT]

Plays reviewers with the current shape, then moves the shape so that their answers predict the
remaining pairs better. Starting from the shipped shape, it prints the next one.
"""

import sys
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import trace_sets
from fit_retrieval import truth_table
from reqlens.links import kernel
from reqlens.links.corpus import Corpus
from reqlens.links.gaussian import GaussianLearner, Posterior
from reqlens.links.kernel import PairKernel, Shape
from reqlens.links.learner import Answers
from reqlens.links.retrieval import Pairs, Retrieval
from reqlens.links.signals import no_links
from reqlens.vectors import Flags, Floats, best_of

RIDGE = 0.002
LEAST_NOISE = 0.015  # people do slip
SAMPLED_PAIRS = 1200
BUDGETS = (15, 45, 100)
LARGEST_SET = 200_000


@dataclass
class Episode:
    answers: Answers
    rest: Pairs
    truth: Flags
    weights: Floats


def play(retrieval: Retrieval, truth: Flags, shape: Shape, *, from_lenses: bool) -> list[Episode]:
    """One reviewer's state at several points of a review."""
    learner, pairs = GaussianLearner(retrieval, shape), retrieval.shortlist
    is_link = truth[pairs.document, pairs.source]
    budgets = BUDGETS if from_lenses else sorted({*BUDGETS, min(300, truth.size * 6 // 100)})
    random, asked, episodes = np.random.default_rng(0), np.zeros(0, int), []
    for budget in budgets:
        while len(asked) < budget:
            belief = learner.believe(Answers(pairs[asked], is_link[asked]))
            appeal = (belief.probability if from_lenses else belief.curiosity)[: len(pairs)].copy()
            appeal[asked] = -1
            asked = np.append(asked, best_of(appeal, 5 if from_lenses else 1))
        chance = np.sqrt(pairs.prior)
        chance = np.where(is_link, 1, np.minimum(1, chance * SAMPLED_PAIRS / chance.sum()))
        chance[asked] = 0
        rest = np.flatnonzero(random.random(len(pairs)) < chance)
        answers = Answers(pairs[asked], is_link[asked])
        episodes.append(
            Episode(answers, pairs[rest], is_link[rest], 1 / chance[rest] / truth.sum())
        )
    return episodes


def loss(pair_kernel: PairKernel, episode: Episode) -> float:
    """Log loss keeps it calibrated; the squared error minds the pairs near the cut-off."""
    probability = Posterior(pair_kernel, episode.answers).predict(episode.rest)[0]
    right = np.where(episode.truth, probability, 1 - probability)
    return float(episode.weights @ (4 * (1 - right) ** 2 - np.log(right + 1e-3)))


def flatten(shape: Shape) -> dict[tuple[str, str], float]:
    found = {}
    for name, value in asdict(shape).items():
        inner = value if isinstance(value, dict) else {"": value}
        found |= {(name, key): x for key, x in inner.items() if x and key != "folder"}
    return found


def rebuilt(shape: Shape, values: dict[tuple[str, str], float]) -> Shape:
    for (name, key), value in values.items():
        new = replace(getattr(shape, name), **{key: value}) if key else value
        shape = replace(shape, **{name: new})
    return replace(shape, noise=max(shape.noise, LEAST_NOISE))


def main(folder: Path, side: str, left_out: str = "") -> None:
    start = kernel.FOR_CODE if side == "code" else kernel.FOR_PROSE
    cases = []
    for data in trace_sets.load_all(folder):
        corpus = Corpus(data.snapshot.contents.directions[0], data.snapshot.catalog)
        truth = truth_table(data, corpus)
        if (
            corpus.is_code == (side == "code")
            and data.project != left_out
            and truth.size < LARGEST_SET
        ):
            retrieval = Retrieval(corpus, no_links(corpus))
            played = [play(retrieval, truth, start, from_lenses=way) for way in (False, True)]
            cases.append((data.project, retrieval, [*played[0], *played[1]]))
    siblings = Counter(project for project, _, _ in cases)
    keys, origin = list(flatten(start)), np.log(list(flatten(start).values()))

    def objective(logs: Floats) -> float:
        shape = rebuilt(start, dict(zip(keys, np.exp(logs).tolist(), strict=True)))
        total = 0.0
        for project, retrieval, episodes in cases:
            pair_kernel = PairKernel(retrieval, shape)
            total += np.mean([loss(pair_kernel, e) for e in episodes]) / siblings[project] ** 0.5
        return float(total / len(siblings) + RIDGE * ((logs - origin) ** 2).sum())

    best = minimize(objective, origin, method="L-BFGS-B", options={"eps": 0.02, "maxiter": 6})
    print(f"loss {objective(origin):.3f} -> {best.fun:.3f}")
    print(rebuilt(start, dict(zip(keys, np.exp(best.x).round(3).tolist(), strict=True))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
