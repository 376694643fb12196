"""Finds the memory that someone means by the first letters of its id."""

from difflib import get_close_matches

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.contents import Contents

_MOST_IDS_LISTED_FOR_OWNER = 10
_MOST_IDS_LISTED_FOR_OTHERS = 5
_MOST_IDS_SUGGESTED = 3
_LEAST_SIMILARITY_TO_SUGGEST = 0.7


def find_id(contents: Contents, prefix: str, audience: Audience) -> str:
    """Return the one id that starts with ``prefix``, among those that the audience may see.

    A whole id always matches itself, and among the versions of one fact the latest is meant.
    Otherwise, no match or several matches raise VaultError.
    """
    matches = ids_starting_with(contents, prefix, audience)
    if prefix in matches:
        return prefix
    if len(matches) == 1:
        return matches[0]
    for candidate in matches:
        if _is_latest_of(contents, candidate, matches):
            return candidate
    if audience is not Audience.OWNER:
        raise _error_without_hints(matches)
    if matches:
        raise _ambiguity_error(contents, prefix, sorted(matches))
    raise _not_found_error(contents, prefix)


def ids_starting_with(contents: Contents, prefix: str, audience: Audience) -> list[str]:
    matches = []
    for memory_id in contents.paths:
        is_a_match = prefix and memory_id.startswith(prefix)
        if is_a_match and audience.may_see(contents.memories[memory_id]):
            matches.append(memory_id)
    return sorted(matches)


def _is_latest_of(contents: Contents, memory_id: str, ids: list[str]) -> bool:
    """Whether each of the other ids is an earlier version of this memory, or a retired namesake."""
    if memory_id in contents.successors:
        return False
    latest = contents.memories[memory_id]
    for other_id in set(ids) - set(contents.with_predecessors(memory_id)):
        other = contents.memories[other_id]
        is_namesake = (other.scope, other.title_key) == (latest.scope, latest.title_key)
        if not is_namesake or contents.is_live(other_id) or not contents.is_live(memory_id):
            return False
    return True


def _error_without_hints(matches: list[str]) -> VaultError:
    """Make the error for anyone but the owner, which names only ids that they may see.

    An id spells out its title, so a hint about a hidden or broken file would give the title away.
    """
    problem = "there is no such id"
    if matches:
        listed = ", ".join(matches[:_MOST_IDS_LISTED_FOR_OTHERS])
        problem = f"several ids start with that: {listed}"
    return VaultError("not_found", problem, "use an id from search or list")


def _ambiguity_error(contents: Contents, prefix: str, matches: list[str]) -> VaultError:
    lines = [f"{len(matches)} ids start with {prefix!r}:"]
    for memory_id in matches[:_MOST_IDS_LISTED_FOR_OWNER]:
        if contents.is_live(memory_id):
            lines.append(f"  {memory_id}")
        else:
            lines.append(f"  {memory_id} (retired)")
    return VaultError("ambiguous_id", "\n".join(lines), "give more of the id")


def _not_found_error(contents: Contents, prefix: str) -> VaultError:
    if prefix:
        if any(forgotten.startswith(prefix) for forgotten in contents.tombstones):
            return VaultError("not_found", f"{prefix} was forgotten", "vault-tool remember")
        for fault in contents.file_faults:
            if f"/{prefix}" in fault.path:
                return VaultError("invalid", fault.summary, fault.fix)
    fix = "vault-tool list --all"
    near = _near_misses(contents, prefix)
    if near:
        fix = f"did you mean {' or '.join(near)}?"
    return VaultError("not_found", f"no memory has an id that starts with {prefix!r}", fix)


def _near_misses(contents: Contents, prefix: str) -> list[str]:
    """Return the ids whose beginnings resemble ``prefix``, in case it was mistyped."""
    id_by_start = {memory_id[: len(prefix) + 1]: memory_id for memory_id in contents.memories}
    starts = get_close_matches(
        prefix, id_by_start, n=_MOST_IDS_SUGGESTED, cutoff=_LEAST_SIMILARITY_TO_SUGGEST
    )
    return [id_by_start[start] for start in starts]
