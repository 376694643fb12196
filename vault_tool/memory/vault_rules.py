"""The rules that span files: supersessions, duplicate titles and deletions."""

from collections.abc import Iterator

from vault_tool.memory.contents import Contents
from vault_tool.memory.faults import RUN_AUTOFIX, Fault
from vault_tool.memory.file_rules import BELONGS_AT
from vault_tool.memory.layout import kind_of
from vault_tool.memory.outline import Outline
from vault_tool.memory.policy import POLICY_FILE


def all_faults(contents: Contents) -> list[Fault]:
    """Return the faults of single files, and those between files."""
    faults = list(contents.file_faults)
    faults += _supersession_faults(contents)
    faults += _duplicate_faults(contents)
    return sorted(faults)


def new_faults(contents: Contents, *earlier_states: Contents) -> list[Fault]:
    """Return the faults that none of the earlier states had, and any deletion since them.

    An old fault blocks nobody, so a bad file from elsewhere cannot stop this machine's commits.
    """
    faults = set(all_faults(contents))
    for earlier in earlier_states:
        if faults:
            old = {_without_line(fault) for fault in all_faults(earlier)}
            faults = {fault for fault in faults if _without_line(fault) not in old}
    for earlier in earlier_states:
        faults.update(_deletion_faults(contents, earlier))

    stored: set[str] = set()
    for earlier in earlier_states:
        stored |= earlier.stored_secrets()
    faults.update(fault for fault in contents.secret_warnings if fault.fingerprint not in stored)
    return sorted(faults)


def unclosed_predecessors(contents: Contents) -> list[Fault]:
    """Return a fault for each superseded memory that lacks the right `valid_until`."""
    return [fault for fault in all_faults(contents) if fault.is_unclosed_predecessor]


def _without_line(fault: Fault) -> Fault:
    """Drop the line number, so that a fault compares equal after an edit has moved it."""
    return fault._replace(line=0)


def _supersession_faults(contents: Contents) -> Iterator[Fault]:
    for new in contents.notable_memories():
        for old_id in new.supersedes:
            fault = _supersession_fault(contents, new, old_id)
            if fault:
                yield fault


def _supersession_fault(contents: Contents, new: Outline, old_id: str) -> Fault | None:
    path = contents.paths[new.id]
    # Only an imported memory can close a cycle: any other's id is a hash of what it supersedes.
    if new.source and old_id in contents.with_successors(new.id):
        message = f"`supersedes` leads back to this memory through {old_id}"
        return Fault(path, 1, "superseded", message, "remove that id")
    if old_id not in contents:
        message = f"`supersedes` names {old_id}, which is not a valid memory"
        return Fault(path, 1, "superseded", message, "use a whole id from: vault-tool list --all")
    old = contents.memories.get(old_id)
    if old and (old.valid_until is None or old.valid_until > new.valid_from):
        message = (
            f"{new.id} supersedes this memory, so it needs a `valid_until` no later "
            f"than {new.valid_from}"
        )
        return Fault(contents.paths[old_id], 1, "superseded", message, RUN_AUTOFIX, cause=path)
    return None


def _duplicate_faults(contents: Contents) -> Iterator[Fault]:
    def counts(memory: Outline) -> bool:
        """The duplicates of a reflection are left for the next dream."""
        return memory.type != "reflection" and contents.is_live(memory.id)

    groups = set()
    for memory in filter(counts, contents.notable_memories()):  # no two plain ones are rivals
        rivals = filter(counts, contents.rivals_for_the_title(memory))
        groups.add(tuple(sorted(each.id for each in (memory, *rivals))))
    for first, *others in groups:
        for other in others:
            message = f"{first} is live and has the same scope and title"
            fix = f"change one title, or: vault-tool invalidate {first} --reason duplicate"
            cause = contents.paths[first]
            yield Fault(contents.paths[other], 1, "duplicate", message, fix, cause=cause)


def _deletion_faults(contents: Contents, earlier: Contents) -> Iterator[Fault]:
    """Yield a fault for each memory, tombstone or `vault.toml` deleted since ``earlier``.

    A memory that has only moved, or has left a tombstone, does not count as deleted.
    """
    deleted = earlier.files.keys_missing_from(contents.files)
    if not deleted:
        return
    renamed = {fault.message.removeprefix(BELONGS_AT) for fault in contents.file_faults}
    renamed -= {fault.message.removeprefix(BELONGS_AT) for fault in earlier.file_faults}
    for path in set(deleted) - renamed:
        outline = earlier.files[path].outline
        if outline and contents.was_purged(outline.id):
            continue
        if outline and earlier.paths.get(outline.id) == path and outline.id not in contents:
            fix = f"{RUN_AUTOFIX} (retires it), or: vault-tool forget {outline.id}"
            yield Fault(path, 1, "deleted", "a memory is retired or forgotten, not deleted", fix)
        elif path == POLICY_FILE or (outline and kind_of(path) == "tombstone"):
            fix = f"git checkout HEAD -- {path}"
            yield Fault(path, 1, "deleted", "the vault needs this file", fix)
