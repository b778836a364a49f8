"""Whether a link is stale, and why."""

from collections.abc import Iterator, Sequence

from reqlens.decisions import anchors
from reqlens.model import SPECIFYING, Artifact, Role, Syntax
from reqlens.trace import wording
from reqlens.trace.contents import Contents
from reqlens.trace.history import History, Version
from reqlens.trace.link import Difference, Link
from reqlens.trace.placed import Placed


class Judge:
    def __init__(self, contents: Contents, history: History) -> None:
        self._contents, self._history = contents, history

    def differences(
        self, link: Link, reviews: Sequence[Placed], inherited: Sequence[Placed]
    ) -> tuple[Difference, ...]:
        """`inherited` are reviews of a link that this one seems to have taken the place of."""
        found = [
            Difference(
                d.cited,
                f"{d.cited.label} is at revision {d.cited.revision}, "
                f"but the marker cites revision {d.citation.revision}",
                marker=d,
            )
            for d in link.declarations
            if d.is_outdated
        ][:1]
        if not reviews:
            found += self._unreviewed(link, inherited)
        elif not any(review.is_current for review in reviews):
            found += self._since(reviews[-1])
        return tuple(found)

    def rests_on_git(self, link: Link) -> bool:
        """Only git can tell whether it is stale."""
        is_traced = link.source.kind in SPECIFYING or not self._contents.catalog.names.specification
        is_written = any(d.citation.syntax is not Syntax.NESTING for d in link.declarations)
        return is_written and not link.rulings and is_traced and link.roles != {Role.RELATES}

    def _since(self, review: Placed) -> Iterator[Difference]:
        for anchor, artifact in review.ends():
            if not anchors.is_current(anchor, artifact):
                old = self._history.as_decided(anchor, review.ruling.action, self._contents)
                summary = (
                    f"{artifact.label} has changed since the link was {review.ruling.signature}"
                )
                lack = "" if old else " (git does not have the earlier text)"
                yield Difference(artifact, summary + lack, self._lines(old, artifact))

    def _unreviewed(self, link: Link, inherited: Sequence[Placed]) -> Iterator[Difference]:
        marker, item = link.declarations[0], link.source
        for review in inherited[-1:]:
            source, target = review.ruling.decision.source, review.ruling.decision.target
            ends = f"{source.name} → {target.name if target else ''}"
            summary = f"It takes the place of the link {ends}, {review.ruling.signature}"
            yield Difference(link.target, summary, marker=marker)
        if stamped := next((d for d in link.declarations if d.has_old_stamp), None):
            summary = f"{stamped.cited.label} has changed since Doorstop stamped the link"
            yield Difference(stamped.cited, summary, marker=stamped)
        elif self.rests_on_git(link):
            old = self._history.before_the_branch(item, self._contents)
            if old and old[0].fingerprint != item.fingerprint and not _was_updated(link, old[0]):
                since = f"since commit {self._history.position.base[:7]}"
                summary = f"{item.label} has changed {since}, and nobody has reviewed the link"
                yield Difference(item, summary, self._lines(old, item), marker)

    def _lines(self, old: Version | None, artifact: Artifact) -> tuple[str, ...]:
        file = self._contents.catalog.files[artifact.path]
        return wording.changed_lines(old, (artifact, file)) if old else ()


def _was_updated(link: Link, old: Artifact) -> bool:
    """A marker that cites the new revision or stamp is somebody's confirmation."""
    now = link.source
    return all(
        (now.revision != old.revision and d.citation.revision == now.revision != "")
        or (now.stamp != old.stamp and d.citation.stamp == now.stamp != "")
        for d in link.declarations
    )
