"""`Vault`, which joins all the groups of methods."""

from vault_tool.vault.approval import ApprovalMethods
from vault_tool.vault.clients import ClientMethods
from vault_tool.vault.cues import CueMethods
from vault_tool.vault.forgetting import ForgettingMethods
from vault_tool.vault.health import HealthMethods
from vault_tool.vault.importing import ImportMethods
from vault_tool.vault.memories import MemoryMethods
from vault_tool.vault.recall import RecallMethods
from vault_tool.vault.rules import RuleMethods
from vault_tool.vault.staleness import StalenessMethods
from vault_tool.vault.start import StartMethods
from vault_tool.vault.syncing import SyncMethods
from vault_tool.vault.undoing import UndoMethods
from vault_tool.vault.upkeep import UpkeepMethods
from vault_tool.vault.vaults import VaultsMethods


class Vault(
    StartMethods,
    MemoryMethods,
    UndoMethods,
    ForgettingMethods,
    VaultsMethods,
    RecallMethods,
    CueMethods,
    ApprovalMethods,
    SyncMethods,
    RuleMethods,
    ClientMethods,
    HealthMethods,
    UpkeepMethods,
    StalenessMethods,
    ImportMethods,
):
    """A vault of memories, or all the vaults of this machine.

    Each write is one validated commit. An ``id`` may be shortened to any unique prefix, unless the
    method says otherwise. Refusals raise ``VaultError``. Any number of processes may use a vault at
    once; each thread needs its own ``Vault``.
    """
