"""What each unit of a source file is there for."""

import re
from collections.abc import Sequence

from reqlens.model import Artifact, Kind, Shape, UnitKind
from reqlens.sources.code.kinds import is_named_as_a_test
from reqlens.sources.code.layout import Layout
from reqlens.sources.code.parsed import Unit
from reqlens.text.words import identifiers

_CHECK = re.compile(r"(?i:assert|expect|verify|should)|CHECK|REQUIRE|^(?:Fatal|Error)f?$")
_FIXTURE = re.compile(r"(?i:(?:set_?up|tear_?down|clean_?up|suite|main)$)")


def assign(artifacts: Sequence[Artifact], layout: Layout, source: bytearray) -> None:
    functions = [unit for unit in layout.parsed.units if unit.shape is Shape.FUNCTION]
    # Rust and Go define a type's methods outside it.
    owners = {unit.name.partition("(")[0].rpartition(".")[0] for unit in functions}
    has_cases = any(unit.is_test_case for unit in functions)
    artifacts[0].unit_kind = (
        UnitKind.CLASS if functions or not layout.parsed.root else UnitKind.RECORD
    )
    for unit, artifact in zip(layout.units, artifacts[1:], strict=True):
        if unit.shape is not Shape.FUNCTION:
            artifact.unit_kind = UnitKind.CLASS if unit.name in owners else UnitKind.RECORD
        elif artifact.kind is not Kind.TEST:
            artifact.unit_kind = UnitKind.FUNCTION
        else:
            is_case = _is_a_test_case(unit, source, among_cases=has_cases)
            artifact.unit_kind = UnitKind.TEST_CASE if is_case else UnitKind.HELPER


def _is_a_test_case(unit: Unit, source: bytearray, *, among_cases: bool) -> bool:
    """Where no framework declares it, a name can mislead: a registrar is named as its tests are."""
    if unit.is_test_case and (unit.declared_by or unit.labels):
        return True
    if among_cases and not unit.is_test_case:
        return False
    used = dict.fromkeys(identifiers(source[unit.start : unit.end].decode(errors="replace")))
    if any(map(_CHECK.search, used)):
        return True
    registers = sum(map(is_named_as_a_test, used)) > 2  # its own name is one of them
    return unit.is_test_case and not (registers or _FIXTURE.search(unit.name))
