"""Merging two versions of one file: a symmetric function, with no clock in it."""

import tomllib
from dataclasses import replace
from datetime import datetime
from typing import Any

import tomlkit

from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import check_file
from vault_tool.memory.lanes import strictest
from vault_tool.memory.layout import Changes, conflict_copy, file_conflict, kind_of
from vault_tool.memory.markdown import parse, render
from vault_tool.memory.record import LIST_FIELDS, Memory, tidy_body
from vault_tool.memory.threeway import merge_set, merge_table, merge_text, merge_value

_End = tuple[datetime | None, str | None]


def merge_file(path: str, base: bytes | None, one: bytes, two: bytes) -> Changes:
    """The merged file, and a copy under ``conflicts/`` of a version that did not fit in."""
    kind = kind_of(path)
    first, second = sorted((one, two), key=lambda data: (_is_sound(path, data), data), reverse=True)
    old = base if base is not None and _is_sound(path, base) else None
    if not _is_sound(path, second):
        merged, clean = first, False
    elif kind == "memory":
        return _merge_memory_files(path, old, first, second)
    elif kind == "policy":
        merged, clean = _merge_policies(old or b"", first, second)
    else:
        texts = (data.decode(errors="surrogateescape") for data in (old or b"", first, second))
        text, clean = merge_text(*texts)
        clean &= b"\0" not in first + second
        merged = text.encode(errors="surrogateescape") if clean else first
    return {path: merged, **({} if clean else file_conflict(path, second))}


def merge_memories(base: Memory | None, first: Memory, second: Memory) -> tuple[Memory, bool]:
    """The merged memory, and whether all of ``second`` fitted in. ``first`` wins conflicts."""
    blank = Memory(title="", type="", scope="", valid_from=datetime.max, privacy="")  # noqa: DTZ901
    sides = (base or blank, first, second)

    def field(name: str) -> list[Any]:
        return [getattr(side, name) for side in sides]

    results: dict[str, tuple[Any, bool]] = {
        name: merge_value(*field(name)) for name in ("title", "description", "type")
    }
    results["body"] = merge_text(*field("body"))
    results["extra"] = merge_table(*field("extra"))
    values = {name: value for name, (value, _) in results.items()}
    values |= {name: tuple(merge_set(*field(name))) for name in LIST_FIELDS}
    values["body"] = tidy_body(values["body"])
    values["source_digests"] = tuple(sorted({*first.source_digests, *second.source_digests}))
    values["origin"] = merge_value(*field("origin"))[0]
    for name, tiebreak in (("privacy", strictest), ("valid_from", min)):
        value, clean = merge_value(*field(name))
        values[name] = value if clean else tiebreak(*field(name)[1:])
    until, reason = _merge_ends(*((side.valid_until, side.reason) for side in sides))
    values["valid_from"] = min(values["valid_from"], until or values["valid_from"])
    merged = replace(first, **values, valid_until=until, reason=reason)
    return merged, all(clean for _, clean in results.values())


def same_text(one: Memory, two: Memory) -> bool:
    return (one.title, one.description, one.body) == (two.title, two.description, two.body)


def keep_beside(kept: Memory, other: Memory) -> dict[str, bytes]:
    """The conflict copy of ``other``, as private as the version that stays."""
    return conflict_copy(replace(other, privacy=strictest(kept.privacy, other.privacy)))


def _merge_ends(base: _End, first: _End, second: _End) -> _End:
    end, clean = merge_value(base, first, second)
    if clean:
        return end
    reasons = sorted({reason for _, reason in (first, second) if reason})
    return min(until for until, _ in (first, second) if until), "; ".join(reasons) or None


def _merge_memory_files(path: str, base: bytes | None, one: bytes, two: bytes) -> Changes:
    # The fixed rule: the later `valid_from` wins, then the file that sorts last.
    second, first = sorted(map(parse, (one, two)), key=lambda m: (m.valid_from, render(m)))
    merged, clean = merge_memories(parse(base) if base else None, first, second)
    if not _is_sound(path, render(merged)):  # two valid edits can add up to too large a file
        merged, clean = replace(first, privacy=merged.privacy), False
    return {path: render(merged), **({} if clean else keep_beside(merged, second))}


def _merge_policies(base: bytes, first: bytes, second: bytes) -> tuple[bytes, bool]:
    table, clean = merge_table(*(tomllib.loads(decode(data)) for data in (base, first, second)))
    document = tomlkit.parse(decode(first))
    for key in {**document, **table}:
        if key not in table:
            del document[key]
        elif document.get(key) != table[key]:
            document[key] = table[key]
    return tomlkit.dumps(document).encode(), clean


def _is_sound(path: str, data: bytes) -> bool:
    return all(fault.rule == "secret" for fault in check_file(path, data).faults)
