"""Fits the weights in `reqlens/links/prior.py`, and scores them with each project left out in turn.

python benchmarks/fit_retrieval.py SETS
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

import trace_sets
from reqlens.links import prior
from reqlens.links.corpus import Corpus
from reqlens.links.signals import Signals, no_links
from reqlens.vectors import Flags, Floats

RIDGE = 0.02
SAMPLED_PAIRS = 6000


@dataclass
class Case:
    name: str
    project: str
    signals: Floats
    """Documents by sources by signals."""
    base: Floats
    """The part of the score that is not being fitted."""
    truth: Flags
    is_open: Flags

    def scores(self, weights: Floats) -> Floats:
        return np.where(self.is_open, self.base + self.signals @ weights, -np.inf)


def truth_table(data: trace_sets.TraceSet, corpus: Corpus) -> Flags:
    truth = np.zeros((len(corpus.documents), len(corpus.sources)), bool)
    for source, target in data.truth:
        truth[corpus.document_numbers[target], corpus.source_numbers[source]] = True
    return truth


def stacked(signals: Signals, names: Sequence[str]) -> Floats:
    return np.stack(
        [np.broadcast_to(signals[name](slice(None)), signals.cosine.shape) for name in names],
        axis=2,
    )


def fit(cases: Sequence[Case]) -> Floats:
    """Minimises the log loss of each pair plus that of each source's ranking."""
    random = np.random.default_rng(0)
    siblings = Counter(case.project for case in cases)
    samples = []
    for case in cases:
        # Likely pairs are sampled more often, and weigh less for it.
        chance = np.exp(case.signals[:, :, 0] + case.base / 2)
        chance = np.where(case.truth, 1, np.minimum(1, chance * SAMPLED_PAIRS / chance.sum()))
        at = np.nonzero((random.random(chance.shape) < chance) & case.is_open)
        share = siblings[case.project] ** -0.7
        samples.append(
            (case.signals[at], case.base[at], case.truth[at], 1 / chance[at], at[1], share)
        )
    size, total = cases[0].signals.shape[2], sum(sample[-1] for sample in samples)

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, gradient = values[:size], np.zeros(len(values))
        value = RIDGE * total * weights @ weights
        gradient[:size] = 2 * RIDGE * total * weights
        for number, (signals, base, truth, stands_for, source, share) in enumerate(samples, size):
            score = signals @ weights + base
            logit, weight = score + values[number], share * stands_for / truth.sum()
            value += weight @ (np.logaddexp(0, logit) - truth * logit)
            error = weight * (expit(logit) - truth)
            gradient[number] = error.sum()
            links, mass = np.bincount(source, truth), stands_for * np.exp(score)
            softmax = mass / np.bincount(source, mass)[source]
            wanted, per_source = truth / np.maximum(links, 1)[source], share / (links > 0).sum()
            value -= per_source * wanted @ np.log(softmax)
            gradient[:size] += (
                error + per_source * (softmax * (links > 0)[source] - wanted)
            ) @ signals
        return value, gradient

    start = np.concatenate([np.zeros(size), np.full(len(cases), -4.0)])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x[:size]


def mean_average_precision(scores: Floats, truth: Flags) -> float:
    hits = np.take_along_axis(truth, np.argsort(-scores, axis=0, kind="stable"), axis=0)
    precision = hits * hits.cumsum(axis=0) / np.arange(1, len(hits) + 1)[:, None]
    linked = truth.any(axis=0)
    return 100 * float((precision.sum(axis=0)[linked] / truth.sum(axis=0)[linked]).mean())


def report(title: str, names: Sequence[str], cases: Sequence[Case]) -> None:
    weights = fit(cases)
    print(
        title, {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
    )
    for project in dict.fromkeys(case.project for case in cases):
        left_out = fit([case for case in cases if case.project != project])
        for case in (case for case in cases if case.project == project):
            truth = case.truth & case.is_open
            seen, unseen = (
                mean_average_precision(case.scores(w), truth) for w in (weights, left_out)
            )
            print(f"  {case.name}: MAP {seen:.1f}, left out {unseen:.1f}")


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    cold: dict[bool, list[Case]] = {True: [], False: []}
    marked = []
    for data in trace_sets.load_all(folder):
        corpus = Corpus(data.snapshot.contents.directions[0], data.snapshot.catalog)
        truth, signals = truth_table(data, corpus), Signals(corpus, no_links(corpus))
        weights = prior.CODE if corpus.is_code else prior.PROSE
        table, nothing = stacked(signals, list(weights)), np.zeros(truth.shape)
        cold[corpus.is_code].append(
            Case(data.name, data.project, table, nothing, truth, nothing == 0)
        )
        base = table @ np.array(list(weights.values()), np.float32)
        # Markers go missing a whole file at a time, or one here and there.
        for shape in ((len(truth), 1), truth.shape):
            known = truth & (random.random(shape) < 0.5)
            evidence = stacked(
                Signals(corpus, csr_array(known, dtype=np.float32)), list(prior.DECLARED)
            )
            marked.append(Case(data.name, data.project, evidence, base, truth, ~known))
    report("CODE", list(prior.CODE), cold[True])
    report("PROSE", list(prior.PROSE), cold[False])
    report("DECLARED", list(prior.DECLARED), marked)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
