"""Which faults fail the gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reqlens import prose
from reqlens.decisions.store import FOLDER
from reqlens.git import checkout
from reqlens.model import Severity, Shape, line_span
from reqlens.service import discovery
from reqlens.service.workspace import Workspace
from reqlens.sources import ids
from reqlens.trace import baseline, coverage
from reqlens.trace.declared import Unresolved
from reqlens.trace.fault import Fault
from reqlens.trace.faults import faults
from reqlens.trace.link import Link
from reqlens.trace.snapshot import Snapshot

_MANY = 5


@dataclass
class Checked:
    failing: list[Fault]
    warnings: list[Fault]
    notes: list[str]
    """What the gate could not check, or left out."""
    excused: int
    """By the baseline."""
    links: int


def check(snapshot: Snapshot, *, use_baseline: bool = True) -> Checked:
    """A folder that is a workspace of its own is also checked as such."""
    errors, warnings = _own_faults(snapshot)
    failing, unused = baseline.new_faults(snapshot, errors) if use_baseline else (errors, 0)
    links = sum(link.is_evidence for link in snapshot.matrix)
    checked = Checked(
        list(failing), warnings, list(_notes(snapshot)), len(errors) - len(failing), links
    )
    if unused:
        message = (
            f"It excuses {prose.counted(unused, 'fault')} that no longer exist, and would again if "
            "they came back. Run `reqlens check --update-baseline`."
        )
        checked.warnings.append(
            Fault("malformed", message, baseline.PATH, line_span(0), "", Severity.WARNING)
        )
    for fault in _uncommitted(snapshot):
        (checked.failing if _fails(fault, snapshot) else checked.warnings).append(fault)
    for folder in discovery.sub_projects(snapshot):
        inner = Workspace(snapshot.contents.root / folder, ranks=False)
        inner.save_cache()
        _take_in(checked, folder, check(inner.snapshot, use_baseline=use_baseline))
    return checked


def failing(snapshot: Snapshot) -> list[Fault]:
    """As `check`, without what needs git or another workspace."""
    return list(baseline.new_faults(snapshot, _own_faults(snapshot)[0])[0])


def folded(found: Sequence[Fault]) -> Iterator[Fault]:
    """Many faults with one cause become one, which stands where the first did."""
    groups: dict[str, list[Fault]] = {}
    for fault in found:
        groups.setdefault(fault.in_common, []).append(fault)
    for fault in found:
        group = groups[fault.in_common]
        if not fault.in_common or len(group) < _MANY:
            yield fault
        elif fault is group[0]:
            examples = list(dict.fromkeys(map(_example_of, group)))
            some = ", ".join(examples[:_MANY]) + (", …" if examples[_MANY:] else "")
            count = f"{len(group):,} times: {some}; `--json` lists each"
            yield replace(fault, message=f"{fault.in_common} ({count})")


def _example_of(fault: Fault) -> str:
    if not isinstance(fault.cause, Unresolved):
        return f"{fault.path}:{fault.span.line + 1}"
    citation = fault.cause.citation
    return citation.name if citation.quote else ids.prefix(citation.name)


def update_baseline(snapshot: Snapshot) -> None:
    baseline.save(snapshot.contents.root, _own_faults(snapshot)[0])


def _own_faults(snapshot: Snapshot) -> tuple[list[Fault], list[Fault]]:
    """The errors and the warnings."""
    folders = tuple(f"{folder}/" for folder in discovery.sub_projects(snapshot))

    def is_theirs(fault: Fault) -> bool:
        """Only the folder's own decisions can say whether its markers were reviewed."""
        link = fault.cause
        if not isinstance(link, Link) or link.rulings:
            return False
        return any(
            link.source.path.startswith(f) and link.target.path.startswith(f) for f in folders
        )

    own = [fault for fault in faults(snapshot) if not is_theirs(fault)]
    return [f for f in own if _fails(f, snapshot)], [f for f in own if not _fails(f, snapshot)]


def _fails(fault: Fault, snapshot: Snapshot) -> bool:
    return fault.severity is Severity.ERROR and fault.rule not in snapshot.config.check.allow


def _notes(snapshot: Snapshot) -> Iterator[str]:
    yield from discovery.caveats(snapshot)
    matches = snapshot.results.matches if snapshot.results else []
    if unmatched := sum(not match.test for _, match in matches):
        count = prose.counted(unmatched, "test case")
        yield f"{count} of {len(matches):,} matched no test. `reqlens report` lists them."
    rules = snapshot.config.check
    if (rules.implemented or rules.tested) and (items := coverage.left_out(snapshot)):
        count = prose.counted(len(items), "item")
        yield f"Left out of coverage: {count}. `reqlens report` says why."


def _uncommitted(snapshot: Snapshot) -> Iterator[Fault]:
    """As a hook, the gate must not pass on anything that the commit will not hold."""
    cause, severity = discovery.why_decisions_are_ignored(snapshot), Severity.WARNING
    is_hook = checkout.is_committing() and snapshot.contents.discovery.git
    paths = checkout.unstaged(snapshot.contents.root, FOLDER) if is_hook else []
    if unstaged := [path for path in paths if path.endswith(".json")]:
        severity, count = Severity.ERROR, prose.counted(len(unstaged), "decision file")
        cause = cause or f"This commit lacks {count}. Run `git add {FOLDER}`."
    for path in checkout.staged_in_part(snapshot.contents.root) if is_hook else ():
        if any(
            a.shape is Shape.ITEM and snapshot.matrix.of(a) for a in snapshot.catalog.in_file(path)
        ):
            message = "The commit holds another version than was checked. Stage or stash the rest."
            yield Fault("uncommitted", message, path, line_span(0), path)
    if cause:
        yield Fault(
            "uncommitted", cause, unstaged[0] if unstaged else FOLDER, line_span(0), "", severity
        )


def _take_in(checked: Checked, folder: str, inner: Checked) -> None:
    for own, theirs in ((checked.failing, inner.failing), (checked.warnings, inner.warnings)):
        known = {(fault.rule, fault.path, fault.span.line) for fault in own}
        moved = (replace(fault, path=f"{folder}/{fault.path}") for fault in theirs)
        own += [fault for fault in moved if (fault.rule, fault.path, fault.span.line) not in known]
    checked.excused += inner.excused
    checked.notes.append(f"{folder} was also checked with its own settings and decisions.")
    checked.notes += [note for note in inner.notes if note not in checked.notes]
