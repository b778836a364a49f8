"""Fits a small network to rank pairs, by Adam on seeded samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reqlens.links.units.weights import Network
from reqlens.numeric.vectors import Flags, Floats, Integers

_PAIRS_PER_STEP = 3000
_PAIRS_PER_LINK = 25
_EXAMPLES_PER_STEP = 3
_CALIBRATION = 2
"""The weight of the pairs' log loss, against 1 for that of each ranking."""
_RATE = 0.02
_AVERAGED_SHARE = 0.4
_DIGITS = 3
_DEAD = 0.02
"""The ridge leaves a neuron that is not needed with less weight than this."""


@dataclass(frozen=True)
class Example:
    """The pairs of one side of one project."""

    inputs: Floats
    """A row for each pair."""
    is_link: Flags
    source: Integers
    unit: Integers
    interest: Floats
    """Pairs are sampled by this, and weigh less for it."""
    weight: float
    trust: Floats
    """How sure it is that the pair is no link, if it is not marked as one."""
    offset: Floats | None = None
    """The part of the log odds that is not being fitted."""


@dataclass(frozen=True)
class Recipe:
    neurons: int = 0
    ridge: float = 0.01
    steps: int = 600
    members: int = 1
    """So many are fitted, and their log odds averaged."""
    has_bias: bool = True
    only_ranks: bool = False
    signs: tuple[int, ...] = ()
    """For each input, the sign that its weight must have, or 0."""


def fit(examples: Sequence[Example], recipe: Recipe) -> Network:
    """Minimises the log loss of each pair, of each source's ranking, and of each unit's."""
    examples = [example for example in examples if example.is_link.any()]
    centres = [(x.inputs[x.is_link].mean(axis=0) + x.inputs.mean(axis=0)) / 2 for x in examples]
    centre = np.mean(centres, axis=0) * recipe.has_bias
    members = [_fit_one(examples, centre, recipe, seed) for seed in range(recipe.members)]
    linear, bias = (np.mean([member[at] for member in members], axis=0) for at in (0, 1))
    hidden = [
        np.column_stack([outer / recipe.members, biases - centre @ inner, inner.T])
        for _, _, inner, biases, outer in members
    ]
    return Network(
        bias=_rounded(bias - centre @ linear)[0],
        linear=_rounded(linear),
        hidden=[_rounded(neuron) for neuron in np.vstack(hidden) if abs(neuron[0]) > _DEAD],
    )


def _fit_one(
    examples: Sequence[Example], centre: Floats, recipe: Recipe, seed: int
) -> list[Floats]:
    random, size, neurons = np.random.default_rng(seed), len(centre), recipe.neurons
    bias = -4.0 if examples[0].offset is None else 0.0
    start = [np.zeros(size), [bias], random.normal(0, 0.1, (size, neurons)), np.zeros(neurons)]
    values = [np.array(part, np.float32) for part in (*start, random.normal(0, 0.1, neurons))]
    ridges = recipe.ridge * np.array([1, 0, 1, 0, 1], np.float32)
    momenta, squares, sums = ([np.zeros_like(part) for part in values] for _ in range(3))
    shares = np.array([example.weight for example in examples])
    chances = [_chances(example) for example in examples]
    averaged = round(recipe.steps * _AVERAGED_SHARE)
    for step in range(1, recipe.steps + 1):
        slopes = [ridge * part for ridge, part in zip(ridges, values, strict=True)]
        for at in random.choice(
            len(examples), _EXAMPLES_PER_STEP, p=shares / shares.sum()
        ).tolist():
            drawn = np.flatnonzero(random.random(len(chances[at]), np.float32) < chances[at])
            found = _gradient(values, examples[at], drawn, 1 / chances[at][drawn], centre, recipe)
            for slope, part in zip(slopes, found, strict=True):
                slope += part / _EXAMPLES_PER_STEP
        slopes[1] *= recipe.has_bias
        rate = _RATE * min(1, 2.2 * (1.05 - step / recipe.steps))
        for part, slope, momentum, square in zip(values, slopes, momenta, squares, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            part -= rate * momentum / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        if recipe.signs:
            values[0] *= values[0] * recipe.signs >= 0
        for total, part in zip(sums, values, strict=True):
            total += part * (step > recipe.steps - averaged)
    return [total / averaged for total in sums]


def _chances(example: Example) -> Floats:
    wanted = min(_PAIRS_PER_STEP, _PAIRS_PER_LINK * int(example.is_link.sum()))
    chances = np.minimum(1, example.interest * wanted / example.interest.sum())
    return np.where(example.is_link, 1, chances).astype(np.float32)


def _gradient(
    values: Sequence[Floats],
    example: Example,
    drawn: Integers,
    stands_for: Floats,
    centre: Floats,
    recipe: Recipe,
) -> list[Floats]:
    linear, bias, inner, biases, outer = values
    inputs, is_link = example.inputs[drawn] - centre, example.is_link[drawn]
    hidden = np.tanh(inputs @ inner + biases)
    log_odds = inputs @ linear + hidden @ outer + bias
    if example.offset is not None:
        log_odds += example.offset[drawn]
    error = stands_for * example.trust[drawn] * (expit(log_odds) - is_link)
    error *= 0 if recipe.only_ranks else _CALIBRATION / is_link.sum()
    odds = stands_for * np.exp(np.clip(log_odds, -30, 30))
    for end in (example.source[drawn], example.unit[drawn]):
        links = np.bincount(end, is_link)
        share = odds / np.bincount(end, odds)[end] * (links > 0)[end]
        error += (share - is_link / np.maximum(links, 1)[end]) / (links > 0).sum()
    error = error.astype(np.float32)
    inside = (1 - hidden**2) * outer * error[:, None]
    return [error @ inputs, error.sum(), inputs.T @ inside, inside.sum(axis=0), error @ hidden]


def _rounded(values: Floats) -> list[float]:
    return [round(value, _DIGITS) for value in values.tolist()]
