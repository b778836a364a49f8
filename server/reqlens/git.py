"""Read-only questions to git.

Only plumbing that never runs a repository's hooks, filters or monitors belongs here: `git status`
and `git diff` do run them.
"""

import os
import subprocess
from pathlib import Path


def ask(root: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """The command's output, or None where it fails or git is not installed."""
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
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


def read_blob(root: Path, blob: str) -> bytes:
    return ask(root, "cat-file", "blob", blob) or b""
