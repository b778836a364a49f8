"""One new file per action, so that writers need no lock and branches never conflict."""

import getpass
import os
import re
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from reqlens import limits
from reqlens.config import DATA_FOLDER
from reqlens.decisions import files
from reqlens.decisions.records import FORMAT, Action, Decision, Origin, time_after
from reqlens.errors import ReqlensError
from reqlens.git import commands
from reqlens.text.decoding import decode

FOLDER = f"{DATA_FOLDER}/decisions"
_LONGEST_NAME_PART = 32


class Store:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / FOLDER
        self._files: dict[str, Action | str] = {}
        """Each file's action, or why it cannot be used."""

    @property
    def actions(self) -> list[Action]:
        return [action for action in self._files.values() if isinstance(action, Action)]

    @property
    def faults(self) -> dict[str, str]:
        return {f"{FOLDER}/{n}": f for n, f in sorted(self._files.items()) if isinstance(f, str)}

    @cached_property
    def author(self) -> str:
        with suppress(KeyError, OSError):
            return commands.ask_line(self._root, "config", "user.name") or getpass.getuser()
        return "unknown"

    def refresh(self, touched: Collection[str] = ()) -> bool:
        """Notices new and deleted files, reads `touched` ones again, and says if any changed."""
        try:
            names = {n for n in os.listdir(self._folder) if n.endswith(".json") and n[0] != "."}
        except FileNotFoundError, NotADirectoryError:
            names = set()
        except OSError as error:
            raise ReqlensError(f"{FOLDER} cannot be read: {error.strerror}") from error
        gone = self._files.keys() - names
        for name in gone:
            del self._files[name]
        has_changed = bool(gone)
        for name in (names - self._files.keys()) | names.intersection(touched):
            content = self._read(name)
            has_changed |= content != self._files.get(name)
            self._files[name] = content
        return has_changed

    def write(self, origin: Origin, decisions: Sequence[Decision] = (), undoes: str = "") -> Action:
        """Returns only once the action would survive a power cut."""
        action = Action(
            format=FORMAT,
            id=secrets.token_hex(6),
            author=self.author,
            time=time_after(a.time for a in self.actions if a.author == self.author),
            origin=origin,
            decisions=tuple(decisions),
            undoes=undoes,
        )
        self._save(_file_name(action), action)
        return action

    @property
    def paths(self) -> dict[str, str]:
        """By the id of the action."""
        return {
            a.id: f"{FOLDER}/{name}" for name, a in self._files.items() if isinstance(a, Action)
        }

    def rewrite(self, actions: Iterable[Action]) -> None:
        """Puts each, in today's format, in the place of the file that has its id."""
        paths = self.paths
        for action in actions:
            self._save(paths[action.id].removeprefix(f"{FOLDER}/"), replace(action, format=FORMAT))

    def _save(self, name: str, action: Action) -> None:
        try:
            self._write_durably(name, files.encode(action))
        except OSError as error:
            cause = error.strerror or error
            raise ReqlensError(f"The decision was not saved in {FOLDER}: {cause}") from error
        self._files[name] = action

    def _read(self, name: str) -> Action | str:
        path = os.path.join(self._folder, name)
        try:
            if os.path.islink(path) or os.path.getsize(path) > limits.EXPORT_FILE_BYTES:
                return "it is a symbolic link, or too large"
            with open(path, "rb") as stream:
                return files.decode(decode(stream.read()))
        except files.UnusableFile as error:
            return str(error)
        except (OSError, msgspec.DecodeError, RecursionError) as error:
            return f"it is damaged ({error})"

    def _write_durably(self, name: str, data: bytes) -> None:
        for folder in (self._folder.parent, self._folder):
            if folder.is_symlink():
                raise OSError(f"{folder.name} is a symbolic link")
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                _sync_folder(folder.parent)
        draft = self._folder / f".{name}.draft"
        try:
            with draft.open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(self._folder / name)
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(self._folder)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals renames itself
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _file_name(action: Action) -> str:
    """Says in a pull request what was decided. Only letters and digits of an id get into it."""
    if len(action.decisions) == 1:
        only = action.decisions[0]
        parts = [
            only.verdict.value,
            only.source.name,
            only.target.name if only.target else only.tag,
        ]
    else:
        counts = Counter(decision.verdict for decision in action.decisions)
        parts = [f"{count} {verdict}" for verdict, count in counts.items()] or [
            "undo",
            action.undoes,
        ]
    safe = (re.sub(r"[^A-Za-z0-9]+", "-", part)[:_LONGEST_NAME_PART].strip("-") for part in parts)
    return "_".join([action.time[:10], *safe, action.id]) + ".json"
