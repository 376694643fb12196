"""Keeping the vault small and true."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from vault_tool.capture import evidence
from vault_tool.capture.evidence import Passage
from vault_tool.capture.pipeline import Captured, capture
from vault_tool.capture.receipts import require_receipt
from vault_tool.machine.background import recording_outcome
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.record import Memory
from vault_tool.store import grades
from vault_tool.upkeep import curator, dedupe
from vault_tool.upkeep.curator import DIGEST_SIZE
from vault_tool.upkeep.dedupe import Group
from vault_tool.upkeep.dream import DREAM_LIMIT, DreamReport, dream
from vault_tool.vault.base import VaultBase
from vault_tool.workspace import Workspace


class UpkeepMethods(VaultBase):
    def dedupe(self, *, progress: Progress = no_progress) -> Sequence[Group]:
        """Find duplicates, progress updates and disagreements. Nothing is retired yet."""
        return dedupe.find_groups(self._workspace(), self._audience, progress)

    def retire_outdated(self, groups: Sequence[Group]) -> Sequence[str]:
        """Retire the `outdated` memories of groups from ``dedupe``, and return their ids."""
        with self._workspace().writing() as change:
            return dedupe.retire_outdated(change, groups)

    def capture(self, *, dry_run: bool = False) -> Captured:
        """Turn the evidence that waits into recaps and, rarely, facts."""
        space = self._workspace()
        with recording_outcome(space.state, "capture"):
            return capture(space, dry_run=dry_run)

    def evidence(self, id: str, receipt: str) -> Sequence[Passage]:
        """Return what was said that a captured memory rests on. A search's hit has the receipt."""
        space = self._workspace()
        memory = self._read(self._find(space.snapshot().contents, id))
        require_receipt(space.state, memory.scope, receipt, space.now())
        evidence.expire(space.state, space.config.evidence_days)
        return evidence.cited(space.state, memory.evidence, memory.scope)

    def dream(self, *, limit: int = DREAM_LIMIT, dry_run: bool = False) -> DreamReport:
        """Condense old recaps and observations into one reflection for each project and period."""
        space = self._workspace()
        with _recording(space, "dream", dry_run):
            return dream(space, limit=limit, dry_run=dry_run)

    def digest(self, *, limit: int = DIGEST_SIZE, dry_run: bool = False) -> Sequence[Memory]:
        """Pick a few recent memories for the owner to look at, and send them to `notify`."""
        space = self._workspace()
        with _recording(space, "digest", dry_run):
            return curator.digest(space, limit, Audience.ONLOOKER, dry_run=dry_run)

    def grade(self, id: str, result: str) -> str:
        """Say that a memory "worked" or "did-not-work", and return its whole id.

        The grade is the owner's if the owner is the audience, and otherwise an agent's.
        """
        by = "owner" if self._audience is Audience.OWNER else "agent"
        with self._workspace_for_any_audience().writing() as change:
            memory_id = self._find(change.contents, id)
            grades.grade(change, memory_id, result, by)
        return memory_id


def _recording(space: Workspace, step: str, dry_run: bool) -> AbstractContextManager[None]:
    """A real run counts as the job's own, which then waits a day for its next."""
    if dry_run:
        return nullcontext()
    return recording_outcome(space.state, step)
