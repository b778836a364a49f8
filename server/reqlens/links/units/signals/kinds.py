"""What the unit is and what the source is, whatever the other end. Sizes are in logs."""

from collections.abc import Iterable

import numpy as np

from reqlens.links.units import relations
from reqlens.links.units.batch import Units
from reqlens.links.units.signals.base import Measure, Signal, per_source, per_unit
from reqlens.model import Kind, Role, UnitKind
from reqlens.numeric import vectors
from reqlens.numeric.vectors import Floats
from reqlens.sources import clauses
from reqlens.trace import needs

_NUMBERS = {kind: number for number, kind in enumerate(UnitKind)}


def _kinds(units: Units) -> Floats:
    """An item among code is a test that is written in prose."""
    return units.each(_NUMBERS[unit.unit_kind or UnitKind.TEST_CASE] for unit in units.artifacts)


def _is(kind: UnitKind) -> Signal:
    return Signal(
        lambda units: per_unit((units.shared(_kinds) == _NUMBERS[kind]).astype(np.float32))
    )


function = _is(UnitKind.FUNCTION)
test_case = _is(UnitKind.TEST_CASE)
helper = _is(UnitKind.HELPER)
holder = _is(UnitKind.CLASS)
record = _is(UnitKind.RECORD)


@Signal
def length(units: Units) -> Measure:
    return per_unit(np.log1p(vectors.row_sums(units.counts)))


@Signal
def branches(units: Units) -> Measure:
    return per_unit(np.log1p(units.each(unit.branches for unit in units.artifacts)))


@Signal
def name_length(units: Units) -> Measure:
    return per_unit(np.log1p(np.diff(units.names.indptr)))


@Signal
def siblings(units: Units) -> Measure:
    return per_unit(np.log(np.bincount(units.file_of))[units.file_of])


@Signal
def callees(units: Units) -> Measure:
    return per_unit(np.log1p(np.diff(units.shared(relations.calls).named.indptr)))


@Signal
def source_length(units: Units) -> Measure:
    return per_source(np.log1p(vectors.row_sums(units.lexicon.counts)))


@Signal
def needed(units: Units) -> Measure | None:
    """1 if the source says that it needs a link of this role, and -1 if only others say so."""
    role = Role.VERIFIES if units.artifacts[0].kind is Kind.TEST else Role.IMPLEMENTS
    has_need = [role in map(needs.role_of, item.needs) for item in units.lexicon.items]
    return _each_source(2 * is_needed - 1 for is_needed in has_need) if any(has_need) else None


@Signal
def refined(units: Units) -> Measure:
    return _each_source(item.id in units.corpus.refined for item in units.lexicon.items)


@Signal
def clause(units: Units) -> Measure:
    """1 for a numbered part, and -1 for the item that has it."""
    items = units.lexicon.items
    wholes = {clauses.whole_of(item.id) for item in items if item.rule == clauses.RULE}
    return _each_source((item.rule == clauses.RULE) - (item.id in wholes) for item in items)


def _each_source(values: Iterable[float]) -> Measure:
    return per_source(np.fromiter(values, np.float32))
