"""How the vault is doing."""

from collections.abc import Sequence
from typing import Any

from vault_tool.clients.probes import client_probes
from vault_tool.health.doctor import Check, doctor
from vault_tool.health.stats import stats
from vault_tool.health.status import Status, status
from vault_tool.memory.display import Progress, no_progress
from vault_tool.vault.base import VaultBase


class HealthMethods(VaultBase):
    def status(self) -> Status:
        """Return what the vault holds, and anything that needs its owner."""
        return status(self._workspace())

    def doctor(self, *, fix: bool = False) -> Sequence[Check]:
        """Test everything from the files to the installed hooks. ``fix`` makes the safe repairs."""
        return doctor(self._workspace(), client_probes(), fix=fix)

    def stats(self, *, days: int = 30, progress: Progress = no_progress) -> dict[str, Any]:
        """Return what the hook did on this machine, with the keys of `stats --json`."""
        return stats(self._workspace_for_any_audience(), days, self._audience, progress)
