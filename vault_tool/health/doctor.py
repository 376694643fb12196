"""Runs the probes that tell silence from failure, and repairs what is safe to repair."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.health import job_probes, local_state, vault_probes
from vault_tool.importers.catch_up import catch_up
from vault_tool.machine.error_log import log_error
from vault_tool.machine.state import is_read_only_vault
from vault_tool.store import githooks
from vault_tool.store.autofix import repair_in_place
from vault_tool.sync.unfinished_pull import finish_merge
from vault_tool.workspace import Workspace
from vault_tool.workspaces import Workspaces


@dataclass(frozen=True)
class Check:
    """The result of one probe. One that is ``ok`` and yet has a ``fix`` is a warning."""

    name: str
    ok: bool
    detail: str
    fix: str | None = None
    code: str | None = None

    @classmethod
    def failed(cls, name: str, error: VaultError) -> "Check":
        return cls(name, error.code in _ONLY_WARNINGS, error.message, error.fix, error.code)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Probe(NamedTuple):
    """A test of one part of the installation, with its repair if there is a safe one."""

    name: str
    look: Callable[[Workspace], str]
    """Says what it found, or raises VaultError."""
    repair: Callable[[Workspace], object] | None = None


_VAULT_PROBES = (
    Probe("local state", local_state.look, local_state.repair),
    Probe("vault", vault_probes.repository, lambda workspace: finish_merge(workspace.tree)),
    Probe("git hooks", vault_probes.git_hooks, lambda workspace: githooks.install(workspace.tree)),
    Probe("files", vault_probes.files, lambda workspace: repair_in_place(workspace.tree)),
    Probe("import", vault_probes.imports, catch_up),
    Probe("index", vault_probes.index, vault_probes.repair_index),
    Probe("meaning", vault_probes.meaning, Workspace.embed),
)
_JOB_PROBES = (
    Probe("hook log", job_probes.hook_log),
    Probe("sync", job_probes.sync, Workspace.sync),
    Probe("capture", job_probes.capture),
    Probe("evidence", job_probes.evidence),
    Probe("cues", job_probes.cues),
    Probe("dream", job_probes.dream),
    Probe("digest", job_probes.digest),
    Probe("background", job_probes.background),
    Probe("error log", job_probes.error_log),
)
_FOR_A_WRITABLE_VAULT = ("local state", "git hooks", "import", "sync")
_ONLY_WARNINGS = ("no_client", "not_connected", "read_only")
"""The codes of what the user should know, but may have meant."""
_SHOWN_FOR_EACH_VAULT = ("vault", "files", "index", "sync")


def doctor_all(vaults: Workspaces, client_probes: Iterable[Probe], *, fix: bool) -> list[Check]:
    """Probe every vault. For all but the first, return only the main checks and the failures."""
    first = vaults.router.first_present

    def probe(workspace: Workspace) -> list[Check]:
        if first.is_at(workspace.root):
            return doctor(workspace, client_probes, fix=fix)
        checks = doctor(workspace, [], fix=fix)
        name = workspace.entry.name
        shown = [check for check in checks if check.fix or check.name in _SHOWN_FOR_EACH_VAULT]
        return [replace(check, name=f"{name}: {check.name}") for check in shown]

    checks = list(chain.from_iterable(vaults.each(vaults.router.in_use, probe)))
    for name, error in vaults.problems.items():
        checks.append(Check.failed(f"{name}: vault", error))
    return checks


def doctor(
    workspace: Workspace, client_probes: Iterable[Probe], *, fix: bool = False
) -> list[Check]:
    """Run every probe on one vault. With ``fix``, repair what fails and probe it again.

    The order matters for ``fix``: a client's hook can work only once the index does.
    """
    checks = []
    for probe in (*_VAULT_PROBES, *client_probes, *_JOB_PROBES):
        if probe.name in _FOR_A_WRITABLE_VAULT and is_read_only_vault(workspace.root):
            checks.append(Check(probe.name, True, "not needed, since the vault is read-only"))
            continue
        check = _run(probe, workspace)
        if fix and not check.ok and probe.repair:
            with suppress(VaultError, OSError):  # the second run reports what is left
                probe.repair(workspace)
            check = _run(probe, workspace)
        checks.append(check)
    return checks


def _run(probe: Probe, workspace: Workspace) -> Check:
    try:
        return Check(probe.name, True, probe.look(workspace))
    except VaultError as error:
        if error.code == "git":  # its usual fix is to run this very command
            fix = f"git -C {workspace.root} fsck; or move the folder aside, and clone it again"
            error = VaultError(error.code, error.message, fix)
        return Check.failed(probe.name, error)
    except OSError as error:
        fix = "check that file, and the free disk space"
        return Check.failed(probe.name, VaultError("io", str(error), fix))
    except Exception as error:  # damaged files can break a probe in any way, and the rest must run
        log_error(workspace.state, f"doctor, {probe.name}", error)
        message = f"this check could not run ({type(error).__name__}: {error})"
        return Check.failed(probe.name, VaultError("internal", message, "vault-tool doctor --fix"))
