"""Says why a link is stale."""

from dataclasses import dataclass

from reqlens.decisions import anchors
from reqlens.model import Artifact
from reqlens.trace.link import Link
from reqlens.trace.matrix import Matrix


@dataclass(frozen=True)
class Difference:
    artifact: Artifact
    summary: str
    lines: list[str]
    """Those that went (`-`) and came (`+`)."""


def changes(link: Link, matrix: Matrix) -> list[Difference]:
    """What has happened to the link's ends since it was last reviewed."""
    if not link.rulings:
        return [
            Difference(
                d.cited,
                f"{d.cited.label} is at revision {d.cited.revision}, "
                f"but the marker cites revision {d.citation.revision}",
                [],
            )
            for d in link.declarations
            if d.is_outdated
        ][:1]
    placed = next(p for p in matrix.rulings_on(link.pair) if p.ruling.id == link.rulings[-1].id)
    return [
        Difference(
            artifact,
            f"{artifact.label} has changed since the link was {placed.ruling.signature}",
            anchors.changes(anchor, artifact),
        )
        for anchor, artifact in placed.ends()
        if not anchors.is_current(anchor, artifact)
    ]


def in_short(lines: list[str], width: int = 60) -> str:
    """The first change in a few words: `"shall stop" → "shall never stop"`."""
    old, new = ([w for x in lines if x[0] == sign for w in x[1:].split()] for sign in "-+")
    start = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    start = min(len(old), len(new)) if start is None else start
    while len(old) > start + 1 and len(new) > start + 1 and old[-2:] == new[-2:]:
        old, new = old[:-1], new[:-1]
    before, after = (" ".join(words[max(0, start - 1) :]) for words in (old, new))
    before, after = (
        text if len(text) <= width else f"{text[: width - 1]}…" for text in (before, after)
    )
    if before and after:
        return f'"{before}" → "{after}"'
    return f'added "{after}"' if after else f'removed "{before}"' if before else ""
