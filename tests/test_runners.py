"""The arguments that select tests. All but pytest's were tried by hand on the real runners."""

import shutil
import subprocess
import sys

import pytest

from project import FIXTURES
from reqlens.model import UnitKind
from reqlens.report.runners import RUNNERS, arguments
from reqlens.sources import junit
from reqlens.trace.cases.matching import match

HEAT, JAVA = "tests/heat.test.js", "src/test/java/kettle"


def sample(runner, project):
    shutil.copytree(FIXTURES / "results" / runner, project.root, dirs_exist_ok=True)
    return project.snapshot().catalog


@pytest.mark.parametrize(("runner", "ids", "expected"), [
    ("gtest", ["tests/heat_test.cc::Heat.Boils", "tests/heat_test.cc::Level.Warns"], ["--gtest_filter=Heat.Boils:Level.Warns/*:*/Level.Warns/*"]),
    ("gtest", ["tests/heat_test.cc::Scale.StartsAtZero", "tests/heat_test.cc::Dial.Turns", "tests/travel_test.cc"], ["--gtest_filter=Scale/*.StartsAtZero:Dial/*.Turns:*/Dial/*.Turns:TravelHeat.Boils"]),
    ("jest", [rf"{HEAT}::heat.doesn\'t pass 1.5 l (max) [a+b]"], ["--runTestsByPath", HEAT, r"--testNamePattern=heat[^]*doesn't\s+pass\s+1\.5\s+l\s+\(max\)\s+\[a\+b\]\s*$"]),
    ("vitest", [f"{HEAT}::heat.in %s.boils", f"{HEAT}::heat.pours to the ${{side}}"], [HEAT, r"--testNamePattern=heat[^]*in[^]*boils\s*$|heat[^]*pours\s+to\s+the"]),
    ("vitest", [f"{HEAT}::starts", "tests/travel.test.js"], [HEAT, "tests/travel.test.js"]),
    ("go", ["kettle_test.go::TestBoils", "heat/heat_test.go::TestWarns"], ["-run=^(TestBoils|TestWarns)$", ".", "./heat"]),
    ("go", ["heat/heat_test.go"], ["./heat"]),
    ("maven", [f"{JAVA}/HeatTest.java::HeatTest.Lid.boils", f"{JAVA}/Vessel.java::Vessel.holdsWater", f"{JAVA}/travel/HeatTest.java"], ["-Dtest=kettle.HeatTest$Lid#boils,kettle.Vessel#holdsWater,kettle.HeatTest#holdsWater,kettle.travel.HeatTest*", "-Dsurefire.failIfNoSpecifiedTests=false"]),
    ("nextest", ["src/heat.rs::tests.boils"], ["--workspace", "-E", "test(/(^|::)heat::tests::boils(::|$)/)"]),
    ("nextest", ["tests/heat.rs"], ["--workspace", "-E", "all()"]),
])  # fmt: skip
def test_arguments(runner, ids, expected, project):
    catalog = sample(runner, project)
    selection = arguments(runner, [catalog.get(id_) for id_ in ids], catalog)
    assert (selection.arguments, selection.left_out) == (expected, [])


@pytest.mark.parametrize("runner", RUNNERS)
def test_what_a_runner_cannot_run_is_left_out(runner, project):
    project.write({"tests/lid_test.cc": 'TEST_CASE("the lid opens") { REQUIRE(1); }\n'})
    catalog = sample("robot", project)
    tests = [test for test in catalog if test.unit_kind is UnitKind.TEST_CASE]
    selection = arguments(runner, tests, catalog)
    assert (selection.arguments, selection.left_out) == ([], tests)


@pytest.mark.parametrize(("ids", "count"), [
    (["tests/test_heat.py::test_warns", "tests/travel/test_heat.py::test_boils"], 3),
    (["tests/contract.py::Vessel.test_holds_water", "tests/test_heat.py::TestLid.TestHinge.test_opens"], 2),
    (["tests/test_lamp.py::Lamp.test_lights", "tests/test_lamp.py::Unused.test_dims"], 1),
])  # fmt: skip
def test_pytest_runs_what_was_selected(ids, count, project):
    lamp = "import unittest\nclass Lamp(unittest.TestCase):\n    def test_lights(self): assert 1\nclass Unused:\n    def test_dims(self): assert 1\n"
    catalog = sample("pytest", project.write({"tests/test_lamp.py": lamp}))
    selection = arguments("pytest", [catalog.get(id_) for id_ in ids], catalog)
    command = [sys.executable, "-m", "pytest", "--junitxml=selected.xml", *selection.arguments]
    subprocess.run(command, cwd=project.root, capture_output=True, timeout=60)
    cases = junit.read((project.root / "selected.xml").read_bytes()).cases
    assert len(cases) == count
    assert {found.test.id for found in match(cases, catalog)} == set(ids[:count])
