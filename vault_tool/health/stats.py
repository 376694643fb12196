"""What the hook did over a period, and whether the owner's targets are met."""

from collections import Counter
from datetime import timedelta
from typing import Any

from vault_tool.health.hook_log import PROMPT_EVENT, Run
from vault_tool.importers.catch_up import catch_up
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress
from vault_tool.memory.policy import Policy
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.times import format_time
from vault_tool.recall.similarity import DISAGREEMENT
from vault_tool.store.commits import machine_name
from vault_tool.store.history import commits_by_path
from vault_tool.store.snapshot import Snapshot
from vault_tool.upkeep.dedupe import find_groups
from vault_tool.workspace import Workspace

PROMPT_OUTCOMES = ("injected", "silent", "failed", "timeout")
_EVENT_OUTCOMES = (*PROMPT_OUTCOMES, "held", "denied")
_RECALLING_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
)
_TOP_MEMORIES_LISTED = 10


def stats(
    workspace: Workspace, logged: list[Run], days: int, audience: Audience, progress: Progress
) -> dict[str, Any]:
    """Return what `stats --json` prints. It names only the memories that the audience may see."""
    snapshot = workspace.snapshot()
    since = format_time(workspace.now() - timedelta(days=days))
    runs = [run for run in logged if run.time >= since]
    # A run that failed before it had read its event counts as a run for a prompt.
    prompts = [
        run for run in runs if run.event in (PROMPT_EVENT, "") and run.outcome in PROMPT_OUTCOMES
    ]
    times_recalled: Counter[str] = Counter()
    for run in runs:
        times_recalled.update(snapshot.contents.memories_among(run.ids))
    groups = find_groups(workspace, audience, progress, quick=True)
    figures = {
        **_prompt_figures(prompts),
        "recalls": sum(len(run.ids) for run in runs),
        "from_other_project": _from_other_projects(snapshot, runs),
        "from_other_machine": _from_other_machines(workspace, snapshot, times_recalled),
        "import_coverage": _import_coverage(workspace),
        "duplicates": sum(len(group.earlier) for group in groups if group.kind != DISAGREEMENT),
    }
    most_recalled = []
    for memory_id, count in times_recalled.most_common():
        if audience.may_see(snapshot.contents.memories[memory_id]):
            most_recalled.append({"id": memory_id, "count": count})
    live = {outline.id for outline in snapshot.contents.live() if audience.may_see(outline)}
    return {
        "days": days,
        **figures,
        "by_day": _by_day(prompts),
        "by_event": _by_event(runs),
        "most_recalled": most_recalled[:_TOP_MEMORIES_LISTED],
        "never_recalled": sorted(live - times_recalled.keys()),
        "targets": _targets(snapshot.policy, figures),
    }


def _prompt_figures(prompts: list[Run]) -> dict[str, float | None]:
    outcomes = Counter(run.outcome for run in prompts)
    times = sorted(run.ms for run in prompts)
    figures: dict[str, float | None] = {"runs": len(prompts)}
    for outcome in PROMPT_OUTCOMES:
        figures[outcome] = outcomes[outcome]
    figures["injected_share"] = _share(outcomes["injected"], len(prompts))
    figures["failed_share"] = _share(outcomes["failed"] + outcomes["timeout"], len(prompts))
    figures["median_ms"] = _percentile(times, 0.5)
    figures["p95_ms"] = _percentile(times, 0.95)
    return figures


def _share(part: int, whole: int) -> float | None:
    if not whole:
        return None
    return round(part / whole, 3)


def _percentile(ascending: list[int], share: float) -> int | None:
    if not ascending:
        return None
    return ascending[int(len(ascending) * share)]


def _from_other_projects(snapshot: Snapshot, runs: list[Run]) -> int:
    count = 0
    for run in runs:
        for memory_id in snapshot.contents.memories_among(run.ids):
            scope = snapshot.contents.memories[memory_id].scope
            if scope != GLOBAL and run.scope not in snapshot.policy.names_of(scope):
                count += 1
    return count


def _from_other_machines(
    workspace: Workspace, snapshot: Snapshot, times_recalled: Counter[str]
) -> int:
    """Count the recalls of memories whose first commit another machine made."""
    log = commits_by_path(snapshot, "memories")
    this_machine = machine_name(workspace.tree)
    count = 0
    for memory_id, times in times_recalled.items():
        commits = log.get(snapshot.contents.paths[memory_id])
        if commits and commits[-1].machine not in (this_machine, None):
            count += times
    return count


def _by_day(prompts: list[Run]) -> dict[str, dict[str, int]]:
    days: dict[str, dict[str, int]] = {}
    for run in prompts:
        day = run.time.partition("T")[0]
        counts = days.setdefault(day, dict.fromkeys(PROMPT_OUTCOMES, 0))
        counts[run.outcome] += 1
    return days


def _by_event(runs: list[Run]) -> dict[str, dict[str, int]]:
    """For each event that can bring a memory, count its runs, their outcomes, and the memories."""
    events: dict[str, dict[str, int]] = {}
    for run in runs:
        if run.event in _RECALLING_EVENTS and run.outcome in _EVENT_OUTCOMES:
            zeros = dict.fromkeys(("runs", *_EVENT_OUTCOMES, "memories"), 0)
            counts = events.setdefault(run.event, zeros)
            counts["runs"] += 1
            counts[run.outcome] += 1
            counts["memories"] += len(run.ids) + len(run.briefed)
    return events


def _import_coverage(workspace: Workspace) -> float | None:
    """Return the share of Claude Code's importable notes whose latest version is in the vault."""
    present = lacking = 0
    for _, report in catch_up(workspace, dry_run=True):
        present += report.unchanged
        lacking += report.added + report.updated + len(report.failures())
    return _share(present, present + lacking)


def _targets(policy: Policy, figures: dict[str, Any]) -> list[dict[str, Any]]:
    """Judge each target. Its name is `min_` or `max_` and a figure's name, as in `max_p95_ms`."""
    targets = []
    for name, goal in policy.targets.items():
        bound, _, figure = name.partition("_")
        value = figures.get(figure)
        if bound not in ("min", "max") or figure not in figures:
            status = "unknown target"
        elif value is None:
            status = "no data"
        elif (bound == "min" and value >= goal) or (bound == "max" and value <= goal):
            status = "met"
        else:
            status = "missed"
        targets.append({"name": name, "target": goal, "value": value, "status": status})
    return targets
