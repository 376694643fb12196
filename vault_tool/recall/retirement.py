"""Whether a retired memory stopped being true, or only moved."""

import re

from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line
from vault_tool.recall.similarity import DUPLICATE, Statement, relation
from vault_tool.store.snapshot import Snapshot

# What the tool itself gives as the reason when a text goes and nobody has called it false.
_ONLY_GONE = re.compile(
    r"Its source was deleted|Its file was deleted by hand|It was superseded under its old name"
    r"|Another machine wrote|(?:A )?duplicate\b",
    re.IGNORECASE,
)


def became_false(snapshot: Snapshot, memory: Memory) -> bool:
    """False if it was moved, rescoped, or merged into a memory that still says the same."""
    contents = snapshot.contents
    if memory.id not in contents.successors:
        return not memory.live and not _ONLY_GONE.match(memory.reason or "")
    heads = [
        snapshot.memory(head) for head in contents.heads(memory.id) if head in contents.memories
    ]
    carrying_on = [head for head in heads if _says_as_much(head, memory)]
    return bool(heads) and all(became_false(snapshot, head) for head in carrying_on)


def _says_as_much(new: Memory, old: Memory) -> bool:
    if new.source and new.source == old.source:  # as after `project merge`
        return True
    if old.body and one_line(old.body) in one_line(new.body):
        return True
    statements = (Statement(m.title, m.description, m.body) for m in (new, old))
    return relation(next(statements), next(statements)) == DUPLICATE
