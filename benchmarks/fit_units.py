"""Fits `reqlens/links/units/weights.json`, and scores it on projects that the fit has not seen.

    python benchmarks/fit_units.py CLONES WORK [--write]

The projects are laid out in WORK, with their markers hidden. The file's lists say which signals,
relations and feedback features to fit. To try a new one, add its name there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace as with_fields
from scipy.special import expit

import marked_projects
import networks
import options
import reviews
import unit_cases
from networks import Example, Recipe
from reqlens.config import LinkSettings
from reqlens.links.learners.units import UnitLearner
from reqlens.links.pairs import key_of
from reqlens.links.units import ranker
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.context import Context
from reqlens.links.units.scaling import ScaledSignals
from reqlens.links.units.signals.base import named
from reqlens.links.units.weights import FILE, Network, Weights, shipped
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Flags, Floats
from reqlens.progress import run_now
from tables import Row, print_table
from unit_cases import Case

FIRST = Recipe(neurons=6, ridge=0.015, steps=900, members=3, only_ranks=True)
SECOND = Recipe(neurons=8, ridge=0.007, steps=900, members=2)
FEEDBACK = Recipe(ridge=0.001, steps=1500, has_bias=False)
OPTIONAL = Recipe(ridge=0.01)
TRUST_IN_UNMARKED = 0.3
"""A requirement with no marker at all has often been implemented all the same."""
MOST_UNITS_TO_EMBED = 1400
_NOTHING = np.zeros(0, np.int64)


class Fitter:
    def __init__(self, cases: Sequence[Case], current: Weights) -> None:
        self._current = current
        self._whole = cases
        varied = (each for case in cases for each in unit_cases.variations(case))
        self._cases = [*cases, *(each for each in varied if each.links and each.corpus.is_split)]
        self._pools = {case: ranker.pool_of(Units(case.inputs), current) for case in self._cases}
        self._signals = {
            case: ScaledSignals(pool, current.signals) for case, pool in self._pools.items()
        }
        self._first = {case: self._first_example(case) for case in self._cases}

    def fit(self, left_out: Sequence[str] = ()) -> Weights:
        cases = [case for case in self._cases if case.project.repository not in left_out]
        first = networks.fit([self._first[case] for case in cases], FIRST)
        second = networks.fit([self._second_example(case, first) for case in cases], SECOND)
        weights = with_fields(self._current, first=first, second=second)
        sides = _sides([case for case in cases if case.share == 1], weights)
        examples = [x for side, other in sides for x in self._feedback_examples(side, other)]
        fitted = networks.fit(
            examples, replace(FEEDBACK, signs=tuple(map(_sign, weights.feedback)))
        ).linear
        return with_fields(weights, feedback=dict(zip(weights.feedback, fitted, strict=True)))

    def optional(self, name: str, weights: Weights, model: str) -> Network:
        """On the smaller projects, as embedding takes long."""
        examples, feed_type = [], named(name).outdated_by
        assert feed_type
        feed = feed_type()
        for case in (c for c in self._whole if len(c.corpus.targets) <= MOST_UNITS_TO_EMBED):
            contents = case.project.snapshot.contents
            config = with_fields(contents.config, links=LinkSettings(embeddings=model))
            fed = {feed_type: feed.read(case.corpus, replace(contents, config=config), run_now)}
            pool, prior = UnitLearner(case.inputs, weights=weights).ranker.with_pool(_NOTHING)
            pool = replace(pool, units=Units(replace(case.inputs, fed=fed)))
            signals = ScaledSignals(pool, [name])
            inputs = signals.inputs(pool, signals.of_pool)
            examples.append(self._example(case, pool, inputs, _interest(prior), prior))
        return networks.fit(examples, OPTIONAL)

    def _first_example(self, case: Case) -> Example:
        pool, signals = self._pools[case], self._signals[case]
        inputs = signals.inputs(pool, signals.of_pool)
        # The first input is the first signal's share of the source's best.
        return self._example(case, pool, inputs, (inputs[0] / 3) ** 3 + 0.05)

    def _second_example(self, case: Case, first: Network) -> Example:
        pool, signals = self._pools[case], self._signals[case]
        log_odds = first.log_odds(self._first[case].inputs.T)
        context = Context(pool, log_odds, self._current.context)
        inputs = context.inputs(
            pool, log_odds, signals.plain(signals.of_pool, self._current.absolute)
        )
        return self._example(case, pool, inputs, _interest(inputs[0]))

    def _feedback_examples(
        self, side: reviews.Side, other: reviews.Side | None
    ) -> Iterator[Example]:
        (case, learner), random = side, np.random.default_rng(0)
        for state in reviews.states(side, other, random):
            model = learner.model(state)
            feedback = model.feedback
            batch, prior = learner.ranker.with_pool(feedback.leads())
            is_known = (model.links.known + model.links.filed)[batch.source, batch.unit] > 0
            is_open = ~(is_known | np.isin(batch.keys, state.pairs.keys))
            batch, prior = (
                Batch(batch.units, batch.source[is_open], batch.unit[is_open]),
                prior[is_open],
            )
            inputs = np.array([feedback.sum(batch, {name: 1}) for name in self._current.feedback])
            example = self._example(
                case, batch, inputs.astype(np.float16), _interest(prior + 1), prior
            )
            if model.links.filed.nnz:  # the likeliest unit stands for a file whose marker is hidden
                in_files = key_of(batch.source, batch.file)
                ranks = vectors.ranks_within(np.unique(in_files, return_inverse=True)[1], prior)
                stands_in = np.isin(in_files, case.file_keys) & (ranks == 0)
                example = replace(example, is_link=example.is_link | stands_in)
            # Or the last few links of a state would count as much as all those of another.
            yield replace(example, weight=example.weight * example.is_link.sum() / len(case.keys))

    def _example(
        self,
        case: Case,
        batch: Batch,
        inputs: Floats,
        interest: Floats,
        offset: Floats | None = None,
    ) -> Example:
        """Neither a large project nor an owner with many may drown the others."""
        siblings = Counter(each.project.owner for each in self._whole)[case.project.owner]
        weight = case.share * (len(case.project.truth) / siblings) ** 0.2
        is_link: Flags = np.isin(batch.keys, case.keys)
        trust = np.where(case.is_marked, 1, TRUST_IN_UNMARKED).astype(np.float32)[batch.source]
        rows = np.ascontiguousarray(inputs.T)
        return Example(rows, is_link, batch.source, batch.unit, interest, weight, trust, offset)


def _sign(feature: str) -> int:
    """An answer must move similar pairs its own way, or its explanation would make no sense.

    Only having a link at all, or a marker nearby, may speak against another link.
    """
    table, *relation = feature.split(".")
    return (
        0 if table in ("known", "filed") or "any" in relation else -1 if table == "rejected" else 1
    )


def _interest(log_odds: Floats) -> Floats:
    return np.asarray(expit(log_odds) ** 0.7 + 0.003)


def _sides(
    cases: Sequence[Case], weights: Weights
) -> Iterator[tuple[reviews.Side, reviews.Side | None]]:
    """Each with the other side of its project, if that has enough links."""
    for project in dict.fromkeys(case.project.repository for case in cases):
        own = (case for case in cases if case.project.repository == project)
        sides = [(case, UnitLearner(case.inputs, weights=weights)) for case in own]
        for side in sides:
            yield side, next((other for other in sides if other is not side), None)


def scores(cases: Sequence[Case], weights: Weights) -> dict[str, list[float]]:
    """By project: the measures, and what answers on the other side add to `Five`."""
    found = defaultdict(list)
    for (case, learner), other in _sides(cases, weights):
        nothing = reviews.state(case, _NOTHING, _NOTHING, None, _NOTHING)
        batch, probability = learner.model(nothing).scored()
        cutoff = learner.believe(nothing).cutoff or np.inf
        row = [*unit_cases.measures(case, batch.pairs, probability, cutoff), np.nan]
        if other:
            is_asked = np.ones(len(case.corpus.source_artifacts), bool)
            state = reviews.state(
                case, _NOTHING, _NOTHING, other, reviews.likeliest(other, is_asked, 5)
            )
            taught, after = learner.model(state).scored()
            row[-1] = unit_cases.within_five(taught.pairs, after, case.keys)
            row[-1] -= unit_cases.within_five(batch.pairs, probability, case.keys)
        found[case.project.repository].append(row)
    return {repository: np.mean(rows, axis=0).tolist() for repository, rows in found.items()}


def print_scores(title: str, by_project: dict[str, list[float]]) -> None:
    rows: list[Row] = []
    further = [name for name in by_project if name not in marked_projects.REPORTED]
    for group in (marked_projects.REPORTED, sorted(further)):
        if names := [name for name in group if name in by_project]:
            table = np.ma.masked_invalid([by_project[name] for name in names])
            rows += [[name, *by_project[name]] for name in names]
            table[:, unit_cases.MEASURES.index("Excess")] = abs(
                table[:, unit_cases.MEASURES.index("Excess")]
            )
            rows.append(["mean", *table.mean(axis=0).filled(np.nan).tolist()])
    print_table([title, *unit_cases.MEASURES, "Taught"], rows)


@click.command(help=__doc__)
@click.argument("clones", type=options.FOLDER)
@click.argument("work", type=options.FOLDER)
@options.only("repository")
@options.count(
    "--folds", 5, "Leave out the projects in so many groups, or with 0 in none.", least=0
)
@click.option("--model", default="", help="Also fit the weight of embeddings, with this model.")
@options.write
def main(
    clones: Path, work: Path, names: tuple[str, ...], folds: int, model: str, write: bool
) -> None:
    repositories = names or (*marked_projects.REPORTED, *marked_projects.FURTHER)
    projects = [marked_projects.load(repository, clones, work) for repository in repositories]
    cases = [case for project in projects for case in unit_cases.sides(project)]
    fitter, unseen = Fitter(cases, shipped()), dict[str, list[float]]()
    for fold in range(folds):
        left_out = repositories[fold::folds]
        unseen |= scores(
            [c for c in cases if c.project.repository in left_out], fitter.fit(left_out)
        )
    if unseen:
        print_scores("Left out", unseen)
    weights = fitter.fit()
    if model:
        optional = {name: fitter.optional(name, weights, model) for name in weights.optional}
        weights = with_fields(weights, optional=optional)
    print_scores("Fitted", scores(cases, weights))
    if write:
        Path(str(FILE)).write_bytes(_formatted(weights))


def _formatted(weights: Weights) -> bytes:
    """With each list of numbers on one line."""
    text = msgspec.json.format(msgspec.json.encode(weights))
    return re.sub(rb"\[[-\d\s.,e]+\]", lambda found: b"".join(found[0].split()), text) + b"\n"


if __name__ == "__main__":
    main()
