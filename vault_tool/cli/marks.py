"""The marks that are printed after a memory's name."""

from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.record import Memory


def origin_mark(memory: Memory) -> str:
    """Return the mark that says where a memory is from, or nothing for the default vault."""
    if memory.author:
        return f" [{memory.vault}, shared by {memory.author}]"
    if memory.vault != DEFAULT_VAULT:
        return f" [{memory.vault}]"
    return ""


def retired_mark(memory: Memory) -> str:
    """Return the mark to print after a retired memory's name, or nothing for a live memory."""
    if memory.live:
        return ""
    if memory.reason:
        return f" (retired: {memory.reason})"
    return " (retired)"
