"""`reqlens review`."""

import sys
from typing import TYPE_CHECKING

import click

from reqlens import prose
from reqlens.cli import console
from reqlens.errors import ReqlensError
from reqlens.model import Artifact
from reqlens.service import deciding
from reqlens.service.review import Passage, Question, next_question

if TYPE_CHECKING:
    from rich.panel import Panel

_KEYS = {"a": "a", "y": "a", "r": "r", "n": "r", "s": "s", "u": "u", "q": "q", "\x1b": "q", "": "q"}
_PROMPT = "[a]ccept  [r]eject  [s]kip  [u]ndo  [q]uit"
_LINES_OF_CONTEXT = 10


@click.command()
@click.option("--count", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
def review(count: int | None) -> None:
    """Answer the learner's most useful questions, one key each.

    Stale and disputed links come first. Every answer is saved at once.
    """
    from reqlens.service.learning import Learners

    workspace, learners = console.open_workspace(), Learners()
    console.warn_of_gaps(workspace)
    skipped: set[tuple[str, str]] = set()
    history: list[tuple[tuple[str, str], str]] = []
    """Each pair that was answered with the action that recorded it, or none if it was skipped."""
    again = None
    while (answered := len(history) - len(skipped)) != count:
        view = learners.view(workspace.snapshot, console.run_with_a_bar)
        if not (question := next_question(view, skipped, again)):
            console.say("There is nothing left to ask.")
            break
        _show(question, answered, view.missing)
        key, link, again = _read_key(), question.link, None
        if key == "q":
            break
        if key == "s":
            skipped.add(link.pair)
            history.append((link.pair, ""))
        elif key == "u" and history:
            again, action_id = history.pop()
            skipped.discard(again)
            if action_id:
                deciding.undo(workspace, action_id)
        elif key != "u":
            try:
                if action := deciding.decide(workspace, [(link.source, link.target, key == "a")]):
                    history.append((link.pair, action.id))
            except ReqlensError as error:
                if not link.declarations:
                    raise
                console.note(str(error))
    console.say(f"Saved {prose.counted(len(history) - len(skipped), 'answer')}.")


def _read_key() -> str:
    while True:
        try:
            typed = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
        except (EOFError, KeyboardInterrupt):
            return "q"
        if typed.lower() in _KEYS:
            return _KEYS[typed.lower()]


def _show(question: Question, answered: int, missing: int) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    screen, link = Console(highlight=False), question.link
    height = max(8, screen.height - _LINES_OF_CONTEXT - len(question.notes))
    ends = Table.grid(expand=True)
    ends.add_column(ratio=2)
    ends.add_column(ratio=3)
    left, right = question.passages
    ends.add_row(_panel(link.source, left, height), _panel(link.target, right, height))
    state = "stale" if link.stale else link.state.value
    if link.probability is not None:
        state = f"{prose.percent(link.probability)} likely"
    screen.rule(Text(f"{answered} answered · about {prose.counted(missing, 'link')} left to find"))
    screen.print(ends)
    screen.print(
        Text.assemble((state, "bold"), f" · shared words: {', '.join(question.words) or 'none'}")
    )
    for line in (*question.notes, *question.diff[:_LINES_OF_CONTEXT]):
        screen.print(Text(prose.printable(line), {"-": "red", "+": "green"}.get(line[:1], "dim")))
    screen.print(Text(_PROMPT, "bold"))


def _panel(artifact: Artifact, passage: Passage, height: int) -> "Panel":
    from rich.panel import Panel
    from rich.text import Text

    text = Text.assemble(
        *((piece, "bold yellow" if is_shared else "") for piece, is_shared in passage)
    )
    if artifact.title != artifact.name and not artifact.opens_with_title:
        text = Text.assemble((prose.printable(artifact.title), "bold"), "\n", text)
    lines = text.split("\n")
    shown = Text("\n").join([*lines[:height], *[Text("…")] * (len(lines) > height)])
    title, place = (Text(prose.printable(words)) for words in (artifact.label, artifact.location))
    return Panel(shown, title=title, subtitle=place, title_align="left", subtitle_align="left")
