"""The MCP server, driven by the SDK's own client, and what becomes of its proposals."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from agent import REASON, connected
from editor import Refused, titles
from project import CODE, CUT_OFF, REMIND, SPEC
from reqlens.service import deciding
from reqlens.service.workspace import Workspace

TEST = "tests/test_a.py::test_dry"
TESTS = {"tests/test_a.py": "def test_dry():\n    assert cut_off(element, water_level=0)\n"}


@pytest.fixture
def connect():
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(connected(project))


def states(project):
    return {(x["source"]["id"], x["target"]["id"]): x["state"] for x in project.json("links")}


def test_it_can_propose_and_has_no_way_to_decide(kettle, connect):
    agent = connect(kettle)
    tools = agent.portal.call(agent.client.list_tools).tools
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["propose"]
    prompt = agent.portal.call(agent.client.get_prompt, "backfill", {"count": "7"})
    assert "next 7 requirements" in prompt.messages[0].content.text
    before = kettle.json("links", "--top", "3")
    agent.propose(CUT_OFF, "REQ-1")
    agent.propose("REQ-3", REMIND, linked=False)
    after = kettle.json("links", "--top", "3")
    assert [(x["state"], x["proposal"]["linked"]) for x in after[:2]] == [
        ("proposed", True),
        ("proposed", False),
    ]
    assert all(guess in before for guess in after[2:]), "a proposal taught the learner"
    assert (kettle.decision_files(), kettle.coverage()["REQ-1"]) == ([], ("no", "no"))
    assert "confirm the proposals" in agent("status")

    assert kettle.json("accept", "--proposed") == {"accepted": 1, "rejected": 1}
    assert "accepted by Tester on 20" in (csv := kettle.run("report", "--format", "csv").stdout)
    assert "as proposed by robot" in csv
    with pytest.raises(Refused, match="is on record"):
        agent.propose("REQ-3", REMIND)
    kettle.run("undo")
    assert states(kettle)["REQ-1", CUT_OFF] == "proposed"


def test_a_proposal_lapses_when_an_end_changes(kettle, connect):
    connect(kettle).propose("REQ-1", CUT_OFF)
    kettle.replace(CODE, "0.2", "0.5")
    assert kettle.json("accept", "--proposed") == {"accepted": 0, "rejected": 0}
    kettle.write({".reqlens/proposals/x.json": "{"})
    assert kettle.faults() == [("malformed", ".reqlens/proposals/x.json:1")]


def test_a_proposal_follows_a_move_and_a_new_id(kettle, connect):
    connect(kettle).propose("REQ-1", CUT_OFF)
    kettle.run("rename", "REQ-1", "REQ-10")
    (kettle.root / CODE).rename(kettle.root / "src/heater.py")
    assert states(kettle)["REQ-10", "src/heater.py::cut_off"] == "proposed"
    kettle.replace(SPEC, "cut-off\n", "cut-off\nStatus: rejected\n\n")
    assert kettle.json("accept", "--proposed") == {"accepted": 0, "rejected": 0}


def test_proposals_on_two_branches_merge_and_settle_no_dispute(kettle, connect):
    agent = connect(kettle.commit())
    for branch, verdict in (("a", "accept"), ("b", "reject")):
        kettle.git("checkout", "-qb", branch, "main")
        agent.propose("REQ-2", REMIND, linked=branch == "b")
        kettle.run(verdict, "REQ-1", CUT_OFF)
        kettle.git("add", "-A")
        kettle.git("commit", "-qm", "A step")
    kettle.git("merge", "--no-edit", "a")
    agent.propose("REQ-1", CUT_OFF)
    assert "is disputed" in kettle.run("accept", "--proposed").stderr
    assert kettle.states() == {("REQ-1", CUT_OFF): "disputed", ("REQ-2", REMIND): "accepted"}


def test_it_cannot_propose_on_a_text_that_changed_behind_it(kettle, connect):
    agent = connect(kettle)
    agent("candidates", id="REQ-1")
    kettle.replace(SPEC, "shall switch", "shall never switch")
    with pytest.raises(Refused, match="REQ-1 has changed"):
        agent.propose("REQ-1", CUT_OFF)
    assert "never" in agent("read", id="REQ-1")
    assert "Proposed for" in agent.propose("REQ-1", CUT_OFF)


def test_only_a_proposal_that_was_shown_gets_the_credit(kettle, connect):
    workspace = Workspace(kettle.root)
    connect(kettle).propose("REQ-1", CUT_OFF)
    decided = deciding.decide_as_seen(workspace, [("REQ-1", CUT_OFF, True)], {})
    assert decided.action.decisions[0].proposed_by == ""


def test_the_gate_follows_the_default_branch(kettle, connect):
    kettle.replace(CODE, "def remind", "# Implements REQ-2\ndef remind")
    kettle.commit().replace(SPEC, "ninety", "nine")
    kettle.commit().git("checkout", "-qb", "work")
    agent = connect(kettle)
    assert "passes" in agent("check")
    kettle.git("branch", "-f", "main", "HEAD~1")
    assert "fails: 1 fault" in agent("check")
    agent.propose("REQ-2", REMIND, linked=False)
    kettle.run("check", "--update-baseline")
    assert "1 excused" in agent("check")
    assert "though robot proposes no link" in kettle.run("accept", "--stale").stderr


def test_a_constant_has_the_context_of_the_code_that_names_it(kettle, connect):
    kettle.write({"a.py": "LEAST = 2\ndef f(x):\n    return x < LEAST\ndef g(x):\n    return x\n"})
    for requirement, unit in (("REQ-1", "f"), ("REQ-2", "g")):
        kettle.run("accept", requirement, unit)
    agent = connect(kettle.commit())
    said = agent("context", path="a.py", line=1)
    assert ("REQ-1" in said, "REQ-2" in said) == (True, False)
    (kettle.root / "a.py").unlink()
    assert "lost an end (2)" in agent("impact")


def test_before_and_after_an_edit(kettle, connect):
    kettle.write(TESTS).replace(CODE, "def remind", "# Implements REQ-2\ndef remind")
    for target in (CUT_OFF, TEST):
        kettle.run("accept", "REQ-1", target)
    kettle.run("accept", "--declared")
    agent = connect(kettle.commit())
    linked, likely = agent("context", path=str(kettle.root / CODE), line=3).split("Likely")
    assert ("element off" in linked, TEST in linked, "REQ-3" in likely) == (True, True, True)

    kettle.replace(CODE, "0.2", "0.5")
    kettle.replace(CODE, "90", "9")
    kettle.write({"src/new.py": "def blink(lamp):\n    lamp.blink(while_low=True)\n"})
    said = agent("impact", runner="pytest")
    for part in (f"REQ-1 → {CUT_OFF}: ", "traced to nothing (1)", f"pytest: {TEST}", "Guesses"):
        assert part in said
    agent.propose("REQ-1", CUT_OFF)
    agent.propose("REQ-2", REMIND, linked=False)
    assert "fails: 2 faults" in agent("check")
    assert "remove the marker" in kettle.run("accept", "--proposed").stderr
    assert [state for state in kettle.states().values() if state == "stale"] == ["stale"]
    assert kettle.states()["REQ-1", CUT_OFF] == "accepted"


def test_candidates_move_on_and_follow_files_and_settings(kettle, connect):
    agent = connect(kettle)
    assert [agent("candidates")[:7] for _ in range(5)] == [
        "# REQ-1",
        "# REQ-2",
        "# REQ-3",
        "No requ",
        "# REQ-1",
    ]
    many = "".join(f"def descale_{n}(lamp):\n    lamp.limescale({n})\n" for n in range(20))
    kettle.write({"lib/more.py": many + "def long():\n" + "    water = water + 1\n" * 900})
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda n: agent("candidates", id="REQ-2", page=n), (1, 2)))
    assert [page.count("\n### ") for page in pages] == [8, 8]
    assert "page=2" in agent("read", id="long")
    assert "page=2" not in agent("read", id="long", line=900)
    assert "lib/more.py::long" in agent("candidates", id="REQ-2", search="water + 1")
    assert "page=2" in agent("candidates", id="REQ-2", search="descale")
    with pytest.raises(Refused, match="No artifact is called"):
        agent.propose("REQ-2", ["descale_1", "nothing"])
    assert "proposed" not in states(kettle).values()
    assert agent.propose("REQ-2", ["descale_1", "descale_2"]).count("→") == 2
    kettle.write({"reqlens.toml": 'exclude = ["lib/**"]\n'})
    assert "descale" not in agent("candidates", id="REQ-2")


@pytest.mark.parametrize(
    ("tool", "arguments", "error"),
    [
        ("context", {"path": "../elsewhere.py"}, "outside the workspace"),
        ("context", {"path": CODE, "line": 99}, "ends at line 10"),
        ("candidates", {"id": "REQ-11"}, "Did you mean REQ-1"),
        (
            "propose",
            {"source": CUT_OFF, "target": REMIND, "linked": True, "reason": "x"},
            "joins a requirement",
        ),
        (
            "propose",
            {"source": "REQ-1", "target": REMIND, "linked": True, "reason": " "},
            "Give a reason",
        ),
        ("context", {"path": "src"}, "src was not read: it is a folder"),
        ("read", {"id": REMIND, "line": 99}, "ends at line 9"),
        ("propose", {"source": "REQ-1", "target": [], "linked": True, "reason": "x"}, "one target"),
        ("check", {"page": 2}, "The last is 1"),
    ],
)
def test_an_error_says_what_to_do(kettle, connect, tool, arguments, error):
    with pytest.raises(Refused, match=error):
        connect(kettle)(tool, **arguments)


def test_the_excerpt_of_a_long_test_has_its_matches_and_its_checks(kettle, connect):
    filler = "    step()\n" * 40
    parts = "def test_it():\n", "    light(lamp)\n", "    limescale(boils)\n", "    assert done\n"
    said = connect(kettle.write({"tests/test_a.py": filler.join(parts)}))("candidates", id="REQ-2")
    assert [part in said + "\n" for part in parts] == [True] * 4
    assert said.count("step()") < 25


def test_tags(demo, connect):
    assert "suggested: alarms" in connect(demo)("tags", path="issues/WI-28.md")


def test_proposals_come_first_in_every_review(kettle, connect, start):
    agent = connect(kettle)
    agent.propose("REQ-3", REMIND)
    agent.propose("REQ-3", CUT_OFF, linked=False)
    editor = start(kettle)
    sheet = editor.command("candidates")
    assert [(x["target"]["id"], x["proposal"]["reason"]) for x in sheet["code"]] == [
        (REMIND, REASON),
        (CUT_OFF, REASON),
    ]
    assert editor.command("question")["question"]["notes"] == [f"robot proposes a link: {REASON}"]
    editor.open(CODE)
    assert titles(editor.lenses(CODE, "def remind"))[:2] == [
        "REQ-3 Low water lamp · proposed",
        "Accept",
    ]
    assert "\\<b\\>\\[x\\]" in editor.hover(CODE, "remind")
    kettle.write({"m.py": "# see REQ-1\ndef f():\n    pass\n"})
    shown = kettle.run("review", typed="\nq").stdout
    assert "1 [x] remind" in shown
    assert "robot proposes no link" in shown
    assert kettle.states() == {("REQ-3", REMIND): "accepted", ("REQ-3", CUT_OFF): "rejected"}
