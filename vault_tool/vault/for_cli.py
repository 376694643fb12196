"""What the command line needs beyond the public methods."""

from pathlib import Path

from vault_tool import jobs
from vault_tool.clients.installing import has_mcp_extra
from vault_tool.clients.registry import CLIENT_NAMES, running_session
from vault_tool.machine.config import cache_dir
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import age, write_file
from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.ids import short_hash
from vault_tool.memory.record import Memory
from vault_tool.upkeep.curator import DIGEST_SIZE, digest_text
from vault_tool.upkeep.dream import DREAM_LIMIT
from vault_tool.vault import Vault

__all__ = [
    "CLIENT_NAMES",
    "DIGEST_SIZE",
    "DREAM_LIMIT",
    "digest_text",
    "editor_draft",
    "has_mcp_extra",
    "open_recall_gate",
    "run_background_job",
    "save_long_answer",
]
_LONG_ANSWERS_KEPT = 20


def run_background_job(vault: Vault) -> None:
    jobs.run_job(LocalState.of_vault(vault.path), vault._workspace)


def editor_draft(vault: Vault, memory: Memory) -> Path:
    """Return where to keep a memory's text while it is in an editor."""
    return LocalState.of_vault(vault.path).path(StateFile.EDITOR_DRAFTS) / f"{memory.id}.md"


def open_recall_gate(root: Path) -> None:
    """Note that the conversation in whose shell we run has searched. There may be no vault."""
    state = LocalState.of_vault(root)
    if state.folder.is_dir():
        Conversation(state, running_session()).note_search()


def save_long_answer(root: Path, text: str) -> Path:
    """Keep the lines that a concise answer has no room for. There may be no vault."""
    state = LocalState.of_vault(root)
    if not state.folder.is_dir():
        state = LocalState(cache_dir())
    folder = state.path(StateFile.LONG_ANSWERS)
    newest_first = sorted(folder.glob("*.txt"), key=age)
    for old in newest_first[_LONG_ANSWERS_KEPT:]:
        old.unlink(missing_ok=True)
    data = text.encode()
    file = folder / f"{short_hash(data)}.txt"
    write_file(file, data)
    return file
