"""Starts git."""

import os
import subprocess
from functools import cache
from pathlib import Path

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


@cache
def _executable() -> str | None:
    """Given a bare name, Windows and `shutil.which` would look in the current folder first."""
    name = "git.exe" if os.name == "nt" else "git"
    found = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in found if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def start(root: Path, *arguments: str, index: str = "") -> subprocess.Popen[bytes] | None:
    """None where git is not installed."""
    if not (git := _executable()):
        return None
    # A hook's variables would point a submodule's git at the wrong repository.
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    # A partial clone would otherwise fetch missing objects over the network.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        return subprocess.Popen(
            [git, "-c", "core.fsmonitor=false", "-C", str(root), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | ({"GIT_INDEX_FILE": index} if index else {}),
        )
    except OSError:
        return None


def ask(root: Path, *arguments: str, index: str = "", given: bytes = b"") -> bytes | None:
    """The command's output, or None where it fails."""
    process = start(root, *arguments, index=index)
    output = process.communicate(given)[0] if process else None
    return output if process and process.returncode == 0 else None


def ask_paths(
    root: Path, command: str, *arguments: str, index: str = "", given: bytes = b""
) -> list[str]:
    output = ask(root, command, "-z", *arguments, index=index, given=given)
    return os.fsdecode(output or b"").split("\0")[:-1]


def ask_line(root: Path, *arguments: str) -> str:
    return (ask(root, *arguments) or b"").decode(errors="replace").strip()


def commit_of(root: Path, revision: str) -> str:
    """The commit's hash, or nothing if the revision names none."""
    return ask_line(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
