"""Checks a vault's notes against the checkouts on this machine, and saves the findings."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vault_tool.machine.checkouts import Checkout
from vault_tool.machine.findings import SavedFindings, erase_findings
from vault_tool.machine.state import WAIT_FOREVER, Lock, StateFile
from vault_tool.memory.contents import Contents
from vault_tool.memory.findings import Finding
from vault_tool.memory.outline import Outline
from vault_tool.memory.scope import GLOBAL
from vault_tool.store.snapshot import Snapshot
from vault_tool.upkeep.staleness.project import ProjectCheck
from vault_tool.upkeep.staleness.repository import CannotCheckError, Repository
from vault_tool.workspace import Workspace

_ABOUT_THE_PAST = ("recap", "reflection")
_NO_CHECKOUT = "this machine knows no checkout of it"


def check(workspace: Workspace, only: Checkout | None = None) -> dict[str, str]:
    """Bring the findings up to date. Return why each project that was not checked could not be.

    With ``only``, just that checkout is read, and the findings of other projects stay as they are.
    """
    with workspace.state.locked(Lock.STALENESS, WAIT_FOREVER):
        snapshot = workspace.snapshot()
        before = workspace.state.read(StateFile.FINDINGS)
        saved: dict[str, Any] = {}
        unchecked = {}
        for project, outlines in _notes_by_project(snapshot).items():
            own = checkouts_of(workspace, snapshot, project)
            as_before = {each.id: before[each.id] for each in outlines if each.id in before}
            if only and only not in own:
                saved |= as_before
                continue
            try:
                repository = newest_repository([only] if only else own)
                run = ProjectCheck(workspace.state, project, repository, ways_to_write(own))
                notes = run.run(snapshot, outlines)
            except CannotCheckError as error:
                unchecked[project] = str(error)
                if only:  # a shallow clone does not disprove what another checkout has shown
                    saved |= as_before
                continue
            for memory_id, note in notes.items():
                if note.findings:
                    saved[memory_id] = {
                        "text": snapshot.contents.memories[memory_id].text_hash,
                        "versions": list(snapshot.contents.with_predecessors(memory_id)),
                        "findings": [list(finding) for finding in note.findings],
                    }
        if saved != before:
            workspace.state.write(StateFile.FINDINGS, saved)
        _erase_what_was_forgotten_meanwhile(workspace, snapshot)
    return unchecked


def standing_findings(root: Path, contents: Contents) -> dict[str, list[Finding]]:
    """Return what the last check found for each memory that is still live and unconfirmed."""
    saved = SavedFindings(root)
    standing = {}
    for memory_id in contents.live_among(sorted(saved.ids)):
        findings = saved.of_text(memory_id, contents.memories[memory_id].text_hash)
        if findings:
            standing[memory_id] = findings
    return standing


def checkouts_of(workspace: Workspace, snapshot: Snapshot, scope: str) -> list[Checkout]:
    """Return the checkouts of a project on this machine, under any of the project's names."""
    names = set(snapshot.policy.names_of(scope))
    known = workspace.router.checkouts
    own = [checkout for checkout in known if checkout.scope in names]
    return own or [checkout for checkout in known if names.intersection(checkout.former_scopes)]


def newest_repository(checkouts: Sequence[Checkout]) -> Repository:
    """Open the checkout that is most up to date. Raises CannotCheckError if none will do."""
    repositories = []
    problem = CannotCheckError(_NO_CHECKOUT)
    for checkout in checkouts:
        if checkout.is_still_there and Path(checkout.folder, ".git").exists():
            try:
                repositories.append(Repository(Path(checkout.folder)))
            except CannotCheckError as error:
                problem = error
    if not repositories:
        raise problem
    return max(repositories, key=lambda repository: repository.tip_time)


def ways_to_write(checkouts: Sequence[Checkout]) -> list[str]:
    """Return how an absolute path inside one of these checkouts may start."""
    folders = set()
    for checkout in checkouts:
        for folder in map(Path, checkout.names + checkout.former_names):
            if folder.is_absolute():
                folders.add(f"{folder.as_posix()}/")
            if folder.is_relative_to(Path.home()):
                folders.add(f"~/{folder.relative_to(Path.home()).as_posix()}/")
    return sorted(folders)


def _notes_by_project(snapshot: Snapshot) -> dict[str, list[Outline]]:
    notes = defaultdict(list)
    for outline in snapshot.contents.live():
        if outline.scope != GLOBAL and outline.type not in _ABOUT_THE_PAST:
            notes[snapshot.policy.project_of(outline.scope)].append(outline)
    return notes


def _erase_what_was_forgotten_meanwhile(workspace: Workspace, checked: Snapshot) -> None:
    """A check can take a while, and must not write back the words of a memory that is gone."""
    for file in (workspace.root / "forgotten").glob("*.json"):
        if f"forgotten/{file.name}" not in checked.files:
            erase_findings(workspace.state, workspace.snapshot().contents.memories)
            return
