"""What each verb does to a memory, inside a transaction."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.clock import system_clock
from vault_tool.machine.config import config_file, load_config
from vault_tool.machine.projects import scope_of
from vault_tool.memory.audience import PRIVACY_LEVELS, Audience, strictest
from vault_tool.memory.find import find_id
from vault_tool.memory.ids import title_key
from vault_tool.memory.layout import (
    INHERITED_KINDS,
    PERMANENT_KINDS,
    id_in_path,
    kind_of,
    tombstone,
)
from vault_tool.memory.record import Memory, with_derived_id
from vault_tool.store import cue_records
from vault_tool.store.transaction import Transaction

_CARRIED = ("description", "type", "tags", "aliases", "privacy")


def remember(change: Transaction, draft: Memory, supersedes: Iterable[str]) -> Memory:
    """Fields of ``draft`` that are empty were not given."""
    contents = change.contents
    if draft.privacy not in ("", *PRIVACY_LEVELS):
        raise VaultError(
            "schema", f"`privacy` must be one of {', '.join(PRIVACY_LEVELS)}", "pick one"
        )
    named = [find_id(contents, prefix, Audience.OWNER) for prefix in supersedes]
    scope = draft.scope or (contents.memories[named[0]].scope if named else scope_of(Path.cwd()))
    draft = replace(draft, scope=scope)
    refuse_excluded(change, scope)
    # Superseding something that is already superseded would fork its chain.
    replaces = {head for memory_id in named for head in contents.to_supersede(memory_id)}
    namesakes = [change.memory(i) for i in _live_namesakes(change, draft)]
    for old in namesakes:
        draft = replace(draft, body=draft.body or old.body)
        # A description sums up its body, so with another body it would be the stale fact.
        carried = (name for name in _CARRIED if name != "description" or old.body == draft.body)
        draft = replace(draft, **{n: getattr(draft, n) or getattr(old, n) for n in carried})
    kind = draft.type or (contents.memories[named[0]].type if named else "project")
    draft = replace(draft, type=kind, privacy=draft.privacy or "private")
    same = next((old for old in namesakes if old.body == draft.body), None)
    if same and replaces <= {same.id}:
        draft = replace(draft, privacy=strictest(draft.privacy, same.privacy))
        updated = replace(same, **{name: getattr(draft, name) for name in _CARRIED})
        change.message = f"Edit {same.id}"
        return same if updated == same else change.put(updated)
    replaces |= {old.id for old in namesakes} or _ended_namesakes(change, draft)
    memory = change.add(draft, replaces)
    change.message = f"Remember {memory.id}"
    return memory


def invalidate(change: Transaction, memory_id: str, reason: str) -> Memory:
    if not reason:
        raise VaultError("usage", "the reason is empty", "say why it stopped being true")
    if memory_id in change.contents.successors:
        head = change.contents.heads(memory_id)[0]
        if change.contents.is_live(head):
            fix = f"to retire what replaced it: vault-tool invalidate {head} --reason ..."
            raise VaultError("retired", f"{memory_id} is already superseded", fix)
    change.message = f"Invalidate {memory_id}"
    return change.retire(memory_id, system_clock(), reason)


def restore(change: Transaction, memory_id: str) -> Memory:
    contents, memory = change.contents, change.memory(memory_id)
    change.message = f"Restore {memory_id}"
    if memory.live:
        return memory
    reopened = replace(memory, valid_until=None, reason=None)
    rivals = {*contents.to_supersede(memory_id), *_live_namesakes(change, memory)} - {memory_id}
    if memory.source:
        rivals &= contents.to_supersede(memory_id)
    if not rivals:
        return change.put(reopened)
    for rival in map(change.memory, filter(contents.is_live, rivals)):
        if (rival.title, rival.body) == (memory.title, memory.body) and len(rivals) == 1:
            return rival
    again = replace(reopened, source=None, source_digests=(), valid_from=system_clock())
    return change.add(again, {*rivals, *contents.heads(memory_id), *_live_namesakes(change, again)})


def edit(change: Transaction, old: Memory, new: Memory, replaces: Iterable[str] = ()) -> Memory:
    heads = {head for memory_id in replaces for head in change.contents.heads(memory_id)} - {old.id}
    new = replace(new, supersedes=tuple(sorted({*new.supersedes, *heads})))
    change.message = f"Edit {old.id}"
    if new.privacy not in PRIVACY_LEVELS or not new.title:
        raise VaultError("schema", "the title is empty, or the privacy unknown", "correct it")
    if new == old:
        return old
    refuse_excluded(change, new.scope)
    if with_derived_id(new).id == old.id:
        return (
            change.add(replace(new, valid_from=system_clock()), new.supersedes)
            if heads
            else change.put(new)
        )
    if old.id in change.contents.successors:
        fix = f"vault-tool edit {change.contents.heads(old.id)[0]}"
        raise VaultError("retired", f"{old.id} is superseded, so it cannot get a successor", fix)
    if taken := {*_live_namesakes(change, new)} - {old.id}:
        message = f"{min(taken)} is live and has that title"
        raise VaultError("duplicate", message, "choose another title, or invalidate that one first")
    start = system_clock()
    until = new.valid_until and max(new.valid_until, start, old.valid_from)
    added = {*new.supersedes} - {*old.supersedes}
    return change.add(replace(new, valid_from=start, valid_until=until), {old.id, *added})


def forget(change: Transaction, memory_id: str) -> Memory:
    memory = change.memory(memory_id)
    kept = (None, *PERMANENT_KINDS, *INHERITED_KINDS)
    about = (path for path in change.view.files if id_in_path(path) == memory_id)
    change.changes |= dict.fromkeys(p for p in about if kind_of(p) not in kept)
    change.changes |= tombstone(memory, system_clock())
    change.changes |= cue_records.orphans(change.view.with_changes(change.changes).contents)
    change.message = f"Forget {memory_id}"
    return replace(memory, live=False)


def refuse_excluded(change: Transaction, scope: str) -> None:
    if load_config().excludes(*change.view.policy.names_of(scope)):
        fix = f"nothing is remembered from it; to change that, edit `exclude` in {config_file()}"
        raise VaultError("excluded", f"the project {scope} is excluded", fix)


def _live_namesakes(change: Transaction, memory: Memory) -> list[str]:
    """Imported notes may share a title; then it does not say which one is meant."""
    scopes = change.view.policy.names_of(memory.scope)
    key = title_key(memory.title)
    ids = [m.id for m in change.contents.live() if m.title_key == key and m.scope in scopes]
    return ids if len(ids) == 1 else [i for i in ids if not change.contents.memories[i].source]


def _ended_namesakes(change: Transaction, memory: Memory) -> set[str]:
    """The head of the chain that last had this title, if there is one."""
    contents, key = change.contents, (memory.scope, title_key(memory.title))
    ended = [m for m in contents.memories.values() if (m.scope, m.title_key) == key]
    ended = [m for m in ended if not contents.is_live(m.id)]
    return (
        contents.to_supersede(max(ended, key=lambda m: (m.valid_from, m.id)).id) if ended else set()
    )
