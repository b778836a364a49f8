"""Fits the ranker of the default tag learner, and prints it as `reqlens/tags/ranker.json`.

python benchmarks/fit_tag_ranker.py TRACKERS [--write]
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import options
import trackers
from reqlens import tags
from reqlens.evaluation.tags import tagged_by_age
from reqlens.model import Artifact
from reqlens.numeric.vectors import Flags, Floats
from reqlens.tags.history import History
from reqlens.tags.learned import LearnedMembership, TagRanker

NETWORKS = 4
HIDDEN_UNITS = 10
PENALTY = 0.3
NEGATIVES_KEPT = 0.3

moments_option = options.count(
    "--moments", 200, "At how many points of each history the ranker's examples are taken."
)


@dataclass
class Examples:
    names: list[str]
    features: Floats
    is_right: Flags
    weights: Floats


def examples(items: Sequence[Artifact], moments: int) -> Examples:
    """At many moments of a history, the candidates for the next items and for some later ones."""
    tagged, random = tagged_by_age(items), np.random.default_rng(0)
    learner, tables, truths = None, [], []
    for known in np.unique([*range(2, 12), *np.linspace(12, len(tagged) - 1, moments).astype(int)]):
        history = History(tagged[:known], "english")
        learner = LearnedMembership(history, learner)
        later = random.integers(known, min(len(tagged), int(known * 1.3) + 2), 8)
        asked = [*tagged[known : known + 2], *(tagged[at] for at in later)]
        # Every fifth item already has some of its tags.
        drafts = [
            replace(item, tags=tuple(t for t in item.tags if at % 5 == 1 and random.random() < 0.5))
            for at, item in enumerate(asked)
        ]
        candidates = learner.extractor.candidates(drafts)
        right = [
            np.isin(row, history.tags_of(x)) for row, x in zip(candidates.tags, asked, strict=True)
        ]
        tables.append(candidates.table(list(candidates.features))[candidates.is_possible])
        truths.append(np.array(right)[candidates.is_possible])
    is_right = np.concatenate(truths)
    kept = is_right | (random.random(len(is_right)) < NEGATIVES_KEPT)
    weights = np.where(is_right[kept], 1, 1 / NEGATIVES_KEPT)
    return Examples(
        list(candidates.features), np.concatenate(tables)[kept], is_right[kept], weights
    )


def fit(parts: Sequence[Examples]) -> TagRanker:
    """Averages a few small networks, which comes to one wider network."""
    features = np.concatenate([part.features for part in parts]).astype(np.float64)
    is_right = np.concatenate([part.is_right for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    centre, scale = features.mean(axis=0), 2.0
    inputs, biases, outputs, intercept = [], [], [], 0.0
    for seed in range(NETWORKS):
        network = MLPClassifier(
            HIDDEN_UNITS, "tanh", alpha=PENALTY, batch_size=2000, learning_rate_init=0.01,
            max_iter=40, random_state=seed,
        )  # fmt: skip
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit((features - centre) * scale, is_right, sample_weight=weights)
        inputs.append(network.coefs_[0] * scale)
        biases.append(network.intercepts_[0] - centre @ inputs[-1])
        outputs.append(network.coefs_[1][:, 0] / NETWORKS)
        intercept += float(network.intercepts_[1][0]) / NETWORKS
    return TagRanker(
        inputs=dict(zip(parts[0].names, np.hstack(inputs).round(3).tolist(), strict=True)),
        biases=np.concatenate(biases).round(3).tolist(),
        outputs=np.concatenate(outputs).round(4).tolist(),
        intercept=round(intercept, 3),
    )


@click.command(help=__doc__)
@options.trackers_folder
@options.only("tracker")
@moments_option
@options.write
def main(folder: Path, names: tuple[str, ...], moments: int, write: bool) -> None:
    histories = (trackers.items(folder, name) for name in trackers.names(folder, names))
    encoded = msgspec.json.encode(fit([examples(items, moments) for items in histories]))
    print(encoded.decode())
    if write:
        Path(tags.__file__).with_name("ranker.json").write_bytes(encoded + b"\n")


if __name__ == "__main__":
    main()
