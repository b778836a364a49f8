import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from reqlens.progress import Progress

_FEW_STEPS = 10
_SECONDS_BETWEEN_REPORTS = 0.1


@contextmanager
def shown(
    server: LanguageServer, loop: asyncio.AbstractEventLoop, title: str
) -> Iterator[Progress]:
    """Shows a background thread's progress in the editor, if there is enough work to mention."""
    steps: asyncio.Queue[tuple[int, int] | None] = asyncio.Queue()
    window = server.client_capabilities.window
    last_report = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last_report
        is_due = time.monotonic() - last_report > _SECONDS_BETWEEN_REPORTS
        if window and window.work_done_progress and total > _FEW_STEPS and is_due:
            if not last_report:
                asyncio.run_coroutine_threadsafe(_relay(server, title, steps), loop)
            last_report = time.monotonic()
            loop.call_soon_threadsafe(steps.put_nowait, (done, total))

    try:
        yield report
    finally:
        if last_report:
            loop.call_soon_threadsafe(steps.put_nowait, None)


async def _relay(
    server: LanguageServer, title: str, steps: asyncio.Queue[tuple[int, int] | None]
) -> None:
    token, bar = secrets.token_hex(8), server.work_done_progress
    with suppress(JsonRpcException):
        await bar.create_async(token)
        bar.begin(token, types.WorkDoneProgressBegin(title=f"reqlens: {title}", percentage=0))
        while step := await steps.get():
            done, total = step
            message = f"{done:,} of {total:,}"
            bar.report(
                token, types.WorkDoneProgressReport(message=message, percentage=100 * done // total)
            )
        bar.end(token, types.WorkDoneProgressEnd())
