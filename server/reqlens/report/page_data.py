"""What the page's script is given. `web/data.d.ts` has its types."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from reqlens import prose
from reqlens.index.cache import Cache
from reqlens.model import Artifact, Role, Shape
from reqlens.report import rendering, tables
from reqlens.report.data import Report, place
from reqlens.trace.link import Link
from reqlens.trace.release import Release

_WHOLE_UNIT = 60
_HEAD, _ABOVE_A_MARKER, _BELOW_A_MARKER = 12, 3, 15
"""Lines."""
_LONGEST_LINE = 300

type Json = dict[str, Any]


def of(report: Report) -> Json:
    snapshot = report.snapshot
    matches = snapshot.results.matches if snapshot.results else []
    links = *report.links, *report.suggestions
    shown = {end.id: end for link in links for end in (link.source, link.target)}
    shown |= {item.id: item for item in (row.requirement for row in report.rows)}
    shown |= {item.id: item for item, _ in report.left_out}
    lost = [(p, end) for p in snapshot.matrix.dangling if (end := p.source or p.target)]
    others = [
        *(unit.artifact for unit in report.units),
        *(match.test for _, match in matches if match.test),
        *(end for _, end in lost),
    ]
    artifacts = sorted(({a.id: a for a in others} | shown).values(), key=place)
    number = {artifact.id: at for at, artifact in enumerate(artifacts)}
    link_number = {link.pair: at for at, link in enumerate(report.links)}
    case_number = {id(match.case): at for at, (_, match) in enumerate(matches)}

    def cases_of(link: Link) -> list[int]:
        found = snapshot.results if snapshot.outcome_of(link) else None
        cases = found.cases_of(link.target, snapshot.matrix) if found else ()
        return [case_number[id(case)] for case in cases]

    excerpts = _Excerpts(report, [a for a in shown.values() if a.shape is Shape.ITEM])
    return {
        "artifacts": [_artifact(a) | (excerpts.of(a) if a.id in shown else {}) for a in artifacts],
        "requirements": [
            [
                number[row.requirement.id], row.implemented, row.tested, row.reservations,
                row.level, row.component, [row.attributes.get(n, "") for n in report.attributes],
            ]
            for row in report.rows
        ],
        "attributes": tables.attribute_headers(report),
        "levels": [
            [level.name, sorted(level.below), level.needs] for level in snapshot.contents.levels
        ],
        "links": [
            _link(link, report)
            | {"source": number[link.source.id], "target": number[link.target.id]}
            | {"cases": cases_of(link)}
            for link in report.links
        ],
        "dangling": [
            [number[end.id], placed.lost()[0].id, placed.ruling.signature] for placed, end in lost
        ],
        "units": [
            [number[u.artifact.id], u.traced, [link_number[link.pair] for link in u.links]]
            for u in report.units
        ],
        "cases": [
            [x.case.label, x.case.outcome, x.test and number[x.test.id], x.why, x.case.message, at]
            for at, x in matches
        ],
        "release": report.release and _release(report.release),
        "suggestions": [
            [number[x.source.id], number[x.target.id], prose.percent(x.probability)]
            for x in report.suggestions
        ],
        "leftOut": [[number[item.id], why] for item, why in report.left_out],
        "external": tables.external(report).rows,
        "faults": tables.faults(report).rows,
        "excused": report.excused,
        "meaningOfTested": report.meaning_of_tested,
        "notes": report.notes,
    }  # fmt: skip


def _artifact(artifact: Artifact) -> Json:
    found = {"id": artifact.id, "kind": artifact.kind, "path": artifact.path}
    optional = {
        "label": artifact.label * (artifact.label != artifact.id),
        "title": artifact.title * (artifact.title != artifact.name),
    }
    return found | {"line": artifact.line + 1} | {k: v for k, v in optional.items() if v}


def _link(link: Link, report: Report) -> Json:
    return {
        "role": min(link.roles, key=list(Role).index),
        "state": link.condition,
        "isEvidence": link.is_trace,
        "isReviewed": bool(link.rulings),
        "record": link.provenance,
        "reservation": link.reservation,
        "result": report.snapshot.outcome_of(link),
        "changes": [[d.summary, d.lines] for d in link.differences],
    }


def _release(release: Release) -> Json:
    changes = [
        {
            "id": x.requirement.id, "what": x.what, "remark": x.remark, "words": x.words,
            "before": x.before and [x.before.implemented, x.before.tested],
            "after": x.after and [x.after.implemented, x.after.tested],
        }
        for x in release.developments
    ]  # fmt: skip
    return {"name": release.name, "commit": release.commit, "changes": changes}


class _Excerpts:
    def __init__(self, report: Report, items: Sequence[Artifact]) -> None:
        self._snapshot = report.snapshot
        self._trees = rendering.trees(items, Cache(report.snapshot.contents.root))
        self._file: tuple[str, list[str]] = "", []

    def of(self, artifact: Artifact) -> Json:
        """Is quickest if the units of one file are asked for together."""
        if artifact.shape is Shape.ITEM:
            revision = artifact.revision and f"~{artifact.revision}"
            return {"text": self._trees[artifact.id], "written": artifact.name + revision}
        if self._file[0] != artifact.path:
            whole = self._snapshot.catalog.in_file(artifact.path)[0]
            self._file = artifact.path, whole.text.split("\n")
        declarations = (d for x in self._snapshot.matrix.of(artifact) for d in x.declarations)
        markers = {d.citation.span.line for d in declarations if d.path == artifact.path}
        lines = self._file[1]
        numbers = (n for n in sorted(set(_shown_lines(artifact, markers))) if n < len(lines))
        code = [[n + 1, prose.printable(lines[n][:_LONGEST_LINE])] for n in numbers]
        return {"code": code, "markers": [line + 1 for line in sorted(markers)]}


def _shown_lines(unit: Artifact, markers: Iterable[int]) -> Iterator[int]:
    """A short unit whole; of a long one, its head and the lines around each marker."""
    is_short = unit.last_line - unit.first_line < _WHOLE_UNIT
    yield from range(unit.first_line, unit.last_line + 1 if is_short else unit.first_line + _HEAD)
    for line in markers:
        start = max(min(line, unit.first_line), line - _ABOVE_A_MARKER)
        yield from range(start, max(line, min(line + _BELOW_A_MARKER, unit.last_line)) + 1)
