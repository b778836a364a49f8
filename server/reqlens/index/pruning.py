"""Keeps the cache folder small, and free of the text of workspaces that have gone."""

import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from reqlens import limits

OWNER = "workspace"
"""The file that names a cache's workspace. It is touched at each use."""

_OURS = re.compile(r"[0-9a-f]{16,}(?:\.sqlite)?")
_IDLE_SECONDS = 90 * 24 * 3600
_SECONDS_TO_NAME_AN_OWNER = 60


@cache  # once for each process
def prune(folder: Path, in_use: Path) -> None:
    """Of the rest, those that were used last are kept, as far as they fit."""
    found = []
    with suppress(OSError):
        for path in (path for path in folder.iterdir() if _OURS.fullmatch(path.name)):
            with suppress(OSError):  # another process may be pruning too
                found.append((path == in_use, _last_use(path), _size(path), path))
    room = limits.CACHE_BYTES
    for is_in_use, used, size, path in sorted(found, reverse=True):
        if is_in_use or (size <= room and time.time() - used < _IDLE_SECONDS):
            room -= size
        elif path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                path.unlink()


def _last_use(path: Path) -> float:
    """Long ago, if its workspace has gone."""
    if (owner := path / OWNER).is_file():
        return owner.stat().st_mtime if os.path.isdir(owner.read_bytes()) else 0
    written = path.stat().st_mtime
    return written if path.is_file() or time.time() - written < _SECONDS_TO_NAME_AN_OWNER else 0


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
