import pytest

from project import SPEC

UNITS = {
    "a.py": ("class Urn:\n    # REQ-1\n    @cached\n    def boil(self):\n        def inner(): pass\n", ["Urn", "Urn.boil"]),
    "A.java": ("class Urn {\n  void boil(int a) {}\n  /** REQ-1 */\n  void boil() {}\n}", ["Urn", "Urn.boil(int a)", "Urn.boil()"]),
    "a.c": ("struct urn { int a; };\n/* REQ-1 */\nstatic char *boil(void) { return 0; }", ["urn", "boil"]),
    "a.cpp": ("class Urn { ~Urn() {} };\n// REQ-1\nint &Urn::boil() { return a; }", ["Urn", "Urn.~Urn", "Urn.boil"]),
    "a.cs": ("class Urn {\n  /// REQ-1\n  void Boil() {}\n}", ["Urn", "Urn.Boil"]),
    "a.js": ("class Urn { fill() {} }\n// REQ-1\nexport const boil = () => {};", ["Urn", "Urn.fill", "boil"]),
    "a.ts": ("interface Urn {}\n// REQ-1\nexport function boil(a: Urn): void {}", ["Urn", "boil"]),
    "a.go": ("package a\ntype Urn struct{}\n// REQ-1\nfunc (u *Urn) Boil() {}", ["Urn", "Urn.Boil"]),
    "a.rs": ("struct Urn;\nimpl<T> Urn<T> {\n  /// REQ-1\n  #[inline]\n  fn boil() {}\n}", ["Urn", "Urn.boil"]),
    "a.kt": ("class Urn {\n  fun fill(a: Int) {}\n  fun fill() {}\n  /** REQ-1 */\n  @Synchronized\n  fun boil() = heat()\n}", ["Urn", "Urn.fill(a:Int)", "Urn.fill()", "Urn.boil"]),
    "a.swift": ("struct Urn {\n  init() {}\n}\nextension Urn {\n  /// REQ-1\n  func boil() {}\n}", ["Urn", "Urn.init", "Urn.boil"]),
    "a.adb": ("package body Urn is\n  function Hot return Boolean is (True);\n  -- REQ-1\n  procedure Boil is begin Heat; end Boil;\nend Urn;", ["Hot", "Boil"]),
    "tests/a.c": ("TEST_FUNCTION(fills)\n{\n}\n/* REQ-1 */\nZTEST(urn, test_boil)\n{\n}", ["fills", "urn.test_boil"]),
    "tests/a.cpp": ('// REQ-1\nTEST_CASE("It boils", "[urn]") {}', ["It boils"]),
    "a.rb": ("# REQ-1\ndef boil\nend", []),
}  # fmt: skip


@pytest.mark.parametrize("path", UNITS)
def test_code_is_split_and_a_comment_links_the_unit_below_it(kettle, path):
    source, names = UNITS[path]
    found = kettle.write({path: source}).snapshot().catalog.in_file(path)
    assert [artifact.name for artifact in found[1:]] == names
    assert kettle.states() == {("REQ-1", found[-1].id): "declared"}


@pytest.mark.parametrize(
    ("path", "source", "name"),
    [
        ("src/a.rs", "#[cfg(test)]\nmod checks {\n  fn boils() {}\n}", "checks.boils"),
        ("src/a.cpp", "TEST_F(Urn, Boils) {}", "Urn.Boils"),
        ("src/a.ts", 'describe("urn", () => { it("boils", () => {}); });', "urn.boils"),
        ("src/b.ts", "describe(`urn`, () => { it(`boils`, () => {}); });", "urn.boils"),
        ("src/a_test.go", "package a\nfunc TestBoils() {}", "TestBoils"),
    ],
)
def test_tests_are_told_from_code(project, path, source, name):
    assert project.write({path: source}).artifacts()[f"{path}::{name}"].kind == "test"


@pytest.mark.parametrize(
    "source",
    [
        "lazy import json\nlazy from os import path",
        "type Pair[T = int] = tuple[T, T]",
        "try:\n    go()\nexcept KeyError, OSError:\n    pass",
        'said = t"{name!r:>{width}} # REQ-2"',
        "flat = [*row for row in rows], {**table for table in tables}",
    ],
)
def test_the_newest_python_syntax_hides_no_function(kettle, source):
    kettle.write({"a.py": f"{source}\n\n# REQ-1\ndef boil[T = int](a: T):\n    go()\n"})
    assert kettle.states() == {("REQ-1", "a.py::boil"): "declared"}


@pytest.mark.parametrize(
    ("marker", "owner", "role"),
    [
        ("@relation(REQ-1, scope=function)", "::Urn.boil", "implements"),
        ("@relation(REQ-1, scope=class)", "::Urn", "implements"),
        ("@relation(REQ-1, scope=file, role=Test)", "", "verifies"),
        ("[utest -> REQ-1]", "::Urn.boil", "verifies"),
        ("@implements REQ-1", "::Urn.boil", "implements"),
        ("\\verifies REQ-1", "::Urn.boil", "verifies"),
        ("Verifies REQ-1.", "::Urn.boil", "verifies"),
        ("(req-1)", "::Urn.boil", "implements"),
    ],
)
def test_marker_syntaxes(kettle, marker, owner, role):
    kettle.write({"a.py": f"class Urn:\n    def boil(self):\n        # {marker}\n        pass\n"})
    (link,) = kettle.snapshot().matrix
    assert (link.source.id, link.target.id, link.roles) == ("REQ-1", f"a.py{owner}", {role})
    assert kettle.faults() == []


@pytest.mark.parametrize(
    "source",
    [
        "# XREQ-1, REQ-1x1, 1 and UTF-8",
        'name = "REQ-1"',
        "# @implements Iterable",
        "# items[node->next]",
        "# @relation(skip, scope=range_start)\n# @relation(REQ-1, scope=line)",
    ],
)
def test_what_is_no_citation(kettle, source):
    kettle.write({"a.py": source, "issues/1.md": "# One", "issues/utf-8.md": "---\ntags: []\n---"})
    assert (kettle.states(), kettle.faults()) == ({}, [])


def test_an_id_is_not_found_inside_a_longer_one(kettle):
    kettle.write({SPEC: kettle.read(SPEC) + "\n## REQ-12: Lid\nIt closes.\n", "a.py": "# REQ-12"})
    assert kettle.states() == {("REQ-12", "a.py"): "declared"}


@pytest.mark.parametrize(
    ("comment", "rule"),
    [
        ("REQ-9", "broken-marker"),
        ("@relation(ELSE-9, scope=file)", "broken-marker"),
        ("@relation(REQ-1, scope=file", "incomplete-marker"),
        ("@relation(REQ-1, scope=range_start)", "incomplete-marker"),
        ("@relation(REQ-1, scope=everywhere)", "incomplete-marker"),
    ],
)
def test_a_bad_marker_is_a_fault(kettle, comment, rule):
    assert kettle.write({"a.py": f"\n# {comment}\n"}).faults() == [(rule, "a.py:2")]


def test_an_external_prefix_is_not_broken(kettle):
    kettle.write({"a.py": "# @implements ELSE-9", "reqlens.toml": 'external = ["ELSE-"]'})
    assert kettle.faults() == []


def test_markers_stay_out_of_what_the_learner_reads(kettle):
    def terms(comment):
        return (
            kettle.write({"a.rs": f"// Heats.{comment}\nfn heat() {{}}"}).artifacts()["a.rs"].terms
        )

    assert terms(" [impl->dsn~dry-boil~1] REQ-1") == terms("")


def test_kiro_and_googletest_citations(formats):
    formats.write({
        "eco.test.ts": '// Feature: eco\n// Validates: Requirements 3.2\nit("wakes", () => {});',
        "a_test.cpp": 'TEST(Lid, Vents) {\n  RecordProperty("Verifies", "LID-1");\n}',
    })  # fmt: skip
    assert {("eco/3.2", "eco.test.ts::wakes"), ("LID-1", "a_test.cpp::Lid.Vents")} <= set(
        formats.states()
    )
