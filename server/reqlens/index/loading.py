"""Reads many files, here and in worker processes."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from itertools import batched
from pathlib import Path

import msgspec

from reqlens.index.cache import UNSETTLED, CacheEntry, Stamp
from reqlens.model import SourceFile
from reqlens.sources import readers, recent
from reqlens.sources.readers import FORMATS, Assignment

type FileJob = tuple[Assignment, str, bytes | None]
"""A file, the language to stem it in, and its content unless that is the one on disk."""
type Read = Callable[[Assignment, bytes, str], SourceFile]

_FILES_WORTH_WORKERS, _SECONDS_WORTH_WORKERS = 500, 0.8
_LARGEST_BATCH, _LEAST_BATCHES = 50, 80
_BATCHES_AHEAD = 4
"""For each worker, so that it is not idle while this process reads a batch of its own."""
_MOST_CORES = 8
_BUFFER = 512
"""Naming one spares each file a system call. Longer reads go past it."""
_SETTLING_NANOSECONDS = 2_000_000_000  # the coarsest clock of a common file system


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def load(root: Path, jobs: Sequence[FileJob]) -> Iterator[CacheEntry]:
    """In any order. Workers join in if there is enough to repay starting them."""
    started = time.perf_counter()
    read = recent.read if len(jobs) <= recent.CAPACITY else readers.read
    for done, job in enumerate(jobs):
        spent, left = time.perf_counter() - started, len(jobs) - done
        if left >= _FILES_WORTH_WORKERS or (
            done > 20 and spent / done * left > _SECONDS_WORTH_WORKERS
        ):
            yield from _load_with_workers(root, jobs[done:])
            return
        yield from _load_batch(root, [job], read)


def _load_batch(
    root: Path, jobs: Sequence[FileJob], read: Read = readers.read
) -> Iterator[CacheEntry]:
    for assignment, language, content in jobs:
        if content is not None:
            yield CacheEntry(assignment, UNSETTLED, read(assignment, content, language))
            continue
        path = os.path.join(root, assignment.path)
        try:
            status = os.lstat(path)  # as the index will ask: on Windows, `fstat` gives other times
            with open(path, "rb", _BUFFER) as stream:
                row = FORMATS[assignment.format]
                data = stream.read(min(status.st_size, row.size_limit) + 1 if row.is_opened else 0)
        except FileNotFoundError, NotADirectoryError:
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


def _load_with_workers(root: Path, jobs: Sequence[FileJob]) -> Iterator[CacheEntry]:
    """What a worker does not deliver, because it was killed or did not start, is read here."""
    decoder = msgspec.msgpack.Decoder(list[CacheEntry])
    size = min(_LARGEST_BATCH, len(jobs) // _LEAST_BATCHES + 1)
    waiting = deque[Sequence[FileJob]](batched(jobs, size, strict=False))
    cores = min(os.process_cpu_count() or 1, _MOST_CORES)
    workers = [_worker() for _ in range(max(1, cores - 1))]
    free = workers * _BATCHES_AHEAD
    running: dict[Future[bytes], tuple[Executor, Sequence[FileJob]]] = {}
    try:
        while waiting or running:
            while free and len(waiting) > 1:
                with suppress(BrokenExecutor):
                    worker = free.pop()
                    running[worker.submit(_pack_batch, root, waiting[-1])] = worker, waiting[-1]
                    waiting.pop()
            if waiting:
                yield from _load_batch(root, waiting.popleft())
            for result in wait(running, 0 if waiting else None, FIRST_COMPLETED).done:
                worker, batch = running.pop(result)
                if result.exception():
                    waiting.append(batch)
                else:
                    free.append(worker)
                    yield from decoder.decode(result.result())
    finally:
        for worker in workers:
            worker.shutdown(wait=False, cancel_futures=True)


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
