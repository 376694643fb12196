"""Memory for coding agents that people can read, diff and trust.

The names in ``__all__`` are the public API. Every module below this package is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vault_tool.errors import VaultError
    from vault_tool.memory.record import Memory
    from vault_tool.vault import Vault

__all__ = ["Memory", "Vault", "VaultError"]

_HOMES = {"Memory": "memory.record", "Vault": "vault", "VaultError": "errors"}


def __getattr__(name: str) -> object:
    # Loaded on first use, because the prompt hook starts through this package too.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
