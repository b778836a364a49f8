"""`reqlens check`."""

from collections import Counter

import click

from reqlens import prose, schema
from reqlens.cli import console
from reqlens.report.sarif import as_sarif
from reqlens.service import gate
from reqlens.trace import baseline
from reqlens.trace.fault import RULES

_ADVISED = ("stale", "disputed", "dangling")


@click.command()
@console.format_option("sarif")
@click.option(
    "--update-baseline", is_flag=True, help="Excuse today's faults, so that only new ones fail."
)
@click.option("--no-baseline", is_flag=True, help="Fail on excused faults too.")
@console.results_option
def check(form: str, update_baseline: bool, no_baseline: bool, results: tuple[str, ...]) -> None:
    """Fail if the trace has faults. The CI gate.

    Faults are stale, disputed and dangling links, duplicate ids, broken or incomplete markers,
    unreadable files, failed tests, and the rules of reqlens.toml. Suggestions play no part.
    """
    snapshot = console.open_workspace(results, ranks=False).snapshot
    if update_baseline:
        gate.update_baseline(snapshot)
        console.note(f"Wrote {baseline.PATH}. Commit it.")
    checked = gate.check(snapshot, use_baseline=not no_baseline)
    if form == "sarif":
        git = snapshot.contents.discovery.git
        console.print_json(
            as_sarif(checked.failing, checked.warnings, checked.notes, git.prefix if git else "")
        )
    elif form == "json":
        console.print_json(schema.check_json(checked))
    else:
        _print(checked)
    raise SystemExit(1 if checked.failing else 0)


def _print(checked: gate.Checked) -> None:
    for level, some in (("warning", checked.warnings), ("error", checked.failing)):
        for fault in gate.folded(some):
            place = f"{fault.path}:{fault.span.line + 1}"
            console.say(f"{place}: {level}: {fault.message} [{fault.rule}]")
    rules = Counter(fault.rule for fault in checked.failing)
    parts = ", ".join(f"{count} {rule}" for rule, count in rules.most_common())
    found = f"{prose.counted(rules.total(), 'fault')} ({parts})" if rules else "No faults"
    excused = f"; {checked.excused} excused by the baseline" if checked.excused else ""
    console.say(f"{found}; {prose.counted(checked.links, 'link')} checked{excused}.")
    for rule in (rule for rule in rules if rule in _ADVISED):
        console.note(RULES[rule].cure)
    for note in checked.notes:
        console.note(note)
