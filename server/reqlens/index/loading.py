"""Reads many files, in worker processes when there are enough to repay starting them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from pathlib import Path

import msgspec

from reqlens.index.cache import UNSETTLED, CacheEntry, Stamp
from reqlens.model import SourceFile
from reqlens.sources import readers, recent
from reqlens.sources.readers import FORMATS, Assignment

FileJob = tuple[Assignment, str]
"""A file and the language to stem it in."""
Read = Callable[[Assignment, bytes, str], SourceFile]

_SECONDS_TO_START_WORKERS = 0.4
_ALWAYS_WORTH_WORKERS = 10_000
_BATCH = 100
_MOST_WORKERS = 8
_SETTLING_NANOSECONDS = 2_000_000_000  # the coarsest clock of a common file system


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def load(root: Path, jobs: Sequence[FileJob]) -> Iterator[CacheEntry]:
    """Starts here, and hands over to workers once the rest looks slower than starting them."""
    started = time.perf_counter()
    read = recent.read if len(jobs) <= recent.CAPACITY else readers.read
    for done, job in enumerate(jobs):
        spent = time.perf_counter() - started
        is_slow = done > 20 and spent / done * (len(jobs) - done) > 3 * _SECONDS_TO_START_WORKERS
        if is_slow or len(jobs) > _ALWAYS_WORTH_WORKERS:
            yield from _load_in_workers(root, jobs[done:])
            return
        yield from _load_batch(root, [job], read)


def _load_batch(
    root: Path, jobs: Sequence[FileJob], read: Read = readers.read
) -> Iterator[CacheEntry]:
    for assignment, language in jobs:
        path = os.path.join(root, assignment.path)
        try:
            status = os.lstat(path)  # as the index will ask: on Windows, `fstat` gives other times
            with open(path, "rb") as stream:
                row = FORMATS[assignment.format]
                data = stream.read(min(status.st_size, row.size_limit) + 1 if row.is_opened else 0)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            yield CacheEntry(
                assignment, UNSETTLED, readers.unreadable(assignment, f"{error.strerror}")
            )
            continue
        # A file that was written just now can be written again without its stamp changing.
        is_settled = not 0 <= time.time_ns() - status.st_mtime_ns < _SETTLING_NANOSECONDS
        stamp = stamp_of(status) if is_settled else UNSETTLED
        yield CacheEntry(assignment, stamp, read(assignment, data, language))


def _load_in_workers(root: Path, jobs: Sequence[FileJob]) -> Iterator[CacheEntry]:
    """What a worker does not deliver, because it was killed or did not start, is read here."""
    decoder = msgspec.msgpack.Decoder(list[CacheEntry])
    batches = [jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH)]
    workers = [_worker() for _ in range(min(os.cpu_count() or 1, _MOST_WORKERS))]
    results: dict[int, Future[bytes]] = {}
    try:
        for number, batch in enumerate(batches):
            with suppress(BrokenExecutor):
                results[number] = workers[number % len(workers)].submit(_pack_batch, root, batch)
        for number, batch in enumerate(batches):
            if (result := results.pop(number, None)) and not result.exception():
                yield from decoder.decode(result.result())
            else:
                yield from _load_batch(root, batch)
    finally:
        for worker in workers:
            worker.shutdown(cancel_futures=True)


def _pack_batch(root: Path, jobs: Sequence[FileJob]) -> bytes:
    return msgspec.msgpack.encode(list(_load_batch(root, jobs)))


def _worker() -> Executor:
    """A pool of several can hang if one of them dies while the next is being started."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Without this, a worker would import `random.py` and its like from the workspace.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Forking a process that has threads can hang.
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=_start_worker)


def _start_worker() -> None:
    import gc
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()
    gc.set_threshold(200_000)
    threading.Thread(target=end_with_parent, daemon=True).start()
