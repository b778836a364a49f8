"""Passes a review that has lost its marker on to the marker that took its place.

Otherwise renaming and editing a function would turn its stale link into a current one that nobody
has reviewed, and so would deleting it from under its marker.
"""

from collections.abc import Iterable, Iterator, Sequence

from reqlens.decisions import anchors
from reqlens.decisions.records import Anchor
from reqlens.trace.contents import Contents
from reqlens.trace.history import History
from reqlens.trace.link import Link
from reqlens.trace.placed import Placed


def heirs(
    orphans: Sequence[Placed], unreviewed: Iterable[Link], contents: Contents, history: History
) -> Iterator[tuple[Placed, Link]]:
    near: dict[str, list[Link]] = {}
    for link in unreviewed:
        for key in {link.source.id, link.target.id, link.target.path}:
            near.setdefault(key, []).append(link)
    for orphan in orphans:
        for link in _candidates(orphan, near):
            if not _stood_beside_it(orphan, link, contents, history):
                yield orphan, link


def _candidates(orphan: Placed, near: dict[str, list[Link]]) -> list[Link]:
    old_source, old_target = orphan.ruling.decision.source, orphan.ruling.decision.target
    source, target = orphan.source, orphan.target
    if not old_target:
        return []
    if not source or source.id != old_source.id:  # the item has gone, or has another id
        links = near.get(target.id if target else old_target.path, [])
        found = [
            link
            for link in links
            if link.source.kind is old_source.kind and link.source is not source
        ]
        if found or not source:
            return [link for link in found if link.source.path == old_source.path] or found
    links = [
        x
        for x in near.get(source.id, [])
        if x.source is source and x.target.kind is old_target.kind
    ]
    in_its_file = [link for link in links if link.target.path == (target or old_target).path]
    is_harmless = target and anchors.is_current(old_source, source)
    return in_its_file or ([] if is_harmless else links)


def _stood_beside_it(orphan: Placed, link: Link, contents: Contents, history: History) -> bool:
    """Whether git shows that the marker was there already, unreviewed, at the review."""
    decision, commit = orphan.ruling.decision, history.commit_of(orphan.ruling.action)
    ends: list[Anchor] = [end for end in (decision.source, decision.target) if end]
    versions = (history.version_at(commit, end, contents) for end in ends)
    if not all(
        v and v[0].fingerprint == end.fingerprint for v, end in zip(versions, ends, strict=True)
    ):
        return False
    marker = link.declarations[0]
    file = history.file_at(commit, marker.path, contents)
    if not file or (link.source.name, link.target.name) == tuple(end.name for end in ends):
        return False
    now = contents.catalog.files[marker.path].artifacts[marker.citation.owner]
    return any(
        c.name == marker.citation.name and file.artifacts[c.owner].name == now.name
        for c in file.citations
    )
