"""What the command line needs beyond the public methods."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vault_tool import jobs
from vault_tool.across_vaults.forgetting import shared_copies
from vault_tool.clients.installing import has_mcp_extra
from vault_tool.clients.registry import CLIENT_NAMES, running_session
from vault_tool.errors import VaultError
from vault_tool.importers import claude
from vault_tool.importers.claude import accept_untraced
from vault_tool.importers.homes import unmatched_patterns
from vault_tool.machine.config import cache_dir, vault_path
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import age, write_file
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.machine.vaults import given_vault
from vault_tool.memory.faults import Fault
from vault_tool.memory.ids import short_hash
from vault_tool.memory.record import Memory
from vault_tool.upkeep import dedupe
from vault_tool.upkeep.certain_copies import CertainCopies
from vault_tool.upkeep.curator import DIGEST_SIZE, digest_text
from vault_tool.upkeep.dream import DREAM_LIMIT
from vault_tool.vault import Vault
from vault_tool.vault.base import all_vaults_of_the_machine

__all__ = [
    "CLIENT_NAMES",
    "DIGEST_SIZE",
    "DREAM_LIMIT",
    "accept_untraced",
    "digest_text",
    "editor_draft",
    "has_mcp_extra",
    "home_name",
    "losses_by_retiring",
    "matches_a_project",
    "open_recall_gate",
    "retire_as_chosen",
    "root_of",
    "run_background_job",
    "save_long_answer",
    "secret_warnings",
    "still_there",
    "team_copies",
]
_LONG_ANSWERS_KEPT = 20


def root_of(path: Path | None) -> Path:
    """Return the vault that was named, or else the default one. It need not exist."""
    return given_vault(path) or vault_path()


def secret_warnings(vault: Vault) -> list[Fault]:
    """Return the stored secrets that only the newer patterns find, and that hide no note."""
    return vault._owners_tree().committed_snapshot().contents.secret_warnings


def still_there(vault: Vault, forgotten: Memory, ids: list[str]) -> list[str]:
    """Return those of these ids that the vault of a forgotten memory still has."""
    vaults = vault._vaults()
    entry = next(entry for entry in vaults.router.in_use if entry.name == forgotten.vault)
    return vaults.open(entry).snapshot().contents.memories_among(ids)


def team_copies(vault: Vault, memory: Memory) -> list[Memory]:
    """Return the copies of a memory that were shared, which no change to it reaches."""
    return shared_copies(vault._vaults(), [memory])


def losses_by_retiring(vault: Vault, memory: Memory, kept: Memory) -> list[str]:
    """Return what to warn of before one of a pair of look-alikes is retired."""
    return list(CertainCopies(vault._workspace().snapshot()).losses(memory, kept))


def retire_as_chosen(vault: Vault, memory: Memory, kept: Memory, kind: str) -> None:
    """Retire one of a pair of look-alikes, which the owner has just been shown."""
    with vault._workspace().writing() as transaction:
        dedupe.retire_as_chosen(transaction, memory, kept, kind)


def home_name(scope: str) -> str | None:
    """Name the vault that would take a project's notes, or return None if it is excluded."""
    router = all_vaults_of_the_machine().router
    try:
        return router.home_of(router.project_named(scope)).name
    except VaultError:
        return None


def matches_a_project(pattern: str) -> bool:
    """Whether a pattern matches a project that Claude Code has notes on, or a known checkout."""
    return not unmatched_patterns([pattern], claude.all_projects())


def run_background_job(path: Path | None) -> None:
    """Run the job of the vault at ``path``, or else those of all vaults, side by side."""
    roots = [entry.root for entry in Vault(path)._vaults().router.in_use if entry.exists]

    def run(root: Path) -> None:
        jobs.run_job(LocalState.of_vault(root), Vault(root)._default_workspace)

    if len(roots) == 1:
        run(roots[0])
        return
    with ThreadPoolExecutor(len(roots)) as threads:
        list(threads.map(run, roots))


def editor_draft(vault: Vault, memory: Memory) -> Path:
    """Return where to keep a memory's text while it is in an editor."""
    return vault._holder_of(memory.id).state.path(StateFile.EDITOR_DRAFTS) / f"{memory.id}.md"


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
