"""Runs each script in benchmarks/ on a little invented data, so that none falls behind the code."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest

import reqlens
from project import Project
from reqlens.service import proposing
from reqlens.service.workspace import Workspace

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
WEIGHTS, RANKER = "reqlens/links/ranking/weights.json", "reqlens/tags/ranker.json"
UNITS = "reqlens/links/units/weights.json"
TOPICS = 12


def texts_from(seed):
    """Gives a function that writes about a topic: some of its own words among common ones."""
    chance = random.Random(seed)

    def words(count):
        return ["".join(chance.choices("bdfgklmnprtvz", k=6)) for _ in range(count)]

    common, own = words(60), [words(5) for _ in range(TOPICS)]
    return lambda topic: " ".join(chance.choices(own[topic], k=6) + chance.choices(common, k=14))


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """Two projects, each with a set of code and one of prose. A source has two targets."""
    folder = tmp_path_factory.mktemp("sets")
    for name in ("kiln-code", "kiln-prose", "loom-code", "loom-prose"):
        about, files, links = texts_from(name), {}, "source,target\n"
        for number in range(2 * TOPICS):
            topic, suffix = number % TOPICS, "py" if name.endswith("code") else "txt"
            source, target = f"sources/need{topic}.txt", f"targets/part{number}.{suffix}"
            files |= {source: about(topic), target: about(topic).replace(" ", "\n")}
            links += f"{source},{target}\n"
        Project(folder / name).write(files | {"links.csv": links})
    return folder


@pytest.fixture(scope="module")
def trackers(tmp_path_factory):
    """An item's words give its tags away. TagRec's third experiment holds back 100 items."""
    folder = tmp_path_factory.mktemp("trackers")
    for name in ("kiln", "loom"):
        about = texts_from(name)
        with gzip.open(folder / f"{name}.jsonl.gz", "wt") as stream:
            for day, topic in enumerate(random.Random(name).choices(range(TOPICS), k=130)):
                tags, created = (
                    [f"area-{topic}", f"team-{topic % 3}"],
                    date(2020, 1, 1) + timedelta(day),
                )
                item = {
                    "title": about(topic),
                    "body": about(topic),
                    "tags": tags,
                    "created": str(created),
                }
                print(json.dumps(item), file=stream)
    return folder


@pytest.fixture
def package(tmp_path, monkeypatch):
    """The scripts import a copy of reqlens, so that what they write stays out of the checkout."""
    shutil.copytree(Path(reqlens.__file__).parent, tmp_path / "package" / "reqlens")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "package"), prepend=os.pathsep)
    return Project(tmp_path / "package")


def run(script, *arguments, status=0):
    command = [sys.executable, BENCHMARKS / script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def tables(output, naming_columns=1):
    """Each Markdown table's cells, by the row's name and then by the column's."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", output, re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        found.append(
            {" ".join(row[:naming_columns]): dict(zip(header, row, strict=True)) for row in rows}
        )
    return found


def test_links_finds_the_planted_links(sets):
    scores, calibration = tables(run("links.py", sets, "--set", "kiln-code", "--set", "loom-prose"))
    assert list(scores) == ["kiln-code", "loom-prose", "mean"]
    assert float(scores["mean"]["MAP"]) > 80
    assert float(scores["mean"]["100"]) > float(scores["mean"]["F1 at 0"])
    assert list(calibration) == ["before any answer", "after 25", "after 100"]


def test_paper_links_prints_the_papers_three_tables(sets):
    by_size, against_random, folds = tables(
        run("paper_links.py", sets, 1, "--set", "kiln-prose", "--folds", 2)
    )
    assert by_size["kiln-prose"]["6%"] == against_random["kiln-prose"]["AL F1"]
    assert float(by_size["mean"]["tf-idf"]) > 60
    assert len(folds) == 3
    assert float(folds["smote"]["forest"]) > 60


def test_a_missing_set_is_named(sets):
    assert "anvil" in run("links.py", sets, "--set", "anvil", status=2)


def test_fit_kernel_lowers_the_loss(sets):
    output = run("fit_kernel.py", sets, "prose", "loom", "--steps", 1)
    before, after = map(float, re.match(r"loss (\S+) -> (\S+)", output).groups())
    assert after < before
    assert "Hyperparameters(sources=Distances(" in output


def test_fit_retrieval_scores_unseen_projects_and_writes_nothing(sets, package):
    shipped = package.read(WEIGHTS)
    output = run("fit_retrieval.py", sets)
    unseen = [float(score) for score in re.findall(r"left out (\S+)", output)]
    assert len(unseen) == 4 * 3  # without markers, and with two ways of losing half of them
    assert min(unseen) > 70
    assert package.read(WEIGHTS) == shipped


def test_fit_retrieval_writes_back_the_signals_that_the_file_names(sets, package):
    before = json.loads(package.read(WEIGHTS))
    before["code"]["words.rare"] = 0
    package.write({WEIGHTS: json.dumps(before)})
    output = run("fit_retrieval.py", sets, "--set", "kiln-code", "--write")
    after = json.loads(package.read(WEIGHTS))
    assert f"code {after['code']}" in output
    assert list(after["code"]) == list(before["code"])
    assert after["code"]["words.rare"] > 0
    assert [key for key in before if after[key] != before[key]] == ["code", "known_links"]


def test_fit_units_hides_the_markers_and_finds_them_again(tmp_path, package):
    for name in ("kiln", "loom"):
        (clone := tmp_path / "clones" / f"acme+{name}").mkdir(parents=True)
        about, files = texts_from(name), {}
        files["srs.md"] = "".join(f"## REQ-{n}\n{about(n)}\n\n" for n in range(TOPICS))
        for folder, prefix in (("src", "do"), ("tests", "test")):
            for n in range(3 * TOPICS):
                body = about(n % TOPICS).replace(" ", ".")
                text = f"# Covers REQ-{n % TOPICS}\ndef {prefix}_{n}():\n    assert {body}\n"
                files[f"{folder}/part{n}.py"] = text
        Project(clone / "repo").write(files).commit()
    drawn = run("backfill.py", tmp_path / "clones", tmp_path, "acme/kiln", "--requirements", 2)
    workspace = Workspace(Path(drawn.split("\n")[0]))
    item = workspace.snapshot.catalog.get(drawn.split("\n")[1])
    unit = workspace.snapshot.catalog.get("src/part{0}.py::do_{0}".format(item.id[4:]))
    proposing.propose(workspace, item, [unit], linked=True, reason="So.", client="robot")
    scored = run("backfill.py", tmp_path / "clones", tmp_path, "acme/kiln", "--requirements", 2)
    assert "| The agent | code | 1 | 6 | 100.0 | 16.7 | 28.6 |" in scored
    shipped, chosen = (
        package.read(UNITS),
        ("--repository", "acme/kiln", "--repository", "acme/loom"),
    )
    output = run("fit_units.py", tmp_path / "clones", tmp_path, *chosen, "--folds", 2, "--write")
    left_out, fitted = tables(output)
    assert list(left_out) == list(fitted) == ["acme/kiln", "acme/loom", "mean"]
    assert float(left_out["mean"]["First"]) > 80
    assert "REQ" not in (tmp_path / "acme+kiln/src/part1.py").read_text()
    before, after = json.loads(shipped), json.loads(package.read(UNITS))
    assert [key for key in before if after[key] != before[key]] == ["first", "second", "feedback"]


def test_fit_tag_ranker_writes_only_when_asked(trackers, package):
    shipped, command = (
        package.read(RANKER),
        ("fit_tag_ranker.py", trackers, "--tracker", "kiln", "--moments", 3),
    )
    printed = run(*command)
    assert list(json.loads(printed)["inputs"]) == list(json.loads(shipped)["inputs"])
    assert package.read(RANKER) == shipped
    run(*command, "--write")
    assert package.read(RANKER) == printed != shipped


def test_tags_shows_the_learners_beating_popularity(trackers):
    scores, experiments = tables(run("tags.py", trackers, "--moments", 5), naming_columns=2)
    recall = {name: float(row["Recall@5"]) for name, row in scores.items()}
    for learner in ("frozen learned", "live learned", "frozen tagrec", "frozen svm"):
        assert recall[learner] > recall["frozen popularity"] + 20
    assert len(experiments) == 2 * 2


def test_backlog_repeats_a_tracker_up_to_the_size(trackers):
    assert run("backlog.py", trackers, "kiln", "--items", 200).startswith(
        "200 items, with no cache"
    )


@pytest.mark.parametrize("repository", [[], ["strictdoc.git"]])
def test_peers_says_which_it_left_out(sets, repository, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # in case they are installed
    output = run("peers.py", *repository, sets, "--set", "kiln-code", "--answers", 6)
    assert re.findall(r"Left out (\w+): it is not on PATH", output) == ["doorstop", "strictdoc"]
    (jobs,) = tables(output)
    assert list(jobs) == ["one answer against retraining the forest, median of 6 on kiln-code"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_speed_gets_through_every_step():
    (steps,) = tables(
        run("speed.py", "--size", "Tiny", 6, 60, 30, "--rounds", 2, "--idle-seconds", 1)
    )
    assert {"`eval tags`", "tag completion", "a click, many decisions", "peak memory (MB)"} <= set(
        steps
    )
    assert all(re.fullmatch(r"[\d,]+", row["Tiny"]) for row in steps.values())


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's resource usage")
def test_unused_caches_no_code(project):
    project.write({"a.py": "def f():\n    return 1\n" * 50_000})
    assert run("unused.py", project.root).strip().endswith("| 0.0 |")
