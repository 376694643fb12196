"""What the command line needs beyond the public methods."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vault_tool import jobs
from vault_tool.across_vaults.adding import checked_patterns
from vault_tool.across_vaults.forgetting import shared_copies
from vault_tool.approval.pairing import keys_in
from vault_tool.clients.installing import has_mcp_extra
from vault_tool.clients.registry import CLIENT_NAMES, client_named
from vault_tool.errors import VaultError
from vault_tool.importers import claude, gemini, other_clients
from vault_tool.importers.claude import accept_untraced
from vault_tool.importers.homes import unmatched_patterns
from vault_tool.importers.personal_files import files_of as personal_files
from vault_tool.machine import background
from vault_tool.machine.state import LocalState, StateFile, drop_shortcuts, is_read_only_vault
from vault_tool.memory.display import no_progress
from vault_tool.memory.faults import Fault
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.upkeep import dedupe
from vault_tool.upkeep.certain_copies import CertainCopies
from vault_tool.upkeep.curator import DIGEST_SIZE, digest_text
from vault_tool.upkeep.dream import DREAM_LIMIT
from vault_tool.vault.base import all_vaults_of_the_machine
from vault_tool.vault.whole import Vault
from vault_tool.workspace import Workspace

__all__ = [
    "CLIENT_NAMES",
    "DIGEST_SIZE",
    "DREAM_LIMIT",
    "accept_untraced",
    "checked_for_setup",
    "could_embed",
    "digest_text",
    "editor_draft",
    "has_mcp_extra",
    "home_name",
    "is_read_only_vault",
    "leave_embedding_for_later",
    "lookalikes_if_quick",
    "losses_by_retiring",
    "mark_as_short_lived",
    "matches_a_project",
    "personal_files",
    "projects_with_notes",
    "retire_as_chosen",
    "run_background_job",
    "secret_warnings",
    "start_jobs",
    "still_there",
    "team_copies",
]
_MOST_COMPARED_AT_ONCE = 1000
_SIGNS_OF_A_SHORT_LIFE = ("CI", "CLAUDE_CODE_REMOTE", "CODESPACES", "REMOTE_CONTAINERS")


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
    """Whether a pattern matches a project that a client has notes on, or a known checkout."""
    projects = claude.all_projects()
    for place in gemini.folders_under(other_clients.usual_folder("gemini")):
        projects += place.projects
    return not unmatched_patterns([pattern], projects)


def projects_with_notes() -> dict[str, int]:
    """Count the notes that Claude Code and Gemini have saved for each project."""
    counts = Counter(Vault.claude_projects())
    counts.update(note.scope for note in other_clients.find("gemini").notes if note.scope != GLOBAL)
    return dict(counts)


def checked_for_setup(clients: list[str], patterns: list[str], code: str | None) -> list[str]:
    """Raise VaultError for a mistake before anything is changed. Return the patterns, tidied."""
    for name in clients:
        client_named(name)
    if code is not None:
        keys_in(code)
    return list(checked_patterns(patterns))


def mark_as_short_lived(vault: Vault, choice: bool | None) -> bool:
    """Record whether this machine may soon be gone. Without a choice, its environment may tell."""
    state = vault._default_workspace().state
    if choice is None:
        signs = [os.environ.get(name, "").lower() for name in _SIGNS_OF_A_SHORT_LIFE]
        choice = state.has(StateFile.SHORT_LIVED) or any(sign in ("true", "1") for sign in signs)
    if choice:
        state.touch(StateFile.SHORT_LIVED)
    else:
        state.remove(StateFile.SHORT_LIVED)
    drop_shortcuts()
    return choice


def lookalikes_if_quick(vault: Vault) -> list[dedupe.Group] | None:
    """Find the look-alikes without embedding much. In a large vault, ask the job to count them."""
    workspace = vault._workspace()
    if len(workspace.snapshot().contents.memories) <= _MOST_COMPARED_AT_ONCE:
        return dedupe.find_groups(workspace, vault._audience, no_progress, quick=True)
    workspace.state.touch(StateFile.LEFT_BY_SETUP, background.COUNT_LOOKALIKES)
    return None


def leave_embedding_for_later(vault: Vault) -> None:
    """Allow each vault's job to fetch the model, and have `doctor` expect no embeddings yet."""
    for entry in vault._owners_vaults().router.in_use:
        if entry.exists:
            state = LocalState.of_vault(entry.root)
            state.touch(StateFile.LEFT_BY_SETUP, background.FETCH_THE_MODEL)


def start_jobs(vault: Vault) -> bool:
    """Start each vault's background job. Return False if the job is off."""
    vaults = vault._owners_vaults()
    vaults.each_that_works(vaults.router.in_use, Workspace.request_job)
    return background.is_job_enabled(vaults.router.config)


def could_embed(vault: Vault) -> bool:
    return vault._default_workspace().model.can_be_had()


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
