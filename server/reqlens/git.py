"""Read-only questions to git.

Only plumbing that never runs a repository's hooks, filters or monitors belongs here: `git status`
and `git diff` do run them.
"""

import hashlib
import io
import os
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path


@cache
def _executable() -> str | None:
    """Given a bare name, Windows and `shutil.which` would look in the current folder first."""
    name = "git.exe" if os.name == "nt" else "git"
    found = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in found if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def ask(root: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """The command's output, or None where it fails or git is not installed."""
    if not (git := _executable()):
        return None
    command = [git, "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
    # A partial clone would otherwise fetch missing objects over the network.
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def ask_line(root: Path, *arguments: str) -> str:
    return (ask(root, *arguments) or b"").decode(errors="replace").strip()


def commit_of(root: Path, revision: str) -> str:
    """The commit's hash, or nothing if the revision names none."""
    return ask_line(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def blobs_at(root: Path, commit: str) -> dict[str, str]:
    """The hash of each regular file below `root` in a commit, by relative path."""
    entries = (ask(root, "ls-tree", "-rz", commit) or b"").split(b"\0")[:-1]
    rows = (entry.split(b"\t", 1) for entry in entries)
    return {
        os.fsdecode(path): head.split()[2].decode() for head, path in rows if head[:3] == b"100"
    }


def read_blobs(root: Path, blobs: Sequence[str]) -> list[bytes]:
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    stream = io.BytesIO(ask(root, "cat-file", "--batch", given=request) or b"")
    sizes = (stream.readline().split()[2:] for _ in blobs)
    return [stream.read(int(size[0]) + 1)[:-1] if size else b"" for size in sizes]


def is_unchanged(file: Path, blob: str) -> bool:
    """Whether a file is that blob, as stored or with the line ends of a Windows checkout."""
    try:
        data = file.read_bytes()
    except OSError:
        return False
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    versions = (data, data.replace(b"\r\n", b"\n"))
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(v), v)).hexdigest() == blob for v in versions
    )
