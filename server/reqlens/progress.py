"""How slow work reports on itself, and who decides when it runs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

type Progress = Callable[[int, int], None]
"""Is told how many steps are done, and of how many."""


def no_progress(done: int, total: int) -> None:
    pass


type Working = Callable[[str], AbstractContextManager[Progress]]
"""Shows some work under a title while it lasts."""


def unobserved(title: str) -> AbstractContextManager[Progress]:
    return nullcontext(no_progress)


@dataclass(frozen=True)
class Job:
    """Work that improves a result, which can also be given without it."""

    title: str
    run: Callable[[Progress], None]
    is_quick: bool = False


type Scheduler = Callable[[Job], None]
"""Runs a job at once, as the command line does, or leaves it for a background thread."""


def run_now(job: Job) -> None:
    job.run(no_progress)
