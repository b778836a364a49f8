"""The MCP server: a front end for coding agents, which can read and propose but never decide."""
