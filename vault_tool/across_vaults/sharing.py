"""Puts copies of the owner's memories into a team vault, by a push or on a branch for review.

The commit is made on top of the remote's tip and pushed at once. So nothing else leaves with it,
and a share that fails leaves nothing waiting to go out later.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.state import Lock
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import AGENT, CUE_KEYS, GUESSED, StatedCues
from vault_tool.memory.ids import WITHHELD, replace_ids, short_hash, title_key
from vault_tool.memory.link_text import without_link_ids
from vault_tool.memory.record import Memory
from vault_tool.memory.vault_rules import new_faults
from vault_tool.recall.cues.records import cues_of, give_cues
from vault_tool.store import lifecycle
from vault_tool.store.commits import identity, write_commit
from vault_tool.store.git import BRANCH
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction, exclusive
from vault_tool.sync.exchange import (
    Consent,
    SyncReport,
    commit_local_work,
    pull,
    push_attempts,
    remote_of,
)
from vault_tool.sync.publishing import publish, pull_request_address
from vault_tool.sync.pulling import merge_in
from vault_tool.sync.remote import Remote, remote_name
from vault_tool.workspace import Workspace


@dataclass(frozen=True)
class Share:
    """What a share sent, or in a dry run would send."""

    vault: str
    remote: str | None
    author: str
    """The name and the address that the commit carries."""
    ids: list[str]
    """The ids of the copies."""
    files: dict[str, str]
    """The whole text of each file that leaves, by its path. It is empty if the team has it all."""
    dry_run: bool
    branch: str | None = None
    review: str | None = None
    """Where to open a pull request, if it went to a branch for review."""

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


class Offering(NamedTuple):
    """One memory, cut down to what a team gets."""

    memory: Memory
    cues: StatedCues
    titles: set[str]
    """The title keys of all its versions, any of which may have been shared before."""


def offering_of(snapshot: Snapshot, memory_id: str) -> Offering:
    """Raises VaultError for a memory that may not be shared."""
    memory, contents = snapshot.memory(memory_id), snapshot.contents
    if snapshot.is_team:
        raise VaultError("usage", f"{memory_id} is a team's already", "share one of your own")
    if not Audience.AGENT.may_see(memory):
        fix = f"if the team may read it: vault-tool edit {memory_id} --privacy private"
        raise VaultError("usage", f"{memory_id} is sensitive", fix)
    if not memory.live:
        raise VaultError("retired", f"{memory_id} is retired", f"vault-tool history {memory_id}")

    def is_hidden(other_id: str) -> bool:
        outline = contents.memories.get(other_id)
        return other_id in contents and not (outline and Audience.AGENT.may_see(outline))

    # The team's copies have other ids, so a link finds its target there by its label.
    description, body = without_link_ids(memory.description or ""), without_link_ids(memory.body)
    copy = Memory(
        title=replace_ids(memory.title, is_hidden, WITHHELD),
        description=replace_ids(description, is_hidden, WITHHELD) or None,
        body=replace_ids(body, is_hidden, WITHHELD),
        type=memory.type,
        scope=snapshot.policy.project_of(memory.scope),
        tags=memory.tags,
        valid_from=memory.valid_from,
        valid_until=memory.valid_until,
        privacy=memory.privacy,
    )
    cues = cues_of(snapshot, memory_id)
    stated = {key: getattr(cues, key) for key in CUE_KEYS if cues.authors[key] != GUESSED}
    if "prompts" in stated:
        stated["prompts"] = [replace_ids(cue, is_hidden, WITHHELD) for cue in stated["prompts"]]
    versions = contents.memories_among(contents.with_predecessors(memory_id))
    return Offering(copy, stated, {contents.memories[old].title_key for old in versions})


def share(
    team: Workspace, offerings: Sequence[Offering], *, dry_run: bool, shown: Share | None
) -> Share:
    """Share the memories. If what would leave is not what was ``shown``, raise VaultError."""
    remote = remote_of(team.tree, team.config)
    with team.state.locked(Lock.SYNC):
        commit_local_work(team.tree, team.config, SyncReport())
        for attempt in push_attempts():
            with attempt:
                tip = None
                if remote:
                    tip = pull(team.tree, remote, team.config, Consent(), SyncReport())
                plan, target = _plan(team, offerings, tip or team.tree.head())
                if shown and plan.files != shown.files:
                    message = "a memory changed after it was shown, so nothing was shared"
                    raise VaultError("conflict", message, "run it again")
                if not dry_run:
                    plan = _send(team, remote, tip, plan, target)
                break
    team.index.refresh()
    return plan


def _plan(
    team: Workspace, offerings: Sequence[Offering], base: str | None
) -> tuple[Share, Snapshot]:
    """Return what would leave, and the team's files with it."""
    before = target = team.tree.snapshot_at(base)
    ids = []
    for offering in offerings:
        draft = Transaction(team.tree, on_top_of=target)
        draft.now = offering.memory.valid_from  # so that what is sent is what was shown
        memory = lifecycle.remember(draft, offering.memory, _shared_before(draft, offering))
        give_cues(draft, memory, AGENT, offering.cues)
        draft.allow_old_false_alarms()
        target = target.with_changes(draft.changes)
        ids.append(memory.id)

    faults = new_faults(target.contents, before.contents)
    if faults:
        listed = "\n".join(fault.summary for fault in faults)
        fix = "correct the memory, and share it again"
        raise VaultError(faults[0].rule, f"the team vault's rules refuse it:\n{listed}", fix)
    files = {}
    for path in target.paths_differing_from(before):
        if path in target.files:
            files[path] = target.read(path).decode()
    plan = Share(team.entry.name, remote_name(team.tree), identity(team.tree), ids, files, True)
    return plan, target


def _shared_before(draft: Transaction, offering: Offering) -> list[str]:
    """Return the team's live copies of the memory's versions that had another title."""
    titles = offering.titles - {title_key(offering.memory.title)}
    scopes = draft.view.policy.names_of(offering.memory.scope)
    live = draft.contents.live()
    return [old.id for old in live if old.scope in scopes and old.title_key in titles]


def _send(
    team: Workspace, remote: Remote | None, tip: str | None, plan: Share, target: Snapshot
) -> Share:
    tree, sent = team.tree, replace(plan, dry_run=False)
    if not plan.files:
        return sent
    message = f"Share {plan.ids[0]}" if len(plan.ids) == 1 else "Share memories"
    branch = f"share/{plan.ids[0]}-{short_hash(repr(plan.files).encode())[:6]}"
    if remote and tree.git.commit_id(f"refs/remotes/origin/{branch}"):  # it waits for review
        return replace(sent, branch=branch, review=pull_request_address(remote, branch))

    commit = write_commit(tree, target, message, [tip or tree.head()])
    if remote:
        published = publish(tree, remote, commit, tip, branch)
        sent = replace(sent, branch=published.branch, review=published.address)
        if published.branch != BRANCH:
            return sent
        commit = published.commit
    with exclusive(tree):
        merge_in(tree, commit)
    if remote:
        remote.mark_seen(commit)
    return sent
