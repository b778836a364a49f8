"""Only a stated link between ends that are in force gives coverage."""

import pytest

from project import CODE, CUT_OFF, SPEC

PLAIN = "def cut_off"


def with_comment(kettle, comment):
    lines = "".join(f"# {line}\n" for line in comment.split("\n"))
    kettle.replace(CODE, PLAIN, lines + PLAIN)
    return kettle


@pytest.mark.parametrize(
    "comment",
    [
        "REQ-1",
        "REQ-1, REQ-3",
        "REQ-1: keeps the element from burning out",
        "[REQ-1] keeps the element from burning out",
        "REQ-1: rejected readings are dropped",
        "Implements REQ-1.",
        "Keeps the element safe. This function satisfies requirement REQ-1",
        "Requirements: REQ-3, REQ-1",
        "Implements:\n  - REQ-3\n  - REQ-1",
        "Implements REQ-3 and\nREQ-1",
        "TODO: tidy up\n\nImplements REQ-1",
    ],
)
def test_a_statement_is_a_marker(kettle, comment):
    assert with_comment(kettle, comment).coverage()["REQ-1"] == ("yes", "no")


@pytest.mark.parametrize(
    "comment",
    [
        "REQ-1 is not implemented yet",
        "REQ-1: not implemented",
        "REQ-1: postponed to v2",
        "REQ-1: won't fix",
        "see REQ-1",
        "Unlike REQ-1, this never switches off",
        "This does not implement REQ-1",
        "Nothing here satisfies REQ-1",
        "Should implement REQ-1 one day",
        "TODO: there is more to do for\nREQ-1",
        "TODO:\n- REQ-1",
        "The limit was agreed along with\nREQ-1",
        "Ids look like this, e.g. REQ-1",
        "Example:\n    @relation(REQ-1, scope=function)",
    ],
)
def test_a_mention_is_only_a_suggestion_that_one_answer_accepts(kettle, comment):
    assert with_comment(kettle, comment).coverage()["REQ-1"] == ("no", "no")
    assert kettle.faults() == []
    (link,) = (x for x in kettle.json("links", "REQ-1") if x.get("mentioned"))
    assert (link["state"], link["target"]["id"]) == ("suggested", CUT_OFF)
    kettle.run("accept", "REQ-1", CUT_OFF)
    assert kettle.coverage()["REQ-1"] == ("yes", "no")


def test_a_partial_marker_does_not_reach_the_minimum(kettle):
    with_comment(kettle, "Partially implements REQ-1").write(
        {"reqlens.toml": "[check]\nimplemented = 30"}
    )
    assert kettle.coverage()["REQ-1"] == ("partial", "no")
    kettle.run("check", status=1)


# In each, «…» is what keeps the test from running.
SKIPPED = {
    "test_a.py": "«@pytest.mark.skip\n»def test_a():\n    # REQ-1\n    assert a()",
    "test_b.py": "«@unittest.skip('x')\n»class TestA:\n    def test_a(self):\n        'REQ-1'",
    "test_c.py": "«pytestmark = pytest.mark.skip\n»# REQ-1\ndef test_a():\n    assert a()",
    "test_d.py": "# REQ-1\ndef test_a():\n«    pytest.skip('x')\n»    assert a()",
    "test_e.py": "«@pytest.mark.xfail\n»@pytest.mark.req('REQ-1')\ndef test_a():\n    assert a()",
    "test_f.py": "«# »# REQ-1\n«# »def test_a():\n«# »    assert a()",
    "ATest.java": '«@Disabled» class ATest {\n@Test @Tag("REQ-1") void a() {}\n}',
    "ATests.cs": 'class A {\n// REQ-1\n[Fact«(Skip = "x")»] void B() {}\n}',
    "a.test.ts": 'describe«.skip»("a", () => { it("REQ-1 stops", () => {}); });',
    "b.test.js": '// REQ-1\n«x»it("stops", () => {});',
    "c.test.js": 'it«.only»("a", () => {});\n// REQ-1\nit("stops", () => {});',
    "a_test.go": 'package a\n// REQ-1\nfunc TestA(t *testing.T) {\n«t.Skip("x")»\n}',
    "a.rs": "// REQ-1\n#[test]\n«#[ignore]\n»fn a() {}",
    "a.cpp": "// REQ-1\nTEST(Urn, «DISABLED_»Boils) {}",
    "b.cpp": "// REQ-1\nTEST(Urn, Boils) { «GTEST_SKIP();» }",
    "test_a.c": "«#if 0\n»// REQ-1\nvoid test_a(void) {}\n«#endif\n»",
    "test_b.c": "// REQ-1\nvoid test_a(void) {}\nint main() {\n«// »RUN_TEST(test_a);\n}",
    "test_c.c": "// REQ-1\nZTEST(urn, test_a)\n{\n«ztest_test_skip();»\n}",
    "c.cpp": 'TEST_CASE("REQ-1 boils", "[urn]«[.]»") { go(); }',
    "d.cpp": "// REQ-1\nBOOST_AUTO_TEST_CASE(a«, *utf::disabled()») { go(); }",
    "e.cpp": "class F { void SetUp() { «GTEST_SKIP();» } };\n// REQ-1\nTEST_F(F, a) {}",
    "BTest.java": 'class B {\n// REQ-1\n@Test void a() { «fail("Not yet implemented");» }\n}',
    "test_g.py": "# REQ-1\ndef «_»test_a():\n    assert a()",
    "test_h.py": "# REQ-1\ndef test_a():\n    assert a()\n«def test_a():\n    assert b()»",
    "test_i.py": "# REQ-1\ndef test_a():\n    «# »assert a()\n    pass",
    "conftest.py": "# REQ-1\n«@pytest.fixture\n»def rig():\n    return a()",
    "b_test.go": 'package a\nfunc TestA(t *T) {\n// REQ-1\nt.Run("a", func(t *T) { «t.Skip()» })\n}',
    "d.test.js": 'it("REQ-1 stops"«); ("x"», () => {});',
    "ATest.kt": "class ATest {\n  // REQ-1\n  «@Disabled »@Test\n  fun `it boils`() { go() }\n}",
    "ATests.swift": 'class ATests {\n  // REQ-1\n  func testBoils() throws { «throw XCTSkip("x")» }\n}',
    "BTest.kt": 'import io.kotest.A\nclass B : A({\n  // REQ-1\n  «x»test("a") {\n    go()\n  }\n})\n',
    "a_spec.rb": "describe Urn do\n  # REQ-1\n  «x»it 'boils' do\n    boil\n  end\nend",
    "a.feature": "Feature: A\n  @REQ-1« @wip»\n  Scenario: B\n    Then c",
    "a.robot": "*** Test Cases ***\nBoils\n    [Tags]    REQ-1«    robot:skip»\n    Boil",
}


@pytest.mark.parametrize("name", SKIPPED)
def test_a_test_counts_only_while_it_runs(kettle, name):
    parts = SKIPPED[name].replace("»", "«").split("«")
    kettle.write({f"tests/{name}": "".join(parts[::2])})
    assert kettle.coverage()["REQ-1"] == ("no", "yes")
    kettle.write({f"tests/{name}": "".join(parts)})
    assert kettle.coverage()["REQ-1"] == ("no", "no")
    assert all(link.inactive for link in kettle.snapshot().matrix)


@pytest.mark.parametrize(
    "source",
    [
        "@pytest.mark.skipif(os.name == 'nt', reason='x')\ndef test_a():\n    'REQ-1'",
        "# REQ-1\ndef test_a():\n    if not port():\n        pytest.skip('x')\n    assert a()",
        "@pytest.mark.skip\ndef test_b(): pass\n\n# REQ-1\ndef test_a():\n    assert 'skip'",
    ],
)
def test_a_test_that_runs_somewhere_counts(kettle, source):
    assert kettle.write({"tests/test_a.py": source}).coverage()["REQ-1"] == ("no", "yes")


def test_accepting_a_skipped_test_covers_nothing_and_the_report_says_why(kettle):
    kettle.write({"tests/test_a.py": "@pytest.mark.skip\ndef test_a():\n    assert a()"})
    done = kettle.run("accept", "REQ-1", "test_a")
    assert "no evidence" in done.stdout + done.stderr
    assert kettle.coverage()["REQ-1"] == ("no", "no")
    assert "it is skipped (@pytest.mark.skip)" in kettle.run("report").stdout


def test_a_fixture_is_not_called_skipped(kettle):
    kettle.write({"tests/conftest.py": "# REQ-1\n@pytest.fixture\ndef rig():\n    return a()"})
    (link,) = kettle.snapshot().matrix
    assert link.inactive == "rig: it is a fixture, and no test"


def test_the_hover_says_why_a_link_is_no_evidence(kettle, start):
    kettle.write({"tests/test_a.py": "# REQ-1\n@pytest.mark.skip\ndef test_a():\n    assert a()"})
    editor = start(kettle)
    editor.open(SPEC)
    assert "skipped" in editor.hover(SPEC, "REQ-1")


FUNCTION = "// REQ-1\nvoid run(void) { check(); }"


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("src/e2e/profile.c", FUNCTION, ("yes", "no")),
        ("src/self_test.c", FUNCTION, ("yes", "no")),
        ("src/junit_xml.py", "import junit_xml_reader\n# REQ-1\ndef run(): go()", ("yes", "no")),
        ("src/link_UT.c", FUNCTION, ("no", "yes")),
        ("src/link.cpp", "// REQ-1\nTEST(Link, Opens) {}", ("no", "yes")),
        ("stubs/uart.c", FUNCTION, ("no", "no")),
        ("src/uart_mock.c", FUNCTION, ("no", "no")),
        ("src/a.py", "# REQ-1\ndef run():\n    raise NotImplementedError", ("no", "no")),
        ("src/a.c", f"#if 1\n#else\n{FUNCTION}\n#endif", ("no", "no")),
        ("src/a.c", f"#if 0\n#else\n{FUNCTION}\n#endif", ("yes", "no")),
        ("src/a.c", "// REQ-1\n#if 0\nvoid run(void) { go(); }\n#endif", ("no", "no")),
        ("src/a.c", "// REQ-1\nint run(void) { /* TODO */ }", ("no", "no")),
        ("src/a.c", "// REQ-1\nint run(void) { return -ENOSYS; }", ("no", "no")),
        ("src/a.c", "// REQ-1\nint run(int a) { if (a) { return -ENOSYS; } }", ("yes", "no")),
        ("src/a.c", "// REQ-1\nint run(void) { go(); /* TODO: tidy */ }", ("yes", "no")),
        ("a.go", 'package a\n// REQ-1\nfunc f() { panic("not implemented") }', ("no", "no")),
        ("src/a.kt", "// REQ-1\nfun run(): Int = TODO()", ("no", "no")),
        (
            "a.adb",
            '-- REQ-1\nprocedure A is begin raise E with "Unimplemented"; end A;',
            ("no", "no"),
        ),
        ("src/a.h", "// REQ-1\nvoid run(void);", ("no", "no")),
    ],
)
def test_what_a_unit_is_decides_what_it_covers(kettle, path, source, expected):
    assert kettle.write({path: source}).coverage()["REQ-1"] == expected


# In each, «…» retires SRS-2.
RETIRED = {
    "reqs/b.md": "## SRS-2: Lid\nIt locks.\n\nParent: SYS-1\n«Status: Rejected»",
    "reqs/SRS-2.md": "---\nid: SRS-2\nparent: SYS-1\n«status: deleted\n»---\n# Lid\nIt locks.",
    "reqs/c.md": "## SRS-2: Lid« [Deleted]»\nIt locks.\n\nParent: SYS-1",
    "reqs/b.csv": "ID,Text,Parent,Status\nSRS-2,It locks.,SYS-1,«Obsolete»",
    "reqs/b.rst": ".. req:: Lid\n   :id: SRS-2\n   :satisfies: SYS-1\n«   :status: withdrawn\n»",
    "reqs/b.sdoc": "[DOCUMENT]\nTITLE: B\n\n[REQUIREMENT]\nUID: SRS-2\n«STATUS: Superseded\n»"
    "STATEMENT: It locks.\nRELATIONS:\n- TYPE: Parent\n  VALUE: SYS-1\n",
}


@pytest.mark.parametrize("path", RETIRED)
def test_a_retired_item_needs_no_coverage_and_gives_none(project, path):
    parts = RETIRED[path].replace("»", "«").split("«")
    project.write({"reqs/a.md": "## SYS-1: Safe\nIt is safe.", "a.py": "# SRS-2\ndef lock(): go()"})
    project.write({path: "".join(parts[::2])})
    assert project.coverage() == {"SYS-1": ("through children", "no"), "SRS-2": ("yes", "no")}
    project.write({path: "".join(parts)})
    assert project.coverage() == {"SYS-1": ("no", "no")}
    assert [entry["id"] for entry in project.json("report")["left_out"]] == ["SRS-2"]


def test_a_dispute_over_an_uncovered_child_does_not_cover_its_parent(kettle):
    with_comment(kettle, "REQ-1").write({"docs/sys.md": "## SYS-1: Safe\nChildren: REQ-1"})
    kettle.run("reject", "SYS-1", "REQ-2")
    kettle.replace("docs/sys.md", "REQ-1", "REQ-1, REQ-2")
    assert kettle.states()["SYS-1", "REQ-2"] == "disputed"
    assert kettle.coverage()["SYS-1"] == ("no", "no")


@pytest.mark.parametrize(
    ("role", "expected"), [("Refines", "through children"), ("Conflicts", "no"), ("Mulls", "no")]
)
def test_a_relation_covers_only_in_its_role(kettle, role, expected):
    kettle.write(
        {
            "a.sdoc": "[DOCUMENT]\nTITLE: A\n\n[REQUIREMENT]\nUID: LLR-1\nSTATEMENT: It stops.\n"
            f"RELATIONS:\n- TYPE: Parent\n  VALUE: REQ-1\n  ROLE: {role}\n",
            "a.py": "# LLR-1\ndef stop(): go()",
        }
    )
    assert kettle.coverage()["REQ-1"] == (expected, "no")


def test_every_type_under_needs_must_cover_the_item(project):
    project.write(
        {
            "spec.md": "### Stop\n`dsn~stop~1`\n\nIt stops.\n\nNeeds: impl, utest, itest\n",
            "src/a.py": "# [impl->dsn~stop~1]\ndef stop(): go()",
            "tests/test_a.py": "# [utest->dsn~stop~1]\ndef test_a(): assert go()",
        }
    )
    assert project.coverage() == {"dsn~stop": ("yes", "partial")}
    assert project.faults() == [("unmet-need", "spec.md:2")]
    project.write({"tests/test_b.py": "# [itest->dsn~stop~1]\ndef test_b(): assert go()"})
    assert (project.coverage(), project.faults()) == ({"dsn~stop": ("yes", "yes")}, [])


def test_a_doorstop_reference_needs_its_keyword(project):
    project.write(
        {
            "reqs/.doorstop.yml": "settings: {prefix: REQ}",
            "reqs/REQ001.yml": "text: It stops.\nreferences:\n"
            "- {type: file, path: a.c, keyword: halt}",
            "a.c": "void start(void) {}\nvoid halt(void) {}",
        }
    )
    assert project.states() == {("REQ001", "a.c::halt"): "declared"}
    project.write({"a.c": "// TODO: write halt\nvoid start(void) {}\n// void halt(void) {}"})
    assert (project.states(), project.faults()) == ({}, [("broken-marker", "reqs/REQ001.yml:3")])


def test_a_doorstop_link_is_stale_when_its_fingerprint_is_not_the_parent_s(project):
    project.write(
        {
            "sys/.doorstop.yml": "settings: {prefix: SYS}",
            "sys/SYS001.yml": "text: |\n  It stops in 5 s.\n",
            "reqs/.doorstop.yml": "settings: {prefix: REQ, parent: SYS}",
            # Doorstop 3.2 wrote this fingerprint.
            "reqs/REQ001.yml": "text: It brakes.\nlinks:\n- SYS001: yc1NOGZ69bxxGIh-Z-dk8cw1mOdvfGocWohLbTy6Dqs=\n",
        }
    )
    assert project.states() == {("SYS001", "REQ001"): "declared"}
    project.replace("sys/SYS001.yml", "5 s", "6 s")
    assert project.states() == {("SYS001", "REQ001"): "stale"}


@pytest.mark.parametrize(("status", "counted"), [("proposed", True), ("approved", False)])
def test_an_item_is_superseded_only_by_one_in_force(kettle, status, counted):
    kettle.write(
        {"docs/new.md": f"## REQ-9: New\nIt stops.\n\nStatus: {status}\nSupersedes: REQ-1"}
    )
    assert ("REQ-1" in kettle.coverage()) is counted


def test_prose_about_a_marker_s_syntax_is_no_fault(kettle):
    assert with_comment(kettle, "Items marked with @relation(REQ) are linked").faults() == []
