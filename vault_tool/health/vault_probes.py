"""What `doctor` looks at in the vault itself.

Each probe says what it found, or raises VaultError.
"""

from vault_tool.errors import VaultError
from vault_tool.health.canary import try_a_paraphrase
from vault_tool.importers.catch_up import FOLLOWED_IMPORTERS, catch_up, require_no_loss_to_confirm
from vault_tool.importers.losses import loss_to_confirm, unconfirmed_losses
from vault_tool.importers.sources import imported_roots
from vault_tool.machine.files import age
from vault_tool.machine.state import StateFile
from vault_tool.recall.index.storage import IndexDamagedError, index_exists
from vault_tool.recall.semantic.availability import DEGRADED
from vault_tool.store import githooks
from vault_tool.store.checks import working_faults
from vault_tool.store.git import BRANCH
from vault_tool.store.locks import staging_lock
from vault_tool.store.preconditions import is_mid_merge, require_known_format
from vault_tool.workspace import Workspace

_STALE_LOCK_SECONDS = 60
_FAULTS_SHOWN = 5


def repository(workspace: Workspace) -> str:
    require_known_format(workspace.snapshot())
    if is_mid_merge(workspace.tree):
        message = "a git merge or rebase is unfinished"
        raise VaultError("unfinished_merge", message, "vault-tool resolve")
    if workspace.tree.git.branch() != BRANCH:
        fix = (
            f"git -C {workspace.root} switch {BRANCH}, and merge what you wrote on the other branch"
        )
        raise VaultError("branch", f"the vault is not on {BRANCH}, so it does not sync", fix)
    lock = staging_lock(workspace.tree.git_dir)
    if lock.is_file() and age(lock) > _STALE_LOCK_SECONDS:
        fix = f"if no git command runs, delete {lock}"
        raise VaultError("busy", "git has locked the vault", fix)
    return str(workspace.root)


def git_hooks(workspace: Workspace) -> str:
    problem = githooks.problem(workspace.tree)
    if problem:
        raise VaultError("git_hooks", problem, "vault-tool hooks install")
    if githooks.unaccepted_change(workspace.tree):
        message = "the synced pre-commit config has changed, and is not run until you accept it"
        raise VaultError("unaccepted_config", message, "vault-tool hooks accept")
    return "commits, merges and pushes are checked"


def files(workspace: Workspace) -> str:
    faults = working_faults(workspace.tree)
    if faults:
        listed = "\n".join(fault.summary for fault in faults[:_FAULTS_SHOWN])
        message = f"{len(faults)} fault(s); an invalid file is not recalled:\n{listed}"
        fix = "vault-tool check --fix (it says what needs your hand)"
        raise VaultError("invalid", message, fix)
    return f"all {len(workspace.snapshot().contents.memories)} valid"


def imports(workspace: Workspace) -> str:
    imported = 0
    has_imported_before = workspace.state.has(StateFile.LAST_IMPORTED)
    reports = catch_up(workspace, dry_run=True)
    for client, report in reports:
        behind = report.added + report.updated + report.retired
        if behind:
            message = f"{behind} note(s) in {report.source} are new, changed or deleted"
            fix = f'vault-tool import {client} "{report.source}"'
            raise VaultError("import_behind", message, fix)
        lost = report.failures()
        if lost:
            first = f"{lost[0]['path']}: {lost[0]['reason']}"
            message = f"{len(lost)} note(s) cannot be imported: {first}"
            fix = f"mend the source, then: vault-tool import {client}"
            raise VaultError("unreadable", message, fix)
        imported += report.unchanged
    require_no_loss_to_confirm(reports)
    is_on_record = imported_roots(workspace.state, *FOLLOWED_IMPORTERS)
    if imported and has_imported_before and not is_on_record:
        message = "the record of what this machine has imported is lost or damaged"
        raise VaultError("import_behind", message, "vault-tool import claude")
    for importer, root, count in unconfirmed_losses(workspace.state):
        if importer not in FOLLOWED_IMPORTERS:  # those were just looked at afresh
            raise VaultError("unconfirmed", *loss_to_confirm(importer, root, count))
    return f"all {imported} of the clients' notes are in the vault"


def index(workspace: Workspace) -> str:
    damaged = VaultError("index", "the index is missing or damaged", "vault-tool reindex")
    if workspace.state.has(StateFile.INDEX_IS_DAMAGED):
        raise damaged
    try:
        behind = workspace.index.changes_behind()
    except IndexDamagedError:
        raise damaged from None
    if behind:
        message = f"the index is {behind} change(s) behind the files"
        raise VaultError("index_behind", message, "vault-tool reindex")
    return "up to date"


def repair_index(workspace: Workspace) -> None:
    workspace.index.refresh()
    try:
        index(workspace)
    except VaultError:
        workspace.index.rebuild()


def meaning(workspace: Workspace) -> str:
    """Test search by meaning. Having no model is a choice and passes, but a broken model fails."""
    try:
        workspace.model.files()  # raises if the model cannot be used
    except VaultError as error:
        return f"DEGRADED, keywords only: {error.message} ({error.fix})"
    found = try_a_paraphrase(workspace)
    if index_exists(workspace.state):
        banner = workspace.search_banner(fresh=False)
        if DEGRADED in banner and workspace.is_embedding_pending():
            return f"{found}; DEGRADED until the memories are embedded"
        if DEGRADED in banner:
            raise VaultError("not_embedded", banner, "vault-tool reindex")
    return found
