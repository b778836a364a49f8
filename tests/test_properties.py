import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fuzzing
from project import CODE, FIXTURES, KETTLE, SPEC, Project
from reqlens import schema
from reqlens.config import TagSettings
from reqlens.service import deciding, queries
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace
from reqlens.sources import ignoring, readers
from reqlens.tags.tagger import Tagger
from reqlens.text.decoding import decode, unify_line_ends
from reqlens.text.fingerprints import prose_fingerprint
from reqlens.trace.faults import faults

VERSIONS = {
    SPEC: [
        KETTLE[SPEC],
        KETTLE[SPEC].replace("shall light", "shall never light"),
        "## REQ-1: Lamp\nA lamp.",
    ],
    CODE: [
        KETTLE[CODE],
        f"# REQ-2\n{KETTLE[CODE]}",
        KETTLE[CODE].replace("remind(", "tell("),
        "def (",
    ],
    "docs/more.md": ["## REQ-2: Twice\nWater.", "## SYS-1: Water\nLow water.\nChildren: REQ-3"],
    "lib/kettle.py": [KETTLE[CODE], "# REQ-9"],
    "tests/test_lamp.py": ["def test_lamp_blinks(water): pass"],
    "issues/1.md": ["---\ntags: [lamp]\nfiles: [lib/kettle.py]\n---\n# Dim lamp", "---\ntags: [\n"],
    "uc/UC1.txt": [
        "Attori: Cuoco\nIl cuoco che è nella cucina accende la lampada con il pulsante."
    ],
    "issues/2.md": ["# Lampe\nDie Lampe ist nicht an, wenn das Wasser in der Kanne kocht."],
    "tasks/lamps.py": ["def blinking_lamps(): pass"],
    ".gitignore": ["lib/", "docs/more.md"],
    "reqlens.toml": ['language = "german"', 'external = ["REQ-9"]'],
}
EDITS = [(path, text) for path, texts in VERSIONS.items() for text in (*texts, None)]
STEPS = st.one_of(st.sampled_from(EDITS), st.tuples(st.integers(0, 9), st.booleans()))


def results(workspace, learners):
    snapshot = workspace.snapshot
    links = [schema.link_json(x) for x in queries.links(learners.view(snapshot), top=2)]
    return (
        snapshot.catalog.artifacts,
        [(f.rule, f.path, f.message) for f in faults(snapshot)],
        links,
    )


@settings(max_examples=40)
@given(st.lists(STEPS, min_size=3, max_size=10))
def test_after_any_edits_the_results_equal_those_of_a_fresh_start(steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder)).write(KETTLE)
        workspace, learners = Workspace(project.root), Learners()
        for what, how in steps:
            if isinstance(what, int):
                asked = learners.view(workspace.snapshot).suggestions.questions(what + 1)
                deciding.decide(workspace, ((link.source, link.target, how) for link in asked[-1:]))
                continue
            (project.root / what).unlink(missing_ok=True) if how is None else project.write(
                {what: how}
            )
            workspace.notice([what])
            learners.view(workspace.snapshot)
        assert results(workspace, learners) == results(Workspace(project.root), Learners())


def test_in_a_workspace_too_large_to_list_all_pairs_answers_equal_a_fresh_start(project):
    chance = random.Random(0)
    words = ["".join(chance.choices("bdgklmprt", k=5)) for _ in range(400)]

    def some(count):
        return " + ".join(chance.sample(words, count))

    project.write({SPEC: "".join(f"## REQ-{n}\n{some(8)}\n" for n in range(120))})
    project.write({f"src/{n}.py": f"def a(): {some(9)}\ndef b(): {some(9)}" for n in range(300)})
    workspace, learners = Workspace(project.root), Learners()
    for turn in range(8):
        (asked,) = learners.view(workspace.snapshot).suggestions.questions(1)
        deciding.decide(workspace, [(asked.source, asked.target, turn % 3 > 0)])
    assert results(workspace, learners) == results(Workspace(project.root), Learners())


WORDS = st.lists(st.sampled_from(["lid", "lamp", "boil", "water", "scale", "cord"]), max_size=3)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 7), WORDS, WORDS), min_size=4, max_size=12))
def test_after_any_edits_to_work_items_the_tags_equal_those_of_a_fresh_start(edits):
    items, tagger = {}, None
    for number, words, tags in edits:
        text = f"---\ntags: [{', '.join(tags)}]\n---\n{' '.join(words)}"
        file = readers.read(readers.Assignment(f"issues/{number}.md", "markdown"), text, "english")
        items[number] = file.artifacts[0]
        tagger = Tagger([*items.values()], "english", TagSettings(), tagger)
        fresh = Tagger([*items.values()], "english", TagSettings())
        assert [*map(tagger.suggest, items.values())] == [*map(fresh.suggest, items.values())]


SAMPLES = sorted(fuzzing.samples(FIXTURES / "formats"), key=lambda sample: sample[0].path)


@pytest.mark.parametrize(("assignment", "data"), SAMPLES, ids=[a.path for a, _ in SAMPLES])
def test_no_damage_makes_a_reader_crash_or_point_outside_the_file(assignment, data):
    chance = random.Random(0)
    for _ in range(60):
        damaged = fuzzing.damaged(data, chance.choice(SAMPLES)[1], chance)
        assert [*fuzzing.flaws(assignment, damaged)] == [], damaged


@given(
    st.text(min_size=1).filter(lambda text: text[0] != "\ufeff"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_unicode_text_is_decoded_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == unify_line_ends(text)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["shall", "not", "<", "5", "°C."]),
            st.sampled_from([" ", "\n", "  \n  "]),
        )
    )
)
def test_wrapping_never_changes_a_fingerprint(pieces):
    wrapped = "".join(word + gap for word, gap in pieces)
    assert prose_fingerprint(wrapped) == prose_fingerprint(" ".join(word for word, _ in pieces))


@given(
    st.lists(st.text("ab/*!?[]-^\\. é\0", max_size=7), max_size=8),
    st.lists(st.text("ab/.é", min_size=1, max_size=7), min_size=10, max_size=10),
)
@example(["[[::]/", "a"], ["a"])
@pytest.mark.filterwarnings("ignore:Possible (nested )?set")
def test_sifting_paths_changes_no_verdict_of_an_ignore_file(lines, paths):
    rules = ignoring.patterns(lines)
    file = ignoring._RuleFile(".gitignore", rules, "")
    assert list(map(file.verdict, paths)) == [rules.check_file(path).include for path in paths]
