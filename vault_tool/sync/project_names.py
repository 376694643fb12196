"""One project under two names."""

from collections import defaultdict
from dataclasses import replace

from vault_tool.errors import VaultError
from vault_tool.memory.merge import keep_beside, same_text
from vault_tool.memory.scope import GLOBAL
from vault_tool.store.transaction import Transaction


def merge_projects(change: Transaction, old: str, new: str) -> list[str]:
    """Make ``old`` another name for ``new``. Returns the ids of the twins that this retired."""
    policy, contents = change.view.policy, change.contents
    if GLOBAL in (old, new) or old == new:
        raise VaultError("usage", "name two different projects", "vault-tool project list")
    names = {*policy.names_of(old), *policy.names_of(new)}
    if all(memory.scope not in names for memory in contents.memories.values()):
        message = f"neither {old} nor {new} has a memory"
        raise VaultError("not_found", message, "vault-tool project list")
    if new.startswith("local/") and all(m.scope != new for m in contents.memories.values()):
        raise VaultError("not_found", f"there is no project {new}", "vault-tool project list")
    with change.policy() as document:
        aliases = document.setdefault("aliases", {})
        aliases.pop(new, None)
        aliases.update(dict.fromkeys(sorted(names - {new}), new))
    twins = defaultdict(list)
    for outline in contents.memories.values():
        if outline.scope in names and outline.source and contents.is_live(outline.id):
            twins[outline.source].append(outline.id)
    retired = []
    for ids in (ids for ids in twins.values() if len(ids) > 1):
        # The newest stays, whichever name was chosen, so two machines cannot retire both.
        *olds, kept = sorted(map(change.memory, ids), key=lambda m: (m.valid_from, m.id))
        digests = sorted({digest for twin in (*olds, kept) for digest in twin.source_digests})
        supersedes = {*kept.supersedes, *(twin.id for twin in olds)}
        kept = change.add(replace(kept, source_digests=tuple(digests)), supersedes)
        for twin in olds:
            retired.append(twin.id)
            if not same_text(twin, kept):
                change.changes |= keep_beside(kept, twin)
    change.message = f"Merge the project {old} into {new}"
    return retired
