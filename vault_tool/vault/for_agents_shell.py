"""What the command line needs when an agent runs it: to show only what that agent may see."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from vault_tool.clients.registry import is_in_agents_shell
from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.ids import WITHHELD, ids_in, replace_ids
from vault_tool.vault.base import in_an_agents_shell
from vault_tool.vault.showing import Showing

Methods = TypeVar("Methods", bound=Showing)


def open_vault(methods: type[Methods], path: Path | None) -> Methods:
    """Open the vaults for a command. In an agent's shell, it sees what that agent may."""
    if not is_in_agents_shell():
        return methods(path)
    vault = methods(path, audience=Audience.AGENT)
    vault._may_act_as_owner = True
    return vault


def without_hidden_ids(vault: Showing, text: str) -> str:
    """Take out of a report the ids that its reader may not see, since they spell out titles."""
    if vault._audience is Audience.OWNER or not set(ids_in(text)) - vault._named_ids:
        return text
    hidden, visible = set(), set(vault._named_ids)
    with suppress(VaultError):
        vaults = vault._vaults()
        here = [entry.name for entry in vault._read_here(vaults)]
        for snapshot in vaults.snapshots_that_work(vaults.router.in_use):
            contents = snapshot.contents
            for memory_id in set(ids_in(text)):
                if snapshot.vault in here and vault._is_visible(contents, memory_id):
                    visible.add(memory_id)
                elif memory_id in contents:
                    hidden.add(memory_id)
    hidden -= visible
    vault._withheld_ids.update(hidden)
    return replace_ids(text, hidden.__contains__, WITHHELD)


def count_withheld(vault: Showing) -> int:
    return len(vault._withheld_ids)


def refuse() -> None:
    """Raise VaultError in an agent's shell, for a command that opens no vault."""
    if is_in_agents_shell():
        raise in_an_agents_shell()
