"""Sets up the interpreter for a long-lived process that answers while it computes."""

import ctypes
import gc
import platform
import sys

from reqlens.limits import MEGABYTE

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3
_OBJECTS_PER_COLLECTION = 20_000


def tune() -> None:
    sys.setswitchinterval(0.0005)  # requests must not wait long behind the background threads
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        # Each save frees large tables and needs as many again. Memory that went back to the
        # system in between can take longer to get than to fill.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TOP_PAD, 64 * MEGABYTE)
        mallopt(_M_MMAP_THRESHOLD, 32 * MEGABYTE)


def collect_garbage_early() -> None:
    """Background work calls this, so that a collection which is nearly due delays no keystroke."""
    if gc.get_count()[0] > _OBJECTS_PER_COLLECTION / 2:
        gc.collect(0)
