"""Gathers what a report needs: the gate's verdict, the gaps, and any comparison with a commit."""

from collections.abc import Iterator, Sequence

from reqlens import prose
from reqlens.report.data import Report
from reqlens.service import discovery, gate
from reqlens.trace import release
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot


def report(snapshot: Snapshot, suggestions: Sequence[Link] = (), since: str = "") -> Report:
    checked = gate.check(snapshot)
    return Report(
        snapshot,
        checked.failing,
        checked.warnings,
        checked.excused,
        [*discovery.gaps(snapshot), *_not_counted(snapshot)],
        suggestions,
        release.since(snapshot, since) if since else None,
    )


def _not_counted(snapshot: Snapshot) -> Iterator[str]:
    if snapshot.proposed:
        count = prose.counted(len(snapshot.proposed), "proposal")
        yield f"Not counted, since nobody has confirmed them: {count} from coding agents."
    if parts := snapshot.catalog.documents.latent_clauses:
        count = prose.counted(len(parts), "numbered part")
        yield (
            f"Not counted on their own, since no part of their items is cited: {count}, such as "
            f"{next(iter(parts))}."
        )
