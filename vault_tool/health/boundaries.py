"""What `status` says about the boundaries between vaults."""

from vault_tool.across_vaults.adding import is_catch_all, misplaced, unshared_patterns
from vault_tool.errors import VaultError
from vault_tool.importers import claude, other_clients
from vault_tool.importers.homes import home_among, unmatched_patterns
from vault_tool.importers.losses import loss_to_confirm, unconfirmed_losses
from vault_tool.machine.background import repeated_failure
from vault_tool.machine.claude_notes import claude_projects_dir
from vault_tool.machine.projects import ProjectNames
from vault_tool.machine.routing import Router
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.store.snapshot import Snapshot
from vault_tool.sync.keeping_back import uncommitted_excluded
from vault_tool.sync.moved_edits import waiting_edits
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


def waiting_notes(router: Router) -> tuple[int, list[str]]:
    """Count the clients' notes that wait for a vault, and say why for each folder."""
    if not router.patterns:
        return 0, []
    total, warnings = 0, []
    gemini_dir = other_clients.usual_folder("gemini")
    for client, places, count_notes in (
        ("claude", claude.folders_under(claude_projects_dir()), claude.count_notes),
        (
            "gemini",
            other_clients.folders_of("gemini", gemini_dir),
            other_clients.count_geminis_notes,
        ),
    ):
        for folder, projects in places:
            why = _why_it_waits(router, projects, f"{client} {str(folder)!r}")
            count = count_notes(folder) if why else 0
            if count:
                total += count
                warnings.append(f"{count} note(s) in {folder} wait to be imported: {why}")
    return total, warnings


def idle_patterns(vaults: Workspaces) -> list[str]:
    """Warn of each of this machine's patterns that matches nothing, as one with a typo would.

    The vault's own `exclude` is left out, since it may name projects that another machine has.
    """
    router = vaults.router
    patterns = list(router.config.exclude)
    for entry in router.in_use:
        patterns += entry.projects
    if not patterns:
        return []
    projects = claude.all_projects()
    for snapshot in vaults.snapshots_that_work(router.in_use):
        projects += map(ProjectNames, {each.scope for each in snapshot.contents.memories.values()})
    unmatched = unmatched_patterns(patterns, projects)
    return [f"the pattern {pattern} matches no project on this machine" for pattern in unmatched]


def unshared_exclusions(router: Router) -> list[str]:
    """Warn of the projects that a machine without their vault would put into the default one."""
    warnings = []
    for entry in router.in_use:
        patterns = [each for each in unshared_patterns(router, entry) if not is_catch_all(each)]
        if patterns:
            warnings.append(
                f"a machine without the vault {entry.name} would not leave out "
                f"{', '.join(patterns)}. Fix: vault-tool vaults add {entry.name} {entry.root}"
            )
    return warnings


def out_of_place(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    """Warn of the text that a vault has, and should not have."""
    warnings = misplaced(workspace.router, snapshot)
    kept_back = uncommitted_excluded(workspace.tree, workspace.config)
    if kept_back:
        warnings.append(
            f"{len(kept_back)} file(s) of excluded projects are kept off the remote, such as "
            f"{kept_back[0]}. Fix: vault-tool move, or vault-tool forget"
        )
    job_failure = repeated_failure(workspace.state)  # `status` shows that too
    for loss in unconfirmed_losses(workspace.state):
        message, fix = loss_to_confirm(*loss)
        if not job_failure or job_failure.fix != fix:
            warnings.append(f"{message} Fix: {fix}")
    for file in waiting_edits(workspace.state):
        warnings.append(
            f"a change to {file.stem} waits for the vault that another machine has moved it to. "
            f"Fix: add and sync that vault, or copy the change from {file} and delete that"
        )
    for path in workspace.tree.committed_snapshot().files:
        memory_id = id_in_path(path)
        if kind_of(path) and snapshot.contents.was_purged(memory_id):
            warnings.append(
                "an older version of vault-tool has pushed a purged memory back. Upgrade that "
                f"machine, then: vault-tool purge {memory_id}"
            )
            break
    return warnings


def _why_it_waits(router: Router, projects: tuple[ProjectNames, ...], source: str) -> str | None:
    """``source`` is the importer and the folder, as `import` takes them."""
    try:
        home = home_among(router, projects)
    except VaultError as error:
        if error.code == "excluded":
            return None
        return f"{error.message}. Fix: {error.fix.replace('claude FOLDER', source)}"
    if not home.exists:
        return f"the vault {home.name} is not at {home.root}"
    return None
