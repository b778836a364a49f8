"""Everything that is wrong with the trace. `reqlens check` and the editor show the same list."""

from collections.abc import Iterator

from reqlens.config import FILE_NAME
from reqlens.model import Severity, line_span
from reqlens.trace import demands, omissions, wording
from reqlens.trace.fault import Fault, fault_at
from reqlens.trace.link import Link, State
from reqlens.trace.placed import Placed
from reqlens.trace.snapshot import Snapshot


def faults(snapshot: Snapshot) -> list[Fault]:
    """In the order of paths and lines."""
    found = [*_in_settings(snapshot), *_in_links(snapshot), *_in_names(snapshot)]
    found += [*demands.unmet(snapshot), *omissions.in_workspace(snapshot)]
    return sorted(found, key=lambda f: (f.path, f.span.line, f.span.start, f.rule, f.message))


def _in_settings(snapshot: Snapshot) -> Iterator[Fault]:
    if error := snapshot.contents.config_error:
        yield Fault("unreadable", error.cause, FILE_NAME, line_span(error.line), error.cause)
    for path, cause in snapshot.damaged_decisions.items():
        yield Fault("unreadable", f"This decision was left out: {cause}.", path, line_span(0), path)
    for path in snapshot.damaged_proposals:
        message = "This proposal is damaged, or from a newer reqlens, and was left out."
        yield Fault("malformed", message, path, line_span(0), path, Severity.WARNING)


def _in_names(snapshot: Snapshot) -> Iterator[Fault]:
    for namesakes in snapshot.catalog.names.duplicates:
        for item in namesakes:
            other = namesakes[1] if item is namesakes[0] else namesakes[0]
            message = f"{item.name} is also defined at {other.location}."
            yield Fault("duplicate-id", message, item.path, item.span, f"{item.path} {item.name}")


def _in_links(snapshot: Snapshot) -> Iterator[Fault]:
    for link in snapshot.matrix:
        if link.stale:
            yield _stale(link)
        elif link.state is State.DISPUTED:
            sides = [ruling.signature for ruling in link.rulings]
            sides += [f"declared at {found.location}" for found in link.declarations[:1]]
            message = f"{_named(link)} is disputed: {'; '.join(sides)}."
            yield fault_at(link.target, "disputed", message, " ".join(link.pair), link)
    for placed in snapshot.matrix.dangling:
        yield _dangling(placed)


def _stale(link: Link) -> Fault:
    details = (
        f"{d.summary}: {short}" if (short := wording.in_short(d.lines)) else d.summary
        for d in link.differences
    )
    message = f"{_named(link)} is stale. {'. '.join(details)}."
    subject = stale_subject(link, link.source.fingerprint, link.target.fingerprint)
    first = link.differences[0]
    if first.marker:
        return Fault(
            "stale", message, first.marker.path, first.marker.citation.span, subject, cause=link
        )
    return fault_at(first.artifact, "stale", message, subject, link)


def stale_subject(link: Link, *fingerprints: str) -> str:
    ends = zip((link.source, link.target), fingerprints, strict=True)
    return " ".join(f"{end.id}@{fingerprint}{end.revision}" for end, fingerprint in ends)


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
        return fault_at(left, "dangling", message, subject, placed)
    return Fault("dangling", message, gone.path, line_span(0), subject, cause=placed)


def _named(link: Link) -> str:
    return f"The link {link.source.label} → {link.target.label}"
