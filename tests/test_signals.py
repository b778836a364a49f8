"""Each signal against plain arithmetic. Tables have a row per file and a column per requirement."""

import json
from collections import Counter
from importlib.resources import files

import numpy as np
import pytest
from scipy.sparse import csr_array

from reqlens.links.advisor import LinkAdvisor
from reqlens.links.corpus import Corpus
from reqlens.links.inputs import Inputs
from reqlens.links.signals import embeddings
from reqlens.links.signals.base import named, signal
from reqlens.service import deciding
from reqlens.service.workspace import Workspace

WEIGHTS = json.loads(files("reqlens.links.ranking").joinpath("weights.json").read_text())
NAMES = {name for table in WEIGHTS.values() if isinstance(table, dict) for name in table}

FILES = {
    "hot/srs.md": "## REQ-1: Boil\nwater water heat\n\n## REQ-2: Heat\nwater lamp\n",
    "ui/srs.md": "## REQ-3: Lamp\nblink green\n",
    "hot/boil.py": "def boil(water):\n    heat(water)\n    blink()\n",
    "hot/heat_water.py": "def heat(water):\n    blink()\n",
    "ui/lamp.py": "def blink(lamp):\n    lamp.glow\n",
    "ui/water_lamp.py": "def glow(water):\n    blink()\n",
}
WORDS = "boil water heat lamp blink green glow def hot ui".split()


def counted(*texts):
    return np.array([[text.get(word, 0) for word in WORDS] for text in texts], float)


# The words of titles, of files' and functions' names and of folders count extra.
SOURCES = counted(
    {"boil": 4, "water": 2, "heat": 1},
    {"heat": 4, "water": 1, "lamp": 1},
    {"lamp": 4, "blink": 1, "green": 1},
)
DOCUMENTS = counted(
    {"def": 1, "boil": 5, "water": 2, "heat": 1, "blink": 1, "hot": 1},
    {"def": 1, "heat": 5, "water": 4, "blink": 1, "hot": 1},
    {"def": 1, "blink": 2, "lamp": 5, "glow": 1, "ui": 1},
    {"def": 1, "glow": 2, "water": 4, "blink": 1, "lamp": 3, "ui": 1},
)
TITLES = counted({"boil": 1}, {"heat": 1}, {"lamp": 1})
FILE_NAMES = counted({"boil": 1}, {"heat": 1, "water": 1}, {"lamp": 1}, {"water": 1, "lamp": 1})
KNOWN = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 0], [1, 0, 1]], np.float32)
VECTORS = embeddings.Vectors(
    targets=np.array([[1, 0], [0.6, 0.8], [0, 1], [-0.6, 0.8]], np.float32),
    sources=np.array([[1, 0], [0.8, 0.6], [0, 1]], np.float32),
)
VECTOR_COSINES = np.array([[1, 0.8, 0], [0.6, 0.96, 0.8], [0, 0.6, 1], [-0.6, 0, 0.8]])
ADJACENT = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
FEW_FILES = -0.5
"""The least factor for signals that tell more among many files."""


def idf(counts):
    return np.log((len(counts) + 1) / ((counts > 0).sum(axis=0) + 0.5))


def word_weights(power):
    is_shared = SOURCES.any(axis=0) & DOCUMENTS.any(axis=0)
    return ((idf(SOURCES) + idf(DOCUMENTS)) / 2) ** power * np.where(is_shared, 1, 0.6)


def cosines(first, second, weights):
    first, second = first**0.6 * weights, second**0.6 * weights
    return first @ second.T / np.outer(*(np.linalg.norm(x, axis=1) for x in (first, second)))


def z_scores(table):
    """Within each column, whose deviation is padded by a tenth of the typical one."""
    return (table - table.mean(axis=0)) / (table.std(axis=0) + table.var(axis=0).mean() ** 0.5 / 10)


def standing_out(table):
    return np.arcsinh(z_scores(table))


def others(counts):
    """Each text's cosines with the others, as shares of their sum plus a half."""
    alike = cosines(counts, counts, idf(counts) ** 0.6) * (1 - np.eye(len(counts)))
    return alike / (alike.sum(axis=1, keepdims=True) + 0.5)


def centred(table, axis):
    return table - table.mean(axis=axis, keepdims=True)


COSINES = cosines(DOCUMENTS, SOURCES, word_weights(0.6))
MATCH = standing_out(COSINES)
WANTED = (SOURCES > 0) * word_weights(0.6)
VOTES = np.sqrt(others(DOCUMENTS) @ KNOWN)
EXAMPLES = {
    "words.match": MATCH,
    "words.best_source": z_scores(COSINES.T).T,
    "words.rare": standing_out(cosines(DOCUMENTS, SOURCES, word_weights(1.2))),
    "words.common": standing_out(cosines(DOCUMENTS, SOURCES, word_weights(0.1))),
    "words.title": standing_out(cosines(DOCUMENTS, TITLES, word_weights(0.6))),
    "words.coverage": FEW_FILES * standing_out((DOCUMENTS > 0) @ WANTED.T / WANTED.sum(axis=1)),
    # The first file calls the second, all others call the third, and the third calls the fourth.
    "neighbours.callers": [[0, 0, 0], MATCH[0] / 2, (MATCH[0] + MATCH[1] + MATCH[3]) / 4, MATCH[2] / 2],
    "neighbours.similar_names": others(FILE_NAMES) @ MATCH,
    "neighbours.similar_documents": others(DOCUMENTS) @ MATCH,
    "neighbours.similar_sources": MATCH @ others(SOURCES).T,
    "neighbours.adjacent_sources": MATCH @ ADJACENT,
    "structure.connections": centred(np.log1p([[2], [2], [4], [2]]), 0),
    "structure.length": FEW_FILES * centred(np.log(np.array([[11], [12], [10], [12]]) + 5), 0),
    "structure.same_component": [[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1]],
    "known_links.similar_documents": centred(VOTES, 0),
    "known_links.similar_sources": centred(np.sqrt(KNOWN @ others(SOURCES).T), 1),
    "known_links.adjacent_sources": [[0, 1, 0], [1, 1, 1], [0, 0, 0], [0, 2, 0]],
    "known_links.similar_pairs": centred(VOTES @ (ADJACENT + others(SOURCES).T), 1),
    "known_links.linked_elsewhere": [[1, 1, 1], [1, 0, 1], [1, 1, 1], [1, 1, 0]],
    "embeddings.match": standing_out(VECTOR_COSINES),
}  # fmt: skip


def inputs_of(project, known=KNOWN, **options):
    snapshot = project.snapshot()
    (direction,) = snapshot.contents.directions
    return Inputs(Corpus(direction, snapshot.catalog), csr_array(known), **options)


def assert_table(table, expected, shape=(4, 3)):
    """The ranker asks for bands of rows, and for single ones."""
    expected = np.broadcast_to(expected, shape)
    for rows in (slice(None), slice(1, 3), np.array([2, 0])):
        found = np.broadcast_to(table(rows), expected[rows].shape)
        assert found == pytest.approx(expected[rows], abs=1e-4)


def test_every_weighted_signal_has_an_example():
    assert EXAMPLES.keys() == NAMES


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_signal_by_hand(project, name):
    inputs = inputs_of(project.write(FILES), fed={embeddings.Embeddings: VECTORS})
    assert named(name).name == name
    assert_table(named(name).compute(inputs), EXAMPLES[name])


def test_items_of_one_group_do_not_match_themselves_and_count_their_length_fully(project):
    project.write(
        FILES | {"reqlens.toml": '[[trace]]\nsource = "requirement"\ntarget = "requirement"'}
    )
    inputs = inputs_of(project, np.zeros((3, 3), np.float32))
    alike = cosines(SOURCES, SOURCES, idf(SOURCES) ** 0.6) * (1 - np.eye(3))
    assert_table(named("words.match").compute(inputs), standing_out(alike), (3, 3))
    assert_table(
        named("structure.length").compute(inputs), centred(np.log([[12], [11], [11]]), 0), (3, 3)
    )


def test_embeddings_stand_in_for_shared_words_as_far_as_they_beat_chance(project):
    inputs = inputs_of(project.write(FILES), fed={embeddings.Embeddings: VECTORS})
    assert embeddings.match.similarity(inputs) == pytest.approx(VECTOR_COSINES - 0.3, abs=1e-6)


@pytest.mark.parametrize("name", ["embeddings.match", "structure.same_component"])
def test_a_signal_with_nothing_to_go_on_is_silent(kettle, name):
    assert named(name).compute(inputs_of(kettle, np.zeros((1, 3), np.float32))) is None


def test_a_signal_is_recomputed_when_its_feed_changes_and_not_otherwise(project, monkeypatch):
    favoured, computed = [], []

    class Favourites:
        def read(self, corpus, contents, schedule):
            return list(favoured) or None  # equal from one time to the next, but never the same

    @signal(outdated_by=Favourites)
    def match(inputs):
        computed.append(numbers := inputs.value_of(Favourites))
        return numbers and (lambda rows: 9.0 * np.isin(range(4), numbers)[rows, None])

    monkeypatch.setattr(embeddings, "match", match)
    whole_files = '[[artifacts]]\nname = "all"\ninclude = ["**/*.py"]\nunit = "file"\n'
    whole_files += '[[artifacts]]\nname = "items"\ninclude = ["**/*.md"]\n'
    project.write(FILES | {"reqlens.toml": whole_files})
    workspace, advisor = Workspace(project.root), LinkAdvisor()

    def best_file():
        expected_links = Counter()
        for link in advisor.advise(workspace.snapshot).strongest(12):
            expected_links[link.target.path] += link.probability
        return expected_links.most_common(1)[0][0]

    assert best_file() == best_file() != "ui/water_lamp.py"
    assert computed == [None]
    favoured[:] = [3]
    assert best_file() == best_file() == "ui/water_lamp.py"
    find = workspace.snapshot.catalog.get
    deciding.decide(workspace, [(find("REQ-3"), find("hot/boil.py"), False)])
    best_file()
    project.write({"issues/WI-1.md": "---\nid: WI-1\n---\n# Descale the kettle\n"})
    workspace.notice(["issues/WI-1.md"])
    assert workspace.snapshot.catalog.get("WI-1")
    best_file()
    assert computed == [None, [3]]
    favoured[:] = [1]
    assert best_file() == "hot/heat_water.py"
    assert computed == [None, [3], [1]]
