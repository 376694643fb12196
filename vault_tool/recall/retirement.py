"""Whether a retired memory stopped being true, or only moved."""

import re

from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.similarity import is_same_fact
from vault_tool.store.snapshot import Snapshot

# What the tool itself gives as the reason when a text goes and nobody has called it false.
_ONLY_GONE = re.compile(
    r"Its source was deleted|Its file was deleted by hand|It was superseded under its old name"
    r"|Another machine wrote|(?:A )?duplicate\b",
    re.IGNORECASE,
)


def became_false(snapshot: Snapshot, memory: Memory) -> bool:
    """False if it was only moved, rescoped, or merged into a memory that still says the same."""
    contents = snapshot.contents
    if memory.id not in contents.successors:
        return not memory.live and not _ONLY_GONE.match(memory.reason or "")
    heads = snapshot.memories(contents.memories_among(contents.latest_versions(memory.id)))
    if not heads:  # they were forgotten, so we cannot tell
        return False
    for head in heads:
        if _still_says_it(head, memory) and not became_false(snapshot, head):
            return False
    return True


def _still_says_it(new: Memory, old: Memory) -> bool:
    if new.source and new.source == old.source:  # as after `project merge`
        return True
    if old.body and one_line(old.body) in one_line(new.body):
        return True
    return is_same_fact(new, old)
