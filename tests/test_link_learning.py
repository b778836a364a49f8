import csv
import os
import random

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from project import CODE, CUT_OFF, FIXTURES, REMIND, SPEC, Project
from reqlens.links.advisor import known_and_answered
from reqlens.links.corpus import Corpus
from reqlens.links.learners import query_quality
from reqlens.links.learners.paper import PaperFeatures
from reqlens.links.pairs import Pairs
from reqlens.service import deciding
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace

ANSWERS = FIXTURES / "demo-links.csv"
TRUTH = [tuple(row) for row in csv.reader(ANSWERS.read_text().splitlines())][1:]
IN_CODE = [pair for pair in TRUTH if not pair[1].startswith("tests/")]
PAPER = '[links]\nlearner = "paper"\n'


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


def decide(workspace, rows):
    find = workspace.snapshot.catalog.get
    return deciding.decide(workspace, [(find(a), find(b), is_link) for a, b, is_link in rows])


def undeclared(project):
    states = project.states()
    return [pair for pair in IN_CODE if pair not in states]


def one_by_one(workspace, rows):
    """The guesses after these answers, which are then taken back."""
    actions = [decide(workspace, [row]) for row in rows]
    found = guesses(workspace)
    for action in reversed(actions):
        deciding.undo(workspace, action.id)
    return found


def differ(first, second):
    return any(
        abs(first[pair][1] - second[pair][1]) > 1e-3 for pair in first.keys() & second.keys()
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


def test_accepting_many_at_once_is_like_accepting_them_one_by_one(demo):
    workspace = Workspace(demo.root)
    rows = [(*pair, True) for pair in random.Random(0).sample(undeclared(demo), 24)]
    expected = one_by_one(workspace, rows)
    assert len(decide(workspace, rows).decisions) == 24
    assert_same(guesses(workspace), expected)
    assert_same(guesses(Workspace(demo.root)), expected)


def test_confirming_all_stale_links_is_like_confirming_them_one_by_one(demo):
    pairs = undeclared(demo)
    decide(Workspace(demo.root), [(*pair, True) for pair in pairs])
    for path in {target.partition("::")[0] for _, target in pairs if ".py::" in target}:
        demo.write({path: demo.read(path).replace("    return ", "    return 0 or ")})
    assert demo.json("accept", "--stale")["reviewed"] > 10
    workspace = Workspace(demo.root)
    at_once = guesses(workspace)
    rows = [(x.source.id, x.target.id, True) for x in deciding.undo(workspace).decisions]
    assert_same(one_by_one(workspace, rows), at_once)


@pytest.mark.parametrize("count", [1, 2])
def test_an_import_without_rejections_counts_as_markers_do(kettle, tmp_path, count):
    rows = [("REQ-1", CUT_OFF), ("REQ-2", REMIND)][:count]
    workspace = Workspace(kettle.root)
    as_answers = one_by_one(workspace, [(*row, True) for row in rows])
    (tmp_path / "matrix.csv").write_text("\n".join(map(",".join, [("source", "target"), *rows])))
    deciding.import_matrix(workspace, tmp_path / "matrix.csv")
    known, answers = known_and_answered(workspace.snapshot.matrix)
    assert ([(x.source.id, x.target.id) for x in known], answers) == (rows, [])
    imported = guesses(workspace)
    assert differ(imported, as_answers)
    deciding.undo(workspace)
    for source, target in rows:
        start = f"def {target.partition('::')[2]}"
        kettle.replace(CODE, start, f"# {source}\n{start}")
    assert kettle.states() == dict.fromkeys(rows, "declared")
    assert_same(guesses(Workspace(kettle.root)), imported)


def test_an_import_with_a_rejection_counts_as_answers(kettle, tmp_path):
    rows = [("REQ-2", REMIND, True), ("REQ-3", CUT_OFF, False), ("REQ-1", CUT_OFF, True)]
    workspace = Workspace(kettle.root)
    expected = one_by_one(workspace, rows)
    lines = [f"{a},{b},{'accepted' if is_link else 'rejected'}" for a, b, is_link in rows]
    (tmp_path / "matrix.csv").write_text("\n".join(["source,target,state", *lines]))
    deciding.import_matrix(workspace, tmp_path / "matrix.csv")
    known, answers = known_and_answered(workspace.snapshot.matrix)
    assert (known, [(x.source.id, x.target.id, x.is_linked) for x in answers]) == ([], rows)
    assert_same(guesses(workspace), expected)


def fitted(classifier, rebalancing, taught, is_link, asked):
    if rebalancing != "none":
        sampler = {"smote": SMOTE, "undersample": RandomUnderSampler}[rebalancing]
        taught, is_link = sampler(random_state=0).fit_resample(taught, is_link)
    if classifier in ("logistic", "svm"):
        scaler = StandardScaler().fit(taught)
        taught, asked = scaler.transform(taught), scaler.transform(asked)
    if classifier == "svm":
        return expit(LinearSVC(random_state=0).fit(taught, is_link).decision_function(asked))
    model = {
        "forest": RandomForestClassifier(random_state=0),
        "bayes": GaussianNB(),
        "logistic": LogisticRegression(max_iter=1000),
    }[classifier]
    return model.fit(taught, is_link).predict_proba(asked)[:, 1]


@pytest.mark.parametrize(
    ("classifier", "rebalancing"),
    [("forest", "smote"), ("bayes", "none"), ("logistic", "undersample"), ("svm", "smote")],
)
def test_the_papers_learner_is_the_chosen_classifier_on_rebalanced_answers(
    demo, classifier, rebalancing
):
    settings = f'{PAPER}classifier = "{classifier}"\nrebalancing = "{rebalancing}"\n'
    settings += '[[trace]]\nsource = "requirement"\ntarget = "code"'
    workspace = Workspace(demo.write({"reqlens.toml": settings}).root)
    (direction,) = workspace.snapshot.contents.directions
    corpus = Corpus(direction, workspace.snapshot.catalog)
    sources, targets = ([a.id for a in side] for side in (corpus.sources.artifacts, corpus.targets))

    def features(rows):
        source, target = np.array([(sources.index(a), targets.index(b)) for a, b, *_ in rows]).T
        return PaperFeatures(corpus).of(Pairs(source, target, corpus.document_of[target]))

    links = [pair for pair in undeclared(demo) if pair[0] in sources][:7]
    others = [(a, b) for a in sources for b in targets if (a, b) not in TRUTH]
    rows = [(*pair, pair in links) for pair in links + random.Random(0).sample(others, 20)]
    decide(workspace, rows)
    suggestions = Learners().view(workspace.snapshot).suggestions
    found = suggestions.likeliest(3)
    asked = features([(x.source.id, x.target.id) for x in found])
    expected = fitted(classifier, rebalancing, features(rows), [row[2] for row in rows], asked)
    assert len(found) > 100
    assert [x.probability for x in found] == pytest.approx(expected, abs=1e-4)
    everything = suggestions.strongest(len(sources) * len(targets))
    assert suggestions.suggested() == [x for x in everything if x.probability >= 0.5] != []
    (question,) = suggestions.questions(1)
    assert abs(question.probability - 0.5) == min(abs(x.probability - 0.5) for x in everything)


def test_the_papers_learner_gives_the_same_after_a_restart(demo):
    workspace, learners = Workspace(demo.write({"reqlens.toml": PAPER}).root), Learners()
    before = guesses(workspace, learners)
    answer(workspace, learners, 14)
    after = guesses(workspace, learners)
    assert differ(after, before)
    assert_same(guesses(Workspace(demo.root)), after)


def test_the_papers_learner_tells_the_functions_of_a_file_apart(kettle):
    found = guesses(Workspace(kettle.write({"reqlens.toml": PAPER}).root))
    assert found["REQ-1", CUT_OFF][1] > 2 * found["REQ-1", REMIND][1]
    assert found["REQ-2", REMIND][1] > 2 * found["REQ-2", CUT_OFF][1]


def test_the_papers_learner_pairs_items_of_one_group_once_and_not_with_themselves(kettle):
    kettle.write({
        "reqlens.toml": PAPER + '[[trace]]\nsource = "requirement"\ntarget = "requirement"',
        SPEC: kettle.read(SPEC) + "\n## REQ-4: Lid\nThe lid shall lock.\n",
    })  # fmt: skip
    workspace = Workspace(kettle.root)

    def open_pairs():
        suggestions = Learners().view(workspace.snapshot).suggestions
        found = suggestions.likeliest(9)
        assert suggestions.missing == pytest.approx(sum(x.probability for x in found))
        return ["".join(sorted(id_[-1] for id_ in x.pair)) for x in found]

    assert open_pairs()[0] == "13"
    assert sorted(open_pairs()) == ["12", "13", "14", "23", "24", "34"]
    decide(workspace, [("REQ-3", "REQ-1", True), ("REQ-4", "REQ-2", False)])
    assert sorted(open_pairs()) == ["12", "14", "23", "34"]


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


@pytest.mark.parametrize("learner", ["kernel", "paper"])
def test_a_project_too_large_for_all_pairs_with_many_answers(project, learner):
    project.write({"reqlens.toml": f'[links]\nlearner = "{learner}"'})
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
        workspace, ((items[n], units[n - k], not k) for n in range(0, 300, 2) for k in range(-1, 5))
    )
    suggestions = Learners().view(workspace.snapshot).suggestions
    assert len(suggestions.strongest(300 * 300)) < 300 * 300 * 0.8
    assert {(x.source.id, x.target.id) for x in suggestions.suggested()} == {
        (items[n].id, units[n].id) for n in range(1, 300, 2)
    }


def test_items_of_one_group_can_be_traced_to_each_other(kettle):
    kettle.write({"reqlens.toml": '[[trace]]\nsource = "requirement"\ntarget = "requirement"'})
    best, *others = kettle.json("links", "--top", 5)
    assert {best["source"]["id"], best["target"]["id"]} == {"REQ-1", "REQ-3"}
    assert [link["probability"] < 0.5 for link in others] == [True, True]


@pytest.mark.parametrize("learner", ["kernel", "paper"])
def test_a_pair_within_one_group_is_settled_whichever_end_is_named_first(kettle, learner):
    settings = (
        f'[links]\nlearner = "{learner}"\n[[trace]]\nsource = "requirement"\ntarget = "requirement"'
    )
    workspace = Workspace(kettle.write({"reqlens.toml": settings}).root)
    forwards = one_by_one(workspace, [("REQ-1", "REQ-3", False)])
    assert ("REQ-1", "REQ-3") not in forwards
    assert_same(one_by_one(workspace, [("REQ-3", "REQ-1", False)]), forwards)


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
    said = demo.run("review", "--pairs", typed="arsuuaq").stdout
    assert (
        sorted(state for state in demo.states().values() if state != "declared") == ["accepted"] * 2
    )
    assert ("links left to find" in said, "Saved 2 answers." in said) == (True, True)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a model, so only in CI")
def test_embeddings_find_a_link_that_shares_no_word(tmp_path, start, monkeypatch):
    # A mirror may set one of years, on which the HTTP client overflows.
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "3600")
    texts = {
        "SYS-1": "An automobile halts at crimson signals.",
        "SYS-2": "A chef bakes loaves.",
        "SYS-3": "A physician heals people.",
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


def test_an_imported_link_stays_a_known_one_when_it_is_confirmed(kettle, tmp_path):
    def known():
        return [link.pair for link in known_and_answered(kettle.snapshot().matrix)[0]]

    (tmp_path / "links.csv").write_text("source,target\nREQ-1,cut_off\n")
    kettle.run("import", tmp_path / "links.csv")
    kettle.replace("docs/srs.md", "shall switch", "must switch")
    kettle.run("accept", "--stale")
    assert known() == [("REQ-1", "src/kettle.py::cut_off")]
    kettle.run("reject", "REQ-3", "remind")
    (tmp_path / "links.csv").write_text("source,target,state\nREQ-2,remind,\nREQ-3,remind,no\n")
    kettle.run("import", tmp_path / "links.csv")
    assert len(known()) == 1


def test_a_file_with_both_code_and_tests_is_scored_once(kettle):
    kettle.write({
        "lamp.rs": "// REQ-2\nfn limescale_lamp() {}\n// REQ-2\n#[test]\nfn limescale() {}\n",
        "tests/off.rs": "// REQ-1\n#[test]\nfn switch_element_off() {}\n",
    })  # fmt: skip
    found = kettle.json("eval", "links", "--budget", 0, "--learner", "tfidf")["results"]
    assert 50 <= found[0]["map"] <= 100
