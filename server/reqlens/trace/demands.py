"""The faults against what a project demands: coverage, what each level needs, passing tests."""

from collections.abc import Iterator

from reqlens import prose
from reqlens.config import CODE, FILE_NAME, PASSING_TEST, TEST
from reqlens.model import Artifact, Kind, Severity, line_span
from reqlens.sources.junit import Outcome
from reqlens.trace import backward, needs
from reqlens.trace.coverage import Covered, Status, coverage, tally
from reqlens.trace.fault import Fault, fault_at
from reqlens.trace.snapshot import Snapshot

_NAMED = 5


def unmet(snapshot: Snapshot) -> Iterator[Fault]:
    config = snapshot.config
    is_wanted = config.check.implemented or config.check.tested or config.levels
    rows = coverage(snapshot) if is_wanted else []
    yield from _in_needs(snapshot)
    yield from _in_levels(snapshot, rows)
    yield from _in_coverage(snapshot, rows)
    yield from _in_code(snapshot)
    yield from doubts_about_results(snapshot)
    yield from _failures(snapshot)


def _in_needs(snapshot: Snapshot) -> Iterator[Fault]:
    for item in (item for item in snapshot.catalog.names.specification if item.needs):
        is_wanted = not snapshot.contents.declared.why_inactive(item)
        for type_ in needs.unmet(item, snapshot.matrix) if is_wanted else ():
            message = f"{item.label} needs {type_}, and none covers it.{_excuses(snapshot, item)}"
            yield fault_at(item, "unmet-need", message, f"{item.id} {type_}")
    for owner, code_id in snapshot.catalog.code.code_ids.values():
        for type_ in needs.unmet_in_code(code_id, snapshot.contents.declared):
            message = f"{code_id.name} needs {type_}, and none covers it."
            yield Fault("unmet-need", message, owner.path, code_id.span, f"{code_id.name} {type_}")


def _in_levels(snapshot: Snapshot, rows: list[Covered]) -> Iterator[Fault]:
    for level in snapshot.config.levels:
        if level.needs and level.name not in snapshot.contents.levels.by_name:
            yield _in_settings("unmet-need", f"No item is on the level {level.name}.")
        elif PASSING_TEST in (level.needs or ()) and not snapshot.results:
            message = f"The level {level.name} needs passing tests, and no results were named."
            yield _in_settings("unmet-need", message)
    for row in rows:
        item = row.requirement
        statuses = {CODE: row.implemented, TEST: row.tested, PASSING_TEST: row.tested}
        lacking = [(need, "none refines it") for need in needs.unmet_levels(item, snapshot)] or [
            (need, "has none" if status is Status.NO else f"its coverage is: {status}")
            for need in needs.of_its_level(item, snapshot) or ()
            if (status := statuses.get(need)) and status.is_missing
        ]
        for need, why in lacking:
            message = f"{item.label} needs {need}, and {why}.{_excuses(snapshot, item)}"
            yield fault_at(item, "unmet-need", message, f"{item.id} {need}")


def _in_coverage(snapshot: Snapshot, rows: list[Covered]) -> Iterator[Fault]:
    rules = snapshot.config.check
    for what, wanted, statuses in (
        ("implemented", rules.implemented, [row.implemented for row in rows]),
        ("tested", rules.tested, [row.tested for row in rows]),
    ):
        if wanted and not rows:
            message = f"{wanted:g}% of the requirements must be {what}, but none was found."
            yield Fault(f"not-{what}", message, FILE_NAME, line_span(0), "no requirement")
        shortfall = _shortfall(*tally(statuses), wanted)
        for row, status in zip(rows, statuses, strict=True) if shortfall else ():
            if status.is_missing:
                item, why = row.requirement, f" ({status})" * (status is not Status.NO)
                message = f"{item.label} is not {what}{why}. {shortfall}{_excuses(snapshot, item)}"
                yield fault_at(item, f"not-{what}", message, item.id)


def _in_code(snapshot: Snapshot) -> Iterator[Fault]:
    rules = snapshot.config.check
    units = backward.units(snapshot) if rules.traced_code or rules.traced_tests else []
    for kind, wanted in ((Kind.CODE, rules.traced_code), (Kind.TEST, rules.traced_tests)):
        traced, total = backward.tally(units, kind)
        if wanted and not total:
            yield _in_settings("untraced", f"{wanted:g}% must be traced, but no {kind} was found.")
        shortfall = _shortfall(traced, total, wanted)
        for unit in units if shortfall else ():
            if (own := unit.artifact).kind is kind and not unit.traced.is_traced:
                message = f"{own.label} is not traced to a requirement. {shortfall}"
                yield fault_at(own, "untraced", message, own.id)


def doubts_about_results(snapshot: Snapshot) -> Iterator[Fault]:
    if not (results := snapshot.results):
        return
    for file in (file for file in results.files if file.flaw):
        message = f"The test results in {file.path} cannot be read: {file.flaw}."
        yield Fault("unreadable", message, file.path, line_span(0), file.path)
    if not results.files:
        message = "No JUnit file was found, so no test counts as run."
        yield _in_settings("results", message, Severity.WARNING)
    if newer := results.newer_files:
        others = f" and {prose.counted(len(newer) - 1, 'other file')}" * (len(newer) > 1)
        message = f"The test results are older than {newer[0]}{others}. Run the tests again."
        yield Fault("results", message, newer[0], line_span(0), "", Severity.WARNING)


def _failures(snapshot: Snapshot) -> Iterator[Fault]:
    """Every one counts: one that matched nothing may yet be that of a linked test."""
    for path, match in snapshot.results.matches if snapshot.results else ():
        case, test = match.case, match.test
        if case.outcome is Outcome.FAILED:
            message = f"{case.label} failed{f': {case.message}' * bool(case.message)}"
            message = message.rstrip(".") + "." + (_verified_by(test, snapshot) if test else "")
            place = (test.path, test.span) if test else (path, line_span(0))
            yield Fault("test-failed", message, *place, case.label)


def _verified_by(test: Artifact, snapshot: Snapshot) -> str:
    links = backward.unit_of(test, snapshot, snapshot.catalog.in_file(test.path)).links
    names = list(dict.fromkeys(link.source.label for link in links if link.is_linked))
    listed = ", ".join(names[:_NAMED] + ["…"] * (len(names) > _NAMED))
    return f" It verifies {listed}." if names else ""


def _shortfall(covered: int, total: int, wanted: float) -> str:
    is_short = 100 * covered < wanted * total
    return f"{100 * covered // total}% are; {wanted:g}% must be." if is_short else ""


def _excuses(snapshot: Snapshot, item: Artifact) -> str:
    inactive = [link for link in snapshot.matrix.of(item) if link.inactive]
    return "".join(f" One link is no evidence ({link.inactive})." for link in inactive[:1])


def _in_settings(rule: str, message: str, severity: Severity = Severity.ERROR) -> Fault:
    return Fault(rule, message, FILE_NAME, line_span(0), message, severity)
