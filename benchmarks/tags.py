"""Accuracy and speed of the tag learners on public trackers, and the experiments of TagRec's paper.

    python benchmarks/tags.py TRACKERS [--rare-tags]

The default learner's ranker is fitted anew for each tracker, from the others alone.
"""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import click
import numpy as np
from msgspec.structs import replace

import fit_tag_ranker
import options
import trackers
from reqlens.evaluation.learners import for_tags
from reqlens.evaluation.tags import score, tagged_by_age
from reqlens.model import Artifact
from reqlens.tags.history import History
from reqlens.tags.learned import LearnedMembership, TagRanker
from reqlens.tags.registry import Factory
from tables import Row, print_table

SHOWN = 5
NO_CORRECTION = TagRanker(inputs={"log membership": [0]}, biases=[0], outputs=[0], intercept=0)


def factory(learner: str, ranker: TagRanker | None = None) -> Factory:
    if learner == "learned":
        return partial(LearnedMembership, ranker=ranker)
    if learner == "membership":
        return partial(LearnedMembership, ranker=NO_CORRECTION)
    return for_tags()[learner].load()


def accuracy(
    items: dict[str, list[Artifact]], rankers: dict[str, TagRanker], mode: str, learner: str
) -> Row:
    entry = "learned" if learner == "membership" else learner
    scores = [
        score(tagged, "english", entry, mode, SHOWN, factory(learner, rankers[name]))
        for name, tagged in items.items()
    ]
    means = (mean(getattr(s, x) for s in scores) for x in ("recall_at_k", "precision_at_1", "mrr"))
    return [mode, learner, *(s.recall_at_k for s in scores), *means]


def candidate_recall(tagged: list[Artifact]) -> float:
    """In frozen mode, the share of the real tags that reach the ranker, of those used before."""
    split = int(len(tagged) * 0.8)
    history = History(tagged[:split], "english")
    extractor = LearnedMembership(history).extractor
    found = [
        np.isin(history.tags_of(item), extractor.candidates([replace(item, tags=())]).tags)
        for item in tagged[split:]
    ]
    return 100 * float(np.concatenate(found).mean())


def recall_and_precision(
    fit: Factory, known: Sequence[Artifact], asked: Sequence[Artifact], kept: int = 0
) -> str:
    """The paper's equations 4 to 7, judged by real tags. Items keep `kept` of theirs."""
    history = History(known, "english")
    rankings = fit(history, None).rank([replace(item, tags=item.tags[:kept]) for item in asked])
    offered = [
        {history.names[tag].casefold() for tag, _ in ranking[:SHOWN]} for ranking in rankings
    ]
    wanted = [{tag.name.casefold() for tag in item.tags[kept:]} for item in asked]
    right = sum(len(a & b) for a, b in zip(offered, wanted, strict=True))
    return f"{100 * right / sum(map(len, wanted)):.0f} / {100 * right / sum(map(len, offered)):.0f}"


def experiments(tagged: list[Artifact], fit: Factory) -> list[str]:
    step = max(4, len(tagged) // 200)
    sample = tagged[::step]
    rest = [item for number, item in enumerate(tagged) if number % step]
    return [
        recall_and_precision(fit, rest, sample),
        recall_and_precision(fit, rest, [item for item in sample if len(item.tags) > 1], kept=1),
        recall_and_precision(fit, tagged[:-100], tagged[-100:]),
        recall_and_precision(fit, rest, sample[1::2]),
        recall_and_precision(fit, rest + sample[::2], sample[1::2]),
    ]


def seconds_to_learn(name: str, tagged: list[Artifact]) -> float:
    fit = factory(name)
    started = time.perf_counter()
    fit(History(tagged, "english"), None)
    return time.perf_counter() - started


def print_experiments_and_speed(
    items: dict[str, list[Artifact]], rankers: dict[str, TagRanker]
) -> None:
    print_table(
        [
            "Recall / precision",
            "1 untagged",
            "2 further tags",
            "3 newest",
            "4 before feedback",
            "4 after",
        ],
        (
            [f"{name}, {learner}", *experiments(tagged, factory(learner, rankers[name]))]
            for name, tagged in items.items()
            for learner in ("tagrec", "learned")
        ),
    )
    name = max(items, key=lambda name: len(items[name]))
    ours, svm = (seconds_to_learn(learner, items[name]) for learner in ("learned", "svm"))
    print(
        f"Learning {name}: {ours:.1f} s, against {svm:.1f} s for the SVM ({svm / ours:.0f} times)"
    )


@click.command(help=__doc__)
@options.trackers_folder
@options.only("tracker")
@fit_tag_ranker.moments_option
@click.option("--rare-tags", is_flag=True, help="Score only rare tags that texts often name.")
def main(folder: Path, names: tuple[str, ...], moments: int, rare_tags: bool) -> None:
    items = {
        name: tagged_by_age(trackers.items(folder, name)) for name in trackers.names(folder, names)
    }
    if len(items) < 2:
        raise click.UsageError("It takes two trackers, as each one's ranker comes from the others.")
    examples = {name: fit_tag_ranker.examples(tagged, moments) for name, tagged in items.items()}
    rankers = {
        name: fit_tag_ranker.fit([x for other in items if other != name for x in examples[other]])
        for name in items
    }
    learners = ["learned", "membership"]
    if rare_tags:
        items = {name: tagged_by_age(trackers.with_rare_tags(x)) for name, x in items.items()}
    else:
        learners += [learner for learner in for_tags() if learner not in learners]
    print_table(
        ["Mode", "Learner", *items, "Recall@5", "Precision@1", "MRR"],
        (
            accuracy(items, rankers, mode, learner)
            for mode in ("frozen", "live")
            for learner in learners
            if (mode, learner) != ("live", "svm")  # a fit takes minutes, so it cannot keep up
        ),
    )
    recalls = (f"{name} {candidate_recall(tagged):.1f}" for name, tagged in items.items())
    print(f"Known tags among the candidates: {', '.join(recalls)}\n")
    if not rare_tags:
        print_experiments_and_speed(items, rankers)


if __name__ == "__main__":
    main()
