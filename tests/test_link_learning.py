import csv
import os
import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from project import FIXTURES, Project
from reqlens.links.learners import query_quality
from reqlens.service import deciding
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace

ANSWERS = FIXTURES / "demo-links.csv"
TRUTH = [tuple(row) for row in csv.reader(ANSWERS.read_text().splitlines())][1:]


def guesses(workspace, learners=None, top=3):
    found = (learners or Learners()).view(workspace.snapshot).suggestions
    return {link.pair: (link.state, link.probability) for link in found.likeliest(top)}


def assert_same(first, second):
    assert first.keys() == second.keys()
    for pair, (state, probability) in first.items():
        assert second[pair] == (state, pytest.approx(probability, abs=1e-4))


def answer(workspace, learners, count):
    for _ in range(count):
        (link,) = learners.view(workspace.snapshot).suggestions.questions(1)
        assert link.pair not in workspace.snapshot.matrix.links
        deciding.decide(
            workspace, [(link.source, link.target, (link.source.id, link.target.id) in TRUTH)]
        )


def evaluate(demo, *options):
    found = demo.json("eval", "links", "--answers", ANSWERS, *options)["results"]
    return {(row["learner"], row["answers"]): row for row in found}


def test_it_is_useful_before_any_answer_and_better_after_some(demo):
    found = evaluate(demo, "--units", "--budget", "0,10,25")
    cold, early, late = (found["kernel", answers] for answers in (0, 10, 25))
    assert cold["map"] > 90
    assert late["f1"] > early["f1"] > cold["f1"] > max(70, found["tfidf", 0]["f1"])
    assert 0.6 < late["estimated_missing"] / late["missing"] < 1.5
    assert demo.decision_files() == []


def test_learners_are_compared_over_seeded_runs_and_drawn(demo):
    options = "--learner", "kernel", "--learner", "random", "--budget", "0,20%", "--runs", "4"
    found = evaluate(demo, *options, "--plot", "curves.svg")
    assert found == evaluate(demo, *options)
    assert found["random", max(answers for _, answers in found)]["p"] < 0.05
    assert demo.read("curves.svg").count("<polyline") == 2


def test_eval_hides_the_workspaces_own_links(demo, project):
    assert demo.json("eval", "links", "--budget", "0")["links"] == 33
    assert "no known links" in project.run("eval", "links", status=2).stderr


def test_teammates_restarts_and_undo_all_give_the_same_suggestions(demo, tmp_path):
    workspace, learners = Workspace(demo.root), Learners()
    answer(workspace, learners, 8)
    before = guesses(workspace, learners)
    answer(workspace, learners, 1)
    assert guesses(workspace, learners) != before
    deciding.undo(workspace)
    assert_same(guesses(workspace, learners), before)
    demo.commit().git("clone", "-q", ".", tmp_path / "clone")
    assert_same(guesses(Workspace(tmp_path / "clone")), before)


def test_an_answer_moves_similar_pairs_its_own_way(demo):
    workspace = Workspace(demo.root)
    find, similar = workspace.snapshot.catalog.get, ("UC2", "pump/bolus.py::is_locked_out")

    def after(is_link):
        deciding.decide(workspace, [(find("UC2"), find("pump/bolus.py::request_bolus"), is_link)])
        return guesses(workspace, top=40)[similar][1]

    before = guesses(workspace, top=40)[similar][1]
    assert after(False) < before < after(True)


def test_links_without_rejections_do_not_teach_that_everything_is_linked(demo, tmp_path):
    (tmp_path / "half.csv").write_text(
        "\n".join(map(",".join, [("source", "target"), *TRUTH[::2]]))
    )
    demo.run("import", tmp_path / "half.csv")
    found = [
        x for x in demo.json("links") if x["state"] == "suggested" and "::" in x["target"]["id"]
    ]
    right = sum((x["source"]["id"], x["target"]["id"]) in TRUTH for x in found)
    assert right > max(10, len(found) / 2)


@pytest.mark.parametrize(
    ("classifier", "rebalancing"),
    [("forest", "smote"), ("bayes", "none"), ("logistic", "undersample"), ("svm", "smote")],
)
def test_the_papers_learner_can_be_chosen(demo, classifier, rebalancing):
    settings = (
        f'[links]\nlearner = "paper"\nclassifier = "{classifier}"\nrebalancing = "{rebalancing}"'
    )
    workspace, learners = Workspace(demo.write({"reqlens.toml": settings}).root), Learners()
    before = guesses(workspace, learners)
    answer(workspace, learners, 14)
    after = guesses(workspace, learners)
    assert any(after[pair] != before[pair] for pair in after.keys() & before.keys())
    assert_same(guesses(Workspace(demo.root)), after)


def test_query_quality_by_hand():
    collection = csr_array(np.array([[2, 1, 0], [2, 0, 0], [0, 0, 1], [0, 0, 1]], np.float32))
    query = csr_array(np.array([[1, 1, 0]], np.float32))
    found = dict(zip(query_quality.NAMES, query_quality.metrics(query, collection)[0], strict=True))
    ln2 = np.log(2)
    cosine = 2 * (1 + ln2) / np.hypot(2 * (1 + ln2), 1 + 2 * ln2)
    spread = np.log(3) * ln2 / 12
    assert found == pytest.approx({
        "AvgIDF": 1.5 * ln2, "MaxIDF": 2 * ln2, "DevIDF": ln2 / 2, "AvgICTF": ln2, "MaxICTF": 2 * ln2,
        "DevICTF": ln2, "AvgEntropy": 0.25, "MedEntropy": 0.25, "MaxEntropy": 0.5, "DevEntropy": 0.25,
        "QS": 0.5, "SCS": (np.log(7 / 8) + np.log(7 / 2)) / 2, "AvgVAR": spread / 2, "MaxVAR": spread,
        "SumVAR": spread, "CS": cosine / 2,
    }, rel=1e-4)  # fmt: skip


def test_a_project_too_large_for_all_pairs_with_many_answers(project):
    chance = random.Random(0)
    words = ["".join(chance.choices("bdfgklmnprtvz", k=7)) for _ in range(900)]
    topics = [words[3 * n : 3 * n + 3] for n in range(300)]
    project.write(
        {"srs.md": "".join(f"## REQ-{n}: Do\n{' '.join(t)}\n" for n, t in enumerate(topics))}
    )
    for n in range(150):
        project.write(
            {f"m{n}.py": "".join(f"def {'_'.join(t)}(): pass\n" for t in topics[2 * n : 2 * n + 2])}
        )
    workspace = Workspace(project.root)
    items = workspace.snapshot.catalog.names.items
    units = [a for n in range(150) for a in workspace.snapshot.catalog.in_file(f"m{n}.py")[1:]]
    deciding.decide(
        workspace, ((items[n], units[n - k], not k) for n in range(0, 300, 2) for k in range(6))
    )
    suggested = Learners().view(workspace.snapshot).suggestions.suggested()
    assert {(x.source.id, x.target.id) for x in suggested} == {
        (items[n].id, units[n].id) for n in range(1, 300, 2)
    }


def test_items_of_one_group_can_be_traced_to_each_other(kettle):
    kettle.write({"reqlens.toml": '[[trace]]\nsource = "requirement"\ntarget = "requirement"'})
    best, *others = kettle.json("links", "--top", 5)
    assert {best["source"]["id"], best["target"]["id"]} == {"REQ-1", "REQ-3"}
    assert [link["probability"] < 0.5 for link in others] == [True, True]


def test_a_group_of_one_item_has_nothing_to_trace_to(project):
    project.write({"docs/srs.md": "## REQ-1: Alone\nThe kettle shall boil water.\n"})
    project.write({"reqlens.toml": '[[trace]]\nsource = "requirement"\ntarget = "requirement"'})
    assert project.json("links", "--top", 5) == []


def test_a_learner_scores_the_same_whichever_ran_before_it(demo):
    def scores(*learners):
        chosen = [word for learner in learners for word in ("--learner", learner)]
        found = demo.json(
            "eval", "links", "--answers", ANSWERS, "--runs", 1, "--budget", 10, *chosen
        )
        return [row for row in found["results"] if row["learner"] == "kernel"]

    assert scores("paper", "tfidf", "kernel") == scores("kernel") != []


def test_review_takes_one_key_for_each_answer(demo):
    said = demo.run("review", typed="arsuuaq").stdout
    assert (
        sorted(state for state in demo.states().values() if state != "declared") == ["accepted"] * 2
    )
    assert ("links left to find" in said, "Saved 2 answers." in said) == (True, True)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a model, so only in CI")
def test_embeddings_find_a_link_that_shares_no_word(tmp_path, start):
    texts = {
        "REQ-1": "An automobile halts at crimson signals.",
        "REQ-2": "A chef bakes loaves.",
        "REQ-3": "A physician heals people.",
    }
    lower = {
        "SW-1": "The car stops on red lights.",
        "SW-2": "The cook makes bread.",
        "SW-3": "The doctor cures patients.",
    }
    project = Project(tmp_path / "words").write({
        "reqlens.toml": '[links]\nembeddings = "Xenova/all-MiniLM-L6-v2"',
        "a/reqs.md": "".join(f"## {id_}\n{text}\n" for id_, text in texts.items()),
        "b/reqs.md": "".join(f"## {id_}\n{text}\n" for id_, text in lower.items()),
    })  # fmt: skip
    editor = start(project)
    while not (found := editor.command("links")):  # the server embeds in the background
        editor.wait_for("workspace/codeLens/refresh")
    assert {(x["source"]["id"], x["target"]["id"]) for x in found} == set(
        zip(texts, lower, strict=True)
    )
    assert project.json("links") == found


def test_a_model_that_cannot_be_loaded_is_named(kettle):
    kettle.write({"reqlens.toml": '[links]\nembeddings = "models/none/here"'})
    assert "models/none/here" in kettle.run("links", status=2).stderr
