"""Offers the vault to agents as MCP tools.

`server.serve` runs the server, and `tools.Tools` has one method for each tool. `project`
decides which folder a call is about, with what `roots` hears from the client.
"""
