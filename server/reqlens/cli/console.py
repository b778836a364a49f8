"""What the commands share: opening the workspace, tables, progress bars and JSON."""

import gc
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from reqlens import prose
from reqlens.config import find_root
from reqlens.errors import ReqlensError
from reqlens.index import lookup
from reqlens.model import Artifact
from reqlens.progress import Job, Progress
from reqlens.service import discovery, runtime
from reqlens.service.view import View
from reqlens.service.workspace import Workspace
from reqlens.trace import result_files

if TYPE_CHECKING:
    from rich.progress import Progress as Bar
    from rich.progress import TaskID

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
results_option = click.option(
    "--results",
    metavar="PATH",
    multiple=True,
    help="A JUnit XML file, a folder of them or a pattern, in place of [results]. May be repeated.",
)

_PLACE_IN_A_FILE = re.compile(r"::.*|:\d+$")
_STEPS_WORTH_A_BAR = 200
_NARROWEST_COLUMN = 12
_WIDEST_PADDING = 120
"""One huge cell must not pad every row of a piped table."""


def open_workspace(results: Sequence[str] = (), *, ranks: bool = True) -> Workspace:
    runtime.tune()
    gc.set_threshold(100_000)
    root = find_root(Path.cwd())
    patterns = [
        p if os.path.isabs(p) else os.path.join(os.path.relpath(".", root), p) for p in results
    ]
    with progress_bar("Reading") as progress, runtime.building_what_lasts():
        workspace = Workspace(root, progress, patterns, ranks=ranks)
        runtime.never_free(workspace)
    if error := workspace.snapshot.contents.config_error:
        raise error
    found = (
        {file.path for file in workspace.snapshot.results.files}
        if workspace.snapshot.results
        else ()
    )
    for typed, pattern in zip(results, patterns, strict=True):
        if not any(path in found for path in result_files.paths(root, [pattern])):
            raise ReqlensError(f"There are no test results at {typed}.")
    workspace.save_cache()
    return workspace


def warn_of_gaps(workspace: Workspace) -> None:
    for gap in discovery.gaps(workspace.snapshot):
        note(gap)


def run_with_a_bar(job: Job) -> None:
    with progress_bar(job.title, steps_worth_a_bar=20) as progress:
        job.run(progress)


def with_suggestions(workspace: Workspace) -> View:
    from reqlens.service.learning import Learners

    return Learners().view(workspace.snapshot, run_with_a_bar)


def relative_path(workspace: Workspace, typed: str) -> str:
    """A path typed from the current folder, as the workspace names it."""
    try:
        found = Path(os.path.relpath(typed, workspace.root)).as_posix()
    except ValueError:  # it is on another drive
        return Path(typed).absolute().as_posix()
    return "" if found == "." else found


def artifact_named(workspace: Workspace, typed: str) -> Artifact:
    path = _PLACE_IN_A_FILE.sub("", typed)
    catalog = workspace.snapshot.catalog
    if os.path.isfile(path) and not catalog.names.called(typed):
        typed = relative_path(workspace, path) + typed[len(path) :]
    return lookup.find(catalog, typed)


@contextmanager
def progress_bar(title: str, steps_worth_a_bar: int = _STEPS_WORTH_A_BAR) -> Iterator[Progress]:
    """Appears only in a terminal, and only for work that takes a while."""
    with ExitStack() as stack:
        bars: list[tuple[Bar, TaskID]] = []

        def report(done: int, total: int) -> None:
            if not bars and total >= steps_worth_a_bar and sys.stderr.isatty():
                import rich.progress
                from rich.console import Console

                bar = rich.progress.Progress(console=Console(stderr=True), transient=True)
                stack.enter_context(bar)
                bars.append((bar, bar.add_task(title)))
            for bar, task in bars:
                bar.update(task, completed=done, total=total)

        yield report


def say(text: str = "") -> None:
    click.echo(prose.printable(text))


def note(text: str) -> None:
    click.secho(prose.printable(text), err=True, dim=True)


def print_json(value: object) -> None:
    """As UTF-8, whatever the terminal's encoding."""
    data = encoded(value)
    click.echo(prose.printable(data.decode()) if sys.stdout.isatty() else data, nl=False)


def encoded(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line per row, so that it can be searched. Only a terminal gets shortened cells."""
    table = [[" ".join(prose.printable(str(cell)).split()) for cell in row] for row in rows]
    if not table:
        return
    widths = [max(map(len, column)) for column in zip(header, *table, strict=True)]
    room = shutil.get_terminal_size().columns - 2 * len(widths) if sys.stdout.isatty() else None
    while room and sum(widths) > room and max(widths) > _NARROWEST_COLUMN:
        widths[widths.index(max(widths))] -= 1
    widths = widths if room else [min(width, _WIDEST_PADDING) for width in widths]

    def line(row: Sequence[str]) -> str:
        cells = zip(row, widths, strict=True)
        return "  ".join((_fitted(c, w) if room else c).ljust(w) for c, w in cells).rstrip()

    click.secho(line(header), bold=True)
    click.echo("\n".join(map(line, table)))


def _fitted(cell: str, width: int) -> str:
    """The end of a path says most, and the start of a sentence."""
    if len(cell) <= width:
        return cell
    return f"{cell[: width - 1]}…" if " " in cell else f"…{cell[1 - width :]}"


def format_option(third: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`--format`, for text, JSON and one more, and its shorthand `--json`."""
    choice = click.Choice(["text", "json", third])
    option = click.option("--format", "form", type=choice, default="text", show_default=True)
    shorthand = click.option("--json", "form", flag_value="json", help="Short for --format json.")
    return lambda command: option(shorthand(command))
