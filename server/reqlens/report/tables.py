"""The report as tables, for the terminal, the workbook and CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reqlens import prose
from reqlens.report.data import Report, percentage, place
from reqlens.sources.formats.spreadsheets import REPORT_MARK
from reqlens.trace import backward, wording
from reqlens.trace.coverage import Covered, Status
from reqlens.trace.link import Link

type Cells = Sequence[str | int]

WHOLE_LEVEL = "(all)"
MATRIX_HEADER = (
    "source", "source title", "source location", "implemented", "tested", "target", "target kind",
    "target title", "target location", "role", "state", "stale", "evidence", "commit", "result",
    "level", "component",
)  # fmt: skip
_COVERAGE_HEADER = "requirement", "title", "location", "implemented", "tested", "level", "component"


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Cells]


def summary(report: Report) -> Table:
    rows: list[Cells] = [["project", report.project], ["commit", report.commit]]
    rows += [["requirements", len(report.rows)]]
    rows += [[name, _share(*counts)] for name, counts in report.tallies().items()]
    rows += [["stale links", sum(link.stale for link in report.links)]]
    rows += [["faults", len(report.faults)], ["faults excused by the baseline", report.excused]]
    rows += [["note", note] for note in (report.meaning_of_tested, *report.notes)]
    return Table("Summary", [REPORT_MARK, ""], rows)


def levels(report: Report) -> Table:
    rows: list[Cells] = []
    for group in report.groups:
        counts = Counter(row.tested for row in group.rows)
        remarks = (
            f"{counts[s]} {s}"
            for s in Status
            if counts[s] and not s.is_covered and s is not Status.NO
        )
        shares = _share(*group.implemented), _share(*group.tested)
        rows.append(
            [
                group.level,
                group.component or WHOLE_LEVEL,
                len(group.rows),
                *shares,
                ", ".join(remarks),
            ]
        )
    header = "level", "component", "items", "implemented", "tested", "other test statuses"
    return Table("Levels", header, rows)


def attribute_headers(report: Report) -> list[str]:
    """An item's own `Tested: yes` must not pass for the column of that name."""
    taken = {*MATRIX_HEADER, *_COVERAGE_HEADER, "text"}
    return [f"{name} (as stated)" if name in taken else name for name in report.attributes]


def coverage(report: Report) -> Table:
    rows = [
        [
            item.id, item.title, item.location, *row.statuses, row.level, row.component,
            *(row.attributes.get(name, "") for name in report.attributes), item.text,
        ]
        for row, item in ((row, row.requirement) for row in report.rows)
    ]  # fmt: skip
    return Table("Coverage", [*_COVERAGE_HEADER, *attribute_headers(report), "text"], rows)


def matrix(report: Report) -> Table:
    header = [*MATRIX_HEADER, *attribute_headers(report)]
    rows = [[*row, *[""] * (len(header) - len(row))] for row in _matrix_rows(report)]
    return Table("Forward", header, rows)


def _matrix_rows(report: Report) -> Iterator[list[str]]:
    """One for each link, for each requirement that has none, and for each external citation."""
    by_source: dict[str, list[Link]] = {row.requirement.id: [] for row in report.rows}
    for link in report.links:
        by_source.setdefault(link.source.id, []).append(link)
    rows = {row.requirement.id: row for row in report.rows}
    for id_, links in by_source.items():
        row = rows.get(id_)
        source = row.requirement if row else links[0].source
        statuses = [row.implemented.value, row.tested.value] if row else ["", ""]
        start = [source.id, source.title, source.location, *statuses]
        end = [row.level, row.component] if row else []
        end += [row.attributes.get(name, "") for name in report.attributes] if row else []
        for link in links:
            target = link.target
            about = [target.id, target.kind.value, target.title, target.location, *_standing(link)]
            yield [*start, *about, report.commit, report.snapshot.outcome_of(link) or "", *end]
        if not links:
            yield [*start, *[""] * 8, report.commit, "", *end]
    for name, by, location in report.external:
        cited = [by.id, by.kind.value, by.title, by.location, "", "external", ""]
        yield [name, "", "", "", "", *cited, f"declared at {location}", report.commit]


def backward_links(report: Report) -> Table:
    """One row for each link, and for each function or test that has none of its own."""
    traced = {unit.artifact.id: unit.traced.value for unit in report.units}
    ends = [(link.target, link) for link in report.links]
    linked = {end.id for end, _ in ends}
    bare = [
        (u.artifact, u.links[0] if u.links else None)
        for u in report.units
        if u.artifact.id not in linked
    ]
    rows = [
        [end.id, end.kind.value, end.location, traced.get(end.id, "")]
        + ([link.source.id, link.source.title, *_standing(link)] if link else [""] * 6)
        for end, link in sorted([*ends, *bare], key=lambda entry: place(entry[0]))
    ]
    header = "artifact", "kind", "location", "traced", "traces to", "title", "role", "state"
    return Table("Backward", [*header, "stale", "evidence"], rows)


def folders(report: Report) -> Table:
    rows: list[Cells] = [
        [x.folder, x.kind.value, _share(x.traced, x.total), x.total - x.traced]
        for x in backward.shares(report.units)
    ]
    return Table("Folders", ["folder", "kind", "traced", "untraced"], rows)


def results(report: Report, *, only_unmatched: bool = False) -> Table:
    found = report.snapshot.results
    rows = [
        [
            x.case.label,
            x.case.outcome.value,
            x.test.id if x.test else f"none: {x.why}",
            x.case.message,
            path,
        ]
        for path, x in (found.matches if found else ())
        if not (only_unmatched and x.test)
    ]
    title = "Test cases that matched nothing" if only_unmatched else "Test results"
    return Table(title, ["case", "result", "test", "message", "file"], rows)


def changes(report: Report) -> Table:
    def both(before: Covered | None, after: Covered | None, name: str) -> str:
        return " → ".join(dict.fromkeys(getattr(x, name) if x else "–" for x in (before, after)))

    rows = [
        [
            x.requirement.id, x.what, both(x.before, x.after, "implemented"),
            both(x.before, x.after, "tested"), x.remark, wording.marked(x.words),
        ]
        for x in (report.release.developments if report.release else ())
    ]  # fmt: skip
    header = "requirement", "change", "implemented", "has a test", "remark", "words"
    return Table("Changes", header, rows)


def faults(report: Report) -> Table:
    rows = [
        [weight, fault.rule, f"{fault.path}:{fault.span.line + 1}", fault.message]
        for weight, some in (("fault", report.faults), ("warning", report.warnings))
        for fault in some
    ]
    return Table("Faults", ["weight", "rule", "location", "message"], rows)


def left_out(report: Report) -> Table:
    rows = [[item.id, item.location, why] for item, why in report.left_out]
    return Table("Left out", ["item", "location", "why it needs no coverage"], rows)


def external(report: Report) -> Table:
    rows = [[name, by.id, location] for name, by, location in report.external]
    return Table("External ids", ["id", "cited by", "location"], rows)


def suggestions(report: Report) -> Table:
    rows = [[x.source.id, x.target.id, prose.percent(x.probability)] for x in report.suggestions]
    return Table(
        "Suggestions (not evidence)", ["requirement", "likely partner", "likelihood"], rows
    )


def _standing(link: Link) -> list[str]:
    state = "inactive" if link.inactive else link.state.value
    return [", ".join(sorted(link.roles)), state, "yes" if link.stale else "no", link.provenance]


def _share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({percentage(count, total)}%)" if total else "–"
