"""Picks the cues that are in force, where several authors have given some."""

from collections.abc import Sequence
from typing import Any

from vault_tool.memory.cues import (
    AGENT,
    CUE_KEYS,
    CUE_LIST_KEYS,
    EVERYWHERE,
    NOTE,
    OWNER,
    SUMMARISER,
    Cues,
    StatedCues,
)
from vault_tool.memory.record import Memory, text_hash
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.cues.guess import declared_paths, guessed
from vault_tool.recall.cues.validation import objection


def cues_in_force(memory: Memory, records: Sequence[StatedCues]) -> Cues:
    """Take each key from the first of ``records`` that has it, else from the note itself."""
    sources = [_as_it_counts(record, memory) for record in records]
    sources.append(guessed(memory) | {"by": NOTE})
    values: StatedCues = {}
    authors = {}
    for key in CUE_KEYS:
        stating = [source for source in sources if key in source]
        values[key], authors[key] = _widest(key, _those_that_count(stating, memory))
    if authors["paths"] == SUMMARISER:  # a model's silence does not undo the note's own globs
        values["paths"] += declared_paths(memory)
    for key in CUE_LIST_KEYS:
        values[key] = [cue for cue in without_repeats(values[key]) if not objection(key, cue)]
    if memory.scope == GLOBAL:
        values["applies"] = EVERYWHERE
    return Cues(id=memory.id, authors=authors, **values)


def binds_everywhere(memory: Memory, records: Sequence[StatedCues]) -> bool:
    """Whether its approval, if it has one, counts in every project. Only the owner can say so."""
    if memory.scope == GLOBAL:
        return True
    for record in records:
        if record.get("is_signed") and "applies" in record:
            return bool(record["applies"] == EVERYWHERE)
    return False


def _those_that_count(stating: list[StatedCues], memory: Memory) -> list[StatedCues]:
    """Anyone who can push can write a record, so only a signed one may narrow an approved rule."""
    if not memory.approved:
        return stating[:1]
    signed = [source for source in stating if source.get("is_signed")]
    return signed[:1] or stating


def _as_it_counts(record: StatedCues, memory: Memory) -> StatedCues:
    if record["by"] == OWNER:
        # It may only be from a machine that is not paired, but an approved memory takes no chances.
        if memory.approved and not record.get("is_signed"):
            return record | {"by": AGENT}
        return record
    if "text" in record and record["text"] != text_hash(memory):
        # That an earlier text governed nothing says nothing about this one.
        return {key: value for key, value in record.items() if value != []}
    return record


def _widest(key: str, sources: list[StatedCues]) -> tuple[Any, str]:
    """Return all that the sources say for a key, and the first author who says it."""
    if key == "applies":
        widest = [source for source in sources if source[key] == EVERYWHERE] or sources
        return widest[0][key], widest[0]["by"]
    cues = []
    for source in sources:
        cues += source[key]
    with_cues = [source for source in sources if source[key]] or sources
    return cues, with_cues[0]["by"]
