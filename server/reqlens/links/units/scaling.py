"""The signals of a corpus, put on a scale that means the same in every project."""

from collections.abc import Sequence

import numpy as np

from reqlens.links.units.batch import Batch
from reqlens.links.units.signals.base import named
from reqlens.links.units.weights import Network
from reqlens.numeric import tables
from reqlens.numeric.vectors import Floats, Integers

_FLOOR = 0.02
"""Keeps faint matches from counting for much where all are faint."""
_INPUTS_PER_MATCH = 5
_PAIRS_AT_ONCE = 2000


class _Scale:
    """Each match's best value, mean and spread among the pairs of each source, or of each unit."""

    def __init__(self, end: Integers, size: int, values: Floats) -> None:
        self._best, self._mean, self._spread = np.zeros((3, len(values), size), np.float32)
        pairs = np.maximum(np.bincount(end, minlength=size), 1)
        for row, found in enumerate(values):
            if found.any():
                np.maximum.at(self._best[row], end, found)
                self._mean[row] = np.bincount(end, found, size) / pairs
                self._spread[row] = np.bincount(end, found * found, size) / pairs
        self._spread = np.sqrt(np.maximum(self._spread - self._mean**2, 0)) + _FLOOR

    def compare(self, end: Integers, values: Floats, out: Floats) -> None:
        """Gives each value's share of the best, and its z-score with the long tail drawn in."""
        shares, scores = np.split(out, 2)
        np.divide(3 * values, np.maximum(self._best.take(end, axis=1), values) + _FLOOR, out=shares)
        np.divide(values - self._mean.take(end, axis=1), self._spread.take(end, axis=1), out=scores)
        scores /= 1 + np.abs(scores) / 4


class ScaledSignals:
    def __init__(
        self, pool: Batch, names: Sequence[str], base: ScaledSignals | None = None
    ) -> None:
        """Pairs are compared with those of the `pool`, and for their source with the `base`'s."""
        units = pool.units
        names = sorted(names, key=lambda name: not named(name).is_match)
        signals = list(map(named, names))
        self._matches = sum(signal.is_match for signal in signals)
        self._measures = [signal.prepare(units) for signal in signals]
        self.of_pool = self.values(pool)
        matches = self.of_pool[: self._matches]
        self._rows = {name: row for row, name in enumerate(names)}
        traits = self.of_pool[self._matches :]
        self._usual: Floats = (
            base._usual if base else traits.sum(axis=1, keepdims=True) / max(len(pool), 1)
        )
        self._of_units = _Scale(pool.unit, len(units), matches)
        self._of_sources: _Scale = (
            base._of_sources if base else _Scale(pool.source, len(units.lexicon), matches)
        )

    def log_odds(self, network: Network, batch: Batch, values: Floats) -> Floats:
        """In parts that are small enough to stay in the processor's cache."""
        parts = (
            slice(at, at + _PAIRS_AT_ONCE) for at in range(0, max(1, len(batch)), _PAIRS_AT_ONCE)
        )
        found = tables.in_parallel(lambda p: network.log_odds(self.inputs(batch, values, p)), parts)
        return np.concatenate(found)

    def inputs(self, batch: Batch, values: Floats, part: slice = slice(None)) -> Floats:
        """A column for each pair."""
        count, matches, traits = (
            self._matches,
            values[: self._matches, part],
            self._traits(values[:, part]),
        )
        found = np.empty((_INPUTS_PER_MATCH * count + len(traits), matches.shape[1]), np.float32)
        self._of_sources.compare(batch.source[part], matches, found[: 2 * count])
        self._of_units.compare(batch.unit[part], matches, found[2 * count : 4 * count])
        found[4 * count : 5 * count] = 3 * np.sqrt(matches)
        found[5 * count :] = traits
        return found

    def plain(self, values: Floats, names: Sequence[str]) -> Floats:
        """Some matches as they are, followed by the traits."""
        return np.vstack(
            [3 * np.sqrt(values[[self._rows[n] for n in names]]), self._traits(values)]
        )

    def _traits(self, values: Floats) -> Floats:
        """Against the project's mean, or its style would decide how likely all its links seem."""
        return np.asarray(values[self._matches :] - self._usual)

    def values(self, batch: Batch) -> Floats:
        """A row for each signal, the matches first."""
        values = np.zeros((len(self._measures), len(batch)), np.float32)

        def fill(row: int) -> None:
            if measure := self._measures[row]:
                values[row] = measure(batch)

        tables.in_parallel(fill, range(len(values)))
        return values
