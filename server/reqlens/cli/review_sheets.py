"""The review of one requirement at a time."""

from collections.abc import Callable
from dataclasses import replace

from rich.console import Console, Group
from rich.rule import Rule
from rich.text import Text

from reqlens import prose
from reqlens.cli import console, keys
from reqlens.cli.review_pairs import highlighted, panel
from reqlens.service import deciding, sheets
from reqlens.service.sheets import Request, Row, Sheet
from reqlens.service.view import View
from reqlens.service.workspace import Workspace

_LABELS = "1234567890abcdefghijklmnortvwxyz"
_KEYS = {key: key for key in f"{_LABELS}psu/"} | {"\r": "\n", "\n": "\n"}
_PROMPT = "[1-0] tick  [Enter] confirm  [/] search  {}[s]kip  [u]ndo  [q]uit"
_TOO_TALL = "The rows do not fit the terminal, so Enter rejects none of them."
_LINES_OF_REQUIREMENT = 6
_OTHER_LINES = 7
_MOST_LINES_OF_CODE = 4


def run(
    workspace: Workspace,
    learn: Callable[[], View],
    count: int | None,
    scope: str,
    *,
    only_proposed: bool = False,
) -> tuple[int, bool]:
    """Returns how many requirements were answered, and whether they ran out."""
    history: dict[str, str] = {}
    """By requirement, the action that answered it, or none if it was skipped."""
    again = ""
    while (answered := sum(map(bool, history.values()))) != count:
        request, again = Request(again, scope, set(history), only_proposed=only_proposed), ""
        key, sheet, ticked = _fill_in(learn(), request)
        if key == keys.QUIT or not sheet.requirement:
            return answered, not sheet.requirement
        if key == "s":
            history[sheet.requirement.id] = ""
        elif key == "u" and history:
            again, action_id = history.popitem()
            if action_id:
                deciding.undo(workspace, action_id)
        elif key == "\n":
            try:
                history[sheet.requirement.id] = _confirm(workspace, sheet, ticked)
            except deciding.ChangedError as error:
                console.note(str(error))
    return answered, False


def _fill_in(view: View, request: Request) -> tuple[str, Sheet, list[str]]:
    """Takes ticks and searches, until a key ends the sheet."""
    ticked: list[str] = []
    search, screen, is_new = "", Console(highlight=False), True
    while (sheet := sheets.sheet(view, replace(request, ticked=ticked, search=search))).requirement:
        request, search = replace(request, id=sheet.requirement.id), ""
        rows = _labelled(sheet)
        if is_new:
            links = (row.link for row in rows.values())
            ticked, is_new = [x.target.id for x in links if x.proposal and x.proposal.linked], False
        screen.clear()
        screen.print(drawn := _drawn(sheet, rows, ticked))
        if not (sheet.found or _fits(drawn)):
            screen.print(Text(_TOO_TALL))
        key = keys.read_key(_KEYS)
        if key == "/":
            search = keys.read_line("Search code and tests for: ")
        elif key == "p":
            inherited = (row.link.target.id for row in rows.values() if row.inherited)
            ticked += [id_ for id_ in inherited if id_ not in ticked]
        elif key in rows:
            id_ = rows[key].link.target.id
            ticked = [other for other in ticked if other != id_] + [id_] * (id_ not in ticked)
        elif key not in _LABELS:
            return key, sheet, ticked
    return keys.QUIT, sheet, ticked


def _labelled(sheet: Sheet) -> dict[str, Row]:
    """Tests start at 6, however few functions there are."""
    more = [*sheet.code[5:], *sheet.tests[5:], *sheet.found]
    parts = zip(
        (_LABELS, _LABELS[5:], _LABELS[10:]), (sheet.code[:5], sheet.tests[:5], more), strict=True
    )
    return {label: row for labels, rows in parts for label, row in zip(labels, rows, strict=False)}


def _confirm(workspace: Workspace, sheet: Sheet, ticked: list[str]) -> str:
    """Unticked rows are rejected only if the whole sheet was on the screen."""
    assert sheet.requirement
    rows = _labelled(replace(sheet, found=()))
    shown = [row.link.target for row in rows.values()] * _fits(_drawn(sheet, rows, ticked))
    ticks = (row.link.target for row in (*sheet.code, *sheet.tests) if row.link.target.id in ticked)
    targets = {target.id: target for target in (*shown, *ticks)}
    answers = [(sheet.requirement.id, id_, id_ in ticked) for id_ in targets]
    seen = deciding.versions_of([sheet.requirement, *targets.values()])
    decided = deciding.decide_as_seen(workspace, answers, seen, are_open=True)
    if decided.caveat:
        console.note(decided.caveat)
    return decided.action.id if decided.action else ""


def _fits(drawn: Group) -> bool:
    screen = Console()
    return len(screen.render_lines(drawn)) < screen.height


def _drawn(sheet: Sheet, rows: dict[str, Row], ticked: list[str]) -> Group:
    assert sheet.requirement
    screen, lines = Console(), []
    if sheet.linked:
        linked = ", ".join(link.target.label + " (stale)" * link.stale for link in sheet.linked)
        lines.append(Text(f"Linked: {prose.printable(linked)}"))
    progress = Rule(
        Text(f"{sheet.covered:,} of {prose.counted(sheet.total, 'requirement')} covered")
    )
    top = Group(progress, panel(sheet.requirement, sheet.passage, _LINES_OF_REQUIREMENT))
    room = (screen.height - len(screen.render_lines(top)) - _OTHER_LINES) // max(1, len(rows)) - 1
    heading = ""
    for label, row in rows.items():
        is_found = any(row is found for found in sheet.found)
        if heading != (heading := "Found" if is_found else row.link.target.kind.capitalize()):
            lines.append(Text(heading, "bold underline"))
        lines += _lines(label, row, row.link.target.id in ticked, min(room, _MOST_LINES_OF_CODE))
    if not rows:
        lines.append(Text("Nothing shares a word with it. Search for its code, or skip it."))
    for line in (line for line in lines if line.style != "italic"):
        line.no_wrap, line.overflow = True, "ellipsis"
    parent = next((row.inherited for row in rows.values() if row.inherited), "")
    prompt = _PROMPT.format(parent and f"[p] as for {prose.printable(parent)}  ")
    return Group(top, *lines, Text(prompt, "bold"))


def _lines(label: str, row: Row, is_ticked: bool, code_lines: int) -> list[Text]:
    link, target = row.link, row.link.target
    place = f"{target.path}:{target.first_line + row.first_match + 1}"
    note = (
        f"as for {row.inherited}"
        if row.inherited
        else link.probability and prose.percent(link.probability)
    )
    title = Text.assemble(
        f"{label} [{'x' if is_ticked else ' '}] ",
        (prose.printable(target.label), "bold green" if is_ticked else "bold"),
        (prose.printable(f"  {note or ''}  {place}"), "dim"),
    )
    code = [
        line
        for line in highlighted(row.passage).split("\n")[row.first_match :]
        if line.plain.strip()
    ]
    reason = [Text(f"      {prose.printable(str(link.proposal))}", "italic")] * bool(link.proposal)
    return [
        title,
        *reason,
        *(Text.assemble("      ", line) for line in code[: max(0, code_lines - len(reason))]),
    ]
