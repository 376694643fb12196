"""Serves the vault over MCP."""
