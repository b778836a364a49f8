"""Fits `reqlens/links/ranking/weights.json`, and scores it with each project left out in turn.

    python benchmarks/fit_retrieval.py SETS [--write]

The file's tables say which signals to fit. To try a new signal, add its name to one of them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import options
import trace_sets
from reqlens.links.inputs import Inputs
from reqlens.links.ranking.weights import FILE, shipped
from reqlens.links.signals.base import named
from reqlens.numeric.vectors import Flags, Floats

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

    def map(self, weights: Floats) -> float:
        scores = np.where(self.is_open, self.base + self.signals @ weights, -np.inf)
        return mean_average_precision(scores, self.truth & self.is_open)


def stacked(inputs: Inputs, names: Iterable[str]) -> Floats:
    signals = (named(name).compute(inputs) for name in names)
    tables = (signal(slice(None)) if signal else np.float32(0) for signal in signals)
    return np.stack([np.broadcast_to(table, inputs.known.shape) for table in tables], axis=2)


def fit(cases: Sequence[Case]) -> Floats:
    """Minimises the log loss of each pair plus that of each source's ranking."""
    random = np.random.default_rng(0)
    siblings = Counter(case.project for case in cases)
    samples = []
    for case in cases:
        # Pairs that the table's first signal favours are sampled more often, and weigh less for it.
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
        return float(value), gradient

    start = np.concatenate([np.zeros(size), np.full(len(cases), -4.0)])
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x[:size])


def mean_average_precision(scores: Floats, truth: Flags) -> float:
    hits = np.take_along_axis(truth, np.argsort(-scores, axis=0, kind="stable"), axis=0)
    precision = hits * hits.cumsum(axis=0) / np.arange(1, len(hits) + 1)[:, None]
    linked = truth.any(axis=0)
    return 100 * float((precision.sum(axis=0)[linked] / truth.sum(axis=0)[linked]).mean())


def fit_and_report(title: str, table: dict[str, float], cases: Sequence[Case]) -> dict[str, float]:
    if not cases:
        print(f"{title} stays as it is: there is no set for it")
        return table
    weights = fit(cases)
    fitted = {name: round(float(weight), 2) for name, weight in zip(table, weights, strict=True)}
    print(title, fitted)
    for project in dict.fromkeys(case.project for case in cases):
        others = [case for case in cases if case.project != project]
        left_out = fit(others) if others else None
        for case in (case for case in cases if case.project == project):
            unseen = "" if left_out is None else f", left out {case.map(left_out):.1f}"
            print(f"  {case.name}: MAP {case.map(weights):.1f}{unseen}")
    return fitted


@click.command(help=__doc__)
@options.sets_folder
@options.only("set")
@options.write
def main(folder: Path, names: tuple[str, ...], write: bool) -> None:
    random, current = np.random.default_rng(0), shipped()
    cold: dict[bool, list[Case]] = {True: [], False: []}
    marked = []
    for data in trace_sets.load_all(folder, names):
        truth, is_code = data.truth_table, data.corpus.is_code
        weights = current.code if is_code else current.prose
        table, nothing = stacked(data.inputs(), weights), np.zeros(truth.shape)
        cold[is_code].append(Case(data.name, data.project, table, nothing, truth, nothing == 0))
        base = table @ np.array(list(weights.values()), np.float32)
        # Markers go missing a whole file at a time, or one here and there.
        for shape in ((len(truth), 1), truth.shape):
            known = truth & (random.random(shape) < 0.5)
            evidence = stacked(data.inputs(known), current.known_links)
            marked.append(Case(data.name, data.project, evidence, base, truth, ~known))
    fitted = msgspec.structs.replace(
        current,
        code=fit_and_report("code", current.code, cold[True]),
        prose=fit_and_report("prose", current.prose, cold[False]),
        known_links=fit_and_report("known_links", current.known_links, marked),
    )
    if write:
        Path(str(FILE)).write_bytes(msgspec.json.format(msgspec.json.encode(fitted)) + b"\n")


if __name__ == "__main__":
    main()
