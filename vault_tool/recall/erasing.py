"""Erases what this machine's caches and logs hold of forgotten and purged memories.

A forgotten memory leaves its id, which its tombstone has too. A purged one leaves nothing.
"""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from vault_tool.machine.files import read_json, read_json_lines, read_text, write_file, write_json
from vault_tool.machine.findings import erase_findings
from vault_tool.machine.last_imported import LastImported
from vault_tool.machine.state import LocalState, StateFile, revocations_file
from vault_tool.memory.contents import Contents
from vault_tool.memory.ids import PURGED, ids_in, replace_ids, short_hash
from vault_tool.recall.index.storage import index_folder, read_index
from vault_tool.recall.semantic.neighbours import keep_only_terms
from vault_tool.store.snapshot import Snapshot

_LOGS = (
    StateFile.HOOK_LOG,
    StateFile.OLDER_HOOK_LOG,
    StateFile.ERROR_LOG,
    StateFile.OLDER_ERROR_LOG,
)
_TABLES = (
    StateFile.OWN_RECORDS,
    StateFile.AUTHORS,
    StateFile.LAPSED,
    StateFile.LAPSES_TOLD,
    StateFile.FINDINGS,
    StateFile.RECENT_WRITES,
    StateFile.ORIGINS,
    StateFile.DIGESTED,
    StateFile.CUES_UNANSWERED,
    StateFile.STEP_OUTCOME,
)


def has_text_to_erase(state: LocalState, snapshot: Snapshot) -> bool:
    if not snapshot.contents.tombstones:
        return False
    return state.read(StateFile.CLEARED) != _mark_of(snapshot.contents)


def erase_forgotten(state: LocalState, snapshot: Snapshot) -> None:
    """Needs the index lock, and an index that no longer has the forgotten memories.

    If a file is busy, the work stays due, and the next refresh of the index does it again.
    """
    contents = snapshot.contents
    with suppress(sqlite3.OperationalError, OSError):
        _delete_other_releases_caches(state, snapshot)
        snapshot.drop_other_checks()
        _erase_imported(state, contents)
        erase_findings(state, contents.memories)
        _erase_notices(state, contents)
        if state.has(StateFile.NEIGHBOURS):
            keep_only_terms(state, read_index(state, lambda reader: reader.all_terms()))
        for folder in (StateFile.EDITOR_DRAFTS, StateFile.MOVED_EDITS):
            for draft in state.path(folder).glob("*"):
                if contents.was_purged(draft.stem):
                    draft.unlink()
        if contents.purge_tombstones():
            _erase_from_table(revocations_file(snapshot.git.git_dir), contents)
        erase_from_logs(state, contents)
        state.write(StateFile.CLEARED, _mark_of(contents))


def erase_from_logs(state: LocalState, contents: Contents) -> None:
    """Erase a vault's forgotten memories from the records in ``state``, which may be another's."""
    shutil.rmtree(state.path(StateFile.LONG_ANSWERS), ignore_errors=True)
    for log in state.path(StateFile.CONVERSATIONS).glob("*/*.jsonl"):
        _erase_from_conversation(log, contents)
    if not contents.purge_tombstones():
        return
    for marker in state.path(StateFile.CONVERSATIONS).glob("*/seen-*"):
        if contents.was_purged(marker.name):  # it ends with an id, and only the end is compared
            marker.unlink(missing_ok=True)
    for kind in _TABLES:
        for file in state.all_paths(kind):
            _erase_from_table(file, contents)
    for kind in _LOGS:
        _erase_ids(state.path(kind), contents)
    for file in state.path(StateFile.EVIDENCE).glob("*.jsonl"):
        _erase_ids(file, contents)


def _mark_of(contents: Contents) -> dict[str, str]:
    return {"tombstones": short_hash(" ".join(sorted(contents.tombstones)).encode())}


def _delete_other_releases_caches(state: LocalState, snapshot: Snapshot) -> None:
    for folder in state.all_paths(StateFile.INDEX):
        if folder != index_folder(state):
            shutil.rmtree(folder, ignore_errors=True)
    for file in state.all_paths(StateFile.CHECK_CACHE):
        if file != snapshot.cache.file:
            file.unlink()


def _erase_imported(state: LocalState, contents: Contents) -> None:
    if not state.has(StateFile.LAST_IMPORTED):
        return
    with closing(LastImported(state)) as last:
        sources = last.sources().values()
        forgotten = [source.key for source in sources if source.id in contents.tombstones]
        purged = [source.key for source in sources if contents.was_purged(source.id)]
        last.erase(forgotten, purged)


def _erase_notices(state: LocalState, contents: Contents) -> None:
    """Drop what a sync has yet to say of forgotten memories, which may name their old files."""
    notices = state.read(StateFile.UNTOLD)
    kept = {}
    for notice, when in notices.items():
        if not any(map(contents.tombstone_of, ids_in(notice))):
            kept[notice] = when
    if kept != notices:
        state.write(StateFile.UNTOLD, kept)


def _erase_from_conversation(log: Path, contents: Contents) -> None:
    """Erase why a memory was given, since the reason names some of its words."""
    rows = read_json_lines(log)
    kept = []
    for row in rows:
        if row["id"] in contents.tombstones:
            kept.append(row | {"reason": ""})
        elif not contents.was_purged(row["id"]):
            kept.append(row)
    if kept != rows:
        write_file(log, "".join(f"\n{json.dumps(row)}" for row in kept).encode())


def _erase_from_table(file: Path, contents: Contents) -> None:
    table = read_json(file)
    kept = {key: value for key, value in table.items() if key == _without_purged(key, contents)}
    if kept != table:
        write_json(file, kept)
    _erase_ids(file, contents)


def _erase_ids(file: Path, contents: Contents) -> None:
    text = read_text(file)
    erased = _without_purged(text, contents)
    if erased != text:
        write_file(file, erased.encode())


def _without_purged(text: str, contents: Contents) -> str:
    return replace_ids(text, contents.was_purged, PURGED)
