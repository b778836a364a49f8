"""Reading test results, and giving each case to its test and to no other."""

import shutil
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from project import FIXTURES, Project
from reqlens.sources import junit
from reqlens.sources.junit import Case, NotJUnit, Outcome
from reqlens.sources.reading import Unreadable
from reqlens.trace.cases.matching import match

RESULTS = FIXTURES / "results"


def catalog_of(folder, files):
    return Project(folder / "project").write(files).snapshot().catalog


def passed(classname, name, file=""):
    return Case(classname=classname, name=name, file=file, outcome=Outcome.PASSED)


def ids(cases, catalog):
    return [found.test and found.test.id for found in match(cases, catalog)]


def in_file(path, **outcomes):
    return {f"{path}::{name}" if name else path: outcome for outcome, names in outcomes.items() for name in names}  # fmt: skip


PYTEST = {
    **in_file("tests/test_heat.py", p=["test_boils", "TestLid.test_boils", "TestSmallLid.test_boils"], pp=["TestLid.TestHinge.test_opens"], f=["test_cuts_off", "test_starts"], n=["test_blinks", "test_measures"], fp=["test_warns"]),
    "tests/contract.py::Vessel.test_holds_water": "p", "tests/travel/test_heat.py::test_boils": "f", "tests/test_broken.py": "f",
}  # fmt: skip
SCRIPT = {
    **in_file("tests/heat.test.js", p=["heat.boils", r"heat.doesn\'t pass 1.5 l (max) [a+b]", "heat.warns at 9 litres", "heat.fills a $cup.size cup"], pp=["heat.in %s.boils", "heat.pours to the ${side}"], f=["heat.cuts off"], n=["heat.blinks"], fp=["heat.warns at %d litres"]),
    "tests/travel.test.js::travel.boils": "f",
}  # fmt: skip
STARTS = {"tests/heat.test.js::starts": "p", "tests/travel.test.js::starts": "f"}
JAVA = "src/test/java/kettle"
REAL = {
    "pytest/junit.xml": PYTEST,
    "pytest/with-files.xml": PYTEST,
    "gtest/junit.xml": {**in_file("tests/heat_test.cc", p=["Heat.Boils"], f=["Heat.BoilsDry"], n=["Heat.DISABLED_Blinks", "Heat.Measures"], pp=["Scale.StartsAtZero", "Dial.Turns"], fpp=["Level.Warns"]), "tests/travel_test.cc::TravelHeat.Boils": "f"},
    "jest/junit.xml": {**SCRIPT, None: "fp"},
    "jest/with-files.xml": {**SCRIPT, **STARTS, "tests/broken.test.js": "ff"},
    "vitest/junit.xml": {**SCRIPT, **STARTS, "tests/broken.test.js": "f"},
    "go/junit.xml": {**in_file("heat/heat_test.go", p=["TestBoils"], f=["TestBoilsDry"], n=["TestBlinks"], ffpp=["TestWarns"]), "kettle_test.go::TestBoils": "p", "travel/heat/heat_test.go::TestBoils": "f", None: "f"},
    "maven/TEST-*.xml": {**in_file(f"{JAVA}/HeatTest.java", p=["HeatTest.boils", "HeatTest.Lid.boils"], f=["HeatTest.cutsOff"], n=["HeatTest.blinks"], fp=["HeatTest.warns"]), f"{JAVA}/Vessel.java::Vessel.holdsWater": "p", f"{JAVA}/travel/HeatTest.java::HeatTest.boils": "f", f"{JAVA}/BrokenTest.java::BrokenTest": "f"},
    "nextest/junit.xml": {**in_file("src/heat.rs", p=["tests.boils", "tests.settles"], f=["tests.boils_dry"]), "src/lib.rs::tests.boils": "p", "src/main.rs::tests.boils": "p", "tests/heat.rs::tests.boils": "f"},
    "robot/junit.xml": {**in_file("tests/01__water_heat.robot", p=["Boils 1.5 l (full)"], f=["Starts"]), "tests/travel.robot::Starts": "n"},
}  # fmt: skip


def real_cases(reports):
    return [case for path in RESULTS.glob(reports) for case in junit.read(path.read_bytes()).cases]


def copy_of(reports, folder):
    return Project(shutil.copytree(RESULTS / reports.partition("/")[0], folder / "project"))


@pytest.mark.parametrize("reports", REAL)
def test_real_results_go_to_their_tests(reports, tmp_path):
    """The expected outcomes are given by their first letters."""
    outcomes = {}
    for found in match(real_cases(reports), copy_of(reports, tmp_path).snapshot().catalog):
        assert bool(found.test) != bool(found.why)
        outcomes.setdefault(found.test and found.test.id, []).append(found.case.outcome[0])
    assert {id_: "".join(sorted(some)) for id_, some in outcomes.items()} == REAL[reports]


@pytest.mark.parametrize("reports", [name for name in REAL if name != "jest/junit.xml"])
def test_no_namesake_gets_the_results_of_a_deleted_file(reports, tmp_path):
    project, cases = copy_of(reports, tmp_path), real_cases(reports)
    before = ids(cases, project.snapshot().catalog)
    for path in {id_.partition("::")[0] for id_ in before if id_}:
        text = project.read(path)
        (project.root / path).unlink()
        expected = [None if id_ and id_.startswith(path) else id_ for id_ in before]
        after = ids(cases, project.snapshot().catalog)
        assert all(now in (None, then) for now, then in zip(after, expected, strict=True)), path
        project.write({path: text})


@pytest.mark.parametrize(("reports", "label", "message"), [
    ("pytest/junit.xml", "tests.test_heat test_cuts_off", "AssertionError: the element is still on"),
    ("pytest/junit.xml", "pytest tests.test_broken", "ModuleNotFoundError: No module named 'a_missing_module'"),
    ("gtest/junit.xml", "TravelHeat Boils", "Expected: (90) > (99), actual: 90 vs 99"),
    ("go/junit.xml", "example.com/kettle/heat TestBoilsDry", "heat_test.go:7: the element is still on"),
    ("go/junit.xml", "example.com/kettle/broken TestMain", "panic: no power"),
    ("vitest/junit.xml", "tests/broken.test.js", "no power"),
])  # fmt: skip
def test_a_failure_has_a_label_and_a_message(reports, label, message):
    assert {case.label: case.message for case in real_cases(reports)}[label] == message


@pytest.mark.parametrize(("content", "outcomes"), [
    ('<testcase name="a"><flakyFailure/><flakyError/></testcase>', "passed"),
    ('<testcase name="a"><rerunError/></testcase>', "failed"),
    ('<testcase name="a"><skipped/><error/></testcase>', "failed"),
    ('<testcase name="a" status="notrun"/><testcase name="b" status="disabled"/>', "not run,not run"),
    ('<testcase name="a" status="fail"/>', "failed"),
    ('<testcase name="a"><system-out>\x1b[31m</system-out></testcase>', "passed"),
    ('<testsuite><testsuite><testcase name="a"/></testsuite></testsuite>', "passed"),
    ('<testcase name="a"/><error message="tear-down failed"/>', "passed,failed"),
    ('<testsuite errors="1"><testcase name="a"/></testsuite>', "passed,failed"),
    ("", ""),
])  # fmt: skip
def test_outcomes(content, outcomes):
    run = junit.read(f'<testsuite xmlns="urn:results">{content}</testsuite>'.encode())
    assert ",".join(case.outcome for case in run.cases) == outcomes


@pytest.mark.parametrize(("stamps", "hour"), [
    (["2026-03-01T05:00:00Z", "2026-03-01T05:00:00.000+02:00"], 3),
    (["2026-03-01T05:00:00", "1970-01-01T00:00:00", "soon"], 17),
    (["0001-01-01T00:00:00Z"], None),
])  # fmt: skip
def test_a_run_starts_with_its_earliest_suite(stamps, hour):
    suites = "".join(f'<testsuite timestamp="{stamp}"/>' for stamp in stamps)
    started = junit.read(f"<testsuites>{suites}</testsuites>".encode()).started
    assert started == (hour and datetime(2026, 3, 1, hour, tzinfo=UTC).timestamp())


@pytest.mark.parametrize(("data", "cause"), [
    (b" \n", "empty"), (b"3 passed", "not XML"), (b"<testsuite><testcase na", "truncated"),
    (b"<testsuite><testcase/>", "truncated"), (b"<testsuite></a>", "not valid XML"),
    (b'<?xml version="1.0" encoding="odd"?><testsuite/>', "encoding"),
    (b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "entities"), (b"<coverage/>", "<coverage>"),
    pytest.param(b"<testsuite>" * 5000 + b"</testsuite>" * 5000, "too deeply", id="deep"),
])  # fmt: skip
def test_a_report_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(Unreadable, match=cause) as raised:
        junit.read(data)
    assert isinstance(raised.value, NotJUnit) == (data == b"<coverage/>")


MIXED = {
    "app/tests/test_lid.py": "class Base:\n    def test_shuts(self): assert 1\ndef test_opens(): assert 1\n",
    "app/tests/test_jug.py": "from other import Base\nclass TestJug(Base): ...\n",
    "app/tests/test_cup.py": "from .test_lid import Base\nclass TestCup(Base): ...\n",
    "app/tests/test_pot.py": "def test_pours(): assert 1\n",
    "tests/test_pot.py": "from other import test_pours\n",
    "tests/lid_test.cc": "TEST(Lid, Opens) { EXPECT_TRUE(1); }\n",
    "tests/lid.test.js": 'describe("lid", () => { it("opens", () => {}); it("shuts", () => {}); it("shuts", () => {}); it.each([1])("turns %i times", () => {}); });\nit.each([1])("%s", () => {});\nit.each([1])("%s twice", () => {});\n',
    "tests/LidTest.java": 'package kettle;\nclass LidTest {\n  @Test @DisplayName("Opens (a bit)") void opens() {}\n}\n',
    "tests/LidTests.cs": "namespace Kettle;\nclass LidTests {\n  [Theory] public void Opens(int a) {}\n}\n",
    "tests/lid_spec.rb": "describe 'lid' do\nend\n",
    "tests/lid.robot": "*** Test Cases ***\nOpens\n    No Operation\n",
    "lid/lid_test.go": 'package lid_test\nimport "example.com/kettle/lid"\nfunc TestOpens(t *testing.T) {}\n',
    "main_test.go": "package kettle\nfunc TestStarts(t *testing.T) {}\n",
    "crates/lid/src/hinge/mod.rs": "#[rstest]\nfn turns() {}\n#[test]\nfn opens() {}\n",
    "crates/jug/src/lib.rs": "fn fill() {}\n",
}  # fmt: skip


@pytest.fixture
def mixed(tmp_path):
    return catalog_of(tmp_path, MIXED)


@pytest.mark.parametrize(("classname", "name", "file", "expected"), [
    ("tests.test_lid", "test_opens", "", "test_opens"),
    ("tests.test_cup.TestCup", "test_shuts", "", "Base.test_shuts"),
    ("tests.test_jug.TestJug", "test_shuts", "", None),
    ("other.tests.test_lid", "test_opens", "", None),
    ("tests.test_lid.TestOther", "test_opens", "", None),
    ("tests.test_lid", "test_shuts", "", None),
    ("", "test_opens", "", None),
    ("test_lid", "test_lid", "", None),
    ("Lid", "Opens", "", None),
    ("Low/Lid", "Opens/0", "", "Lid.Opens"),
    ("tests.test_pot", "test_pours", "", None),
    ("app.tests.test_pot", "test_pours", "", "test_pours"),
    ("Lid", "Opens", "C:\\build\\tests\\lid_test.cc", "Lid.Opens"),
    ("Lid", "Opens", "../tests/lid_test.cc", "Lid.Opens"),
    ("Lid", "Opens", "/build/other/lid_test.cc", None),
    ("Lid/Other", "Opens/0", "", None),
    ("lid", "opens", "", "lid.opens"),
    ("opens", "lid opens", "", "lid.opens"),
    ("jug lid opens", "jug lid opens", "", None),
    ("lid opens [1]", "lid opens [1]", "", None),
    ("lid shuts", "lid shuts", "", None),
    ("lid turns many times", "lid turns many times", "", None),
    ("other/lid.test.js", "lid > opens", "", None),
    ("tests/lid.test.js", "anything", "", "%s"),
    ("kettle.JugTest", "Fills twice", "", None),
    ("kettle.LidTest", "Opens (a bit)", "", "LidTest.opens"),
    ("kettle.LidTest", "opens(int)[2]", "", "LidTest.opens"),
    ("kettle.LidTest", "opens (a lot)", "", None),
    ("kettle.LidTest$Inner", "opens", "", None),
    ("other.kettle.LidTest", "opens", "", None),
    ("LidTest", "opens", "", None),
    ("Kettle.LidTests", "Kettle.LidTests.Opens(a: 1)", "", "LidTests.Opens"),
    ("tests.lid_spec", "lid opens", "./tests/lid_spec.rb", "lid_spec.rb"),
    ("Tests.Lid", "Opens/shuts", "", None),
    ("example.com/kettle/lid", "TestOpens/a", "", "TestOpens"),
    ("example.com/kettle/other/lid", "TestOpens", "", None),
    ("example.com/kettle/other", "TestStarts", "", None),
    ("lid", "hinge::turns::case_1", "", "turns"),
    ("lid", "hinge::opens::case_1", "", None),
    ("lid", "other::hinge::opens", "", None),
    ("lid::hinge", "opens", "", None),
    ("jug", "hinge::opens", "", None),
])  # fmt: skip
def test_a_case_must_name_its_tests_place(mixed, classname, name, file, expected):
    (found,) = match([passed(classname, name, file)], mixed)
    assert (found.test and found.test.name) == expected


def test_a_copy_inside_the_workspace_is_not_the_workspace(mixed):
    paths = ["/build/tests/lid_test.cc", "/build/vendor/tests/lid_test.cc", "/ci/tests/lid_test.cc"]
    found = ids([passed("Lid", "Opens", path) for path in paths], mixed)
    assert [bool(id_) for id_ in found] == [True, False, True]


def test_a_table_does_not_pass_for_a_skipped_test_of_the_same_title(mixed):
    case = passed("tests/lid.test.js", "lid > opens")
    skipped = Case(classname=case.classname, name=case.name, outcome=Outcome.NOT_RUN)
    assert ids([case], mixed) == ["tests/lid.test.js::lid.opens"]
    assert match([case, skipped], mixed)[0].why.startswith("it could be tests/lid.test.js::")


NAMES = st.tuples(
    st.sampled_from(["tests/test_a", "tests/test_b", "tests/sub/test_a"]),
    st.sampled_from(["", "TestA", "TestB"]),
    st.sampled_from(["test_a", "test_ab"]),
)


@settings(max_examples=25)
@given(written=st.sets(NAMES), run=st.lists(st.tuples(NAMES, st.text()), min_size=5))
def test_a_case_matches_its_own_test_or_none(tmp_path_factory, written, run):
    files = {}
    for module, owner, name in sorted(written):
        text = files.get(f"{module}.py", "")
        text += f"class {owner}:\n" * bool(owner and owner not in text)
        files[f"{module}.py"] = f"{text}{'    ' * bool(owner)}def {name}(): assert 1\n"
    cases = [passed(f"{m.replace('/', '.')}.{o}".rstrip("."), f"{n}[{p}]") for (m, o, n), p in run]
    assert ids(cases, catalog_of(tmp_path_factory.mktemp("any"), files)) == [
        f"{m}.py::{f'{o}.{n}'.lstrip('.')}" if (m, o, n) in written else None
        for (m, o, n), _ in run
    ]


def test_many_namesakes_are_matched_quickly(tmp_path):
    text = "".join(f"def test_{n}(): assert 1\n" for n in range(20))
    catalog = catalog_of(tmp_path, {f"tests/test_{n}.py": text for n in range(200)})
    cases = [passed(f"tests.test_{n % 200}", f"test_{n // 200 % 20}[{n}]") for n in range(10_000)]
    start = time.process_time()
    assert all(found.test for found in match(cases, catalog))
    assert time.process_time() - start < 2
