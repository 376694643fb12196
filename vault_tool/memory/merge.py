"""Merges two versions of one file. The result depends on neither their order nor a clock."""

import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from vault_tool.memory.audience import strictest
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.layout import Changes, conflict_copy, file_conflict, kind_of
from vault_tool.memory.link_rewriting import with_links_aligned
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import FIELDS, LIST_FIELDS, Memory
from vault_tool.memory.threeway import Merged, merge_list, merge_table, merge_text, merge_value
from vault_tool.memory.tidy import sorted_union, tidy_body

_Ending = tuple[datetime | None, str | None]
"""A memory's `valid_until` and `reason`, which only make sense together."""
_NO_BASE = Memory(
    title="", type="", scope="", valid_from=datetime.max.replace(tzinfo=UTC), privacy=""
)
"""The base to use where both sides added the memory. Its required fields match neither side."""
_NOT_MERGED_ONE_BY_ONE = ("id", "scope", "source", "valid_until", "reason")
"""The first three say which memory it is, and the last two are merged as one `_Ending`."""


def merge_file(path: str, base: bytes | None, one: bytes, two: bytes) -> Changes:
    """Return the merged file, and a copy under `conflicts/` of a version that did not fit in."""

    def is_well_formed(data: bytes) -> bool:
        return check_file(path, data).is_well_formed

    # In a conflict a well-formed version wins, and then the one that sorts last.
    second, first = sorted((one, two), key=lambda data: (is_well_formed(data), data))
    if base is None or not is_well_formed(base):
        base = b""
    if not is_well_formed(second):
        merged = Merged(first, is_clean=False)
    elif kind_of(path) == "memory":
        return _merge_memory_files(path, base, first, second)
    elif kind_of(path) == "policy":
        merged = _merge_policies(base, first, second)
    else:
        merged = _merge_other_files(base, first, second)
    changes: Changes = {path: merged.value}
    if not merged.is_clean:
        changes |= file_conflict(path, second)
    return changes


def merge_memories(base: Memory | None, first: Memory, second: Memory) -> Merged[Memory]:
    """Merge field by field.

    ``first`` wins a conflict, except that the stricter privacy and the earlier times are taken, and
    both reasons are kept.
    """
    base, first, second = with_links_aligned(base or _NO_BASE, first, second)
    values = {}
    is_clean = True
    for name in (*FIELDS, "body"):
        if name in _NOT_MERGED_ONE_BY_ONE:
            continue
        field = _merge_field(name, getattr(base, name), getattr(first, name), getattr(second, name))
        values[name] = field.value
        if not field.is_clean:
            is_clean = False
    valid_until, reason = _merge_endings(_ending(base), _ending(first), _ending(second))
    if valid_until:
        values["valid_from"] = min(values["valid_from"], valid_until)
    return Merged(replace(first, **values, valid_until=valid_until, reason=reason), is_clean)


def same_text(one: Memory, two: Memory) -> bool:
    return (one.title, one.description, one.body) == (two.title, two.description, two.body)


def keep_beside(kept: Memory, other: Memory) -> dict[str, bytes]:
    """Make the conflict copy of ``other``, at least as private as the version that is kept."""
    return conflict_copy(replace(other, privacy=strictest(kept.privacy, other.privacy)))


def _merge_field(name: str, base: Any, first: Any, second: Any) -> Merged[Any]:
    if name == "body":
        body = merge_text(base, first, second)
        return Merged(tidy_body(body.value), body.is_clean)
    if name == "extra":
        return merge_table(base, first, second)
    if name == "source_digests":
        return Merged(sorted_union(first, second), is_clean=True)
    if name in LIST_FIELDS:
        return Merged(tuple(merge_list(base, first, second)), is_clean=True)
    merged = merge_value(base, first, second)
    if merged.is_clean:
        return merged
    # A conflict in one of these loses no text, so it is settled without a copy.
    if name == "privacy":
        return Merged(strictest(first, second), is_clean=True)
    if name == "valid_from":
        return Merged(min(first, second), is_clean=True)
    if name == "origin":
        return Merged(first, is_clean=True)
    return merged


def _ending(memory: Memory) -> _Ending:
    return memory.valid_until, memory.reason


def _merge_endings(base: _Ending, first: _Ending, second: _Ending) -> _Ending:
    """Merge two endings. If they conflict, take the earlier time and both reasons."""
    merged = merge_value(base, first, second)
    if merged.is_clean:
        return merged.value
    times = [until for until, _ in (first, second) if until]
    reasons = {reason for _, reason in (first, second) if reason}
    return min(times), "; ".join(sorted(reasons)) or None


def _merge_memory_files(path: str, base: bytes, one: bytes, two: bytes) -> Changes:
    # In a conflict the later `valid_from` wins, and then the file that sorts last.
    versions = [parse(one), parse(two)]
    second, first = sorted(versions, key=lambda memory: (memory.valid_from, render(memory)))
    merged, is_clean = merge_memories(parse(base) if base else None, first, second)
    if not check_file(path, render(merged)).is_well_formed:  # it may now be too large
        merged = replace(first, privacy=merged.privacy)
        is_clean = False
    changes: Changes = {path: render(merged)}
    if not is_clean:
        changes |= keep_beside(merged, second)
    return changes


def _merge_policies(base: bytes, first: bytes, second: bytes) -> Merged[bytes]:
    """Merge the tables, and write the result into the first side's file to keep its comments."""
    table, is_clean = merge_table(_toml(base), _toml(first), _toml(second))
    import tomlkit  # slow to import, and the policy is seldom merged

    document = tomlkit.parse(decode(first))
    for key in {**document, **table}:
        if key not in table:
            del document[key]
        elif document.get(key) != table[key]:
            document[key] = table[key]
    return Merged(tomlkit.dumps(document).encode(), is_clean)


def _toml(data: bytes) -> dict[str, Any]:
    return tomllib.loads(decode(data))


def _merge_other_files(base: bytes, first: bytes, second: bytes) -> Merged[bytes]:
    """Merge by lines. If that conflicts, or a side is binary, keep ``first`` whole."""
    texts = [data.decode(errors="surrogateescape") for data in (base, first, second)]
    merged = merge_text(*texts)
    is_binary = b"\0" in first or b"\0" in second
    if is_binary or not merged.is_clean:
        return Merged(first, is_clean=False)
    return Merged(merged.value.encode(errors="surrogateescape"), is_clean=True)
