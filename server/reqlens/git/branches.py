"""Where the current branch left the default one."""

from dataclasses import dataclass
from pathlib import Path

from reqlens.git import commands

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
FETCH_MORE = (
    "Fetch the whole history (`git fetch --unshallow`; in GitHub Actions, `fetch-depth: 0`)"
)


@dataclass(frozen=True)
class Position:
    head: str = ""
    base: str = ""
    """The commit at which the branch left the default branch; HEAD where git cannot tell."""
    doubt: str = ""
    """Why git cannot tell, and what would help."""
    is_shallow: bool = False


def position(root: Path, stated_default: str) -> Position:
    if not (head := commands.commit_of(root, "HEAD")):
        return Position(doubt="the repository has no commit yet")
    is_shallow = commands.ask_line(root, "rev-parse", "--is-shallow-repository") == "true"
    form = "--format=%(HEAD)%(refname) %(symref)"
    listing = commands.ask(root, "for-each-ref", form, "refs/heads", "refs/remotes") or b""
    rows = listing.decode(errors="replace").splitlines()
    refs: dict[str, list[str]] = {}
    current, announced = "", list[str]()
    for row in rows:
        ref, _, target = row[1:].partition(" ")
        refs.setdefault(_branch_of(ref), []).append(ref)
        current = _branch_of(ref) if row[0] == "*" else current
        if target:  # a remote's own default, and that of `origin` first
            announced.insert(0 if "/origin/" in ref else len(announced), _branch_of(target))
    only = [current] if len(rows) == 1 and not is_shallow else []
    choices = [stated_default] if stated_default else [*announced, *_USUAL_DEFAULTS, *only]
    default = next((name for name in choices if name in refs), None)
    if default is None:
        advice = "Fetch it, or name it as `default-branch` in reqlens.toml"
        return Position(head, head, f"git does not have the default branch. {advice}", is_shallow)
    base = (
        head if default == current else commands.ask_line(root, "merge-base", head, *refs[default])
    )
    doubt = "" if base else f"git cannot tell where this branch left {default}. {FETCH_MORE}"
    return Position(head, base or head, doubt, is_shallow)


def _branch_of(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
