"""Everything that is wrong with the trace. `reqlens check` and the editor show the same list."""

from collections.abc import Iterator
from dataclasses import dataclass

from reqlens.config import DATA_FOLDER, FILE_NAME
from reqlens.model import Artifact, Severity, SourceFile, Span, Syntax, line_span
from reqlens.sources import ids, places
from reqlens.sources.readers import Assignment
from reqlens.trace import needs, wording
from reqlens.trace.coverage import coverage, percent
from reqlens.trace.declared import Unresolved
from reqlens.trace.link import Link, State
from reqlens.trace.placed import Placed
from reqlens.trace.snapshot import Snapshot


@dataclass(frozen=True)
class Rule:
    fault: str
    cure: str


RULES = {
    "stale": Rule(
        "An end of the link has changed, and nobody has confirmed the link since.",
        "`reqlens review` shows what changed; `reqlens accept A B` confirms a stale link.",
    ),
    "disputed": Rule(
        "Two decisions disagree and neither replaces the other.",
        "`reqlens accept A B` or `reqlens reject A B` settles a dispute.",
    ),
    "dangling": Rule(
        "An accepted link leads to an artifact that has gone.",
        "`reqlens repoint OLD NEW` moves a dangling link; `--drop` drops it.",
    ),
    "duplicate-id": Rule("Two items have one id.", "Give one of them another id."),
    "broken-marker": Rule(
        "A marker or link field names no item, or several.",
        "Correct the id, or list its prefix under `external` in reqlens.toml.",
    ),
    "incomplete-marker": Rule("A marker is not written out in full.", "Complete it."),
    "unreadable": Rule(
        "A file could not be read, so items, links or decisions may be missing.",
        "Mend the file, or list it under `exclude` in reqlens.toml.",
    ),
    "malformed": Rule("A file has a flaw, but was read.", "Mend the file."),
    "uncommitted": Rule(
        "A decision or a requirement will not be committed as it was checked.",
        "Add it to git.",
    ),
    "unmet-need": Rule(
        "A type that an OpenFastTrace item lists under `Needs` does not cover it.",
        "Cover the item with that type, or take the type off its list.",
    ),
    "not-implemented": Rule("A requirement has no current link to code.", "Link it to its code."),
    "not-tested": Rule("A requirement has no current link to a test.", "Link it to its tests."),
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
    found += [*_in_needs(snapshot), *_in_coverage(snapshot), *_in_checkout(snapshot)]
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
        if not citation.within or (
            name
            and not snapshot.catalog.in_file(name)
            and not (snapshot.contents.root / name).exists()
        ):
            return f"There is no file {name}."
        place = name or "any file"
        return f"{found.owner.label} refers to {citation.within}, which is not in {place}."
    if feature and (name[0].isdigit() or names.called(name)):
        return f"No item is called {name} in {feature}."
    if (whole := names.called(name.rpartition(".")[0])) and ids.is_numbered(whole[0].name):
        return f"No item is called {name}: {whole[0].name} has no such numbered part."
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


def _in_coverage(snapshot: Snapshot) -> Iterator[Fault]:
    rules = snapshot.config.check
    rows = coverage(snapshot) if rules.implemented or rules.tested else []
    for what, wanted, statuses in (
        ("implemented", rules.implemented, [row.implemented for row in rows]),
        ("tested", rules.tested, [row.tested for row in rows]),
    ):
        share = percent(statuses)
        for row, status in zip(rows, statuses, strict=True) if share < wanted else ():
            if status.is_missing:
                item = row.requirement
                message = f"{item.label} is not {what}. {int(share)}% are; {wanted:g}% must be."
                yield _at(item, f"not-{what}", message + _excuses(snapshot, item), item.id)


def _excuses(snapshot: Snapshot, item: Artifact) -> str:
    inactive = [link for link in snapshot.matrix.of(item) if link.inactive]
    return "".join(f" One link is no evidence ({link.inactive})." for link in inactive[:1])


def _in_checkout(snapshot: Snapshot) -> Iterator[Fault]:
    """What a sparse checkout leaves out could hide any fault."""
    discovery = snapshot.contents.discovery
    absent = sorted(discovery.git.not_checked_out) if discovery.git else []
    vital = [path for path in absent if path.startswith(f"{DATA_FOLDER}/") or path == FILE_NAME]
    others: list[str] = []
    for found in (a for a in map(discovery.assign, absent) if isinstance(a, Assignment)):
        is_vital = found.format != "code" and places.sounds_like_specification(found.path)
        (vital if is_vital else others).append(found.path)
    for paths, severity in ((vital, Severity.ERROR), (others, Severity.WARNING)):
        if paths:
            more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
            message = f"This sparse checkout leaves out {paths[0]}{more}. Check them out too."
            yield Fault("unreadable", message, paths[0], line_span(0), "sparse checkout", severity)


def _named(link: Link) -> str:
    return f"The link {link.source.label} → {link.target.label}"


def _at(
    artifact: Artifact, rule: str, message: str, subject: str, cause: Link | Placed | None = None
) -> Fault:
    return Fault(rule, message, artifact.path, artifact.span, subject, cause=cause)
