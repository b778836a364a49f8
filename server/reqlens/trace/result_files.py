"""Finds and reads the JUnit files, wherever they lie."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reqlens import limits
from reqlens.sources import junit
from reqlens.sources.reading import Unreadable


@dataclass(frozen=True)
class ResultFile:
    path: str
    stamp: tuple[int, float]
    """Its size, and when it was written."""
    cases: Sequence[junit.Case] = ()
    started: float | None = None
    flaw: str = ""
    """Why it could not be read."""

    @property
    def time(self) -> float:
        """A checkout or a download makes old results look new."""
        return min(self.stamp[1], self.started or self.stamp[1])


def read_all(
    root: Path, patterns: Sequence[str], earlier: Sequence[ResultFile] = ()
) -> list[ResultFile]:
    known = {file.path: file for file in earlier}
    found = (_read(root, path, known.get(path)) for path in sorted(set(paths(root, patterns))))
    return [file for file in found if file]


def paths(root: Path, patterns: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        is_literal = os.path.exists(root / pattern)
        matches = glob.iglob(pattern, root_dir=root, recursive=True, include_hidden=True)
        for path in [pattern] if is_literal else matches:
            files = (root / path).rglob("*.xml") if (root / path).is_dir() else [root / path]
            for file in map(Path, map(os.path.normpath, files)):
                yield (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def _read(root: Path, path: str, earlier: ResultFile | None) -> ResultFile | None:
    """None for another tool's file, which a folder of results may hold too."""
    stamp = 0, 0.0
    try:
        status = (root / path).stat()
        if (stamp := (status.st_size, status.st_mtime)) == (earlier and earlier.stamp):
            return earlier
        if status.st_size > limits.EXPORT_FILE_BYTES or not (root / path).is_file():
            raise Unreadable(
                f"it is no file of up to {limits.EXPORT_FILE_BYTES // limits.MEGABYTE} MB"
            )
        run = junit.read((root / path).read_bytes())
    except junit.NotJUnit:
        return None
    except (OSError, Unreadable) as error:
        return ResultFile(path, stamp, flaw=getattr(error, "strerror", None) or str(error))
    return ResultFile(path, stamp, run.cases, run.started)
