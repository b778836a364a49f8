"""Fits the ranker of the default tag learner, and prints it as `reqlens/tags/ranker.json`.

python benchmarks/fit_tag_ranker.py TRACKERS [--write]
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import expit

import options
import trackers
from reqlens import tags
from reqlens.evaluation.tags import tagged_by_age
from reqlens.model import Artifact
from reqlens.numeric.vectors import Flags, Floats
from reqlens.tags.history import History
from reqlens.tags.learned import LearnedMembership, TagRanker

HIDDEN_UNITS = 8
PENALTY = 0.02
"""On the squared weights, against the loss per right tag."""
STEPS = 200
NEGATIVES_KEPT = 0.3
LEAST_ITEMS = 100

moments_option = options.count(
    "--moments", 200, "At how many points of each history the ranker's examples are taken."
)


@dataclass
class Examples:
    names: list[str]
    features: Floats
    baseline: Floats
    is_right: Flags


def examples(items: Sequence[Artifact], moments: int) -> list[Examples]:
    """From a tracker, and fewer from two other ways of tagging it: projects differ widely."""
    variants = trackers.with_rare_tags(items), trackers.with_few_tags(items)
    return [
        _examples(items, moments),
        *(_examples(variant, moments // 2) for variant in variants if len(variant) > LEAST_ITEMS),
    ]


def _examples(items: Sequence[Artifact], moments: int) -> Examples:
    """At many moments of a history, the candidates for the next items and for some later ones."""
    tagged, random = tagged_by_age(items), np.random.default_rng(0)
    learner, tables, baselines, truths = None, [], [], []
    for known in np.unique([*range(2, 12), *np.linspace(12, len(tagged) - 1, moments).astype(int)]):
        history = History(tagged[:known], "english")
        learner = LearnedMembership(history, learner)
        later = random.integers(known, min(len(tagged), int(known * 1.3) + 2), 8)
        asked = [*tagged[known : known + 2], *(tagged[at] for at in later)]
        # Every fifth item already has some of its tags.
        drafts = [
            replace(item, tags=tuple(t for t in item.tags if at % 5 == 1 and random.random() < 0.5))
            for at, item in enumerate(asked)
        ]
        candidates = learner.extractor.candidates(drafts)
        is_right = np.array(
            [np.isin(x, history.tags_of(y)) for x, y in zip(candidates.tags, asked, strict=True)]
        )
        kept = candidates.is_possible & (
            is_right | (random.random(is_right.shape) < NEGATIVES_KEPT)
        )
        tables.append(candidates.table(list(candidates.features))[kept])
        baselines.append(candidates.baseline[kept])
        truths.append(is_right[kept])
    names = list(candidates.features)
    return Examples(
        names, np.concatenate(tables), np.concatenate(baselines), np.concatenate(truths)
    )


def fit(parts: Sequence[Examples]) -> TagRanker:
    """Minimises the log loss. The penalty draws the ranking towards that of the membership."""
    features = np.concatenate([part.features for part in parts])
    baseline = np.concatenate([part.baseline for part in parts])
    is_right = np.concatenate([part.is_right for part in parts])
    weights = (np.where(is_right, 1, 1 / NEGATIVES_KEPT) / is_right.sum()).astype(np.float32)
    centre, scale = features.mean(axis=0, dtype=np.float64), 2.0
    features = ((features - centre) * scale).astype(np.float32)

    def unpack(numbers: Floats) -> tuple[Floats, Floats, Floats, float]:
        rows = numbers[:-1].astype(np.float32).reshape(-1, HIDDEN_UNITS)
        return rows[:-2], rows[-2], rows[-1], float(numbers[-1])

    def loss_and_slopes(numbers: Floats) -> tuple[float, Floats]:
        inputs, biases, outputs, intercept = unpack(numbers)
        hidden = np.tanh(features @ inputs + biases)
        odds = baseline + hidden @ outputs + intercept
        losses = weights * np.logaddexp(0, np.where(is_right, -odds, odds))
        loss = losses.sum(dtype=np.float64) + PENALTY / 2 * ((inputs**2).sum() + outputs @ outputs)
        errors = weights * (expit(odds) - is_right)
        inner = (1 - hidden**2) * errors[:, None]
        slopes = (
            features.T @ inner * outputs + PENALTY * inputs,
            inner.sum(axis=0) * outputs,
            errors @ hidden + PENALTY * outputs,
            errors.sum(),
        )
        return float(loss), np.concatenate(slopes, axis=None, dtype=np.float64)

    start = np.random.default_rng(0).normal(0, 0.15, (features.shape[1] + 2) * HIDDEN_UNITS + 1)
    best = minimize(loss_and_slopes, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    inputs, biases, outputs, intercept = unpack(best.x)
    inputs = inputs.astype(np.float64) * scale
    return TagRanker(
        inputs=dict(zip(parts[0].names, inputs.round(3).tolist(), strict=True)),
        biases=(biases - centre @ inputs).round(3).tolist(),
        outputs=outputs.astype(np.float64).round(4).tolist(),
        intercept=round(intercept, 3),
    )


@click.command(help=__doc__)
@options.trackers_folder
@options.only("tracker")
@moments_option
@options.write
def main(folder: Path, names: tuple[str, ...], moments: int, write: bool) -> None:
    histories = (trackers.items(folder, name) for name in trackers.names(folder, names))
    encoded = msgspec.json.encode(fit([x for items in histories for x in examples(items, moments)]))
    print(encoded.decode())
    if write:
        Path(tags.__file__).with_name("ranker.json").write_bytes(encoded + b"\n")


if __name__ == "__main__":
    main()
