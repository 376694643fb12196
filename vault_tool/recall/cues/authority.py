"""Picks the cues that are in force, where several authors have given some."""

from collections.abc import Sequence
from typing import Any

from vault_tool.memory.cues import (
    AGENT,
    EVERYWHERE,
    KEYS,
    LISTS,
    NOTE,
    OWNER,
    SUMMARISER,
    Cues,
    StatedCues,
)
from vault_tool.memory.record import Memory, text_hash
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.guess import declared_paths, guessed
from vault_tool.recall.cues.validation import objection


def in_force(memory: Memory, records: Sequence[StatedCues]) -> Cues:
    """Each key comes from the first of ``records`` that has it, else from the note itself.

    Anyone who can push can write a record. So on an approved memory, one that the owner's key did
    not sign can only add cues, and never take any away.
    """
    layers = [_as_it_counts(record, memory) for record in records]
    layers.append(guessed(memory) | {"by": NOTE})
    values: StatedCues = {}
    authors = {}
    for key in KEYS:
        stating = [layer for layer in layers if key in layer]
        signed = [layer for layer in stating if layer.get("is_signed")]
        if not memory.approved:
            stating = stating[:1]
        elif signed:
            stating = signed[:1]
        values[key], authors[key] = _widest(key, stating)
    if authors["paths"] == SUMMARISER:  # a model's silence does not undo the note's own globs
        values["paths"] += declared_paths(memory)
    for key in LISTS:
        values[key] = [cue for cue in dict.fromkeys(values[key]) if not objection(key, cue)]
    if memory.scope == GLOBAL:
        values["applies"] = EVERYWHERE
    return Cues(id=memory.id, authors=authors, **values)


def _as_it_counts(record: StatedCues, memory: Memory) -> StatedCues:
    if record["by"] == OWNER:
        # It may only be from a machine that is not paired, but an approved memory takes no chances.
        is_doubted = memory.approved and not record.get("is_signed")
        return record | {"by": AGENT} if is_doubted else record
    if "text" in record and record["text"] != text_hash(memory):
        # That an earlier text governed nothing says nothing about this one.
        return {key: value for key, value in record.items() if value != []}
    return record


def _widest(key: str, layers: list[StatedCues]) -> tuple[Any, str]:
    """All that the layers say for a key, and the first author who says it."""
    if key in LISTS:
        saying = [layer for layer in layers if layer[key]] or layers
        return [cue for layer in layers for cue in layer[key]], saying[0]["by"]
    saying = [layer for layer in layers if layer[key] == EVERYWHERE] or layers
    return saying[0][key], saying[0]["by"]
