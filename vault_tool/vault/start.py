"""Creating a vault, and what `setup` needs to know."""

import os
from collections import Counter
from typing import Self

from vault_tool.importers import claude
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import load_config, vault_path
from vault_tool.machine.vaults import given_vault
from vault_tool.store.commits import identity
from vault_tool.sync.init import init
from vault_tool.vault.base import StrPath, VaultBase


class StartMethods(VaultBase):
    @classmethod
    def init(cls, path: StrPath | None = None, *, remote: StrPath | None = None) -> Self:
        """Create a vault, or clone it from ``remote``, and install its git hooks.

        It also sets up a vault that a plain `git clone` has made.
        """
        address = os.fspath(remote) if remote else None
        root = given_vault(path) or vault_path()
        init(root, address, load_config(), system_clock)
        vault = cls(path)
        vault._default_workspace().index.refresh()
        return vault

    @staticmethod
    def claude_projects() -> dict[str, int]:
        """Count Claude Code's notes on this machine, by the scope that an import would give."""
        return dict(Counter(note.scope for note in claude.find().notes))

    def author(self) -> str:
        """Return the `Name <email>` that commits are made as."""
        return identity(self._default_workspace().tree)
