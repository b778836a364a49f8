"""Everything that is wrong with the trace. `reqlens check` and the editor show the same list."""

from collections.abc import Iterator

from reqlens.config import FILE_NAME
from reqlens.model import Artifact, line_span
from reqlens.trace import needs, omissions, wording
from reqlens.trace.coverage import coverage, percent
from reqlens.trace.fault import Fault
from reqlens.trace.link import Link, State
from reqlens.trace.placed import Placed
from reqlens.trace.snapshot import Snapshot


def faults(snapshot: Snapshot) -> list[Fault]:
    """In the order of paths and lines."""
    found = [*_in_settings(snapshot), *_in_links(snapshot), *_in_names(snapshot)]
    found += [*_in_needs(snapshot), *_in_coverage(snapshot), *omissions.in_workspace(snapshot)]
    return sorted(found, key=lambda f: (f.path, f.span.line, f.span.start, f.rule, f.message))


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
            yield _stale(link)
        elif link.state is State.DISPUTED:
            sides = [ruling.signature for ruling in link.rulings]
            sides += [f"declared at {found.location}" for found in link.declarations[:1]]
            message = f"{_named(link)} is disputed: {'; '.join(sides)}."
            yield _at(link.target, "disputed", message, " ".join(link.pair), link)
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
    return _at(first.artifact, "stale", message, subject, link)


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
        return _at(left, "dangling", message, subject, placed)
    return Fault("dangling", message, gone.path, line_span(0), subject, cause=placed)


def _in_needs(snapshot: Snapshot) -> Iterator[Fault]:
    for item in (item for item in snapshot.catalog.names.specification if item.needs):
        is_wanted = not snapshot.contents.declared.why_inactive(item)
        for type_ in needs.unmet(item, snapshot.matrix) if is_wanted else ():
            message = f"{item.label} needs {type_}, and none covers it.{_excuses(snapshot, item)}"
            yield _at(item, "unmet-need", message, f"{item.id} {type_}")
    for owner, code_id in snapshot.catalog.code.code_ids.values():
        for type_ in needs.unmet_in_code(code_id, snapshot.contents.declared):
            message = f"{code_id.name} needs {type_}, and none covers it."
            yield Fault("unmet-need", message, owner.path, code_id.span, f"{code_id.name} {type_}")


def _in_coverage(snapshot: Snapshot) -> Iterator[Fault]:
    rules = snapshot.config.check
    rows = coverage(snapshot) if rules.implemented or rules.tested else []
    for what, wanted, statuses in (
        ("implemented", rules.implemented, [row.implemented for row in rows]),
        ("tested", rules.tested, [row.tested for row in rows]),
    ):
        if wanted and not rows:
            message = f"{wanted:g}% of the requirements must be {what}, but none was found."
            yield Fault(f"not-{what}", message, FILE_NAME, line_span(0), "no requirement")
        share = percent(statuses)
        for row, status in zip(rows, statuses, strict=True) if share < wanted else ():
            if status.is_missing:
                item = row.requirement
                message = f"{item.label} is not {what}. {int(share)}% are; {wanted:g}% must be."
                yield _at(item, f"not-{what}", message + _excuses(snapshot, item), item.id)


def _excuses(snapshot: Snapshot, item: Artifact) -> str:
    inactive = [link for link in snapshot.matrix.of(item) if link.inactive]
    return "".join(f" One link is no evidence ({link.inactive})." for link in inactive[:1])


def _named(link: Link) -> str:
    return f"The link {link.source.label} → {link.target.label}"


def _at(
    artifact: Artifact, rule: str, message: str, subject: str, cause: Link | Placed | None = None
) -> Fault:
    return Fault(rule, message, artifact.path, artifact.span, subject, cause=cause)
