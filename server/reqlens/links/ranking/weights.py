"""`weights.json`: the one table of signals. benchmarks/fit_retrieval.py fits it."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from reqlens.links.inputs import Feed, Inputs
from reqlens.links.signals.base import named

FILE = files(__package__).joinpath("weights.json")


class Weights(msgspec.Struct, frozen=True):
    """Each key of a table is the name of a signal."""

    code: dict[str, float]
    prose: dict[str, float]
    known_links: dict[str, float]
    """Added where there are any."""
    unfitted: dict[str, float]
    """Always added. The public sets have no say on these, so they are set by judgement."""
    code_sharpness: float
    prose_sharpness: float
    """These undo the shrinkage of the fit, which leaves the probabilities too timid."""

    def applying_to(self, inputs: Inputs) -> dict[str, float]:
        is_code = inputs.corpus.is_code
        sharpness = self.code_sharpness if is_code else self.prose_sharpness
        fitted = {name: sharpness * w for name, w in (self.code if is_code else self.prose).items()}
        return fitted | self.unfitted | (self.known_links if inputs.known.nnz else {})

    def feeds(self) -> list[type[Feed[Any]]]:
        signals = map(named, self.code | self.prose | self.known_links | self.unfitted)
        return list(dict.fromkeys(s.outdated_by for s in signals if s.outdated_by))


@cache
def shipped() -> Weights:
    return msgspec.json.decode(FILE.read_bytes(), type=Weights)
