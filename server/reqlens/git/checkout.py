"""What git says of a working tree: which files it ignores, and which are missing from it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from reqlens.git import commands
from reqlens.git.objects import Blob, is_unchanged

_SETTINGS = r"^core\.(excludesfile|ignorecase|sparsecheckout)$"
_BRANCHES = "packed-refs", "refs/heads", "refs/remotes", "reftable"
STATE_FILES = "info/exclude", "HEAD", "index", "logs/HEAD", "FETCH_HEAD", "config", *_BRANCHES
"""In git's own folder. One of them, or a folder in one, changes with whatever reqlens asks git."""


@dataclass(frozen=True)
class Checkout:
    prefix: str
    """The path from the top of the repository to the folder, with a slash if there is any."""
    ignore_files: tuple[tuple[str, Path], ...]
    """Those outside the folder, the strongest first, each with the path from it to the folder."""
    ignores_case: bool
    tracked_though_ignored: frozenset[str]
    not_checked_out: frozenset[str]
    """The files that a sparse checkout leaves out."""
    state_files: tuple[Path, ...] = field(compare=False)

    def state(self) -> list[int]:
        """git replaces a branch's file to move it, which stamps the folder."""
        folders = [Path(folder) for path in self.state_files for folder, _, _ in os.walk(path)]
        return [_time_of(path) for path in (*self.state_files, *folders)]


def _time_of(path: Path) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def inspect(folder: Path) -> Checkout | None:
    """None if the folder is in no repository, or in one that ignores it."""
    if not any(os.path.exists(above / ".git") for above in (folder, *folder.parents)):
        return None
    wanted = (word for name in STATE_FILES for word in ("--git-path", name))
    answer = commands.ask(folder, "rev-parse", "--show-prefix", *wanted)
    prefix, *paths = os.fsdecode(answer or b"").split("\n")
    if not answer or (prefix and commands.ask(folder, "check-ignore", ".") is not None):
        return None
    entries = commands.ask_paths(folder, "config", "--get-regexp", _SETTINGS)
    settings = {key: value for key, _, value in (entry.partition("\n") for entry in entries)}
    own = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")
    personal = os.path.expanduser(settings.get("core.excludesfile", own))
    names = prefix.split("/")[:-1]
    above = [
        ("/".join(names[-depth:]) + "/", folder.resolve().parents[depth - 1] / ".gitignore")
        for depth in range(1, len(names) + 1)
    ]
    is_sparse = settings.get("core.sparsecheckout") == "true"
    listed = commands.ask_paths(folder, "ls-files", "-t") if is_sparse else []
    return Checkout(
        prefix=prefix,
        ignore_files=(*above, (prefix, folder / paths[0]), (prefix, folder / personal)),
        ignores_case=settings.get("core.ignorecase") == "true",
        tracked_though_ignored=frozenset(
            commands.ask_paths(folder, "ls-files", "-ci", "--exclude-standard")
        ),
        not_checked_out=frozenset(
            entry[2:]
            for entry in listed
            if entry[0] == "S" and not os.path.lexists(folder / entry[2:])
        ),
        state_files=tuple(folder / path for path in paths if path),
    )


def is_linked_worktree(folder: Path) -> bool:
    """A submodule has a `.git` file too, but its repository has no `commondir`."""
    try:
        pointer = (folder / ".git").read_text("utf-8", "replace")
    except OSError:
        return False
    return os.path.exists(folder / pointer.removeprefix("gitdir:").strip() / "commondir")


def unstaged(root: Path, folder: str) -> list[str]:
    """The files below a folder that the commit under way will not hold."""
    return commands.ask_paths(root, "ls-files", "--others", "--", folder, index=_index(root))


def staged_in_part(root: Path) -> list[str]:
    """The files that the commit under way changes, but not to what is on the disk."""
    options = "--cached", "--relative", "--diff-filter=AM", "HEAD"
    listed = commands.ask_paths(root, "diff-index", *options, index=_index(root))
    staged = zip(listed[1::2], (entry.split()[3] for entry in listed[::2]), strict=True)
    return [path for path, name in staged if not is_unchanged(root / path, Blob("", name))]


def _index(root: Path) -> str:
    index = os.environ.get("GIT_INDEX_FILE", "")
    return index and os.path.join(commands.ask_line(root, "rev-parse", "--show-toplevel"), index)


def is_committing() -> bool:
    """Whether git or pre-commit has started this process as a hook."""
    return "GIT_INDEX_FILE" in os.environ or os.environ.get("PRE_COMMIT") == "1"
