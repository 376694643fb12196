"""Turns a hand-written file into a valid memory, where there is one right way to do it."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from vault_tool.memory import schema
from vault_tool.memory.encoding import decode
from vault_tool.memory.file_rules import conflict_line
from vault_tool.memory.foreign_frontmatter import as_list, first_heading, fold_key
from vault_tool.memory.frontmatter import has_frontmatter, load_frontmatter
from vault_tool.memory.record import FIELDS, LIST_FIELDS, Memory, from_fields
from vault_tool.memory.scope import normalise_scope
from vault_tool.memory.tidy import one_line

# A key this similar to the name of a field is more likely a typo than another tool's key. The
# threshold is lower for the fields where a typo would do the most harm.
_TYPO_SIMILARITY = 0.85
_RISKY_TYPO_SIMILARITY = 0.75
_RISKY_FIELDS = ("valid_from", "valid_until", "supersedes", "privacy", "title", "scope", "reason")


def read_handwritten(data: bytes) -> tuple[dict[str, Any], str]:
    """Return the normalised fields and the body. Raises ValueError rather than guess.

    Keys that are not fields of a memory are moved into `extra`.
    """
    text = decode(data)
    if not text.strip() or conflict_line(text):
        raise ValueError("the file is empty or half merged; finish it or delete it")
    if not has_frontmatter(text.lstrip()):
        return {}, text
    written, body = load_frontmatter(text.lstrip())
    fields: dict[str, Any] = {}
    foreign: dict[str, Any] = {}
    for key, value in written.items():
        name = fold_key(key)
        if name in fields or (name not in FIELDS and _is_likely_typo(name)):
            raise ValueError(f"the key `{key}` may be a slip")
        if name not in FIELDS:
            foreign[key] = value
        elif value:
            fields[name] = _normalise_value(name, value)
    extra = fields.get("extra", {})
    if not isinstance(extra, dict) or extra.keys() & foreign.keys():
        raise ValueError("foreign keys do not fit into `extra`")
    if extra or foreign:
        fields["extra"] = foreign | extra
    return fields, body


def complete(
    fields: Mapping[str, Any], body: str, file_stem: str, defaults: Mapping[str, Any]
) -> Memory:
    """Fill in what the writer left out. Raises ValueError if that gives no valid memory."""
    title = first_heading(body) or one_line(file_stem)
    all_fields = {"id": "", "title": title, **defaults, **fields}
    schema.require_valid("memory", all_fields)
    return from_fields(all_fields, body)


def _is_likely_typo(name: str) -> bool:
    return bool(
        name.startswith("valid")
        or get_close_matches(name, _RISKY_FIELDS, cutoff=_RISKY_TYPO_SIMILARITY)
        or get_close_matches(name, FIELDS, cutoff=_TYPO_SIMILARITY)
    )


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
