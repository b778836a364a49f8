"""What coding agents have proposed. It is kept apart from the decisions, which only people make."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import msgspec

from reqlens.config import DATA_FOLDER
from reqlens.decisions.records import Anchor, Stored
from reqlens.errors import ReqlensError
from reqlens.text.decoding import decode
from reqlens.writing import replace_file

FOLDER = f"{DATA_FOLDER}/proposals"
FORMAT = 1
LONGEST_REASON = 400
_LARGEST_FILE = 100_000


class Proposal(Stored, frozen=True, kw_only=True):
    format: int
    client: str
    time: str
    source: Anchor
    target: Anchor
    linked: bool
    reason: str
    rulings: tuple[str, ...] = ()
    """The decisions that stood on the pair. Any later one answers the proposal."""

    @property
    def signature(self) -> str:
        return f"{self.client} proposes {'a link' if self.linked else 'no link'}"

    def __str__(self) -> str:
        return f"{self.signature}: {self.reason}"


class Proposals:
    """One new file for each, never changed or deleted, so that branches merge cleanly."""

    def __init__(self, root: Path) -> None:
        self._folder = root / FOLDER
        self._files: dict[str, tuple[int, Proposal | None]] = {}
        """Each with the time at which it was written. None is one that cannot be read."""

    @property
    def all(self) -> list[Proposal]:
        """The oldest first."""
        return sorted((p for _, p in self._files.values() if p), key=lambda p: (p.time, p.client))

    @property
    def damaged(self) -> list[str]:
        return sorted(f"{FOLDER}/{name}" for name, (_, found) in self._files.items() if not found)

    def refresh(self) -> bool:
        """Says whether any has changed."""
        earlier, self._files = self._files, {}
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            for entry in os.scandir(self._folder):
                if entry.name.endswith(".json") and entry.is_file(follow_symlinks=False):
                    time, known = entry.stat().st_mtime_ns, earlier.get(entry.name)
                    is_known = known and known[0] == time
                    self._files[entry.name] = known if known and is_known else (time, _read(entry))
        return self._files != earlier

    def write(self, proposal: Proposal) -> None:
        if self._folder.is_symlink() or self._folder.parent.is_symlink():
            raise ReqlensError(f"The proposal was not saved: {FOLDER} is behind a symbolic link.")
        file = self._folder / f"{proposal.time[:10]}_{secrets.token_hex(6)}.json"
        replace_file(file, msgspec.json.format(msgspec.json.encode(proposal), indent=2) + b"\n")
        self._files[file.name] = file.stat().st_mtime_ns, proposal


def _read(entry: os.DirEntry[str]) -> Proposal | None:
    with suppress(OSError, msgspec.DecodeError, RecursionError), open(entry.path, "rb") as stream:
        found = msgspec.json.decode(decode(stream.read(_LARGEST_FILE)), type=Proposal)
        return found if found.format == FORMAT else None
    return None
