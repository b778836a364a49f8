"""Everything that is wrong with the trace. `reqlens check` and the editor show the same list."""

from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.config import FILE_NAME
from reqlens.model import Artifact, Severity, SourceFile, Span, Syntax, line_span
from reqlens.trace import staleness
from reqlens.trace.coverage import coverage, percent
from reqlens.trace.declared import Unresolved
from reqlens.trace.link import Link, State
from reqlens.trace.matrix import Placed
from reqlens.trace.snapshot import Snapshot

RULES = {
    "stale": "An end of the link has changed since the link was reviewed.",
    "disputed": "Two decisions disagree and neither replaces the other.",
    "dangling": "An accepted link leads to an artifact that has gone.",
    "duplicate-id": "Two items have one id.",
    "broken-marker": "A marker or link field names no item, or several.",
    "incomplete-marker": "A marker is not written out in full.",
    "unreadable": "A file could not be read, so items, links or decisions may be missing.",
    "malformed": "A file has a flaw, but was read.",
    "not-implemented": "A requirement has no current link to code.",
    "not-tested": "A requirement has no current link to a test.",
}
_MEANINGS_SHOWN = 3


@dataclass(frozen=True)
class Fault:
    rule: str
    message: str
    path: str
    span: Span
    subject: str
    """What it is about, without line numbers, so that a baseline can recognise it."""
    severity: Severity = Severity.ERROR
    cause: Link | Placed | Unresolved | None = None


def faults(snapshot: Snapshot) -> list[Fault]:
    """In the order of paths and lines."""
    found = [*_in_settings(snapshot), *_in_links(snapshot), *_in_names(snapshot)]
    for resolution in snapshot.contents.declared.by_path.values():
        found += in_file(snapshot, resolution.file, resolution.unresolved)
    found += _in_coverage(snapshot)
    return sorted(found, key=lambda f: (f.path, f.span.line, f.span.start, f.rule, f.message))


def in_file(snapshot: Snapshot, file: SourceFile, unresolved: list[Unresolved]) -> list[Fault]:
    """The faults that one file's own text causes."""
    read = [
        Fault(p.code, p.message, file.path, p.span, f"{file.path} {p.message}", p.severity)
        for p in file.problems
    ]
    return read + [
        Fault(
            "broken-marker",
            _why_unresolved(snapshot, found),
            file.path,
            found.citation.span,
            f"{file.path} {found.citation.name}",
            cause=found,
        )
        for found in unresolved
    ]


def _why_unresolved(snapshot: Snapshot, found: Unresolved) -> str:
    names, citation = snapshot.catalog.names, found.citation
    name, feature = citation.name, citation.within or found.owner.scope
    if found.namesakes:
        meanings = [item.id for item in found.namesakes[:_MEANINGS_SHOWN]]
        meanings += [f"{len(rest)} more"] if (rest := found.namesakes[_MEANINGS_SHOWN:]) else []
        advice = " Write `Feature: NAME` above it." if name[0].isdigit() and not feature else ""
        return f"{name} could mean {' or '.join(meanings)}.{advice}"
    if citation.syntax is Syntax.PATH:
        return f"There is no file {name}."
    if feature and (name[0].isdigit() or names.called(name)):
        return f"No item is called {name} in {feature}."
    if similar := names.similar(citation, found.owner):
        return f"No item is called {name}. Did you mean {similar[0].name}?"
    return f"No item is called {name}. If it is kept elsewhere, list its prefix under `external`."


def _in_settings(snapshot: Snapshot) -> Iterator[Fault]:
    if error := snapshot.contents.config_error:
        yield Fault("unreadable", error.cause, FILE_NAME, line_span(error.line), error.cause)
    for path, cause in snapshot.damaged_decisions.items():
        yield Fault("unreadable", f"This decision was left out: {cause}.", path, line_span(0), path)


def _in_names(snapshot: Snapshot) -> Iterator[Fault]:
    for namesakes in snapshot.catalog.names.duplicates:
        for item in namesakes:
            other = namesakes[1] if item is namesakes[0] else namesakes[0]
            message = f"{item.name} is also defined at {other.location}."
            yield Fault("duplicate-id", message, item.path, item.span, f"{item.path} {item.name}")


def _in_links(snapshot: Snapshot) -> Iterator[Fault]:
    for link in snapshot.matrix:
        if link.stale:
            yield _stale(snapshot, link)
        elif link.state is State.DISPUTED:
            sides = [ruling.signature for ruling in link.rulings]
            sides += [f"declared at {found.location}" for found in link.declarations[:1]]
            message = f"{_named(link)} is disputed: {'; '.join(sides)}."
            yield _at(link.target, "disputed", message, " ".join(link.pair), link)
    for placed in snapshot.matrix.dangling:
        yield _dangling(placed)


def _stale(snapshot: Snapshot, link: Link) -> Fault:
    changes = staleness.changes(link, snapshot.matrix)
    details = (
        f"{c.summary}: {short}" if (short := staleness.in_short(c.lines)) else c.summary
        for c in changes
    )
    message = f"{_named(link)} is stale. {'. '.join(details)}."
    ends = link.source, link.target
    subject = " ".join(f"{end.id}@{end.fingerprint}{end.revision}" for end in ends)
    if link.rulings:
        return _at(changes[0].artifact, "stale", message, subject, link)
    marker = next(found for found in link.declarations if found.is_outdated)
    return Fault("stale", message, marker.owner.path, marker.citation.span, subject, cause=link)


def _dangling(placed: Placed) -> Fault:
    source, target = placed.ruling.decision.source, placed.ruling.decision.target
    assert target
    gone = placed.lost()[0]
    message = (
        f"The link {source.id} → {target.id}, {placed.ruling.signature}, "
        f"has lost its end {gone.id}."
    )
    left, subject = placed.source or placed.target, f"{source.id} {target.id}"
    if left:
        return _at(left, "dangling", message, subject, placed)
    return Fault("dangling", message, gone.path, line_span(0), subject, cause=placed)


def _in_coverage(snapshot: Snapshot) -> Iterator[Fault]:
    rules = snapshot.config.check
    rows = coverage(snapshot) if rules.implemented or rules.tested else []
    for what, wanted, statuses in (
        ("implemented", rules.implemented, [row.implemented for row in rows]),
        ("tested", rules.tested, [row.tested for row in rows]),
    ):
        share = percent(statuses)
        for row, status in zip(rows, statuses, strict=True) if share < wanted else ():
            if not status.is_covered:
                item = row.requirement
                message = f"{item.label} is not {what}. {int(share)}% are; {wanted:g}% must be."
                yield _at(item, f"not-{what}", message, item.id)


def _named(link: Link) -> str:
    return f"The link {link.source.label} → {link.target.label}"


def _at(
    artifact: Artifact, rule: str, message: str, subject: str, cause: Link | Placed | None = None
) -> Fault:
    return Fault(rule, message, artifact.path, artifact.span, subject, cause=cause)
