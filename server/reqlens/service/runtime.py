"""Sets up the interpreter for a process that answers while it computes."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_PER_COLLECTION = 20_000


def tune() -> None:
    # Requests, and the pipes of worker processes, must not wait long behind a busy thread.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def collect_garbage_early() -> None:
    """Background work calls this, so that a collection which is nearly due delays no keystroke."""
    if gc.get_count()[0] > _OBJECTS_PER_COLLECTION / 2:
        gc.collect(0)


@contextmanager
def building_what_lasts() -> Iterator[None]:
    """Collections would only walk it: meanwhile in vain, and later while the user types."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def never_free(value: object) -> None:
    """Spares a command's end from taking it apart. Call it while `building_what_lasts`."""
    cycle = [value]
    cycle.append(cycle)
