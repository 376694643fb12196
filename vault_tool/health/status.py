"""The state of a vault at a glance."""

from dataclasses import dataclass
from typing import Any

from vault_tool.health.hook_log import read_runs
from vault_tool.machine.background import is_job_enabled, last_outcome, repeated_failure
from vault_tool.machine.config import load_config
from vault_tool.memory.audience import Audience
from vault_tool.memory.faults import Fault
from vault_tool.store import githooks
from vault_tool.store.checks import working_faults
from vault_tool.store.transaction import is_mid_merge
from vault_tool.sync.conflicts import list_conflicts
from vault_tool.sync.remote import remote_url, unpushed_commit_times, without_credentials
from vault_tool.workspace import Workspace


@dataclass(frozen=True)
class Status:
    adapter: str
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

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"invalid": [fault.to_json() for fault in self.invalid]}


def status(space: Workspace) -> Status:
    tree, snapshot = space.tree, space.snapshot()
    contents, url = snapshot.contents, remote_url(tree)
    live = [outline for outline in contents.memories.values() if contents.is_live(outline.id)]
    runs = [run for run in read_runs(space.root) if "canary" not in run]
    return Status(
        adapter=space.search_banner(),
        vault=str(space.root),
        live=len(live),
        retired=len(contents.memories) - len(live),
        approved=sum(map(snapshot.approvals.is_approved, (outline.id for outline in live))),
        projects=len({snapshot.policy.project_of(scope) for scope in {m.scope for m in live}}),
        uncommitted=len(snapshot.differing(tree.at(tree.head()))),
        unpushed=len(unpushed_commit_times(space.tree)),
        conflicts=len(list_conflicts(snapshot, Audience.OWNER)),
        invalid=working_faults(tree),
        remote=url and without_credentials(url),
        last_sync=last_outcome(space.state, "sync").succeeded,
        last_hook_run=runs[-1]["time"] if runs else None,
        background=is_job_enabled(load_config()),
        warnings=_warnings(space),
    )


def _warnings(space: Workspace) -> list[str]:
    tree = space.tree
    warnings = []
    if failure := repeated_failure(space.state):
        warnings.append(str(failure))
    elif error := last_outcome(space.state, "sync").problem:
        warnings.append(f"the last sync failed: {error.message}\nFix: {error.fix}")
    if is_mid_merge(tree):
        warnings.append("a git merge is unfinished. Fix: vault-tool resolve")
    if problem := githooks.problem(tree):
        warnings.append(f"{problem}. Fix: vault-tool hooks install")
    if githooks.unaccepted_change(tree):
        warnings.append("the synced pre-commit config changed. Review it: vault-tool hooks accept")
    approvals = space.snapshot().approvals
    for memory_id, fate in [*approvals.lapsed(Audience.OWNER).items()][:10]:
        warnings.append(f"{memory_id}, which you approved, was {fate}. See: vault-tool review")
    if approvals.foreign and not approvals.valid:
        warnings.append(
            "approvals from other machines do not count here until you: vault-tool pair"
        )
    return warnings
