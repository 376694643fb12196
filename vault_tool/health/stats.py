"""What the hook did over a period, and whether the owner's targets are met."""

from collections import Counter
from datetime import timedelta
from typing import Any

from vault_tool.health.hook_log import read_runs
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.clock import system_clock
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress
from vault_tool.memory.policy import Policy
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.times import format_time
from vault_tool.recall.similarity import DISAGREEMENT
from vault_tool.store.commits import machine_name
from vault_tool.store.history import commits_by_path
from vault_tool.upkeep.dedupe import find_groups
from vault_tool.workspace import Workspace

OUTCOMES = ("injected", "silent", "failed", "timeout")
_EVENT_OUTCOMES = (*OUTCOMES, "held", "denied")
_RECALLING_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
)
_MOST = 10


def stats(space: Workspace, days: int, progress: Progress) -> dict[str, Any]:
    snapshot = space.snapshot()
    contents, policy = snapshot.contents, snapshot.policy
    since = format_time(system_clock() - timedelta(days=days))
    runs = [run for run in read_runs(space.root) if run["time"] >= since and "canary" not in run]
    # A run that failed before it read its event has none.
    prompts = [run for run in runs if run.get("event", "UserPromptSubmit") == "UserPromptSubmit"]
    prompts = [run for run in prompts if run["outcome"] in OUTCOMES]
    outcomes = Counter(run["outcome"] for run in prompts)
    times = sorted(run["ms"] for run in prompts)
    recalls = [(i, run["scope"]) for run in runs for i in run.get("ids", ())]
    known = [(contents.memories[i], scope) for i, scope in recalls if i in contents.memories]
    counts = Counter(memory.id for memory, _ in known)
    log, here = commits_by_path(snapshot, "memories"), machine_name(space.tree)
    elsewhere = {
        i for i in counts if (c := log.get(contents.paths[i])) and c[-1].machine not in (here, None)
    }
    figures = {
        "runs": len(prompts),
        **{outcome: outcomes[outcome] for outcome in OUTCOMES},
        "injected_share": _share(outcomes["injected"], len(prompts)),
        "failed_share": _share(outcomes["failed"] + outcomes["timeout"], len(prompts)),
        "median_ms": times[len(times) // 2] if times else None,
        "p95_ms": times[int(len(times) * 0.95)] if times else None,
        "recalls": len(recalls),
        "from_other_project": sum(
            memory.scope != GLOBAL and scope not in policy.names_of(memory.scope)
            for memory, scope in known
        ),
        "from_other_machine": sum(counts[i] for i in elsewhere),
        "import_coverage": _import_coverage(space),
        "duplicates": sum(
            len(g.earlier)
            for g in find_groups(space, Audience.OWNER, progress, quick=True)
            if g.kind != DISAGREEMENT
        ),
    }
    return {
        "days": days,
        **figures,
        "by_day": _by_day(prompts),
        "by_event": _by_event(runs),
        "most_recalled": [{"id": i, "count": count} for i, count in counts.most_common(_MOST)],
        "never_recalled": sorted(
            i for i in contents.memories if contents.is_live(i) and i not in counts
        ),
        "targets": _targets(policy, figures),
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def _by_day(runs: list[dict[str, Any]]) -> dict[str, dict[str, int]]:
    days: dict[str, dict[str, int]] = {}
    for run in runs:
        days.setdefault(run["time"][:10], dict.fromkeys(OUTCOMES, 0))[run["outcome"]] += 1
    return days


def _by_event(runs: list[dict[str, Any]]) -> dict[str, dict[str, int]]:
    """For each event that can bring a memory: its runs, their outcomes, and the memories given."""
    events: dict[str, dict[str, int]] = {}
    for run in runs:
        if run.get("event") in _RECALLING_EVENTS and run["outcome"] in _EVENT_OUTCOMES:
            counts = events.setdefault(
                run["event"], dict.fromkeys(("runs", *_EVENT_OUTCOMES, "memories"), 0)
            )
            counts["runs"] += 1
            counts[run["outcome"]] += 1
            counts["memories"] += len(run.get("ids", ())) + len(run.get("briefed", ()))
    return events


def _import_coverage(space: Workspace) -> float | None:
    """Of the notes that are meant to be here, the share that is, in its latest version."""
    reports = catch_up(space, dry_run=True)
    held = sum(report.unchanged for report in reports)
    lacking = sum(report.added + report.updated + len(report.failures()) for report in reports)
    return _share(held, held + lacking)


def _targets(policy: Policy, figures: dict[str, Any]) -> list[dict[str, Any]]:
    targets = []
    for name, goal in policy.targets.items():
        bound, _, figure = name.partition("_")
        value, status = figures.get(figure), "no data"
        if bound not in ("min", "max") or figure not in figures:
            status = "unknown target"
        elif value is not None:
            status = "met" if (value >= goal if bound == "min" else value <= goal) else "missed"
        targets.append({"name": name, "target": goal, "value": value, "status": status})
    return targets
