"""Takes memories out of a vault's whole history, here and on the remote.

`Past` finds all that there is of them, `rewriting` makes a history without that, and `after_purge`
moves this clone onto it. The remote changes first, so if it refuses, nothing has changed.
"""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config
from vault_tool.memory.ids import PURGED_PREFIX
from vault_tool.memory.layout import Changes, id_in_path, kind_of, purge_tombstone
from vault_tool.memory.markdown import parse
from vault_tool.memory.outline import Outline
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import sorted_union
from vault_tool.store.commits import write_commit
from vault_tool.store.git import BRANCH, WrittenFile
from vault_tool.store.transaction import exclusive
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.after_purge import delete_old_history, follow_purge
from vault_tool.sync.exchange import Consent, SyncReport, commit_local_work, pull, remote_of
from vault_tool.sync.publishing import refuse_secrets
from vault_tool.sync.remote import REMOTE_TAGS, Remote
from vault_tool.sync.rewriting import delete_refs_under, refs_under, rewritten
from vault_tool.sync.signing import is_signing_wanted, signed

_MAIN = f"refs/heads/{BRANCH}"


class Past:
    """Every version of every memory that a vault has, or has had on any branch."""

    def __init__(self, tree: WorkTree) -> None:
        self._tree = tree
        self._working = tree.working_snapshot()
        self.files = list(tree.git.files_written_by("--all"))
        self.scopes: dict[str, str] = {}
        """The scope of each memory, by its id. It is empty if only a tombstone is left."""
        self._successors: dict[str, set[str]] = defaultdict(set)
        self._predecessors: dict[str, set[str]] = defaultdict(set)
        self._strays: list[WrittenFile] = []
        """The files that are not valid memories or records, such as a draft under another name."""
        outlines = list(self._working.contents.memories.values())
        for file in self.files:
            checked = self._working.check_stored(file.path, file.blob)
            if checked.outline and checked.outline.scope:
                outlines.append(checked.outline)
            elif kind_of(file.path) in ("memory", "conflict", "file conflict"):
                self._strays.append(file)
        # A squash of unpushed commits can leave only a tombstone, whose id spells out the title.
        for tombstone in self._working.contents.tombstones.values():
            if not tombstone.id.startswith(PURGED_PREFIX):
                self.scopes[tombstone.id] = ""
        for outline in outlines:
            self.scopes[outline.id] = outline.scope
            for old_id in outline.supersedes:
                self._successors[old_id].add(outline.id)
                self._predecessors[outline.id].add(old_id)

    def ids_in_project(self, scope: str | None) -> set[str]:
        names = self._working.policy.names_of(scope) if scope else []
        return {memory_id for memory_id, own_scope in self.scopes.items() if own_scope in names}

    def with_all_versions(self, ids: Collection[str]) -> set[str]:
        """Add the earlier versions, and then every memory that supersedes one, as it names it."""
        return self.with_later_versions(_reachable(ids, self._predecessors))

    def with_later_versions(self, ids: Collection[str]) -> set[str]:
        return _reachable(ids, self._successors) & self.scopes.keys()

    def texts_of(self, ids: Collection[str]) -> list[Memory]:
        """Return every text that these memories have had, the latest first."""
        texts = self._working.memories(self._working.contents.memories_among(sorted(ids)))
        for file in self.files:
            if id_in_path(file.path) in ids and kind_of(file.path) in ("memory", "conflict"):
                with suppress(ValueError, TypeError):
                    texts.append(parse(self._tree.git.blob(file.blob[1])))
        return texts

    def files_of(self, ids: Collection[str]) -> list[WrittenFile]:
        """Return the files of these memories, their records, and drafts or copies of them."""
        files = [file for file in self.files if id_in_path(file.path) in ids]
        signs = [f"id: {memory_id}" for memory_id in ids]
        texts = self.texts_of(ids)
        for file in self._strays:
            text = self._tree.git.blob(file.blob[1]).decode(errors="replace")
            is_draft = any(memory.body and memory.body in text for memory in texts)
            is_another_memory = id_in_path(file.path) in self.scopes
            if (is_draft or any(sign in text for sign in signs)) and not is_another_memory:
                files.append(file)
        return files


def purge(
    tree: WorkTree, config: Config, ids: Collection[str], scope: str | None
) -> tuple[set[str], list[str]]:
    """Purge the memories with these ids. Needs the sync lock.

    The remote may have later versions, or more memories of the project ``scope``, and those go too.
    Return all the ids, and what the owner has to be told.
    """
    report = SyncReport()
    commit_local_work(tree, config, report)
    remote = remote_of(tree, config)
    on_the_remote: dict[str, str] = {}
    try:
        if remote:
            pull(tree, remote, config, Consent(), report)  # no push: the text may not be there yet
            remote.fetch_tags()
            on_the_remote = _refs_of_the_remote(tree)
        with exclusive(tree):
            past = Past(tree)
            all_ids = past.with_later_versions({*ids, *past.ids_in_project(scope)})
            notices = []
            if all_ids:  # the pull may have dropped them, if they were never pushed
                notices = _rewrite_and_push(tree, remote, on_the_remote, past, all_ids)
    finally:
        delete_refs_under(tree, REMOTE_TAGS)
    with exclusive(tree):
        return all_ids, notices + delete_old_history(tree)


def _rewrite_and_push(
    tree: WorkTree, remote: Remote | None, on_the_remote: dict[str, str], past: Past, ids: set[str]
) -> list[str]:
    head = tree.git.run("rev-parse", "HEAD")
    texts = past.texts_of(ids)
    paths = {file.path for file in past.files_of(ids)}
    if tree.is_team:  # what waits for review must not reach the team's `main` with the purge
        head = on_the_remote.get(_MAIN, head)
    titles = {memory.title for memory in texts}
    with rewritten(tree, on_the_remote | {_MAIN: head}, paths, ids, titles) as new:
        target = tree.snapshot_at(new[_MAIN]).with_changes(_tombstones(tree, ids, texts))
        new[_MAIN] = write_commit(tree, target, "Purge memories", [new[_MAIN]])
        if remote:
            tip = on_the_remote.get(_MAIN)
            refuse_secrets(tree, new[_MAIN], tip)
            if is_signing_wanted(tree, new[_MAIN]):
                new[_MAIN] = signed(tree, remote, new[_MAIN], tip)
            changed = {ref: oid for ref, oid in new.items() if oid != on_the_remote.get(ref)}
            _force_push(remote, on_the_remote, changed)
        notices = follow_purge(tree, new[_MAIN], base=head, is_own_purge=True)
        if remote:
            remote.mark_seen(new[_MAIN])
    return notices


def _force_push(remote: Remote, old: dict[str, str], new: dict[str, str]) -> None:
    try:
        remote.replace_refs(old, new)
    except VaultError as error:
        if error.code == "push_race":
            message = "another machine pushed meanwhile, so nothing was purged"
            raise VaultError("push_race", message, "run it again") from None
        if error.code in ("rejected", "access"):
            message = f"the server refuses the force-push, so nothing was purged: {error.message}"
            fix = (
                "allow force-pushes for a moment (on your own server, move `hooks/pre-receive` "
                "aside) and run it again. Until then, `vault-tool forget` hides the text"
            )
            raise VaultError("force_refused", message, fix) from None
        raise


def _tombstones(tree: WorkTree, ids: set[str], texts: list[Memory]) -> Changes:
    changes: Changes = {}
    known: list[Memory | Outline] = [
        *texts,
        *tree.committed_snapshot().contents.tombstones.values(),
    ]
    for memory_id in ids:
        versions = sorted_union(*[each.source_digests for each in known if each.id == memory_id])
        changes |= purge_tombstone(memory_id, list(versions), tree.clock())
    return changes


def _refs_of_the_remote(tree: WorkTree) -> dict[str, str]:
    """Return the remote's branches and tags as they were just fetched, by their names there."""
    refs = {}
    for name, oid in refs_under(tree, "refs/remotes/origin/").items():
        if name != "HEAD":
            refs[f"refs/heads/{name}"] = oid
    for name, oid in refs_under(tree, REMOTE_TAGS).items():
        refs[f"refs/tags/{name}"] = oid
    return refs


def _reachable(start: Collection[str], links: dict[str, set[str]]) -> set[str]:
    found, todo = set(start), list(start)
    while todo:
        new = links.get(todo.pop(), set()) - found
        found |= new
        todo += new
    return found
