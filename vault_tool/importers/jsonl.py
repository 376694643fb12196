"""Exports a vault as JSON Lines, and imports such a file."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from vault_tool.importers.notes import Found
from vault_tool.importers.report import ImportReport
from vault_tool.machine.routing import Router
from vault_tool.memory.layout import Changes, id_in_path, kind_of
from vault_tool.memory.markdown import render
from vault_tool.memory.policy import POLICY_FILE, Policy
from vault_tool.memory.record import from_fields
from vault_tool.memory.vault_rules import new_faults
from vault_tool.store.hand_edits import admissible
from vault_tool.store.preconditions import require_known_format
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.sync.merge import merge_vaults


def exported_ids(snapshot: Snapshot, scope: str | None) -> set[str]:
    """Return the ids of every memory, or those of one project with all that they supersede."""
    contents = snapshot.contents
    ids: set[str] = set()
    for outline in contents.memories.values():
        if not scope or outline.scope in snapshot.policy.names_of(scope):
            ids.update(contents.with_predecessors(outline.id))
    return ids


def exported_records(snapshot: Snapshot, about: set[str] | None) -> list[dict[str, Any]]:
    """Return an export line for each valid vault file that is not a memory or the default policy.

    If ``about`` is given, only the files about those ids are included.
    """
    invalid = {fault.path for fault in snapshot.contents.file_faults}
    lines = []
    for path in sorted(snapshot.files.keys() - invalid):
        kind = kind_of(path)
        is_default_policy = kind == "policy" and snapshot.policy == Policy()
        if kind in (None, "memory") or is_default_policy:
            continue
        if about is None or id_in_path(path) in about:
            lines.append({"file": path, "text": snapshot.read(path).decode(errors="replace")})
    return lines


def import_export(transaction: Transaction, file: Path, router: Router) -> ImportReport:
    """Import a file that `export` wrote.

    It is merged like a second machine's vault, so that where the two differ, both texts are kept.
    """
    found = Found("jsonl", file)
    report = found.report
    ours, empty = transaction.view, transaction.tree.empty_snapshot
    router.require_own(router.in_use[0])
    files = _files_in(found, router)
    plan = empty.with_changes({POLICY_FILE: ours.get(POLICY_FILE), **files})
    require_known_format(plan)
    valid = admissible(empty, plan, [[path] for path in plan.files])
    reasons = {fault.path: fault.message for fault in new_faults(plan.contents)}
    for path in sorted(files.keys() - set(valid)):
        report.skip(path, "invalid", reasons.get(path, "it depends on a record that is invalid"))
    merged = merge_vaults(empty, ours, empty.with_paths_from(plan, valid), transaction.now)
    transaction.changes |= {path: merged.get(path) for path in merged.paths_differing_from(ours)}
    transaction.message = "Import an export"
    for path in valid:
        if kind_of(path) != "memory":
            continue
        if path not in merged.files:
            report.skip(path, "forgotten", "its memory was forgotten")
        elif path not in transaction.changes:
            report.unchanged += 1
        elif path in ours.files:
            report.updated += 1
        else:
            report.added += 1
    for path in transaction.changes:
        if kind_of(path) == "conflict" and path not in files:
            report.conflicts.append({"path": path, "id": id_in_path(path)})
    return report


def _files_in(found: Found, router: Router) -> Changes:
    """Return the vault files that an export's lines hold, and report the lines that are skipped."""
    files: Changes = {}
    left_out = set()
    objection_to = cache(partial(_objection, router))
    for place, line in found.json_lines(found.root):
        try:
            objection = None if "file" in line else objection_to(line["scope"], line.get("vault"))
            if objection:
                found.report.skip(place, "excluded", objection)
                left_out.add(line["id"])
            else:
                files |= _file_of(line)
        except (KeyError, TypeError, ValueError, AttributeError):
            found.report.skip(place, "invalid", "it is not a line that `export` writes")
    return {path: data for path, data in files.items() if id_in_path(path) not in left_out}


def _objection(router: Router, scope: str, exported_from: str | None) -> str | None:
    """Say why a memory may not come in. Another vault's does only if this one was asked for."""
    target = router.in_use[0]
    if not router.only:
        home = router.matching_home(router.project_named(scope)).name
        if home == target.name and exported_from:
            home = exported_from
        if home != target.name:
            return f"it belongs to the vault {home}; name the vault to import into with --vault"
    if router.refuses(target, scope):
        return f"the project {scope} is excluded"
    return None


def _file_of(line: dict[str, Any]) -> Changes:
    """Return the path and the content of the file that one line holds.

    Raises ValueError for a path that could lead out of the vault's own folders.
    """
    if "file" in line:
        path = line["file"]
        if not kind_of(path) or "/." in path or "\\" in path:
            raise ValueError
        return {path: line["text"].encode()}
    memory = from_fields(line, line["body"])
    if "/" in memory.id:
        raise ValueError
    return {memory.path: render(memory)}
