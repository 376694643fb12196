"""The MCP reference memory server's ``memory.jsonl``: one memory for each entity."""

import json
import os
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from vault_tool.importers.foreign_note import ForeignNote, as_note
from vault_tool.importers.notes import Found, Note, saved_at
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line


def find(path: Path, scope: str) -> Found:
    file = Path(os.path.abspath(path))
    file = file / "memory.jsonl" if file.is_dir() else file
    found = Found("mcp-memory", file)
    lines: dict[str, list[str]] = defaultdict(list)
    kinds: dict[str, str] = {}
    for place, record in found.json_lines(file):
        try:
            name, items = _items(record)
        except (KeyError, TypeError, AttributeError):
            found.report.skip(
                place, "invalid", "it is not a relation, nor a name with a list of observations"
            )
            continue
        lines[name] += items
        kinds[name] = str(record.get("entityType") or kinds.get(name, ""))
    for name, items in lines.items():
        text = as_note(
            {"title": name, "tags": [kinds[name]]},
            "\n".join(f"- {i}" for i in dict.fromkeys(items)),
        )
        found.notes.append(
            Note(f"{file}#{name}", file, scope, f"mcp-memory:{name}", text, partial(_read, file))
        )
    if found.report.skipped:  # an entity on a damaged line has not been deleted
        found.is_complete = False
    return found


def _items(record: dict[str, Any]) -> tuple[str, list[str]]:
    """Some clones leave `type` out, so the keys tell which it is."""
    if "relationType" in record:
        name, items = record["from"], [f"{record['relationType']} [[{record['to']}]]"]
    else:
        name, items = record["name"], record.get("observations") or []
    if not name.strip() or not isinstance(items, list):
        raise TypeError
    return one_line(name), [item if isinstance(item, str) else json.dumps(item) for item in items]


def _read(file: Path, text: str) -> Memory:
    return ForeignNote(text).memory("", saved_at(file), "reference")
