"""Whether a retired memory stopped being true, or only moved."""

import re

from vault_tool.memory.plain_text import plain_text
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.similarity import is_same_fact
from vault_tool.store.retired_copies import last_kept
from vault_tool.store.snapshot import Snapshot

# The reasons that vault-tool itself gives when it retires a memory that nobody has called false.
_HOUSEKEEPING_REASON = re.compile(
    r"Its source was deleted|Its file was deleted by hand|It was superseded under its old name"
    r"|Another machine wrote|Undone\.|It was superseded by mistake|(?:A )?duplicate\b",
    re.IGNORECASE,
)


def became_false(snapshot: Snapshot, memory: Memory) -> bool:
    """Whether a memory was retired because it stopped being true.

    That is not so if it was only moved, rescoped, or merged into a memory that says the same. A
    retired copy shares the fate of the memory that was kept in its place.
    """
    contents = snapshot.contents
    memory = snapshot.memory(last_kept(snapshot, memory.id))
    if memory.id not in contents.successors:
        return _was_called_false(memory)
    latest_ids = contents.memories_among(contents.latest_versions(memory.id))
    latest_versions = snapshot.memories(latest_ids)
    if not latest_versions:  # its successors were forgotten, so we cannot tell
        return False
    for latest in latest_versions:
        if _still_says_it(latest, memory) and not _was_called_false(latest):
            return False
    return True


def _was_called_false(memory: Memory) -> bool:
    return not memory.live and not _HOUSEKEEPING_REASON.match(memory.reason or "")


def _still_says_it(new: Memory, old: Memory) -> bool:
    if new.source and new.source == old.source:  # as after `project merge`
        return True
    if old.body and one_line(plain_text(old.body)) in one_line(plain_text(new.body)):
        return True
    return is_same_fact(new, old)
