"""The JSON that every front end gives for the service's results."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from reqlens.decisions.records import Action
from reqlens.model import Artifact
from reqlens.trace import backward
from reqlens.trace.link import Link

if TYPE_CHECKING:
    from reqlens.report.data import Group, Report
    from reqlens.report.data import Row as ReportRow
    from reqlens.service.gate import Checked
    from reqlens.service.queries import Summary
    from reqlens.service.review import Overview, Passage, Question
    from reqlens.service.sheets import Row, Sheet
    from reqlens.service.tagging import Member
    from reqlens.tags.tagger import TagSuggestion
    from reqlens.trace.cases.matching import Match
    from reqlens.trace.coverage import Covered
    from reqlens.trace.fault import Fault
    from reqlens.trace.impact import Impact, Touched
    from reqlens.trace.placed import Placed
    from reqlens.trace.release import Release

type Json = dict[str, Any]


def artifact_json(artifact: Artifact) -> Json:
    known = {"status": artifact.status, "type": artifact.type, "inactive": artifact.inactive}
    return {
        "id": artifact.id,
        "kind": artifact.kind.value,
        "title": artifact.title,
        "path": artifact.path,
        "line": artifact.line + 1,
        "tags": [tag.name for tag in artifact.tags],
        "version": artifact.version,
    } | {name: value for name, value in known.items() if value}


def link_json(link: Link) -> Json:
    probability = None if link.probability is None else float(f"{link.probability:.4g}")
    found: Json = {
        "source": artifact_json(link.source),
        "target": artifact_json(link.target),
        "state": link.state.value,
        "probability": probability,
        "stale": link.stale,
    }
    if link.mention:
        found["mentioned"] = link.mention.location
    if link.proposal:
        names = "client", "linked", "reason", "time"
        found["proposal"] = {name: getattr(link.proposal, name) for name in names}
    if link.rulings or link.declarations:
        found["reviewed"] = bool(link.rulings)
        found["inactive"] = link.inactive or None
        found["roles"] = sorted(role.value for role in link.roles)
        found["reservation"] = link.reservation or None
        found["markers"] = [declaration.location for declaration in link.declarations]
        found["decisions"] = [
            {"verdict": r.decision.verdict.value, "author": r.action.author, "time": r.action.time}
            | {"proposed_by": r.decision.proposed_by or None}
            for r in link.rulings
        ]
    return found


def undone_json(action: Action) -> Json:
    return {"undone": list(map(str, action.decisions))}


def status_json(folders: Sequence[Summary]) -> Json:
    messages = [folder.message for folder in folders]
    return {
        "folders": len(folders),
        "artifacts": dict(sum((Counter(folder.artifacts) for folder in folders), Counter[str]())),
        "links": dict(sum((Counter(folder.links) for folder in folders), Counter[str]())),
        "stale": sum(folder.stale for folder in folders),
        "dangling": sum(folder.dangling for folder in folders),
        "missing": sum(folder.missing for folder in folders),
        "message": " ".join(messages) if all(messages) else "",
    }


def question_json(question: Question) -> Json:
    return {
        "link": link_json(question.link),
        "passages": list(map(_passage_json, question.passages)),
        "rendered": question.rendered,
        "words": question.words,
        "notes": question.notes,
        "diff": question.diff,
    }


def overview_json(overview: Overview) -> Json:
    return {
        "requirements": [_requirement_json(*row) for row in overview.requirements],
        "has_items": overview.has_items,
        "attention": list(map(link_json, overview.attention)),
        "dangling": [_dangling_json(*row) for row in overview.dangling],
        "queue": list(map(link_json, overview.queue)),
        "faults": list(map(_fault_json, overview.faults)),
    }


def sheet_json(sheet: Sheet) -> Json:
    return {
        "requirement": artifact_json(sheet.requirement) if sheet.requirement else None,
        "passage": _passage_json(sheet.passage),
        "rendered": sheet.rendered,
        "linked": list(map(link_json, sheet.linked)),
        "code": list(map(_row_json, sheet.code)),
        "test": list(map(_row_json, sheet.tests)),
        "found": list(map(_row_json, sheet.found)),
        "progress": {"covered": sheet.covered, "total": sheet.total},
    }


def _row_json(row: Row) -> Json:
    return link_json(row.link) | {
        "passage": _passage_json(row.passage),
        "first_match": row.first_match,
        "line": row.link.target.first_line + row.first_match + 1,
        "words": row.words,
        "inherited": row.inherited,
    }


def _passage_json(passage: Passage) -> list[list[object]]:
    return [list(piece) for piece in passage]


def _requirement_json(row: Covered, links: list[Link]) -> Json:
    item = row.requirement
    return artifact_json(item) | {
        "implemented": not row.implemented.is_missing,
        "tested": not row.tested.is_missing,
        "links": [
            artifact_json(link.partner(item)) | {"stale": link.stale, "by": link.provenance}
            for link in links
        ],
    }


def _dangling_json(placed: Placed, replacements: list[Artifact]) -> Json:
    decision = placed.ruling.decision
    return {
        "decision": placed.ruling.id,
        "source": decision.source.id,
        "target": decision.target.id if decision.target else "",
        "replacements": list(map(artifact_json, replacements)),
    }


def check_json(checked: Checked) -> Json:
    return {
        "faults": list(map(_fault_json, checked.failing)),
        "warnings": list(map(_fault_json, checked.warnings)),
        "excused": checked.excused,
        "notes": checked.notes,
    }


def _fault_json(fault: Fault) -> Json:
    place = {"path": fault.path, "line": fault.span.line + 1, "column": fault.span.start + 1}
    return {"rule": fault.rule, **place, "message": fault.message}


def report_json(report: Report) -> Json:
    def with_result(link: Link) -> Json:
        return link_json(link) | {"result": report.snapshot.outcome_of(link)}

    results = report.snapshot.results
    return {
        "commit": report.commit,
        "coverage": _group_json(report.whole),
        "levels": [
            {"level": group.level, "component": group.component or None} | _group_json(group)
            for group in report.groups
        ],
        "requirements": list(map(_report_row_json, report.rows)),
        "left_out": [artifact_json(item) | {"inactive": why} for item, why in report.left_out],
        "links": [with_result(link) for link in report.links if not link.inactive],
        "inactive_links": [with_result(link) for link in report.links if link.inactive],
        "backward": [
            artifact_json(unit.artifact)
            | {"traced": unit.traced, "to": [x.source.id for x in unit.links if x.is_trace]}
            for unit in report.units
        ],
        "folders": backward.shares(report.units),
        "results": results and [_case_json(*entry) for entry in results.matches],
        "since": report.release and _release_json(report.release),
        "external": [
            {"id": name, "cited_by": artifact_json(by), "location": location}
            for name, by, location in report.external
        ],
        "notes": report.notes,
        "suggestions": list(map(link_json, report.suggestions)),
    }


def _group_json(group: Group) -> Json:
    return {
        "requirements": len(group.rows),
        "implemented": group.implemented[0],
        "tested": group.tested[0],
        "need_code": group.implemented[1],
        "need_tests": group.tested[1],
    }


def _report_row_json(row: ReportRow) -> Json:
    rests_on = zip(("implemented_reservation", "tested_reservation"), row.reservations, strict=True)
    return (
        artifact_json(row.requirement)
        | _statuses_json(row)
        | {"level": row.level, "component": row.component, "attributes": row.attributes}
        | {name: reservation for name, reservation in rests_on if reservation}
    )


def _statuses_json(row: Covered | ReportRow) -> Json:
    return {"implemented": row.implemented, "tested": row.tested}


def _case_json(path: str, match: Match) -> Json:
    return {
        "case": match.case.label,
        "result": match.case.outcome,
        "message": match.case.message,
        "file": path,
        "test": match.test and match.test.id,
        "unmatched": match.why or None,
    }


def _release_json(release: Release) -> Json:
    changes = [
        artifact_json(x.requirement)
        | {"change": x.what, "remark": x.remark, "words": x.words}
        | {
            "before": x.before and _statuses_json(x.before),
            "after": x.after and _statuses_json(x.after),
        }
        for x in release.developments
    ]
    return {"revision": release.name, "commit": release.commit, "changes": changes}


def impact_json(impact: Impact, guesses: Sequence[Link]) -> Json:
    return {
        "base": impact.base,
        "changed": [artifact_json(c.artifact) | {"change": c.what} for c in impact.changes],
        "touched": list(map(_touched_json, impact.touched)),
        "tests": list(map(_touched_json, impact.tests)),
        "untraced": list(map(artifact_json, impact.untraced)),
        "guesses": list(map(link_json, guesses)),
    }


def _touched_json(touched: Touched) -> Json:
    return artifact_json(touched.artifact) | {"via": [a.id for a in touched.chain]}


def tagged_json(item: Artifact, suggestions: Sequence[TagSuggestion]) -> Json:
    return artifact_json(item) | {"suggestions": list(map(_tag_json, suggestions))}


def _tag_json(tag: TagSuggestion) -> Json:
    strength = tag.strength and round(tag.strength, 4)
    return {"tag": tag.name, "strength": strength, "words": tag.words, "new": tag.is_new}


def member_json(member: Member) -> Json:
    return artifact_json(member.item) | {"strength": member.strength, "tagged": member.is_tagged}
