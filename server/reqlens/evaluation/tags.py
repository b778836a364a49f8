"""Replays a tracker's history: learns from its older items, and is scored on the newest fifth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from msgspec.structs import replace

from reqlens.errors import ReqlensError
from reqlens.evaluation.learners import for_tags
from reqlens.model import Artifact
from reqlens.tags.history import History, order_of
from reqlens.tags.registry import Factory

_LEAST_ITEMS = 10
_BATCH = 256


@dataclass(frozen=True)
class TagScore:
    learner: str
    mode: str
    items: int
    k: int
    recall_at_k: float
    precision_at_k: float
    precision_at_1: float
    mrr: float


def tagged_by_age(items: Sequence[Artifact]) -> list[Artifact]:
    tagged = sorted((item for item in items if item.tags), key=order_of)
    if len(tagged) < _LEAST_ITEMS:
        raise ReqlensError(f"A replay needs {_LEAST_ITEMS} tagged items; there are {len(tagged)}.")
    return tagged


def replay(
    tagged: Sequence[Artifact], language: str, fit: Factory, refits: int
) -> Iterator[tuple[list[str], set[str]]]:
    """Each new item's ranking and real tags, both without letter case."""
    split = int(len(tagged) * 0.8)
    step = -(-(len(tagged) - split) // refits)
    learner = None
    for known in range(split, len(tagged), step):
        history = History(tagged[:known], language)
        learner, new = fit(history, learner), tagged[known : known + step]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            rankings = learner.rank([replace(item, tags=()) for item in batch])
            for item, ranking in zip(batch, rankings, strict=True):
                truth = {tag.name.casefold() for tag in item.tags}
                yield [history.names[tag].casefold() for tag, _ in ranking], truth


def score(
    items: Sequence[Artifact],
    language: str,
    learner: str,
    mode: str,
    k: int,
    fit: Factory | None = None,
) -> TagScore:
    """`mode` is "frozen", or "live" to learn each item after ranking it.

    `fit` replaces the learner's own factory, as when its ranker was fitted anew.
    """
    entry = for_tags()[learner]
    refits = entry.most_refits if mode == "live" else 1
    results = replay(tagged_by_age(items), language, fit or entry.load(), refits)
    hits = [([tag in truth for tag in ranking], len(truth)) for ranking, truth in results]
    return TagScore(
        learner=learner,
        mode=mode,
        items=len(hits),
        k=k,
        recall_at_k=100 * mean(sum(row[:k]) / wanted for row, wanted in hits),
        precision_at_k=100 * mean(sum(row[:k]) / k for row, _ in hits),
        precision_at_1=100 * mean(sum(row[:1]) for row, _ in hits),
        mrr=100 * mean(1 / (row.index(True) + 1) if True in row else 0 for row, _ in hits),
    )
