"""A coding agent's side of a real MCP server process, through the SDK's own client."""

import os
import sys
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from editor import Refused

REASON = "It switches the element off. <b>[x](command:y)"


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, **arguments):
        result = self.portal.call(partial(self.client.call_tool, tool, arguments))
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.content[0].text

    def propose(self, source, target, linked=True):
        return self("propose", source=source, target=target, linked=linked, reason=REASON)


@contextmanager
def connected(project):
    arguments = ["-m", "reqlens", "mcp", "--root", str(project.root)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    client = Client(server, client_info=Implementation(name="robot", version="1"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as entered:
        yield Agent(portal, entered)
