"""Starts the MCP server on standard input and output."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

import reqlens
from reqlens import prose
from reqlens.agent import prompts
from reqlens.agent.tools import Tools
from reqlens.config import find_root
from reqlens.errors import ReqlensError
from reqlens.service.polled import PolledWorkspace

_READING = "status", "context", "candidates", "read", "impact", "check", "tags"


def serve(folder: Path) -> None:
    workspace = PolledWorkspace(find_root(folder))
    server: MCPServer[None] = MCPServer(
        "reqlens",
        instructions=prompts.INSTRUCTIONS,
        version=reqlens.__version__,
        log_level="WARNING",
    )
    tools = Tools(workspace)
    for name in (*_READING, "propose"):
        hints = ToolAnnotations(
            read_only_hint=name in _READING, destructive_hint=False, open_world_hint=False
        )
        tool = _in_turn(getattr(tools, name), workspace)
        server.add_tool(
            tool, description=inspect.getdoc(tool), annotations=hints, structured_output=False
        )
    server.prompt()(prompts.backfill)
    server.run()


def _in_turn(tool: Callable[..., str], workspace: PolledWorkspace) -> Callable[..., str]:
    """Agents call several tools at once, and each runs in a thread of its own."""

    @wraps(tool)
    def run(**arguments: Any) -> str:
        try:
            with workspace.lock:
                return prose.printable(tool(**arguments))
        except ReqlensError as error:
            raise ToolError(prose.printable(str(error))) from error

    return run
