"""The finer points of each format, as its own documentation has them."""

import pytest

from fuzzing import zipped
from project import FIXTURES

LAMP = {"spec.md": "r[lamp.on]\nIt MUST glow.\n\nh2[frame.size+2]\nIt MUST fit."}


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("r[lamp.on]", {"lamp.on": ("yes", "no")}),
        ("r[verify lamp.on]", {"lamp.on": ("no", "yes")}),
        ("r[depends lamp.on]", {}),
        ("h2[impl frame.size+2]", {"h2/frame.size": ("yes", "no")}),
        ("h2[impl frame.size]", {"h2/frame.size": ("stale", "no")}),
        ("Handles @tracey:ignore-start.\n// r[lamp.on]", {"lamp.on": ("yes", "no")}),
        ("Parses a span like `r[lamp.on]` into parts", {}),
        ("x[impl lamp.on]", {}),
        ("@tracey:ignore-next-line\n// r[impl lamp.on]", {}),
        ("@tracey:ignore-start\nconst A: u8 = 1;\n// r[impl lamp.on]", {}),
        ("@tracey:ignore-start\n// @tracey:ignore-end\n// r[lamp.on]", {"lamp.on": ("yes", "no")}),
    ],
)
def test_tracey(project, comment, expected):
    project.write(LAMP | {"a.rs": f"// {comment}\nfn glow() {{ go() }}"})
    assert covered(project) == expected


def covered(project):
    return {id_: row for id_, row in project.coverage().items() if row != ("no", "no")}


RFC = """1.  Pairing

   The urn listens.  It MUST refuse a second

Urn Working Group                                               [Page 1]
\f
RFC 1                         Urns                         January 2027

   remote within 5 s.  It MAY beep.

2.  Other
"""
SENTENCE = "rfc1#section-1:1"


@pytest.mark.parametrize(
    ("lines", "expected", "faults"),
    [
        (["# It MUST refuse a second", "# remote within 5 s."], {SENTENCE: ("yes", "no")}, []),
        (
            ["= type=test", "# It MUST refuse a second remote within 5 s."],
            {SENTENCE: ("no", "yes")},
            [],
        ),
        (["= type=TODO", "# It MUST refuse a second remote within 5 s."], {}, []),
        (["# It MUST refuse"], {SENTENCE: ("partial", "no")}, []),
        (["# The urn listens."], {}, []),
        (["# It MUST refuse a secund remote within 5 s."], {SENTENCE: ("yes", "no")}, []),
        (["# It MUST refuse a second remote within 6 s."], {}, [("broken-marker", "a.rs:1")]),
    ],
)
def test_duvet(project, lines, expected, faults):
    marker = "".join(f"//{line}\n" for line in ["= https://example.org/rfc/rfc1#section-1", *lines])
    project.write({"specs/example.org/rfc/rfc1.txt": RFC, "a.rs": f"{marker}fn pair() {{ go() }}"})
    assert (len(project.coverage()), covered(project), project.faults()) == (2, expected, faults)


def test_word_is_read_with_its_tracked_changes_accepted(project):
    project.write({"srs.docx": (FIXTURES / "word/requirements.docx").read_bytes()})
    assert {id_: item.text.partition("\n")[0] for id_, item in project.artifacts().items()} == {
        "REQ-1": "The urn shall hold 92 °C.",
        "REQ-2": "The lid shall lock.",
        "REQ-3": "The base shall stay cool.",
        "REQ-4": "The feet shall grip.",
        "SYS-7": "The urn shall be quiet.",
        "SYS-8": "The urn shall be safe to touch.",
    }
    assert (list(project.states()), project.faults()) == ([("SYS-8", "REQ-3")], [])


def test_a_file_that_is_no_word_document_is_a_fault(project):
    assert project.write({"srs.docx": "text"}).faults() == [("unreadable", "srs.docx:1")]


@pytest.mark.parametrize(
    ("name", "comment", "expected"),
    [
        ("SRS_URN_01_002", "Codes_SRS_URN_01_002: [ It stops. ]", ("yes", "no")),
        ("SRS_URN_01_002", "Tests_SRS_URN_01_002: [ It stops. ]", ("no", "yes")),
        ("REQ-1", "REQ-1を実装する", ("yes", "no")),
        ("REQ-1", "实现需求REQ-1", ("yes", "no")),
        ("REQ-1", "REQ-1は未実装", ("no", "no")),
        ("REQ-1", "尚未实现REQ-1", ("no", "no")),
        ("REQ-1", "REQ-1：未实现", ("no", "no")),
        ("REQ-1", "Implements heater/REQ-1", ("no", "no")),
        ("REQ-02", "Implements REQ-01 to REQ-03", ("yes", "no")),
        ("REQ-2", "Implements REQ-1/2", ("yes", "no")),
        ("SYS/PWR/1", "Implements SYS/PWR/1", ("yes", "no")),
        ("FR.01.1", "Implements FR.01.1.", ("yes", "no")),
        ("req~a", "[ impl -> req~b~1, req~a~1 ]", ("yes", "no")),
    ],
)
def test_forms_of_markers(project, name, comment, expected):
    project.write({"a.sdoc": f"[REQUIREMENT]\nUID: {name}\nSTATEMENT: It stops."})
    project.write({"a.c": f"/* {comment} */\nvoid stop(void) {{ go(); }}"})
    assert project.coverage() == {name: expected}


@pytest.mark.parametrize("marker", ["@verifies", "@verifies REQ-", "@relation()", "[impl->req~a]"])
def test_a_marker_that_is_cut_off_fails_the_gate(kettle, marker):
    kettle.write({"a.py": f"# {marker}\ndef stop(): go()"})
    assert ("incomplete-marker", "a.py:1") in kettle.faults()


@pytest.mark.parametrize(
    ("text", "ids", "links"),
    [
        (".. req:: Stop the pump\n\n.. spec:: B\n   :id: S_1\n   :links: R_D5E48", ["R_D5E48", "S_1"], 1),
        (".. req:: A\n   :id: A_1\n   :delete: true", [], 0),
        (".. req:: A\n   :id: HALTS\n\n.. spec:: B\n   :id: B_1\n   :links: HALTS[a=='C_2']", ["HALTS", "B_1"], 1),
        (".. list2need::\n   :types: req, spec\n\n   * (A_1) Stop\n\n     * (B_1) Relay", ["A_1", "B_1"], 1),
        (".. oft:off\n\n`dsn~a~1`\n\n.. oft:on\n\n`dsn~b~1`", ["dsn~b"], 0),
    ],
)  # fmt: skip
def test_directives(project, text, ids, links):
    project.write({"a.rst": text})
    assert (list(project.artifacts()), len(project.states()), project.faults()) == (ids, links, [])


def test_a_tag_that_is_an_item_has_its_own_needs(project):
    project.write({"spec.md": "`req~a~1`\n\nIt stops.\n\nNeeds: dsn"})
    project.write({"a.py": "# [dsn->req~a~1>>impl]\nclass Plan: steps = 1"})
    assert project.faults() == [("unmet-need", "a.py:1")]
    project.write({"b.py": "# [impl->dsn~a~0]\ndef stop(): go()"})
    assert (project.coverage()["req~a"][0], project.faults()) == ("yes", [])


def test_a_line_range_means_the_function_on_those_lines(project):
    relation = "RELATIONS:\n- TYPE: File\n  VALUE: a.py\n  LINE_RANGE: 2, 2"
    project.write({"a.sdoc": f"[REQUIREMENT]\nUID: REQ-1\nSTATEMENT: It stops.\n{relation}"})
    assert list(project.write({"a.py": "def a(): go()\ndef b(): go()"}).states()) == [
        ("REQ-1", "a.py::b")
    ]
    assert project.write({"a.py": "def a(): go()\n"}).faults() == [("broken-marker", "a.sdoc:6")]


def test_a_tree_from_azure_boards(project):
    rows = "ID,Work Item Type,Title 1,Title 2,Parent\n7,Epic,Lid,,\n8,Test Case,,Open it,7"
    found = project.write({"export.csv": rows}).artifacts().values()
    assert [(a.title, a.kind) for a in found] == [("Lid", "work-item"), ("Open it", "test")]
    assert list(project.states()) == [("7", "8")]


def test_word_as_people_type_it(project):
    paragraphs = [
        "<t>REQ-1: It starts.</t><br/><t>REQ-2: It stops.</t>",
        "<rPr><strike/></rPr><t>REQ-5: It sings.</t>",
        "<t>REQ–3: It rests.</t>",
        "<pict><txbxContent><p><r><t>REQ-6: In a box.</t></r></p></txbxContent></pict>",
        "<t>REQ-4系统应停止。</t>",
    ]
    numbered = '<p><pPr><numPr><numId val="1"/></numPr></pPr></p>'
    row = f"<tr><tc>{numbered}</tc><tc><p><r><t>It hums.</t></r></p></tc></tr>"
    body = "".join(f"<p><r>{text}</r></p>" for text in paragraphs) + f"<tbl>{row * 2}</tbl>"
    numbering = (
        '<n><abstractNum abstractNumId="0"><lvl ilvl="0"><lvlText val="SYS-%1"/></lvl></abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num></n>'
    )
    parts = {"document": f"<d><body>{body}</body></d>", "numbering": numbering}
    project.write({"a.docx": zipped({f"word/{k}.xml": v.encode() for k, v in parts.items()})})
    assert list(project.coverage()) == [
        "REQ-1",
        "REQ-2",
        "REQ-3",
        "REQ-6",
        "REQ-4",
        "SYS-1",
        "SYS-2",
    ]
    assert project.artifacts()["REQ-5"].inactive


def test_a_link_to_an_unknown_id_without_digits_is_a_fault(project):
    project.write({"a.rst": ".. item:: UTEST-A Check\n   :validates: RQT-NOPE"})
    assert project.faults() == [("broken-marker", "a.rst:2")]


def test_each_project_has_its_own_rules_and_quotes(project):
    for name in ("pump", "valve"):
        code = f"// r[impl a.b]\n//= docs/k.md#k\n//# The {name} MUST go.\nfn go() {{ run() }}"
        documents = {"spec": "r[a.b]\nIt MUST.", "k": f"# K\nThe {name} MUST go."}
        project.write({f"{name}/docs/{stem}.md": text for stem, text in documents.items()})
        project.write({f"{name}/a.rs": code})
    assert (len(covered(project)), project.faults()) == (4, [])
