"""The log odds of a link between any source and unit, before any link or answer is known."""

import numpy as np

from reqlens.links.inputs import Inputs
from reqlens.links.pairs import ends_of
from reqlens.links.units import candidates
from reqlens.links.units.batch import Batch, Units
from reqlens.links.units.context import Context
from reqlens.links.units.scaling import ScaledSignals
from reqlens.links.units.signals.base import named
from reqlens.links.units.weights import Weights
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats, Integers

_PER_UNIT, _PER_SOURCE = 12, 40
_PAIRS_FOR_UNITS, _PAIRS_FOR_SOURCES = 50_000, 25_000
"""In a larger workspace each end gets fewer."""
_LEAST_PER_SOURCE = 8


def pool_of(units: Units, weights: Weights) -> Batch:
    return candidates.best(units, map(named, weights.signals), *_depths(units))


def _depths(units: Units) -> tuple[int, int]:
    per_unit = min(max(_PAIRS_FOR_UNITS // len(units), 1), _PER_UNIT)
    return per_unit, min(
        max(_PAIRS_FOR_SOURCES // len(units.lexicon), _LEAST_PER_SOURCE), _PER_SOURCE
    )


class UnitRanker:
    def __init__(self, inputs: Inputs, weights: Weights, base: UnitRanker | None = None) -> None:
        """With a `base`, the corpus is a few edited files, and is scaled as the base was."""
        self._weights = weights
        self.units: Units = Units(inputs, base.units.lexicon if base else None)
        self.pool = pool = pool_of(self.units, weights)
        self._signals: ScaledSignals = ScaledSignals(
            pool, weights.signals, base._signals if base else None
        )
        self._optional: dict[str, ScaledSignals] = {
            name: ScaledSignals(pool, [name], base._optional.get(name) if base else None)
            for name in weights.optional
            if (feed := named(name).outdated_by) and inputs.value_of(feed)
        }
        first = self._signals.log_odds(weights.first, pool, self._signals.of_pool)
        self._context: Context = Context(
            pool, first, weights.context, base._context if base else None
        )
        self._of_pool = self._second(pool, first, self._signals.of_pool)
        self._scored = pool.keys, self._of_pool

    def at(self, keys: Integers) -> Floats:
        """Of any pairs at all."""
        if len(new := np.unique(keys[self._place_of(keys) < 0])):
            batch = Batch(self.units, *ends_of(new))
            values = self._signals.values(batch)
            first = self._signals.log_odds(self._weights.first, batch, values)
            known, log_odds = self._scored
            at = np.searchsorted(known, new)
            self._scored = (
                np.insert(known, at, new),
                np.insert(log_odds, at, self._second(batch, first, values)),
            )
        return np.asarray(self._scored[1][self._place_of(keys)])

    def with_pool(self, keys: Integers) -> tuple[Batch, Floats]:
        """The pool, followed by those of some distinct pairs that are not in it."""
        pool = self.pool
        if not len(keys := keys[vectors.places_in(pool.keys, keys) < 0]):
            return pool, self._of_pool
        sources, units = ends_of(keys)
        batch = Batch(self.units, np.append(pool.source, sources), np.append(pool.unit, units))
        return batch, np.append(self._of_pool, self.at(keys))

    def wider(self, depth: int) -> Integers:
        """The keys of enough pairs to hold the `depth` likeliest partners of every artifact."""
        if depth <= min(_depths(self.units)):
            return self.pool.keys
        return candidates.best(self.units, map(named, self._weights.signals), depth, 2 * depth).keys

    def _place_of(self, keys: Integers) -> Integers:
        return vectors.places_in(self._scored[0], keys)

    def _second(self, batch: Batch, first: Floats, values: Floats) -> Floats:
        inputs = self._context.inputs(
            batch, first, self._signals.plain(values, self._weights.absolute)
        )
        found = self._weights.second.log_odds(inputs)
        for name, signals in self._optional.items():
            found += signals.log_odds(self._weights.optional[name], batch, signals.values(batch))
        return found
