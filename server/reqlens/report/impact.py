"""The impact of a change, as tables."""

from collections.abc import Iterable, Sequence

from reqlens import prose
from reqlens.model import SPECIFYING, Kind
from reqlens.report.tables import Table
from reqlens.trace.impact import Impact, Touched
from reqlens.trace.link import Link


def impact_tables(found: Impact, guesses: Sequence[Link]) -> list[Table]:
    def touched(*kinds: Kind) -> Iterable[Touched]:
        return (each for each in found.touched if each.artifact.kind in kinds)

    changed = [(c.artifact.caption, c.what, c.artifact.location) for c in found.changes]
    untraced = [(unit.caption, unit.location) for unit in found.untraced]
    likely = [(x.target.label, x.source.caption, prose.percent(x.probability)) for x in guesses]
    tables = (
        Table("Changed", ("Artifact", "Change", "Location"), changed),
        _reached("Requirements touched", touched(*SPECIFYING)),
        _reached("Tests to run", found.tests),
        _reached("Code to look at", touched(Kind.CODE)),
        _reached("Work items touched", touched(Kind.WORK_ITEM)),
        Table("Changed, and traced to nothing", ("Artifact", "Location"), untraced),
        Table("Guesses, not evidence", ("Artifact", "Probably serves", "Likelihood"), likely),
    )
    return [table for table in tables if table.rows]


def _reached(title: str, some: Iterable[Touched]) -> Table:
    rows = [
        (
            t.artifact.caption,
            " → ".join(a.label for a in t.chain) or "its own change",
            t.artifact.location,
        )
        for t in some
    ]
    return Table(title, ("Artifact", "Through", "Location"), rows)
