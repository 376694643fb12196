"""Turns a memory into the record that the index stores. A worker can do this without the vault."""

from dataclasses import replace
from typing import NamedTuple

from vault_tool.memory.cues import OWNER, Cues, StatedCues
from vault_tool.memory.lanes import RULE_TYPES
from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory, filled_fields
from vault_tool.recall.cues import guess
from vault_tool.recall.cues.authority import binds_everywhere, cues_in_force
from vault_tool.recall.index.record import IndexedMemory


class Surroundings(NamedTuple):
    """What recall needs to know of a memory, and cannot read in the memory's own file."""

    blob_id: str | None
    is_retired: bool
    scopes: list[str]
    is_approved: bool
    grade_factor: float
    muted_in: list[str]
    cue_records: list[StatedCues]
    privacy: str
    """A later version can make it stricter than its file says."""
    is_team: bool = False
    author: str | None = None


class MemoryFile(NamedTuple):
    """A memory that has been read, and not yet parsed."""

    data: bytes
    surroundings: Surroundings
    has_become_false: bool

    def parsed(self) -> IndexedMemory:
        privacy, is_approved = self.surroundings.privacy, self.surroundings.is_approved
        memory = replace(parse(self.data), privacy=privacy, approved=is_approved)
        return indexed_memory(memory, self.surroundings, has_become_false=self.has_become_false)


def indexed_memory(
    memory: Memory, surroundings: Surroundings, *, has_become_false: bool
) -> IndexedMemory:
    cues = cues_in_force(memory, surroundings.cue_records)
    indexed = IndexedMemory(
        id=memory.id,
        title=memory.title,
        description=memory.description,
        body=memory.body,
        type=memory.type,
        scope=memory.scope,
        tags=memory.tags,
        aliases=memory.aliases,
        valid_from=memory.valid_from,
        valid_until=memory.valid_until,
        reason=memory.reason,
        privacy=surroundings.privacy,
        source=memory.source,
        path=memory.path,
        approved=surroundings.is_approved,
        frontmatter=filled_fields(memory),
        blob_id=surroundings.blob_id,
        is_retired=surroundings.is_retired,
        became_false=has_become_false,
        scopes=surroundings.scopes,
        muted_in=surroundings.muted_in,
        grade_factor=surroundings.grade_factor,
        cues=cues,
        binds_everywhere=binds_everywhere(memory, surroundings.cue_records),
        is_rule=guess.is_rule(memory),
        insists=guess.insists(memory) or memory.type == "user",
        is_standing_rule=_is_standing_rule(memory, cues),
        is_team=surroundings.is_team,
        author=surroundings.author,
    )
    if indexed.is_only_a_teammates_word:
        indexed = indexed._replace(is_standing_rule=False)
    return indexed


def _is_standing_rule(memory: Memory, cues: Cues) -> bool:
    """Whether a memory is a rule for the whole conversation, and not for a command or a file."""
    if guess.always_applies(memory):
        return True
    if guess.declared_paths(memory):
        return False
    tied_by = set()  # the authors who have tied it to a command or a file
    if cues.commands:
        tied_by.add(cues.authors["commands"])
    if cues.paths:
        tied_by.add(cues.authors["paths"])
    is_of_a_rule_type = memory.type in RULE_TYPES
    if (memory.approved and is_of_a_rule_type) or (guess.insists(memory) and not cues.paths):
        return OWNER not in tied_by
    return is_of_a_rule_type and not tied_by
