"""Replaces one passage of a memory, so that a small correction need not repeat the whole text."""

import re
from dataclasses import replace

from vault_tool.errors import VaultError
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, tidy_body


def with_passage_replaced(memory: Memory, old: str, new: str) -> Memory:
    """Return the memory with ``new`` in place of ``old``. Raises VaultError rather than guess."""
    if not memory.live:
        message = f"{memory.id} is retired, so nobody would see the correction"
        raise VaultError("retired", message, "edit its latest version, or remember the fact anew")
    if not old.strip():
        raise VaultError("usage", "the passage to replace is empty", "give the words to replace")
    in_body = _places_of(old, memory.body)
    in_description = _places_of(old, memory.description or "")
    count = len(in_body or in_description)
    if count == 0:
        message = f"the body of {memory.id} does not have that passage"
        raise VaultError("not_found", message, "read it again, and copy the words exactly")
    if count > 1:
        message = f"{memory.id} has that passage {count} times"
        raise VaultError("usage", message, "give more of the words around it")
    if in_body:
        memory = replace(memory, body=tidy_body(_spliced(in_body[0], new)))
    if len(in_description) == 1:
        memory = replace(memory, description=one_line(_spliced(in_description[0], new)) or None)
    return memory


def _places_of(passage: str, text: str) -> list[re.Match[str]]:
    """Find a passage as it is, or else with its lines broken in other places."""
    exact = list(re.finditer(re.escape(passage), text))
    return exact or list(re.finditer(r"\s+".join(map(re.escape, passage.split())), text))


def _spliced(place: re.Match[str], new: str) -> str:
    return place.string[: place.start()] + new + place.string[place.end() :]
