"""Canaries: questions with a known answer, which `doctor` asks in the same way as real ones."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.asker import Asker
from vault_tool.recall.choosing import for_prompt
from vault_tool.recall.index.documents import documents_of_memories
from vault_tool.recall.index.storage import Reader, reading
from vault_tool.recall.index.writing import update_index
from vault_tool.recall.reach import NO_PLACE, Place
from vault_tool.recall.search import Query
from vault_tool.recall.semantic.availability import hybrid_search
from vault_tool.workspace import Workspace

_MOST_MEMORIES_TRIED = 30
_BODY_CHARACTERS_IN_A_PROMPT = 200
_PARAPHRASE = "feline resting on computer"
_ANSWER = "A cat is asleep on the keyboard"
_DECOYS = ("Invoices are due on the first of the month", "The train to the coast leaves at noon")


class Canary(NamedTuple):
    prompt: str
    expected_id: str | None
    """None if no memory that was tried comes back for a prompt of its own words."""


def prompt_canary(workspace: Workspace) -> Canary:
    """Make a prompt of a memory's own words, which the hook has to answer with that memory."""
    snapshot = workspace.snapshot()
    agent = Asker(Audience.AGENT, Place(GLOBAL, is_project=False), workspace.now())

    def pick(reader: Reader) -> Canary:
        for outline in snapshot.contents.live()[:_MOST_MEMORIES_TRIED]:
            memory = snapshot.memory(outline.id)
            prompt = (
                f"{memory.title} {memory.description or memory.body[:_BODY_CHARACTERS_IN_A_PROMPT]}"
            )
            chosen = for_prompt(reader, prompt, agent)
            if chosen and chosen[0].memory.id == memory.id:
                return Canary(prompt, memory.id)
        return Canary("is the memory hook working", None)

    return workspace.index.read(pick, fresh=False)


def try_a_paraphrase(workspace: Workspace) -> str:
    """Search a throwaway index with a paraphrase that only search by meaning can match.

    Raises VaultError unless the right note comes first.
    """
    now = workspace.now()
    memories = [
        Memory(id=title, title=title, scope=GLOBAL, valid_from=now) for title in (*_DECOYS, _ANSWER)
    ]
    query = Query(_PARAPHRASE, Asker(Audience.OWNER, NO_PLACE, now))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        state = LocalState(Path(folder))
        update_index(state, documents_of_memories(memories))
        with reading(state) as reader:
            banner, hits = hybrid_search(reader, query, workspace.model)
    if not hits or hits[0].memory.title != _ANSWER:
        message = f"{_PARAPHRASE!r} did not find its paraphrase ({banner})"
        fix = (
            f"check `model` in the settings, or delete {workspace.model.folder} "
            "and run: vault-tool reindex"
        )
        raise VaultError("bad_model", message, fix)
    return f"{_PARAPHRASE!r} found {_ANSWER!r}"
