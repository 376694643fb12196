"""The types that the methods of `Vault` return, for the front ends to name."""

from vault_tool.across_vaults.adding import ListedVault
from vault_tool.across_vaults.purging import Purge
from vault_tool.across_vaults.sharing import Share
from vault_tool.approval.review import Pending
from vault_tool.health.doctor import Check
from vault_tool.health.status import Status
from vault_tool.importers.report import ImportReport
from vault_tool.store.history import Version
from vault_tool.upkeep.dedupe import Group
from vault_tool.upkeep.staleness.mending import StaleNote
from vault_tool.vault.clients import Installation
from vault_tool.vault.memories import Remembered
from vault_tool.vault.staleness import Staleness

__all__ = [
    "Check",
    "Group",
    "ImportReport",
    "Installation",
    "ListedVault",
    "Pending",
    "Purge",
    "Remembered",
    "Share",
    "StaleNote",
    "Staleness",
    "Status",
    "Version",
]
