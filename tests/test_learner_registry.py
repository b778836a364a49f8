"""One entry in a registry is all that a new learner needs."""

import json
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from project import CUT_OFF, REMIND
from reqlens.cli import console
from reqlens.links.learners.base import Belief
from reqlens.links.learners.registry import LINK_LEARNERS, LinkLearnerEntry
from reqlens.links.pairs import Pairs
from reqlens.model import Kind
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace
from reqlens.tags.registry import TAG_LEARNERS, TagLearnerEntry
from reqlens.tags.tagger import Taggers

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")

# The two newest, on which a replay is scored, have a tag that no shipped learner would put first.
ISSUES = {
    f"issues/WI-{n}.md": f"---\nid: WI-{n}\ntags: [{tag}]\n---\n# The {thing} leaks\n"
    for n, (tag, thing) in enumerate([("zinc", "base"), *[("lid", "lid")] * 7, *[("zinc", "lid")] * 2], 1)
}  # fmt: skip


class LastToFirst:
    """Links the last source to the first target, whatever the words say."""

    def __init__(self, inputs, seed):
        self._pairs = Pairs(*np.array([[len(inputs.corpus.sources) - 1], [0], [0]]))

    def believe(self, answers):
        model = SimpleNamespace(beyond=lambda listed, depth: (self._pairs[:0], np.zeros(0)))
        return Belief(model, self._pairs, np.array([0.625]), np.ones(1), cutoff=0.5)


class Rarest:
    def __init__(self, history, previous):
        self._tag = int(history.uses.argmin())

    def rank(self, items):
        return [[(self._tag, 0.625)] for _ in items]

    def reasons(self, item, tags):
        return [[] for _ in tags]


@pytest.fixture
def added(monkeypatch):
    monkeypatch.setitem(LINK_LEARNERS, "last", LinkLearnerEntry(f"{__name__}:LastToFirst"))
    monkeypatch.setitem(TAG_LEARNERS, "rarest", TagLearnerEntry(f"{__name__}:Rarest"))


@pytest.fixture
def evaluate(kettle, added, monkeypatch):
    """Runs `reqlens eval` in this process, loaded afresh as it would be after adding an entry."""
    monkeypatch.chdir(kettle.root)
    monkeypatch.setattr(console, "open_workspace", lambda: Workspace(kettle.root))
    command = runpy.run_module("reqlens.cli.evaluate")["evaluate"]

    def run(*arguments):
        done = CliRunner().invoke(command, [*arguments, "--json"], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    return run


def test_a_new_link_learner_can_be_configured(kettle, added):
    snapshot = kettle.write({"reqlens.toml": '[links]\nlearner = "last"'}).snapshot()
    assert snapshot.contents.config_error is None
    (link,) = Learners().view(snapshot).suggestions.suggested()
    assert (link.source.id, link.target.id, link.probability) == ("REQ-3", CUT_OFF, 0.625)


def test_a_new_tag_learner_can_be_configured(kettle, added):
    snapshot = kettle.write(ISSUES | {"reqlens.toml": '[tags]\nlearner = "rarest"'}).snapshot()
    assert snapshot.contents.config_error is None
    found = Taggers(snapshot.contents).of(Kind.WORK_ITEM).suggest(snapshot.catalog.get("WI-2"))
    assert [(tag.name, tag.strength) for tag in found] == [("zinc", 0.625)]


@pytest.mark.parametrize(
    ("settings", "options"), [('[links]\nlearner = "last"', ()), ("", ("--learner", "last"))]
)
def test_evaluation_runs_a_new_link_learner(kettle, evaluate, settings, options):
    truth = f"source,target\nREQ-3,{CUT_OFF}\nREQ-1,{CUT_OFF}\nREQ-2,{REMIND}\nREQ-3,{REMIND}"
    kettle.write({"reqlens.toml": settings, "truth.csv": truth})
    found = evaluate("links", "--answers", "truth.csv", "--units", "--budget", "0", *options)
    row = found["results"][0]
    assert (row["learner"], row["precision"], row["recall"]) == ("last", 100, 25)
    assert row["map"] == pytest.approx(100 / 6, abs=0.01)


def test_evaluation_runs_a_new_tag_learner(kettle, evaluate):
    kettle.write(ISSUES)
    found = {row["learner"]: row["precision_at_1"] for row in evaluate("tags", "--mode", "frozen")}
    assert (found["rarest"], found["learned"], found["popularity"]) == (100, 0, 0)
    assert [
        (row["learner"], row["mode"], row["precision_at_1"])
        for row in evaluate("tags", "--learner", "rarest")
    ] == [("rarest", "frozen", 100), ("rarest", "live", 100)]


@pytest.mark.parametrize(
    ("links", "tags", "message"),
    [
        ("tagrec", "tagrec", "reqlens.toml:3: unknown learner 'tagrec'; choose from kernel, paper"),
        ("paper", "paper", "reqlens.toml:6: unknown learner 'paper'; choose from learned, tagrec"),
    ],
)
def test_an_unknown_learner_is_named_with_its_line_and_the_choices(kettle, links, tags, message):
    settings = f'# Ours\n[links]\nlearner = "{links}"\n\n[tags]\nlearner = "{tags}"\n'
    assert message in kettle.write({"reqlens.toml": settings}).run("links", status=2).stderr


@pytest.mark.parametrize(("table", "name"), [("links", "last"), ("tags", "rarest")])
def test_a_new_learner_is_among_the_choices(kettle, added, table, name):
    snapshot = kettle.write({"reqlens.toml": f'[{table}]\nlearner = "typo"'}).snapshot()
    assert str(snapshot.contents.config_error).endswith(f", {name}")
