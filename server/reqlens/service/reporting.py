"""Gathers what a report needs: the gate's verdict, the gaps, and any comparison with a commit."""

from collections.abc import Sequence

from reqlens import prose
from reqlens.report.data import Report
from reqlens.service import discovery, gate
from reqlens.trace import release
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot


def report(snapshot: Snapshot, suggestions: Sequence[Link] = (), since: str = "") -> Report:
    checked = gate.check(snapshot)
    count = prose.counted(len(snapshot.proposed), "proposal")
    waiting = f"Not counted, since nobody has confirmed them: {count} from coding agents."
    return Report(
        snapshot,
        checked.failing,
        checked.warnings,
        checked.excused,
        [*discovery.gaps(snapshot), *[waiting] * bool(snapshot.proposed)],
        suggestions,
        release.since(snapshot, since) if since else None,
    )
