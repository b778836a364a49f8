"""Pins a decision to an artifact, and finds the artifact again after the project has moved on."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from reqlens.decisions import ledger
from reqlens.decisions.records import Action, Anchor, Verdict
from reqlens.index.catalog import Catalog, short_name
from reqlens.model import Artifact, Naming, Shape, SourceFile
from reqlens.sources import places
from reqlens.text.fingerprints import overlap, sketch

_RECORDED_TWINS = 8
_SAME_ARTIFACT = 0.7
"""The overlap of words from which a moved or renamed artifact is taken to be the old one."""
_SUBSTANTIAL_CHANGE = 0.5
_DISTINCTIVE_SKETCH = 8 * 6
"""Eight words. Less may well stand twice in a project by chance."""
_NUMBERED_NAMESAKE = re.compile(r"#\d+$")


def anchor_of(artifact: Artifact, catalog: Catalog) -> Anchor:
    twins = catalog.with_fingerprint(artifact.fingerprint, artifact.shape)
    return Anchor(
        id=artifact.id,
        name=artifact.name,
        path=artifact.path,
        kind=artifact.kind,
        shape=artifact.shape,
        fingerprint=artifact.fingerprint,
        sketch=sketch_of(artifact),
        twins=tuple(twin.id for twin in twins if twin.id != artifact.id)[:_RECORDED_TWINS],
        revision=artifact.revision,
    )


def locate(anchor: Anchor, catalog: Catalog) -> Artifact | None:
    """By name, else by unchanged content, else by a name or a file and most of its words."""
    named = _by_name(anchor, catalog)
    may_have_shifted = anchor.shape is Shape.ITEM or _NUMBERED_NAMESAKE.search(anchor.name)
    if named and (named.fingerprint == anchor.fingerprint or not may_have_shifted):
        return named
    moved = _by_content(anchor, catalog)
    # An insertion may have shifted the ids. A copy in an archive is not where the item went.
    is_only_a_copy = named and moved and (moved.inactive or moved.may_restate)
    return named if is_only_a_copy else moved or named or _by_resemblance(anchor, catalog)


def unchanged(anchor: Anchor, catalog: Catalog) -> Artifact | None:
    """Wherever it is now, and whatever it is called."""
    found = locate(anchor, catalog)
    return found if found and is_current(anchor, found) else None


def is_current(anchor: Anchor, artifact: Artifact) -> bool:
    return anchor.fingerprint == artifact.fingerprint and anchor.revision == artifact.revision


def has_changed_substantially(anchor: Anchor, artifact: Artifact) -> bool:
    if anchor.fingerprint == artifact.fingerprint:
        return False
    return overlap(anchor.sketch, sketch_of(artifact)) < _SUBSTANTIAL_CHANGE


def lookalikes(anchor: Anchor, catalog: Catalog) -> list[tuple[float, Artifact]]:
    """The artifacts in its old file or with its old name, the most similar first."""
    name = short_name(anchor.name, anchor.shape)
    nearby = {a.id: a for a in (*catalog.in_file(anchor.path), *catalog.by_name.get(name, ()))}
    alike = (a for a in nearby.values() if a.shape is anchor.shape)
    scored = [(overlap(anchor.sketch, sketch_of(artifact)), artifact) for artifact in alike]
    return sorted(scored, key=lambda pair: (-pair[0], pair[1].id))


def _by_name(anchor: Anchor, catalog: Catalog) -> Artifact | None:
    found = catalog.get(anchor.id)
    if found and found.shape is anchor.shape:
        # An id that was only a file name may now belong to an unrelated file elsewhere.
        is_stated = found.naming is not Naming.DERIVED
        if found.path == anchor.path or is_stated or not catalog.in_file(anchor.path):
            return found
    in_file = catalog.in_file(anchor.path)
    return next((a for a in in_file if a.name == anchor.name and a.shape is anchor.shape), None)


def _by_content(anchor: Anchor, catalog: Catalog) -> Artifact | None:
    same = catalog.with_fingerprint(anchor.fingerprint, anchor.shape)
    if anchor.twins:
        if len(anchor.twins) == _RECORDED_TWINS or not all(map(catalog.get, anchor.twins)):
            same = [a for a in same if a.name == anchor.name and _same_file_name(a, anchor)]
        same = [artifact for artifact in same if artifact.id not in anchor.twins]
    if len(same) > 1 or len(anchor.sketch) < _DISTINCTIVE_SKETCH:
        same = [a for a in same if a.path == anchor.path or a.name == anchor.name]
    return same[0] if len(same) == 1 else None


def _by_resemblance(anchor: Anchor, catalog: Catalog) -> Artifact | None:
    """Code only: an item with another id and other words is another item."""
    if anchor.shape is Shape.ITEM:
        return None
    alike = [a for share, a in lookalikes(anchor, catalog) if share >= _SAME_ARTIFACT]
    # Only a changed one is taken, since that makes the link stale and so has somebody look.
    return alike[0] if len(alike) == 1 and alike[0].fingerprint != anchor.fingerprint else None


def _same_file_name(artifact: Artifact, anchor: Anchor) -> bool:
    return places.file_name(artifact.path) == places.file_name(anchor.path)


def sketch_of(artifact: Artifact) -> str:
    return _sketch(artifact.title, artifact.text)


@lru_cache(maxsize=4096)
def _sketch(title: str, text: str) -> str:
    return sketch(f"{title} {text}")


def accepted_clauses(actions: Collection[Action], files: Iterable[SourceFile]) -> frozenset[str]:
    """The names of those with an accepted link. They are found as any end is, by name or text."""
    may_be = any("." in d.source.name for action in actions for d in action.decisions)
    decisions = (ruling.decision for ruling in ledger.standing(actions)) if may_be else ()
    ends = [d.source for d in decisions if d.verdict is Verdict.ACCEPTED and "." in d.source.name]
    names, texts = {end.name for end in ends}, {end.fingerprint for end in ends}
    parts = (part for file in files for part in file.clauses) if ends else ()
    return frozenset(p.name.casefold() for p in parts if p.name in names or p.fingerprint in texts)
