"""What the first stage made of a pair's rivals and neighbours."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from reqlens.links.units import relations
from reqlens.links.units.batch import Batch
from reqlens.model import Kind
from reqlens.numeric import tables
from reqlens.numeric.vectors import Floats

_NO_UNIT = 0.05
"""The odds of a rival that stands for having no partner at all."""
_NOTABLE_SHARE = 0.02


class Context:
    def __init__(
        self, pool: Batch, log_odds: Floats, names: Sequence[str], base: Context | None = None
    ) -> None:
        """`names` are those of relations. A `base` speaks for the sources' other rivals."""
        units = pool.units
        shape = len(units.lexicon), len(units)
        self._level: float = base._level if base else _level(pool, log_odds)
        odds = _odds(log_odds - self._level)
        self._of_units = np.bincount(pool.unit, odds, shape[1])
        self._of_sources: Floats = (
            base._of_sources
            if base
            else np.asarray(np.bincount(pool.source, odds, shape[0]), float)
        )
        self._sizes: list[float] = (
            base._sizes
            if base
            else [
                units.artifacts[0].kind is Kind.TEST,
                np.clip(np.log(shape[1] / shape[0]), -1, 4) - 1,
            ]
        )
        shares = np.minimum(odds / (self._of_sources[pool.source] + _NO_UNIT), 1).astype(np.float32)
        at = shares > _NOTABLE_SHARE
        table = csr_array((shares[at], (pool.source[at], pool.unit[at])), shape)
        self._spreads = [relations.Spread(table, *relations.named(units, name)) for name in names]

    def inputs(self, batch: Batch, log_odds: Floats, plain: Floats) -> Floats:
        log_odds = log_odds - self._level
        odds = _odds(log_odds)
        rows = [log_odds, *(np.full(len(batch), size) for size in self._sizes)]
        for rivals in (self._of_sources[batch.source], self._of_units[batch.unit]):
            total = np.maximum(rivals, odds) + _NO_UNIT
            rows += [np.log(total), 3 * np.sqrt(odds / total)]
        near = np.zeros((len(self._spreads), len(batch)), np.float32)
        for row, (at, sums) in enumerate(tables.in_parallel(lambda s: s.at(batch), self._spreads)):
            near[row, at] = 4 * np.sqrt(np.minimum(sums, 2))
        return np.vstack([*rows, near, plain], dtype=np.float32)


def _level(pool: Batch, log_odds: Floats) -> float:
    """What to subtract so that the odds of a typical source's pairs add up to 1."""
    sums = np.bincount(pool.source, np.exp(log_odds, dtype=float))
    return float(np.log(np.median(sums[sums > 0]))) if len(pool) else 0


def _odds(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(np.minimum(log_odds, 10)))
