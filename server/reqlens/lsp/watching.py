"""Watches the files itself, for editors that cannot be asked to."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from reqlens.git.checkout import STATE_FILES

_UNWATCHED = frozenset({"node_modules", "__pycache__"})
_GIT_STATE = tuple(f".git/{name}/" for name in STATE_FILES)


def is_of_interest(path: str) -> bool:
    """In git's own folder, only what changes with a commit or a branch."""
    return not path.startswith(".git/") or f"{path}/".startswith(_GIT_STATE)


def _is_watched(path: Path) -> bool:
    return _UNWATCHED.isdisjoint(path.parts) and is_of_interest(path.as_posix())


def watch(
    root: Path, changed: Callable[[Iterable[Path]], None], failed: Callable[[str], None]
) -> threading.Event:
    """Returns the event that stops it."""
    stop = threading.Event()

    def run() -> None:
        try:
            # A plain `import` can hand over the half-made module that failed in another thread.
            from watchfiles import watch as changes_in

            for changes in changes_in(
                root,
                watch_filter=lambda _, path: _is_watched(Path(path).relative_to(root)),
                stop_event=stop,
                step=200,
                rust_timeout=0,
                raise_interrupt=False,
                ignore_permission_denied=True,
            ):
                changed(Path(path) for _, path in changes)
        except (ImportError, OSError, RuntimeError, ValueError) as error:
            failed(f"Changes made outside the editor will not be noticed: {error}")

    threading.Thread(target=run, daemon=True, name="watching").start()
    return stop
