"""How the vault is doing."""

from collections.abc import Sequence
from typing import Any

from vault_tool.clients.probes import client_probes
from vault_tool.health.doctor import Check, doctor_all
from vault_tool.health.hook_log import real_runs
from vault_tool.health.stats import stats
from vault_tool.health.status import Status, status_of_all
from vault_tool.machine.state import LocalState
from vault_tool.memory.display import Progress, no_progress
from vault_tool.vault.showing import Showing


class HealthMethods(Showing):
    def status(self) -> Status:
        """Return what each vault holds, and anything that needs its owner."""
        return status_of_all(self._owners_vaults())

    def doctor(self, *, fix: bool = False) -> Sequence[Check]:
        """Test everything from the files to the installed hooks. ``fix`` makes the safe repairs."""
        return doctor_all(self._owners_vaults(), client_probes(), fix=fix)

    def stats(self, *, days: int = 30, progress: Progress = no_progress) -> dict[str, Any]:
        """Return what the hook did on this machine, with the keys of `stats --json`."""
        vaults = self._vaults()
        entry = self._read_here(vaults)[0] if self._may_act_as_owner else vaults.router.in_use[0]
        runs = real_runs(LocalState.of_vault(vaults.router.first_present.root))
        workspace = vaults.open(entry)
        if self._may_act_as_owner:
            for outline in workspace.snapshot().contents.live():
                if not self._audience.may_see(outline):
                    self._withheld_ids.add(outline.id)
        return stats(workspace, runs, days, self._audience, progress)
