"""What even the quickest commands need beyond the public methods. It loads none of those."""

import os
from pathlib import Path

from vault_tool.clients.registry import running_session
from vault_tool.machine.config import cache_dir, vault_path
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import age, write_file
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import given_vault
from vault_tool.memory.ids import short_hash
from vault_tool.store.git import BRANCH
from vault_tool.vault.base import VaultBase, all_vaults_of_the_machine

_LONG_ANSWERS_KEPT = 20


def root_of(path: Path | None) -> Path:
    """Return the vault that was named, or else the default one. It need not exist."""
    return given_vault(path) or vault_path()


def open_recall_gate(path: Path | None) -> None:
    """Note that the conversation in whose shell we run has searched. There may be no vault."""
    state = LocalState.of_vault(
        given_vault(path) or all_vaults_of_the_machine().router.first_present.root
    )
    if os.access(state.folder, os.W_OK):
        Conversation(state, running_session()).note_search()


def save_long_answer(root: Path, text: str) -> Path:
    """Keep the lines that a concise answer has no room for. There may be no vault."""
    state = LocalState.of_vault(root)
    if not os.access(state.folder, os.W_OK):
        state = LocalState(cache_dir())
    folder = state.path(StateFile.LONG_ANSWERS)
    newest_first = sorted(folder.glob("*.txt"), key=age)
    for old in newest_first[_LONG_ANSWERS_KEPT:]:
        old.unlink(missing_ok=True)
    data = text.encode()
    file = folder / f"{short_hash(data)}.txt"
    write_file(file, data)
    return file


def branch_warnings(vault: VaultBase) -> list[str]:
    """Warn of each write so far that the next `git switch` would take out of sight."""
    warnings = []
    for tree in vault._trees.values():
        if tree.last_commit and tree.has_left_main:
            warnings.append(
                f"warning: this was written on the branch {tree.git.branch()} of {tree.root}. "
                f"It does not sync, and {BRANCH} will lack it until you merge that branch."
            )
    return warnings
