"""Keeping the vault small and true."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from vault_tool.capture import evidence
from vault_tool.capture.echoes import Echoes
from vault_tool.capture.evidence import Passage
from vault_tool.capture.pipeline import Captured, capture
from vault_tool.capture.receipts import require_receipt
from vault_tool.errors import VaultError
from vault_tool.machine.background import recording_outcome
from vault_tool.machine.state import StateFile
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import without_repeats
from vault_tool.store import dismissals, grades
from vault_tool.upkeep import curator, dedupe
from vault_tool.upkeep.curator import DIGEST_SIZE
from vault_tool.upkeep.dedupe import Group
from vault_tool.upkeep.dream import DREAM_LIMIT, DreamReport, dream
from vault_tool.vault.base import as_list
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace


class UpkeepMethods(Showing):
    def dedupe(self, *, progress: Progress = no_progress) -> Sequence[Group]:
        """Find duplicates, progress updates and disagreements. Nothing is retired yet."""
        workspace = self._workspace()
        with suppress(OSError):
            workspace.state.remove(StateFile.LOOKALIKES)
        return dedupe.find_groups(workspace, self._audience, progress)

    def retire_outdated(self, groups: Sequence[Group]) -> Sequence[str]:
        """Retire the certain copies in groups from ``dedupe``, and return their ids."""
        with self._workspace().writing() as transaction:
            return dedupe.retire_outdated(transaction, groups)

    def dismiss(self, ids: Iterable[str]) -> Sequence[str]:
        """Say that these memories are all to stay, however alike, and return their whole ids."""
        self._require_owner()
        given = as_list(ids)
        too_few = VaultError(
            "usage", "it takes two or more memories", "vault-tool dedupe --dismiss ID ID"
        )
        if not given:
            raise too_few
        workspace = self._holder_of(given[0])
        if any(self._holder_of(id).entry != workspace.entry for id in given):
            message = "those memories are not all in one vault"
            raise VaultError("usage", message, "check the ids: `dedupe` compares within a vault")
        with workspace.writing() as transaction:
            whole_ids = without_repeats(self._find(transaction.contents, id) for id in given)
            if len(whole_ids) == 1:
                raise too_few
            dismissals.dismiss(transaction, whole_ids)
        return whole_ids

    def capture(self, *, dry_run: bool = False) -> Captured:
        """Turn the evidence that waits into recaps and, rarely, facts."""
        workspace = self._workspace()
        with _recording_unless_dry(workspace, "capture", dry_run):
            return capture(workspace, dry_run=dry_run)

    def evidence(self, id: str, receipt: str) -> Sequence[Passage]:
        """Return the passages that a captured memory cites. A search issues the ``receipt``."""
        workspace = self._owners_holder_of(id)
        memory = self._read(workspace, self._find(workspace.snapshot().contents, id))
        require_receipt(workspace.state, memory.scope, receipt, workspace.now())
        evidence.expire(workspace.state, workspace.config.evidence_days)
        passages = evidence.cited(workspace.state, memory.evidence, memory.scope)
        if self._audience is Audience.OWNER:
            return passages
        vaults = self._vaults()
        echoes = Echoes(vaults.snapshots(vaults.router.in_use), (), self._audience)
        return [echoes.removed_from(passage) for passage in passages]

    def dream(self, *, limit: int = DREAM_LIMIT, dry_run: bool = False) -> DreamReport:
        """Condense old recaps and observations into one reflection for each project and period."""
        workspace = self._workspace()
        with _recording_unless_dry(workspace, "dream", dry_run):
            return dream(workspace, limit=limit, dry_run=dry_run)

    def digest(self, *, limit: int = DIGEST_SIZE, dry_run: bool = False) -> Sequence[Memory]:
        """Pick a few recent memories for the owner to look at, and send them to `notify`."""
        workspace = self._workspace()
        with _recording_unless_dry(workspace, "digest", dry_run):
            return curator.digest(workspace, limit, Audience.ONLOOKER, dry_run=dry_run)

    def grade(self, id: str, result: str) -> str:
        """Say that a memory "worked" or "did-not-work", and return its whole id.

        The grade is the owner's if the owner is the audience, and otherwise an agent's.
        """
        by = "owner" if self._audience is Audience.OWNER else "agent"
        self._require_owner_or_agent()
        with self._holder_of(id).writing() as transaction:
            memory_id = self._find(transaction.contents, id)
            grades.grade(transaction, memory_id, result, by)
        return memory_id


def _recording_unless_dry(
    workspace: Workspace, step: str, dry_run: bool
) -> AbstractContextManager[None]:
    """Record a real run as the background job's step, so that the job waits a day to repeat it."""
    if dry_run:
        return nullcontext()
    return recording_outcome(workspace.state, step)
