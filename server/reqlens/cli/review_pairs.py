"""The review of one pair at a time."""

from collections.abc import Callable

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from reqlens import prose
from reqlens.cli import console, keys
from reqlens.errors import ReqlensError
from reqlens.model import Artifact
from reqlens.service import deciding
from reqlens.service.review import Passage, Question, next_question
from reqlens.service.view import View
from reqlens.service.workspace import Workspace
from reqlens.trace.link import Link

_KEYS = {"a": "a", "y": "a", "r": "r", "n": "r", "s": "s", "u": "u"}
_PROMPT = "[a]ccept  [r]eject  [s]kip  [u]ndo  [q]uit"
_LINES_OF_CONTEXT = 10


def run(
    workspace: Workspace,
    learn: Callable[[], View],
    count: int | None,
    is_wanted: Callable[[Link], bool] | None = None,
) -> tuple[int, bool]:
    """Returns how many answers were saved, and whether the questions ran out."""
    skipped: set[tuple[str, str]] = set()
    history: list[tuple[tuple[str, str], str]] = []
    """Each pair that was answered with the action that recorded it, or none if it was skipped."""
    again = None
    while (answered := len(history) - len(skipped)) != count:
        view = learn()
        if not (question := next_question(view, skipped, again, is_wanted)):
            return answered, True
        _show(question, answered, view.missing)
        key, link, again = keys.read_key(_KEYS), question.link, None
        if key == keys.QUIT:
            break
        if key == "s":
            skipped.add(link.pair)
            history.append((link.pair, ""))
        elif key == "u" and history:
            again, action_id = history.pop()
            skipped.discard(again)
            if action_id:
                deciding.undo(workspace, action_id)
        elif key != "u" and (action_id := _answer(workspace, link, is_linked=key == "a")):
            history.append((link.pair, action_id))
    return answered, False


def _answer(workspace: Workspace, link: Link, *, is_linked: bool) -> str:
    seen = deciding.versions_of((link.source, link.target))
    try:
        decided = deciding.decide_as_seen(
            workspace, [(link.source.id, link.target.id, is_linked)], seen
        )
    except ReqlensError as error:
        if not (link.declarations or isinstance(error, deciding.ChangedError)):
            raise
        console.note(str(error))
        return ""
    return decided.action.id if decided.action else ""


def highlighted(passage: Passage) -> Text:
    return Text.assemble(
        *((piece, "bold yellow" if is_shared else "") for piece, is_shared in passage)
    )


def _show(question: Question, answered: int, missing: int) -> None:
    screen, link = Console(highlight=False), question.link
    height = max(8, screen.height - _LINES_OF_CONTEXT - len(question.notes))
    ends = Table.grid(expand=True)
    ends.add_column(ratio=2)
    ends.add_column(ratio=3)
    left, right = question.passages
    ends.add_row(panel(link.source, left, height), panel(link.target, right, height))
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


def panel(artifact: Artifact, passage: Passage, height: int) -> Panel:
    text = highlighted(passage)
    if artifact.title != artifact.name and not artifact.opens_with_title:
        text = Text.assemble((prose.printable(artifact.title), "bold"), "\n", text)
    lines = text.split("\n")
    shown = Text("\n").join([*lines[:height], *[Text("…")] * (len(lines) > height)])
    title, place = (Text(prose.printable(words)) for words in (artifact.label, artifact.location))
    return Panel(shown, title=title, subtitle=place, title_align="left", subtitle_align="left")
