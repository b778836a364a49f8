"""The fitted numbers. `benchmarks/fit_units.py` writes their file."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np

from reqlens.links.inputs import Feed
from reqlens.links.units.signals.base import named
from reqlens.numeric.vectors import Floats

FILE = files(__package__).joinpath("weights.json")


class Network(msgspec.Struct, frozen=True):
    """Logistic regression, plus one hidden layer for what a sum cannot say."""

    bias: float = 0
    linear: list[float] = []
    hidden: list[list[float]] = []
    """For each neuron: its weight in the result, its bias, and the weights of its inputs."""

    def log_odds(self, inputs: Floats) -> Floats:
        """`inputs` has a column for each pair."""
        total = np.array(self.linear, np.float32) @ inputs + np.float32(self.bias)
        if self.hidden:
            neurons = np.array(self.hidden, np.float32)
            total += neurons[:, 0] @ np.tanh(neurons[:, 2:] @ inputs + neurons[:, 1:2])
        return np.asarray(total)


class Weights(msgspec.Struct, frozen=True):
    signals: list[str]
    first: Network
    """Ranks the pairs by the signals. How many are links is not for it to say."""
    context: list[str]
    absolute: list[str]
    second: Network
    """Gives the log odds, by what the first made of a pair and its rivals, and by `absolute`."""
    optional: dict[str, Network]
    """By signal, what is added to the log odds where it has something to say."""
    feedback: dict[str, float]
    """What is added for the links and answers near it."""

    def feeds(self) -> list[type[Feed[Any]]]:
        signals = map(named, [*self.signals, *self.optional])
        return list(dict.fromkeys(s.outdated_by for s in signals if s.outdated_by))


@cache
def shipped() -> Weights:
    return msgspec.json.decode(FILE.read_bytes(), type=Weights)
