"""In every format, any change to what an item says turns its links stale. Re-wrapping does not."""

import io
import json
import re
import tempfile
import textwrap
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzing import zipped
from project import Project
from reqlens.service import deciding
from reqlens.service.workspace import Workspace


def indented(text, by):
    return text.replace("\n", "\n" + " " * by)


def workbook(text, more):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ID", "Description", "Acceptance"])
        sheet.write_row(1, 0, ["REQ-1", text, more])
    return stream.getvalue()


def reqif(text, more):
    values = {"ReqIF.ForeignID": "REQ-1", "ReqIF.Text": text, "Limit": more}
    attributes = "".join(
        f"<ATTRIBUTE-VALUE-STRING THE-VALUE={quoteattr(value)}><DEFINITION>"
        f"<ATTRIBUTE-DEFINITION-STRING-REF>{name}</ATTRIBUTE-DEFINITION-STRING-REF>"
        "</DEFINITION></ATTRIBUTE-VALUE-STRING>"
        for name, value in values.items()
    )
    return (
        f'<REQ-IF><SPEC-OBJECT IDENTIFIER="a"><VALUES>{attributes}</VALUES></SPEC-OBJECT></REQ-IF>'
    )


def word(text, more):
    paragraphs = (escape(x).replace("\n", "</t><br/><t>") for x in (f"REQ-1\t{text}", more))
    body = "".join(f"<p><r><t>{paragraph}</t></r></p>" for paragraph in paragraphs)
    return zipped({"word/document.xml": f"<document><body>{body}</body></document>".encode()})


def flat(text):
    return text.replace("\n", "  ")


# Each writes an item from its text and a second part, such as another field or paragraph.
FORMATS = {
    "reqs/heading.md": lambda a, b: f"## REQ-1: Stop\n{a}\n\n### Details\n{b}\n",
    "reqs/literal.md": lambda a, b: f"## REQ-1: Stop\n{a}\n\n```\n{b}\n```\n",
    "reqs/bold.md": lambda a, b: f"**REQ-1**: {a}\n\n{b}\n",
    "reqs/bullet.md": lambda a, b: f"- **REQ-1**: {indented(a, 2)}\n  - {indented(b, 4)}\n",
    "reqs/table.md": lambda a, b: (
        f"| ID | Text | Limit |\n|---|---|---|\n| REQ-1 | {flat(a)} | {flat(b)} |\n"
    ),
    "reqs/REQ-1.md": lambda a, b: f"---\nid: REQ-1\nlimit: >\n  {indented(b, 2)}\n---\n# Stop\n{a}",
    "reqs/oft.md": lambda a, b: f"### Stop\n`req~stop~1`\n\n{a}\n\nRationale:\n{b}\n",
    ".kiro/specs/a/requirements.md": lambda a, b: f"### Requirement 1: Stop\n{a}\n\n1. It\n\n{b}\n",
    "openspec/specs/a/spec.md": lambda a, b: f"### Requirement: Stop\n{a}\n\n#### Scenario: S\n{b}\n",
    "specs/001-a/spec.md": lambda a, b: f"- **FR-001**: {indented(a, 2)}\n\n  {indented(b, 2)}\n",
    "use-cases/UC1.txt": lambda a, b: f"Use case name: Stop\n{a}\nPrecondition: {b}\n",
    "doorstop/REQ001.yml": lambda a, b: f"text: |\n  {indented(a, 2)}\nlimit: |\n  {indented(b, 2)}\n",
    "reqs/a.sdoc": lambda a, b: (
        "[DOCUMENT]\nTITLE: A\n\n[REQUIREMENT]\nUID: REQ-1\n"
        f"STATEMENT: >>>\n{a}\n<<<\nLIMIT: >>>\n{b}\n<<<\n"
    ),
    "reqs/option.rst": lambda a, b: (
        f".. req:: Stop\n   :id: REQ_1\n   :limit: {indented(b, 6)}\n\n   {indented(a, 3)}\n"
    ),
    "reqs/literal.rst": lambda a, b: (
        f".. req:: Stop\n   :id: REQ_1\n\n   {indented(a, 3)}::\n\n      {indented(b, 6)}\n"
    ),
    "reqs/myst.md": lambda a, b: f"```{{req}} Stop\n:id: REQ_1\n:limit: {flat(b)}\n\n{a}\n```\n",
    "features/a.feature": lambda a, b: (
        f'Feature: A\n Scenario: Stop\n  Given {flat(a)}\n   """\n   {indented(b, 3)}\n   """\n'
    ),
    "reqs/a.csv": lambda a, b: f'ID,Description,Acceptance\nREQ-1,"{a}","{b}"\n',
    "reqs/a.adoc": lambda a, b: f'[.specitem,oft-sid="req~a~1"]\n--\n{a}\n\n{b}\n--\n',
    "reqs/a.trlc": lambda a, b: f"package A\nR B {{ text = '''{a}'''\n limit = '''{b}''' }}",
    "reqs/tracey.md": lambda a, b: "> " + f"r[a.b]\n{a}\n\n{b}".replace("\n", "\n> "),
    "reqs/item.rst": lambda a, b: f".. item:: RQT-A Stop\n   :limit: {flat(b)}\n\n   {indented(a, 3)}\n",
    "needs.json": lambda a, b: json.dumps({"versions": {"1": {"needs": {"A_1": {"content": a, "limit": b}}}}}),
    "reqs/a.docx": word,
    "reqs/a.xlsx": workbook,
    "reqs/a.reqif": reqif,
    "issues.json": lambda a, b: json.dumps([{"number": 1, "title": flat(a), "body": b}]),
    ".beads/issues.jsonl": lambda a, b: json.dumps(
        {"id": "ket-a1", "title": "Stop", "description": a, "acceptance_criteria": b}
    ),
}  # fmt: skip
WORDS = ["pump", "shall", "not", "never", "mW", "MW", "and", "or", "the", "open"]
NUMBERS = ["5", "-5", "+5", "±5", "5.0", "50", "5,0", "5%", ">5", "<5", ">=5", "≥5", "5²", "5*5"]
SIGNS = ["<", "=", "!=", "/", "≤"]
TOKEN = st.sampled_from(WORDS + NUMBERS + SIGNS)
# Opening a line, these mean something in Markdown as well.
OPENING = st.sampled_from(["It", "> 5", "< 5", "- 5", "-5", "5"])
PART = st.builds(
    lambda first, rest: [first, *rest], OPENING, st.lists(TOKEN, min_size=2, max_size=8)
)


def state_after(path, before, after):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder)).write(
            {"a.py": "def stop(): go()", "doorstop/.doorstop.yml": "settings: {prefix: REQ}"}
        )
        workspace = Workspace(project.write({path: FORMATS[path](*before)}).root)
        catalog = workspace.snapshot.catalog
        deciding.decide(workspace, [(catalog.in_file(path)[0], catalog.get("a.py::stop"), True)])
        states = project.write({path: FORMATS[path](*after)}).states()
        return next(state for pair, state in states.items() if "a.py::stop" in pair)


@pytest.mark.parametrize("path", FORMATS)
@settings(max_examples=20)
@given(parts=st.tuples(PART, PART), data=st.data())
def test_changing_any_word_number_or_sign_turns_a_link_stale(path, parts, data):
    before = [" ".join(part) for part in parts]
    part = data.draw(st.sampled_from(parts))
    at = data.draw(st.integers(0, len(part) - 1))
    part[at] = data.draw((TOKEN | st.just("") if at else OPENING).filter(lambda x: x != part[at]))
    after = [" ".join(filter(None, part)) for part in parts]
    if [text.replace(" ", "") for text in before] != [text.replace(" ", "") for text in after]:
        assert state_after(path, before, after) == "stale"


@pytest.mark.parametrize("path", FORMATS)
@settings(max_examples=8)
@given(tokens=st.lists(TOKEN, min_size=4, max_size=20), width=st.integers(8, 40))
def test_re_wrapping_does_not(path, tokens, width):
    text = " ".join(["It", *tokens])
    wrapped = textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
    assert state_after(path, [text, text], [wrapped, wrapped]) == "accepted"


@pytest.mark.parametrize(
    "line", ["priority: high", "owner: Kim", "status: approved", "updated: 2027-01-02", "tags: [a]"]
)
def test_bookkeeping_is_no_part_of_the_meaning(kettle, line):
    kettle.write({"reqs/REQ-9.md": "---\nid: REQ-9\n---\n# Stop\nIt stops."})
    kettle.run("accept", "REQ-9", "cut_off")
    kettle.replace("reqs/REQ-9.md", "id: REQ-9", f"id: REQ-9\n{line}")
    assert kettle.faults() == []


# In each, «old|new» changes the meaning by layout alone, or from afar.
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("reqs/a.md", "## REQ-9: Stop\nIt stops if:\n- hot\n«|  »- empty\n"),
        ("reqs/a.md", "## REQ-9: Stop\n```python\nif hot:\n  ring()\n«  |»stop()\n```\n"),
        ("reqs/a.md", "- **REQ-9**: It stops at:\n\n| Volts |\n|---|\n| «5|9» |\n"),
        ("reqs/a.md", "## REQ-9: Stop\nIn time[^1].\n\n## Notes\n[^1]: «5|9» s"),
        ("reqs/a.adoc", ":limit: «5|9» s\n\n== REQ-9: Stop\nWithin {limit}."),
        ("reqs/a.rst", "REQ-9: Stop\n---\nIn |t|.\n\nMore\n---\n.. |t| replace:: «5|9» s"),
        ("a.c", "#if«|n»def FAST\n// REQ-1\nint stop(void) { return 1; }\n#endif"),
        ("a.c", "#if «1 <|2 <» N\n#define L 5\n#endif\n// REQ-1\nint stop(void) { return L; }"),
        ("a.c", "// REQ-1\nint stop(int a, int b) { return a« - --|-- - »b; }"),
        ("a.yml", "# Implements REQ-1\na:\n  b: 1\n«  |»c: 2\n"),
    ],
)
def test_layout_and_context_that_carry_meaning(kettle, path, text):
    before, after = (re.sub(r"«([^|]*)\|(.*?)»", side, text) for side in (r"\1", r"\2"))
    kettle.write({path: before})
    kettle.run("accept", *(["REQ-9", "cut_off"] if "REQ-9" in text else ["--declared"]))
    assert list(kettle.write({path: after}).states().values()) == ["stale"]


def test_a_wrapped_sentence_is_no_status_field(kettle):
    kettle.write({"reqs/a.md": "## REQ-9: Show\nIt shall show the status: red, and stop."})
    kettle.run("accept", "REQ-9", "cut_off")
    kettle.replace("reqs/a.md", " status", "\nstatus")
    assert kettle.faults() == []
