"""What each verb does to a memory, inside a transaction."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from vault_tool.errors import VaultError
from vault_tool.machine.routing import Router
from vault_tool.machine.vaults import entry_at
from vault_tool.memory.audience import (
    DEFAULT_PRIVACY,
    PRIVACY_LEVELS,
    Audience,
    is_stricter,
    strictest,
)
from vault_tool.memory.contents import Contents
from vault_tool.memory.find import find_id
from vault_tool.memory.handwritten import complete, read_handwritten
from vault_tool.memory.ids import title_key
from vault_tool.memory.layout import (
    INHERITED_KINDS,
    PERMANENT_KINDS,
    id_in_path,
    kind_of,
    tombstone,
)
from vault_tool.memory.merge import merge_memories, same_text
from vault_tool.memory.record import CARRIED_OVER, Memory, with_derived_id, without_source
from vault_tool.memory.tidy import sorted_union
from vault_tool.store import cue_records
from vault_tool.store.transaction import Transaction


def remember(transaction: Transaction, draft: Memory, supersedes: Sequence[str]) -> Memory:
    """Store a fact, or update the live memory that has its title and body.

    The fields of ``draft`` that are empty were not given.
    """
    contents = transaction.contents
    if draft.privacy:
        _require_known_privacy(draft.privacy)
    superseded_ids: set[str] = set()
    for memory_id in supersedes:  # to supersede one that is already superseded would fork its chain
        superseded_ids |= contents.to_supersede(memory_id)
    namesakes = [transaction.memory(memory_id) for memory_id in live_namesakes(transaction, draft)]
    for old in namesakes:
        draft = _filled_from(draft, old)
    for old in transaction.view.memories(contents.memories_among(sorted(superseded_ids))):
        if title_key(old.title) == title_key(draft.title):  # it only changes its project
            draft = _filled_from(draft, old)
    if supersedes and not draft.type:
        draft = replace(draft, type=contents.memories[supersedes[0]].type)
    draft = replace(draft, type=draft.type or "project", privacy=draft.privacy or DEFAULT_PRIVACY)
    for old in namesakes:
        if old.body == draft.body and superseded_ids <= {old.id}:
            return _update_details(transaction, old, draft)
    if namesakes:
        superseded_ids |= {old.id for old in namesakes}
    else:
        superseded_ids |= _ended_namesakes(contents, draft)
    memory = transaction.add(draft, superseded_ids)
    transaction.message = f"Remember {memory.id}"
    return memory


def invalidate(transaction: Transaction, memory_id: str, reason: str, audience: Audience) -> Memory:
    contents = transaction.contents
    if not reason:
        raise VaultError("usage", "the reason is empty", "say why it stopped being true")
    if memory_id in contents.successors:
        head = contents.latest_versions(memory_id)[0]
        if contents.is_live(head):
            name = head if audience.may_see(contents.memories[head]) else "ID"
            fix = f"to retire what replaced it: vault-tool invalidate {name} --reason ..."
            raise VaultError("retired", f"{memory_id} is already superseded", fix)
    transaction.message = f"Invalidate {memory_id}"
    return transaction.retire(memory_id, reason)


def edit(
    transaction: Transaction,
    old: Memory,
    new: Memory,
    router: Router,
    supersedes: Iterable[str] = (),
) -> Memory:
    """Correct a memory in place. A change that gives it another id makes a successor instead."""
    heads: set[str] = set()
    for memory_id in supersedes:
        heads.update(transaction.contents.latest_versions(memory_id))
    heads.discard(old.id)
    new = replace(new, supersedes=sorted_union(new.supersedes, heads))
    transaction.message = f"Edit {old.id}"
    _require_known_privacy(new.privacy)
    if not new.title:
        raise VaultError("schema", "the title is empty", "give it one line that says the fact")
    if new == old:
        return old
    # A memory of an excluded project can still be hidden, since that lets no new text in.
    is_new_text = with_derived_id(new).id != old.id or not same_text(old, new)
    if is_new_text and not transaction.view.is_team:
        router.require_open(entry_at(transaction.tree.root), router.project_named(new.scope))
    if is_stricter(new.privacy, old.privacy):
        transaction.tighten(transaction.contents.chain_of(old.id), new.privacy)
    elif new.privacy != old.privacy:
        _require_no_stricter_successor(transaction.contents, new)
    if with_derived_id(new).id != old.id:
        return _add_successor(transaction, old, new)
    if heads:  # an imported memory keeps its id, whatever it supersedes
        return transaction.add(replace(new, valid_from=transaction.now), new.supersedes)
    return transaction.put(new)


def supersede(transaction: Transaction, old: Memory, new: Memory, router: Router) -> Memory:
    """Replace a memory with a new version. Unlike in `remember`, an empty field stays empty."""
    _require_known_privacy(new.privacy)
    router.require_open(entry_at(transaction.tree.root), router.project_named(new.scope))
    successor = Memory(
        title=new.title,
        body=new.body,
        scope=new.scope,
        valid_from=transaction.now,
        origin=new.origin,
        **{name: getattr(new, name) for name in CARRIED_OVER},
    )
    successor = _add_successor(transaction, old, successor)
    transaction.message = f"Remember {successor.id}"
    return successor


def edit_from_text(
    transaction: Transaction, original: Memory, text: bytes, router: Router
) -> Memory:
    """Save a file that was edited from ``original``, with any change that was made meanwhile."""
    try:
        fields, body = read_handwritten(text)
        edited = complete(fields | {"id": original.id}, body, original.title, defaults={})
    except ValueError as error:
        raise VaultError("schema", str(error), f"vault-tool edit {original.id}") from None
    current = transaction.memory(find_id(transaction.contents, original.id, Audience.OWNER))
    if current != original:
        edited, is_clean = merge_memories(original, edited, current)
        if not is_clean:
            message = "the memory was changed in the same place while you were editing"
            fix = "copy what you need, delete that file, edit again"
            raise VaultError("conflict", message, fix)
    return edit(transaction, current, edited, router)


def forget(transaction: Transaction, ids: Collection[str]) -> list[Memory]:
    """Remove memories with their grades and conflict copies, and leave a tombstone for each."""
    memories = [transaction.memory(memory_id) for memory_id in sorted(ids)]
    for path in transaction.view.files:
        kind = kind_of(path)
        stays = kind is None or kind in PERMANENT_KINDS or kind in INHERITED_KINDS
        if id_in_path(path) in ids and not stays:
            transaction.changes[path] = None
    for memory in memories:
        transaction.changes |= tombstone(memory, transaction.now)
    transaction.changes |= cue_records.without_orphans(transaction.planned_contents())
    return [replace(memory, live=False) for memory in memories]


def _require_no_stricter_successor(contents: Contents, memory: Memory) -> None:
    for later_id in contents.memories_among(contents.later_versions(memory.id)):
        if is_stricter(contents.memories[later_id].privacy, memory.privacy):
            message = "a version is at least as private as the versions after it"
            fix = f"first: vault-tool edit {later_id} --privacy {memory.privacy}"
            raise VaultError("usage", message, fix)


def _require_known_privacy(level: str) -> None:
    if level not in PRIVACY_LEVELS:
        message = f"`privacy` must be one of {', '.join(PRIVACY_LEVELS)}"
        raise VaultError("schema", message, "pick one")


def _filled_from(draft: Memory, old: Memory) -> Memory:
    """Take what the draft leaves out from the live memory with its title."""
    body = draft.body or old.body
    filled = {name: getattr(draft, name) or getattr(old, name) for name in CARRIED_OVER}
    if body != old.body:  # a description sums up its body, so it would now be the stale fact
        del filled["description"]
    return replace(draft, body=body, **filled)


def _update_details(transaction: Transaction, old: Memory, draft: Memory) -> Memory:
    details = {name: getattr(draft, name) for name in CARRIED_OVER}
    details["privacy"] = strictest(draft.privacy, old.privacy)
    updated = replace(old, **details)
    if updated != old:
        transaction.message = f"Edit {old.id}"
        transaction.tighten(transaction.contents.with_predecessors(old.id), updated.privacy)
        transaction.put(updated)
    return updated


def _add_successor(transaction: Transaction, old: Memory, new: Memory) -> Memory:
    if old.id in transaction.contents.successors:
        fix = f"vault-tool edit {transaction.contents.latest_versions(old.id)[0]}"
        raise VaultError("retired", f"{old.id} is superseded, so it cannot get a successor", fix)
    namesakes = set(live_namesakes(transaction, new)) - {old.id}
    if namesakes:
        message = f"{min(namesakes)} is live and has that title"
        raise VaultError("duplicate", message, "choose another title, or invalidate that one first")
    new = replace(new, valid_from=transaction.now)
    if new.scope != old.scope:  # in the other project, the same source is another note
        new = without_source(new)
    if new.valid_until:
        new = replace(new, valid_until=max(new.valid_until, transaction.now, old.valid_from))
    newly_replaced = set(new.supersedes) - set(old.supersedes)
    return transaction.add(new, newly_replaced | {old.id})


def live_namesakes(transaction: Transaction, memory: Memory) -> list[str]:
    """Return the ids of the live memories that have this memory's project and title."""
    scopes = transaction.view.policy.names_of(memory.scope)
    contents = transaction.contents
    namesakes = [
        other
        for other in contents.namesakes(title_key(memory.title))
        if other.scope in scopes and contents.is_live(other.id)
    ]
    if len(namesakes) > 1:  # imported notes may share a title, which then does not pick one out
        namesakes = [other for other in namesakes if not other.source]
    return [other.id for other in namesakes]


def _ended_namesakes(contents: Contents, memory: Memory) -> set[str]:
    """Return the ids to supersede in order to continue the ended fact that last had this title.

    The set is empty if no retired or expired memory in this scope has the title.
    """
    ended = []
    for other in contents.namesakes(title_key(memory.title)):
        if other.scope == memory.scope and not contents.is_live(other.id):
            ended.append(other)
    if not ended:
        return set()
    latest = max(ended, key=lambda other: (other.valid_from, other.id))
    return contents.to_supersede(latest.id)
