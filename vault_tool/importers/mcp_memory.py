"""Reads the MCP reference memory server's `memory.jsonl`: one note for each entity."""

import json
import os
from collections import defaultdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from vault_tool.importers.dates import saved_at
from vault_tool.importers.foreign_note import ForeignNote, as_note
from vault_tool.importers.notes import Found, Note, packed
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, without_repeats


def find(path: Path, scope: str) -> Found:
    file = Path(os.path.abspath(path))
    if file.is_dir():
        file /= "memory.jsonl"
    found = Found("mcp-memory", file)
    facts: dict[str, list[str]] = defaultdict(list)
    entity_types: dict[str, str] = defaultdict(str)
    for place, record in found.json_lines(file):
        try:
            name, items = _entity_and_facts(record)
        except (KeyError, TypeError, AttributeError):
            reason = "it is not a relation, nor a name with a list of observations"
            found.report.skip(place, "invalid", reason)
            continue
        facts[name] += items
        if record.get("entityType"):
            entity_types[name] = str(record["entityType"])
    for name, items in facts.items():
        body = "\n".join(f"- {item}" for item in without_repeats(items))
        text = as_note({"title": name, "tags": [entity_types[name]]}, body)
        source = f"mcp-memory:{name}"
        found.notes.append(
            Note(f"{file}#{name}", file, scope, source, packed(text), partial(_read, file))
        )
    if found.report.failures():  # an entity on a damaged line must not count as deleted
        found.is_complete = False
    return found


def _entity_and_facts(record: dict[str, Any]) -> tuple[str, list[str]]:
    """Return the entity that a line is about, and the facts that the line gives it.

    A line is a relation or an entity. Some servers leave `type` out, so the other keys decide.
    """
    if "relationType" in record:
        name = record["from"]
        items = [f"{record['relationType']} [[{record['to']}]]"]
    else:
        name = record["name"]
        items = record.get("observations") or []
    if not name.strip() or not isinstance(items, list):
        raise TypeError
    return one_line(name), [_as_text(item) for item in items]


def _as_text(item: object) -> str:
    if isinstance(item, str):
        return item
    return json.dumps(item)


def _read(file: Path, text: str, now: datetime) -> Memory:
    return ForeignNote(text).to_memory("", saved_at(file, now), now, default_type="reference")
