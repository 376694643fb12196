"""The state of a vault at a glance."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from vault_tool.health import boundaries
from vault_tool.health.hook_log import real_runs
from vault_tool.machine.background import (
    is_job_enabled,
    last_outcome,
    repeated_failure,
)
from vault_tool.machine.state import Lock, StateFile, is_read_only_vault
from vault_tool.memory.audience import Audience
from vault_tool.memory.faults import Fault
from vault_tool.memory.policy import DEFAULT_VAULT
from vault_tool.memory.times import format_time
from vault_tool.recall.semantic.embedded import backlog_of
from vault_tool.store import githooks
from vault_tool.store.checks import working_faults
from vault_tool.store.git import BRANCH
from vault_tool.store.left_out import left_out
from vault_tool.store.preconditions import is_mid_merge
from vault_tool.store.snapshot import Snapshot
from vault_tool.sync import notices
from vault_tool.sync.conflicts import list_conflicts
from vault_tool.sync.remote import (
    remote_name,
    unpushed_commit_times,
)
from vault_tool.upkeep.staleness.check import standing_findings
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces

_LAPSES_SHOWN = 10
_SECRETS_SHOWN = 10


@dataclass(frozen=True)
class Status:
    adapter: str
    """The banner, which says how a search would be answered."""
    vault: str
    live: int
    retired: int
    approved: int
    projects: int
    uncommitted: int
    unpushed: int
    conflicts: int
    invalid: list[Fault]
    remote: str | None
    last_sync: str | None
    last_hook_run: str | None
    background: bool
    warnings: list[str]
    name: str = DEFAULT_VAULT
    waiting: int = 0
    """How many of the clients' notes are not imported, because their vault is in doubt or away."""
    others: list["Status"] = field(default_factory=list)
    """The other vaults of this machine."""
    stale: int = 0
    """How many memories name something that has moved or gone, as of the last check."""

    embedding: dict[str, int] | None = None
    """While memories are being embedded, or soon will be: how many are `done`, of the `total`."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "invalid": [fault.to_json() for fault in self.invalid],
            "others": [other.to_json() for other in self.others],
        }


def status_of_all(vaults: Workspaces) -> Status:
    """Return the state of the first vault that can be read, with the others inside it."""
    first, *others = vaults.each(vaults.router.in_use, status)
    warnings = list(first.warnings)
    for name, error in vaults.problems.items():
        warnings.append(f"{name}: {error.message}. Fix: {error.fix}")
    waiting, doubts = boundaries.waiting_notes(vaults.router)
    warnings += doubts + boundaries.idle_patterns(vaults)
    warnings += boundaries.unshared_exclusions(vaults.router)
    return replace(first, warnings=warnings, waiting=waiting, others=others)


def status(workspace: Workspace) -> Status:
    """Return the vault's state. It is for the owner alone, as it may name any memory."""
    tree, snapshot = workspace.tree, workspace.snapshot()
    live = snapshot.contents.live()
    approvals = snapshot.approvals
    scopes = {outline.scope for outline in live}
    runs = real_runs(workspace.state)
    return Status(
        adapter=workspace.search_banner(),
        vault=str(workspace.root),
        live=len(live),
        retired=len(snapshot.contents.memories) - len(live),
        approved=sum(approvals.is_approved(outline.id) for outline in live),
        projects=len({snapshot.policy.project_of(scope) for scope in scopes}),
        uncommitted=len(tree.working_snapshot().paths_differing_from(tree.committed_snapshot())),
        unpushed=len(unpushed_commit_times(tree)),
        conflicts=len(list_conflicts(snapshot, Audience.OWNER)),
        invalid=working_faults(tree),
        remote=remote_name(tree),
        last_sync=last_outcome(workspace.state, "sync").succeeded,
        last_hook_run=runs[-1].time if runs else None,
        background=is_job_enabled(workspace.config),
        warnings=[
            *_warnings(workspace, snapshot),
            *_about_work_by_hand(workspace, snapshot),
            *boundaries.out_of_place(workspace, snapshot),
        ],
        name=workspace.entry.name,
        stale=len(standing_findings(workspace.root, snapshot.contents)),
        embedding=_embedding_progress(workspace),
    )


def _embedding_progress(workspace: Workspace) -> dict[str, int] | None:
    is_due = workspace.is_embedding_pending() and is_job_enabled(workspace.config)
    if not (is_due or workspace.state.is_locked(Lock.EMBED)) or not workspace.model.can_be_had():
        return None
    backlog = workspace.index.read(lambda reader: backlog_of(reader, workspace.model), fresh=False)
    if not backlog.numbers:
        return None
    return {"done": backlog.total - len(backlog.numbers), "total": backlog.total}


def _about_work_by_hand(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    tree = workspace.tree
    warnings = [*notices.untold(workspace.state), *left_out(tree).messages()]
    if not tree.is_on_main:
        fix = f"git -C {tree.root} switch {BRANCH}"
        warnings.append(f"the vault is not on the branch {BRANCH}, so it does not sync. Fix: {fix}")
    next_month = format_time(workspace.now() + timedelta(days=31))
    for outline in snapshot.contents.live():
        if outline.valid_from > next_month:
            warnings.append(
                f"{outline.id} is recalled already, but starts on {outline.valid_from[:10]}. "
                f"If that is a slip: vault-tool edit {outline.id}"
            )
    return warnings


def _warnings(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    approvals = snapshot.approvals
    warnings = []
    for fault in snapshot.contents.secret_warnings[:_SECRETS_SHOWN]:
        warnings.append(f"{fault.summary}. Fix: {fault.fix}")
    failure = repeated_failure(workspace.state)
    sync = last_outcome(workspace.state, "sync")
    if failure:
        warnings.append(str(failure))
    elif sync.was_read_only:
        warnings.append("the remote is read-only for this key, so nothing leaves this machine")
    elif sync.problem:
        warnings.append(f"the last sync failed: {sync.problem.message}\nFix: {sync.problem.fix}")
    pairs = workspace.state.read(StateFile.LOOKALIKES).get("pairs")
    if pairs:
        warnings.append(f"{pairs} pair(s) of memories look alike. See: vault-tool dedupe")
    if is_mid_merge(workspace.tree):
        warnings.append("a git merge is unfinished. Fix: vault-tool resolve")
    hooks_problem = githooks.problem(workspace.tree)
    if hooks_problem and not is_read_only_vault(workspace.root):
        warnings.append(f"{hooks_problem}. Fix: vault-tool hooks install")
    if githooks.unaccepted_change(workspace.tree):
        warnings.append("the synced pre-commit config changed. Review it: vault-tool hooks accept")
    lapsed = list(approvals.lapsed(Audience.OWNER).items())
    for memory_id, fate in lapsed[:_LAPSES_SHOWN]:
        warnings.append(f"{memory_id}, which you approved, was {fate}. See: vault-tool review")
    if approvals.foreign and not approvals.valid:
        warnings.append(
            "approvals from other machines do not count here until you: vault-tool pair"
        )
    return warnings
