import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqlens.config import TagSettings
from reqlens.sources import readers
from reqlens.tags import spelling
from reqlens.tags.centroids import Centroids
from reqlens.tags.connections import Connections
from reqlens.tags.features import CANDIDATES
from reqlens.tags.history import History
from reqlens.tags.mentions import Mentions
from reqlens.tags.tagger import Tagger

TEXT = "# Alarm tone stutters\nThe alarm repeats its tone.\n"


def item(number, tags, text):
    content = f"---\ntags: [{', '.join(tags)}]\n---\n{text}"
    assignment = readers.Assignment(f"issues/{number}.md", "markdown")
    return readers.read(assignment, content, "english").artifacts[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntags: []  # why\n---\n", "---\ntags: [alarms]  # why\n---\n"),
        ("---\r\ntags: ['x',y ]\r\n---\r\n", "---\r\ntags: ['x',y, alarms ]\r\n---\r\n"),
        ('---\ntags: ["é"]\n---\n', '---\ntags: ["é", "alarms"]\n---\n'),
        ("---\r\nlabels:\r\n  - x # why\r\nb: 1\r\n---\r\n", "---\r\nlabels:\r\n  - x # why\r\n  - alarms\r\nb: 1\r\n---\r\n"),
        ("---\ntags: x, y\n---\n", "---\ntags: x, y, alarms\n---\n"),
        ("---\ntags:\nb: 1\n---\n", "---\ntags: [alarms]\nb: 1\n---\n"),
        ("---\ntags: null\n---\n", "---\ntags: [alarms]\n---\n"),
        ("---\nb: 1\n---\n", "---\nb: 1\ntags: [alarms]\n---\n"),
        ("", "---\ntags: [alarms]\n---\n"),
    ],
)  # fmt: skip
def test_writing_is_the_smallest_edit(demo, before, after):
    demo.write({"issues/31.md": before + TEXT}).run(
        "tags", "issues/31.md", "--write", "--yes", "--top", 1
    )
    assert demo.read("issues/31.md") == after + TEXT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_writing_keeps_the_encoding(demo, encoding):
    text = f"---\ntags: []\nwho: Zoë\n---\n{TEXT}"
    demo.write({"issues/31.md": text.encode(encoding)}).run(
        "tags", "issues/31.md", "--write", "--top", 1, typed="y\n"
    )
    assert (demo.root / "issues/31.md").read_bytes() == text.replace("[]", "[alarms]").encode(
        encoding
    )


def test_nothing_is_written_unless_asked_and_confirmed(demo):
    demo.commit().run("tags")
    assert "+tags: [alarms]" in demo.run("tags", "--preview").stdout
    demo.run("tags", "--write")
    assert demo.git("status", "--porcelain") == ""


def test_the_items_of_a_tag_and_twins(demo):
    found = {row["id"]: row["tagged"] for row in demo.json("tags", "--tag", "Power")}
    assert (found["WI-2"], found["WI-29"], "WI-3" in found) == (True, False, False)
    assert demo.json("tags", "--twins") == [{"docs": 3, "doc": 1}]


def test_which_tags_are_twins():
    assert len(set(map(spelling.key, ["web-ui", "webui", "Web UI", "web_ui"]))) == 1
    different = [
        "tests",
        "testing",
        "ios",
        "io",
        "1.10",
        "11.0",
        "1-10",
        "110",
        "c",
        "c++",
        "windows",
        "window",
    ]
    assert len(set(map(spelling.key, different))) == len(different)


def test_tagrec_follows_the_papers_equations():
    items = [item(1, ["heat"], "heat lid"), item(2, ["ux"], "lid lid tap"), item(3, ["ux"], "tap")]
    found = Tagger(items, "english", TagSettings(learner="tagrec")).suggest(item(4, [], "lid tap"))
    lid, tap = 2 / 4 * 1 / 3, 2 / 4 * 2 / 2  # equation 2, since no text has "ux"
    expected = {"heat": 1 / 2, "ux": 1 - math.prod([1 - lid, 1 - tap])}
    assert {tag.name: tag.strength for tag in found} == pytest.approx(expected, abs=1e-5)


def test_eval_replays_the_history(demo, project):
    found = {(row["mode"], row["learner"]): row for row in demo.json("eval", "tags", "-k", 2)}
    assert len(found) == 8
    assert found["live", "learned"]["recall_at_k"] > found["live", "popularity"]["recall_at_k"]
    assert "10 tagged items" in project.run("eval", "tags", status=2).stderr


WORDS = st.lists(st.sampled_from(["lid", "tap", "heat", "leak", "cable", "the"]), max_size=4)


@given(st.lists(st.tuples(st.integers(0, 6), WORDS, WORDS), max_size=10))
def test_no_edit_leaves_a_stale_influence(edits):
    items, tagger, asked = {}, None, item(9, [], "lid leak")
    for number, tags, words in edits:
        items[number] = item(number, tags, " ".join(words))
        tagger = Tagger(list(items.values()), "english", TagSettings(), tagger)
        assert tagger.suggest(asked) == Tagger(
            list(items.values()), "english", TagSettings()
        ).suggest(asked)


@pytest.mark.parametrize("learner", ["learned", "tagrec"])
def test_tags_may_have_several_words_in_any_order(learner):
    texts = {"alarm tone": "The alarm tone stutters.", "low battery alarm": "The battery is low."}
    texts["tone alarm volume"] = "The volume is wrong."
    items = [item(n, [tag], text) for n, (tag, text) in enumerate([*texts.items()] * 3)]
    tagger = Tagger(items, "english", TagSettings(learner=learner))
    assert tagger.suggest(item(20, [], "The battery is low."), ())[0].name == "low battery alarm"


def crowded(*rare):
    """Has more tags than there is room for among the candidates. The given ones are long unused."""
    old = [item(n, [f'"{tag}"'], f"# Odd one\nSee {tag}.") for n, tag in enumerate(rare)]
    new = [item(100 + n, ["chore", f"batch{n}"], "# Routine work") for n in range(CANDIDATES + 50)]
    return Tagger(old + new, "english", TagSettings())


@pytest.mark.parametrize(
    ("tag", "written"),
    [
        ("listview", "ListView"),
        ("listview", "list views"),
        ("ListView", "listview"),
        ("dark-mode", "Dark Mode"),
        ("proxies", "proxy"),
        ("area/scheduler", "scheduler"),
        ("type: memory leak", "leaking memory"),
        ("5.4.0", "5.4.0"),
        ("größe", "Größe"),
    ],
)
def test_a_rare_tag_is_offered_when_the_title_names_it(tag, written):
    tagger = crowded(tag)
    assert tag in [x.name for x in tagger.suggest(item(999, [], f"# Trouble: {written}"))[:3]]
    assert tag not in [x.name for x in tagger.suggest(item(999, [], "# Routine work"))]


def namings(items, title):
    """Whether a title names each tag, and how often that has been right."""
    history, asked = History(items, "english"), item(999, [], f"# {title}")
    titles = history.counted([x.title_terms for x in history.items])
    counts = history.counted([asked.title_terms])
    found = Mentions(history, titles, history.counts).namings([asked], counts, counts)[0]
    named = {name for name, flag in zip(history.names, found.is_named[0], strict=True) if flag}
    return named, dict(zip(history.names, found.record.precision, strict=True))


def test_a_first_word_is_a_prefix_only_if_many_tags_share_it():
    tags = ["area-pump", "area-lid", "area-tap", "low-battery", "low-water", "art"]
    named, _ = namings([item(1, tags, "# Anything")], "Restart the pump on battery")
    assert named == {"area-pump"}


def test_a_mention_counts_as_much_as_its_record():
    items = [item(n, ["pump"], "# The pump and the lid") for n in range(2, 20)]
    _, precision = namings([item(1, ["lid", "tap"], "# The lid and the tap"), *items], "Anything")
    assert precision["pump"] > 0.9 > precision["tap"] > 0.1 > precision["lid"]


def test_an_untried_tag_gets_the_record_of_the_projects_other_tags():
    def trust(tags):
        items = [item(n, tags, "# The pump and the lid") for n in range(2, 12)]
        return namings([item(1, ["pump", "lid", "tap"], "# Tap"), *items], "Tap")[1]["tap"]

    assert trust(["pump", "lid"]) > 0.6 > 0.2 > trust(["chore"])


def test_a_word_can_speak_against_a_tag():
    texts = [("hardware", "# The pump fails"), ("software", "# The pump fails in simulation")]
    history = History([item(n, [tag], x) for n, (tag, x) in enumerate(texts * 10)], "english")
    connections = Connections(history.items, history.analyzer)
    evidence = connections.evidence(item(99, [], "# Simulation"))
    assert evidence[connections.columns["hardware"]] < 0 < evidence[connections.columns["software"]]


def test_the_opening_of_a_title_counts_but_is_not_shown_as_a_word():
    texts = [("hardware", "# Pump: display fails"), ("software", "# Display: pump fails")] * 10
    items = [item(n, [tag], text) for n, (tag, text) in enumerate(texts)]
    tagger = Tagger(items, "english", TagSettings())
    for tag, text in texts[:2]:
        best = tagger.suggest(item(99, [], text))[0]
        assert (best.name, set(best.words)) == (tag, {"pump", "display", "fails"})
        assert set(tagger.defining_words(tag, 3)) == {"pump", "display", "fails"}


def test_a_topic_is_more_coherent_than_a_stage_of_work():
    topics = [("pump", "# The pump leaks"), ("lid", "# A lid rattles"), ("tap", "# Hot tap drips")]
    items = [item(n, [topics[n % 3][0], "triaged"], topics[n % 3][1]) for n in range(15)]
    history = History(items, "english")
    coherence = dict(zip(history.names, Centroids(history, history.counts).coherence, strict=True))
    assert coherence["pump"] > 0.9 > 0.4 > coherence["triaged"]
