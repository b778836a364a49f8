"""Files as they were committed, those of submodules too."""

import hashlib
import os
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from reqlens.git import commands


class Blob(NamedTuple):
    repository: str
    """The submodule's folder, or nothing."""
    name: str
    """Empty for a submodule whose commit is not here; its path then ends in a slash."""


def blob_name(data: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(
        algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False
    ).hexdigest()


def is_unchanged(file: Path, blob: Blob) -> bool:
    """Whether a file is that blob, as stored or with the line ends of a Windows checkout."""
    try:
        data = file.read_bytes()
    except OSError:
        return False
    algorithm = "sha1" if len(blob.name) == 40 else "sha256"
    return any(blob_name(v, algorithm) == blob.name for v in (data, data.replace(b"\r\n", b"\n")))


def tree(root: Path, commit: str, repository: str = "") -> dict[str, Blob] | None:
    """Each regular file below `root` by relative path. None if the commit is not in this clone."""
    try:
        own, submodules = _listing(root, commit, repository)
    except LookupError:
        return None
    files = dict(own)
    for path, object_ in submodules.items():
        if (root / path / ".git").exists():
            inner = tree(root, object_, f"{path}/")
            files |= {f"{path}/": Blob(repository, "")} if inner is None else inner
    return files


@lru_cache(1)
def _listing(root: Path, commit: str, repository: str) -> tuple[dict[str, Blob], dict[str, str]]:
    """The files, and the commits of the submodules. `commit` is a hash, so they never change."""
    if (listing := commands.ask(root / repository, "ls-tree", "-rz", commit)) is None:
        raise LookupError(commit)
    files, submodules = {}, {}
    for entry in os.fsdecode(listing).split("\0")[:-1]:
        head, _, name = entry.partition("\t")
        path, object_ = repository + name, head.rpartition(" ")[2]
        if head.startswith("100"):
            files[path] = Blob(repository, object_)
        elif head.startswith("160"):
            submodules[path] = object_
    return files, submodules


class BlobReader:
    """Keeps a `git cat-file` running, since starting one takes longer than a hundred reads."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._processes: dict[str, subprocess.Popen[bytes] | None] = {}

    def read(self, blob: Blob) -> bytes | None:
        """The name may also be `COMMIT:./PATH`. None if it is not in this clone."""
        if blob.repository not in self._processes:
            folder = self._root / blob.repository
            self._processes[blob.repository] = commands.start(folder, "cat-file", "--batch")
        process = self._processes[blob.repository]
        if not (process and process.stdin and process.stdout) or "\n" in blob.name:
            return None
        with suppress(OSError):
            process.stdin.write(os.fsencode(blob.name) + b"\n")
            process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:  # it dies of an object that a partial clone has not fetched
            self.close()
        return (
            process.stdout.read(int(header[2]) + 1)[:-1]
            if header and header[-1].isdigit()
            else None
        )

    def close(self) -> None:
        while self._processes:
            if process := self._processes.popitem()[1]:
                process.communicate()
