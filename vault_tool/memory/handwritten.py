"""Turns a hand-written file into a valid memory, where there is one right way to do it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import MAX_FILE_BYTES, conflict_line
from vault_tool.memory.foreign_frontmatter import as_list, first_heading, fold_key
from vault_tool.memory.frontmatter import has_frontmatter, load_frontmatter
from vault_tool.memory.record import FIELDS, LIST_FIELDS, Memory, from_fields, with_derived_id
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.tidy import one_line

# A key this similar to the name of a missing field is more likely a typo than another tool's key.
# The threshold is lower for the fields where a typo would do the most harm.
_TYPO_SIMILARITY = 0.85
_RISKY_TYPO_SIMILARITY = 0.75
_RISKY_FIELDS = ("valid_from", "valid_until", "supersedes", "privacy", "title", "scope")
_OBSIDIANS_KEYS = ("alias", "tag", "sources")
"""They resemble fields, but Obsidian or its plugins write them on purpose."""


def read_handwritten(data: bytes, *, for_reading: bool = False) -> tuple[dict[str, Any], str]:
    """Return the normalised fields and the body. Raises ValueError rather than guess.

    Keys that are not fields of a memory are moved into `extra`, where they replace their earlier
    values. ``for_reading`` says that the file will not be rewritten, so a harmless typo can pass.
    """
    if len(data) > 2 * MAX_FILE_BYTES:  # UTF-16 takes twice the room
        raise ValueError("it is too large")
    text = decode(data)
    if not text.strip() or conflict_line(text):
        raise ValueError("the file is empty or half merged; finish it or delete it")
    if not has_frontmatter(text.lstrip()):
        return {}, text
    written, body = load_frontmatter(text.lstrip())
    fields: dict[str, Any] = {}
    foreign: dict[str, Any] = {}
    missing = set(FIELDS) - {fold_key(key) for key in written}
    if for_reading:
        missing.intersection_update(_RISKY_FIELDS)
    for key, value in written.items():
        name = fold_key(key)
        if name in fields or (name not in FIELDS and _is_likely_typo(name, missing)):
            raise ValueError(f"the key `{key}` may be a slip")
        if name not in FIELDS or (name == "source" and not _is_key_of_an_import(value, written)):
            foreign[key] = value
        elif value:
            fields[name] = _normalise_value(name, value)
    extra = fields.get("extra", {})
    if not isinstance(extra, dict):
        raise ValueError("foreign keys do not fit into `extra`")
    if extra or foreign:
        fields["extra"] = extra | foreign
    return fields, body


def complete(
    fields: Mapping[str, Any], body: str, file_stem: str, defaults: Mapping[str, Any]
) -> Memory:
    """Fill in what the writer left out. Raises ValueError if that gives no valid memory."""
    title = first_heading(body) or one_line(file_stem)
    all_fields = {"id": "", "title": title, **defaults, **fields}
    schema.require_valid("memory", all_fields)
    return from_fields(all_fields, body)


def whole_memory_in(data: bytes) -> Memory | None:
    """Return the memory in a file that has every field and its own id, whatever keys it adds."""
    with suppress(ValueError, RecursionError):
        fields, body = read_handwritten(data, for_reading=True)
        memory = complete(fields, body, file_stem="", defaults={})
        if "title" in fields and with_derived_id(memory).id == memory.id:
            return memory
    return None


def _is_likely_typo(name: str, missing_fields: set[str]) -> bool:
    if name in _OBSIDIANS_KEYS:
        return False
    if name == "valid" or name.startswith("valid_"):
        return True
    risky = missing_fields.intersection(_RISKY_FIELDS)
    return bool(
        get_close_matches(name, risky, cutoff=_RISKY_TYPO_SIMILARITY)
        or get_close_matches(name, missing_fields, cutoff=_TYPO_SIMILARITY)
    )


def _is_key_of_an_import(source: Any, written: Mapping[str, Any]) -> bool:
    """Tell an importer's `source` from a property of that name, such as a web page's address."""
    is_key = isinstance(source, str) and re.match(r"[a-z][a-z-]*:(?!//).", source)
    return bool(is_key) or "source_digests" in written


def _normalise_value(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name in LIST_FIELDS:
        return list(as_list(value))
    if name in ("type", "privacy", "origin"):
        return value.lower()
    if name == "scope":
        return normalise_scope(value)
    if name == "title":
        return one_line(value)
    return value
