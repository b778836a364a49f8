"""`reqlens check`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from reqlens.cli import console
from reqlens.features import prose
from reqlens.model import Severity

if TYPE_CHECKING:
    from reqlens.trace.faults import Fault

_ADVICE = {
    "stale": "`reqlens review` shows what changed; `reqlens accept A B` confirms a stale link.",
    "disputed": "`reqlens accept A B` or `reqlens reject A B` settles a dispute.",
    "dangling": "`reqlens repoint OLD NEW` moves a dangling link; `--drop` drops it.",
}


@click.command()
@console.format_option("sarif")
@click.option(
    "--update-baseline", is_flag=True, help="Excuse today's faults, so that only new ones fail."
)
@click.option("--no-baseline", is_flag=True, help="Fail on excused faults too.")
def check(form: str, update_baseline: bool, no_baseline: bool) -> None:
    """Fail if the trace has faults. The CI gate.

    Faults are stale, disputed and dangling links, duplicate ids, broken or incomplete markers,
    unreadable files, and the coverage rules of reqlens.toml. Suggestions play no part.
    """
    from reqlens.features.listing import nothing_found
    from reqlens.report.sarif import as_sarif
    from reqlens.trace import baseline
    from reqlens.trace.faults import faults

    workspace = console.open_workspace()
    snapshot = workspace.snapshot
    errors, warnings = list["Fault"](), list["Fault"]()
    for fault in faults(snapshot):
        is_error = (
            fault.severity is Severity.ERROR and fault.rule not in snapshot.config.check.allow
        )
        (errors if is_error else warnings).append(fault)
    if update_baseline:
        baseline.save(workspace.root, errors)
        console.note(f"Wrote {baseline.PATH}. Commit it.")
    failing = errors if no_baseline else baseline.new_faults(workspace.root, errors)
    excused = len(errors) - len(failing)
    if form == "sarif":
        console.print_json(as_sarif(failing, warnings))
    elif form == "json":
        console.print_json(
            {
                "faults": list(map(_json, failing)),
                "warnings": list(map(_json, warnings)),
                "excused": excused,
            }
        )
    else:
        for level, some in (("warning", warnings), ("error", failing)):
            for fault in some:
                console.say(
                    f"{fault.path}:{fault.span.line + 1}: {level}: {fault.message} [{fault.rule}]"
                )
        _sum_up(failing, excused, sum(link.is_evidence for link in snapshot.matrix))
    if message := nothing_found(snapshot):
        console.note(message)
    raise SystemExit(1 if failing else 0)


def _json(fault: "Fault") -> dict[str, object]:
    place = {"path": fault.path, "line": fault.span.line + 1, "column": fault.span.start + 1}
    return {"rule": fault.rule, **place, "message": fault.message}


def _sum_up(failing: "list[Fault]", excused: int, links: int) -> None:
    rules = Counter(fault.rule for fault in failing)
    parts = ", ".join(f"{count} {rule}" for rule, count in rules.most_common())
    found = f"{prose.counted(len(failing), 'fault')} ({parts})" if failing else "No faults"
    console.say(
        f"{found}; {prose.counted(links, 'link')} checked"
        + (f"; {excused} excused by the baseline." if excused else ".")
    )
    for rule in (rule for rule in rules if rule in _ADVICE):
        console.note(_ADVICE[rule])
