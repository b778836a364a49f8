"""Read files, kept between runs outside the workspace. Any fault here is only a miss."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

import msgspec
from platformdirs import user_cache_path

import reqlens
from reqlens.errors import ReqlensError
from reqlens.index import pruning
from reqlens.model import Record, SourceFile
from reqlens.sources.readers import Assignment
from reqlens.text.fingerprints import text_digest
from reqlens.writing import replace_file

type Stamp = tuple[int, int, int]
"""A file's size, and the times at which its content and its metadata last changed."""


UNSETTLED: Stamp = (-1, 0, 0)
"""Matches no file, so the entry is read again at the next look."""

_SHARDS = 64  # an edit rewrites one of them, not the whole cache
_OWN_FILES = (".py", "weights.json")
_LIBRARIES = ("tree_sitter", "snowballstemmer", "stop_words", "yaml", "msgspec")


class CacheEntry(Record):
    assignment: Assignment
    stamp: Stamp
    file: SourceFile


def cache_folder() -> Path:
    return user_cache_path("reqlens", appauthor=False)


def make_cache_folder() -> None:
    cache_folder().mkdir(0o700, parents=True, exist_ok=True)  # it holds users' text


class Cache:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = cache_folder() / text_digest(os.path.normcase(root))

    def load(self) -> dict[str, CacheEntry]:
        with suppress(OSError):
            os.utime(self._folder / pruning.OWNER)
        with ThreadPoolExecutor(1) as reader:  # reading and checking run beside the decoding
            parts = reader.map(self._read, map(str, range(_SHARDS)))
            shards = (_decoded(data, list[CacheEntry]) for data in parts)
            return {entry.file.path: entry for entries in shards for entry in entries or ()}

    def save(self, entries: Mapping[str, CacheEntry], changed: Iterable[str]) -> None:
        shards: dict[int, list[CacheEntry]] = {_shard(path): [] for path in changed}
        for path, entry in entries.items() if shards else ():
            if entry.stamp != UNSETTLED and (members := shards.get(_shard(path))) is not None:
                members.append(entry)
        for shard, members in shards.items():
            self.save_part(str(shard), members)
        if shards:
            pruning.prune(cache_folder(), self._folder)

    def load_part[Part](self, name: str, type_: type[Part]) -> Part | None:
        return _decoded(self._read(name), type_)

    def _read(self, name: str) -> bytes | memoryview:
        with suppress(OSError):
            data = memoryview((self._folder / name).read_bytes())
            if data[:4] == _seal(data[4:]):
                return data[4:]
        return b""

    def save_part(self, name: str, part: object) -> None:
        with suppress(OSError, ReqlensError, UnicodeError):
            make_cache_folder()
            if not (self._folder / pruning.OWNER).exists():
                replace_file(self._folder / pruning.OWNER, os.fsencode(self._root))
            data = msgspec.msgpack.encode(part)
            replace_file(self._folder / name, _seal(data) + data)


def _decoded[Part](data: bytes | memoryview, type_: type[Part]) -> Part | None:
    with suppress(msgspec.DecodeError):
        return msgspec.msgpack.decode(data, type=type_)
    return None


def _shard(path: str) -> int:
    return crc32(path.encode()) % _SHARDS


def _seal(data: bytes | memoryview) -> bytes:
    """Fails for damaged data, and for data that another build of reqlens wrote."""
    return crc32(data, _build()).to_bytes(4)


@cache
def _build() -> int:
    tree = os.walk(os.path.dirname(reqlens.__file__))
    files = [f"{at}/{name}" for at, _, names in tree for name in names if name.endswith(_OWN_FILES)]
    files += [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    return crc32(repr([(s.st_size, s.st_mtime_ns) for s in map(os.stat, sorted(files))]).encode())
