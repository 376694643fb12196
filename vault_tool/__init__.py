"""Memory for coding agents that people can read, diff and trust.

Start with `Vault`. The names in ``__all__`` are the public API, and every module below this package
is private. `docs/architecture.md` is the map of the code.
"""

TYPE_CHECKING = False  # type checkers know this name, and `typing` is slow to import
if TYPE_CHECKING:
    from vault_tool.errors import VaultError
    from vault_tool.memory.audience import Audience
    from vault_tool.memory.record import Memory
    from vault_tool.vault.whole import Vault

__all__ = ["Audience", "Memory", "Vault", "VaultError"]

_MODULE_OF = {
    "Audience": "vault_tool.memory.audience",
    "Memory": "vault_tool.memory.record",
    "Vault": "vault_tool.vault.whole",
    "VaultError": "vault_tool.errors",
}


def __getattr__(name: str) -> object:
    """Load a public name on first use, because the hook imports this package and must be quick."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_MODULE_OF[name]), name)
