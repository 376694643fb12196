"""Recall for the hook: local file reads and nothing else."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from vault_tool.agents.conversation import Conversation
from vault_tool.agents.events import Answer, Event, say
from vault_tool.agents.frame import frame
from vault_tool.errors import VaultError
from vault_tool.machine.background import mark, request_job
from vault_tool.machine.config import state_dir
from vault_tool.machine.projects import scope_of
from vault_tool.memory.kinds import CURATED
from vault_tool.recall import index
from vault_tool.recall.passages import best_passage
from vault_tool.recall.unasked import Candidate, candidates, relevant
from vault_tool.recall.validity import matches_its_file

T = TypeVar("T")
_LENIENCE = 2.5


def inject(root: Path, event: Event, text: str, most: int, budget: int) -> Answer:
    scope, admits = scope_of(event.cwd), partial(is_current, root)
    chosen = read_index(root, lambda reader: [*islice(relevant(reader, text, scope, admits), most)])
    # Those already in the conversation keep their places, or lesser ones would trickle in.
    conversation = Conversation(root, event.session, event.text("agent_id"))
    chosen = [choice for choice in chosen if conversation.is_first_time(choice.stored["id"])]
    if not chosen:
        return Answer("silent")
    facts = {"ids": [choice.stored["id"] for choice in chosen], "scope": scope}
    return Answer("injected", say(event, to_model=_framed(chosen, budget)), facts)


def nearest(root: Path, event: Event, text: str, most: int, budget: int) -> str:
    """With a lower floor, for when the agent has been stopped and needs whatever there is."""
    scope, admits = scope_of(event.cwd), partial(is_current, root)
    found = read_index(root, lambda reader: candidates(reader, CURATED, text, scope, admits))
    return _framed([choice for choice in found if choice.margin >= -_LENIENCE][:most], budget)


def _framed(chosen: list[Candidate], budget: int) -> str:
    worth = {term: value for choice in chosen for term, value in choice.worth.items()}
    memories = [choice.stored for choice in chosen]
    return frame(memories, lambda memory, size: best_passage(memory["body"], worth, size), budget)


def is_current(root: Path, stored: index.Stored) -> bool:
    if matches_its_file(stored, root):
        return True
    request_job(root)
    return False


def read_index(root: Path, read: Callable[[index.Reader], T]) -> T:
    state = state_dir(root)
    for _ in range(3):  # a writer's commit may remove a segment just as it is opened
        try:
            with index.reading(state) as reader:
                return read(reader)
        except Exception as error:
            problem = type(error).__name__
    if index.exists(state):
        mark(root, index.DAMAGED)
    request_job(root)
    raise VaultError("index", f"the index is missing or damaged ({problem})", "vault-tool reindex")
