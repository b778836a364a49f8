"""Which faults fail the gate."""

from dataclasses import dataclass

from reqlens.model import Severity
from reqlens.trace import baseline
from reqlens.trace.faults import Fault, faults
from reqlens.trace.snapshot import Snapshot


@dataclass(frozen=True)
class Checked:
    failing: list[Fault]
    warnings: list[Fault]
    excused: int
    """By the baseline."""
    links: int


def check(snapshot: Snapshot, *, use_baseline: bool = True) -> Checked:
    errors, warnings = list[Fault](), list[Fault]()
    for fault in faults(snapshot):
        is_allowed = fault.rule in snapshot.config.check.allow
        (errors if fault.severity is Severity.ERROR and not is_allowed else warnings).append(fault)
    failing = baseline.new_faults(snapshot.contents.root, errors) if use_baseline else errors
    links = sum(link.is_evidence for link in snapshot.matrix)
    return Checked(failing, warnings, len(errors) - len(failing), links)


def update_baseline(snapshot: Snapshot) -> None:
    baseline.save(snapshot.contents.root, check(snapshot, use_baseline=False).failing)
