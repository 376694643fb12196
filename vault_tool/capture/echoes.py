"""Removes echoes, the sentences that only repeat a memory, before the summariser reads them."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from vault_tool.capture.evidence import AGENT, USER, Passage
from vault_tool.capture.wording import sentences
from vault_tool.memory.audience import Audience
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.recall.text.terms import content_terms, share_within
from vault_tool.store.history import forgotten_memories
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction

_ECHO_SHARE = 0.7
"""The share of its terms that a sentence must have in common with a memory to be an echo."""


class _KnownMemory(NamedTuple):
    terms: set[str]
    sentences: list[set[str]]
    """The terms of each sentence that has two or more."""
    is_hidden: bool
    """Whether the audience may not see the memory."""


class Echoes:
    """Finds echoes of the memories that were recalled, and of those hidden from the audience."""

    def __init__(
        self, snapshots: Iterable[Snapshot], recalled: Collection[str], audience: Audience
    ) -> None:
        self._known = []
        for snapshot in snapshots:
            contents = snapshot.contents
            for outline in contents.memories.values():
                is_hidden = not snapshot.is_team and not audience.may_see(outline)
                if is_hidden or outline.id in recalled:
                    self._known.append(_known(snapshot.memory(outline.id), is_hidden))
            if not snapshot.is_team:  # a teammate does not decide what the owner's recaps leave out
                for memory in forgotten_memories(snapshot, contents.tombstones):
                    self._known.append(_known(memory, is_hidden=True))

    def removed_from(self, passage: Passage) -> Passage:
        kept = [
            sentence
            for sentence in sentences(passage.text)
            if not self._is_echo(sentence, passage.role)
        ]
        return passage._replace(text="\n".join(kept))

    def _is_echo(self, sentence: str, role: str) -> bool:
        terms = content_terms(sentence)
        return bool(terms) and any(_repeats(terms, known, role) for known in self._known)


def recaps_that_repeat(transaction: Transaction, memories: Sequence[Memory]) -> list[str]:
    """Return the ids of the recaps and reflections that repeat a sentence of these memories.

    A conversation in which a fact was first stated has it in its recap too.
    """
    known = [_known(memory, is_hidden=True) for memory in memories]
    found = []
    for outline in transaction.contents.memories.values():
        if LANE_OF[outline.type] == CURATED or outline.origin != "capture":
            continue
        recap = transaction.view.memory(outline.id)
        for terms in map(content_terms, sentences(f"{recap.title}\n{recap.body}")):
            if len(terms) >= 2 and any(_repeats(terms, memory, AGENT) for memory in known):
                found.append(outline.id)
                break
    return found


def _known(memory: Memory, is_hidden: bool) -> _KnownMemory:
    text = f"{memory.title}\n{memory.description or ''}\n{memory.body}"
    parts = [terms for terms in map(content_terms, sentences(text)) if len(terms) >= 2]
    return _KnownMemory(content_terms(text), parts, is_hidden)


def _repeats(terms: set[str], known: _KnownMemory, role: str) -> bool:
    """Whether a sentence is mostly within a memory, or holds most of a sentence of that memory."""
    if role == USER and not known.is_hidden:  # a near repeat from the user may be a correction
        return terms <= known.terms
    if share_within(terms, known.terms) >= _ECHO_SHARE:
        return True
    return any(share_within(part, terms) >= _ECHO_SHARE for part in known.sentences)
