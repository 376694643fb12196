"""Connecting agent clients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vault_tool.clients import installing
from vault_tool.clients.registry import CLIENT_NAMES, client_named, clients_on_this_machine
from vault_tool.clients.settings_files import SettingsEdit
from vault_tool.machine.config import vault_path
from vault_tool.machine.vaults import given_vault
from vault_tool.vault.base import StrPath, VaultBase


@dataclass(frozen=True)
class Installation:
    """What `install` or `uninstall` changed in the clients' settings, or would change."""

    changed: Sequence[str]
    """The paths of the files."""
    diff: str
    dry_run: bool
    advice: str = ""
    """What the user should know about this client."""

    def to_json(self) -> dict[str, Any]:
        fields = {"changed": list(self.changed), "dry_run": self.dry_run}
        if self.dry_run:
            fields["diff"] = self.diff
        return fields


class ClientMethods(VaultBase):
    @staticmethod
    def clients() -> Sequence[str]:
        """Name the clients that are on this machine."""
        return [client.name for client in clients_on_this_machine()]

    def install(self, client: str, *, dry_run: bool = False) -> Installation:
        """Add the hooks and the MCP server to a client's settings."""
        known = client_named(client)
        edits = installing.install(known, self._default_workspace(), dry_run=dry_run)
        return _installation(edits, dry_run, known.advice)

    @staticmethod
    def uninstall(
        client: str | None = None, *, path: StrPath | None = None, dry_run: bool = False
    ) -> Installation:
        """Disconnect one client, or else all. It works even if the vault at ``path`` is gone."""
        names = [client] if client else CLIENT_NAMES
        clients = [client_named(name) for name in names]
        edits = installing.uninstall(clients, given_vault(path) or vault_path(), dry_run=dry_run)
        return _installation(edits, dry_run)


def _installation(edits: list[SettingsEdit], dry_run: bool, advice: str = "") -> Installation:
    real = [edit for edit in edits if edit.diff]
    diff = "\n".join(edit.diff for edit in real)
    return Installation([str(edit.path) for edit in real], diff, dry_run, advice)
