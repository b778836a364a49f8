"""Starts the server on standard input and output."""

import logging
import os
import sys
from typing import BinaryIO, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reqlens.lsp import coordinates, following, renaming, requests
from reqlens.lsp.announcing import Announcer
from reqlens.lsp.commands import Commands
from reqlens.lsp.server import Server
from reqlens.service import runtime


def serve() -> NoReturn:
    requests_in, replies = _claim_standard_input(), _claim_standard_output()
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    runtime.tune()
    coordinates.split_lines_as_editors_do()
    server = Server()
    announcer = Announcer(server)
    following.register(server, announcer)
    requests.register(server, announcer)
    renaming.register(server)
    Commands(server)
    server.feature(types.EXIT)(lambda *_: os._exit(0 if server.protocol._shutdown else 1))
    server.start_io(requests_in, replies)
    os._exit(0)  # the editor has gone; background work must not keep the process alive


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """pygls logs one with a traceback, as if it were a crash. The server logs its cause."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


def _claim_standard_input() -> BinaryIO:
    """On Windows, a library that is being loaded waits for any pending read of descriptor 0."""
    stream = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return stream


def _claim_standard_output() -> BinaryIO:
    """One stray `print`, here or in a worker, would otherwise corrupt the protocol."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return replies
