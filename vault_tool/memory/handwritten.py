"""Making a valid memory of a hand-written file, where there is one right way to do it."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from vault_tool.memory import frontmatter, schema
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import conflict_line
from vault_tool.memory.foreign_frontmatter import as_list, first_heading, fold_key
from vault_tool.memory.record import FIELDS, LIST_FIELDS, Memory, from_fields, one_line
from vault_tool.memory.scope import normalise_scope

# A key this close to one of these is more likely a slip than a foreign key.
_NEAR_MISS = 0.75
_GUARDED = ("valid_from", "valid_until", "supersedes", "privacy", "title", "scope", "reason")


def read_handwritten(data: bytes) -> tuple[dict[str, Any], str]:
    """The fields as they were meant, and the body. Raises ValueError rather than guess."""
    text = decode(data)
    if not text.strip() or conflict_line(text):
        raise ValueError("the file is empty or half merged; finish it or delete it")
    block, body = frontmatter.split(text.lstrip())
    if block is None:
        return {}, text
    fields: dict[str, Any] = {}
    foreign: dict[str, Any] = {}
    for key, value in frontmatter.load(block).items():
        name = fold_key(key)
        if name in fields or (name not in FIELDS and _is_near_miss(name)):
            raise ValueError(f"the key `{key}` may be a slip")
        if name not in FIELDS:
            foreign[key] = value
        elif value:
            fields[name] = _as_meant(name, value)
    extra = fields.get("extra", {})
    if not isinstance(extra, dict) or extra.keys() & foreign.keys():
        raise ValueError("foreign keys do not fit into `extra`")
    if extra or foreign:
        fields["extra"] = foreign | extra
    return fields, body


def complete(
    fields: Mapping[str, Any], body: str, name: str, defaults: Mapping[str, Any]
) -> Memory:
    """Fill in what the writer left out. ``name`` is the file's, without its suffix."""
    whole = {"id": "", "title": first_heading(body) or one_line(name), **defaults, **fields}
    for _, message in schema.problems("memory", whole):
        raise ValueError(message)
    return from_fields(whole, body)


def _is_near_miss(name: str) -> bool:
    near = get_close_matches(name, _GUARDED, 1, _NEAR_MISS)
    return bool(near or get_close_matches(name, FIELDS, 1, 0.85)) or name.startswith("valid")


def _as_meant(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name in LIST_FIELDS:
        return list(as_list(value))
    if name in ("type", "privacy", "origin"):
        return value.lower()
    if name == "scope":
        return normalise_scope(value)
    return one_line(value) if name == "title" else value
