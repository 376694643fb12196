"""Merges a changed source into its memory, and tells a step back from a stale copy."""

from dataclasses import replace

from vault_tool.memory.link_text import as_read
from vault_tool.memory.merge import merge_memories
from vault_tool.memory.record import Memory
from vault_tool.memory.threeway import Merged
from vault_tool.memory.tidy import sorted_union
from vault_tool.recall.text.terms import content_terms, share_within

_FEWEST_TERMS_TO_JUDGE = 4
_MOST_KEPT_BY_ANOTHER_FACT = 0.25  # a share of the old text's terms


def merge_versions(base: Memory | None, current: Memory, draft: Memory) -> Merged[Memory]:
    """Merge a changed source into its memory. With no base, the vault's text stays as it is."""
    if not base:
        versions = sorted_union(current.source_digests, draft.source_digests)
        return Merged(replace(current, source_digests=versions), read_alike(current, draft))
    # Saving a source again does not change when its fact became true.
    base = replace(base, valid_from=current.valid_from)
    draft = replace(draft, valid_from=current.valid_from)
    return merge_memories(base, current, draft)


def is_a_step_back(base: Memory, current: Memory, draft: Memory, past_versions: set[str]) -> bool:
    """Whether a source that changed to a version which its memory has had went back to it.

    It did if it had moved on from that version before. If not, it is a copy that is catching up
    with another machine's, and the vault is ahead of it.
    """
    if not set(base.source_digests).isdisjoint(draft.source_digests):
        return False  # it has not changed
    if past_versions:
        return not past_versions.isdisjoint(draft.source_digests)
    return read_alike(base, current)  # an earlier release kept no past, but the vault is not ahead


def is_about_something_else(old: Memory, new: Memory) -> bool:
    """Whether a text was replaced by another fact. A corrected fact keeps most of its words."""
    terms = content_terms(as_read(old.body))
    kept = share_within(terms, content_terms(as_read(new.body)))
    return len(terms) >= _FEWEST_TERMS_TO_JUDGE and kept <= _MOST_KEPT_BY_ANOTHER_FACT


def read_alike(one: Memory, two: Memory) -> bool:
    """Whether two memories have the same text, apart from where their links lead."""
    return _reading_of(one) == _reading_of(two)


def _reading_of(memory: Memory) -> tuple[str, str, str]:
    return memory.title, as_read(memory.description or ""), as_read(memory.body)
