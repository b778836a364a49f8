"""Watches the files itself, for editors that cannot be asked to."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

_UNWATCHED = frozenset({".git", "node_modules", "__pycache__"})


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
                watch_filter=lambda _, path: _UNWATCHED.isdisjoint(
                    Path(path).relative_to(root).parts
                ),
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
