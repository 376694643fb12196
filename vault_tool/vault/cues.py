"""Saying when a memory should arrive, and seeing why one did."""

from collections.abc import Iterable, Sequence

from vault_tool.clients.registry import running_session
from vault_tool.health.why import ConversationRecord, what_was_given
from vault_tool.machine.background import recording_outcome
from vault_tool.machine.state import LocalState
from vault_tool.memory.audience import Audience
from vault_tool.memory.cues import Cues, stated_cues
from vault_tool.memory.display import Progress, no_progress
from vault_tool.memory.scope import veiled
from vault_tool.recall.cues import editing
from vault_tool.recall.cues.editing import LoadedCues
from vault_tool.recall.cues.records import cues_of
from vault_tool.upkeep import cue_writer
from vault_tool.upkeep.cue_writer import CueBacklog, WrittenCues
from vault_tool.vault.showing import Showing


class CueMethods(Showing):
    def cues(self, id: str) -> Cues:
        """Return the cues that are in force for a memory. They say when it is needed."""
        snapshot = self._holder_of(id).snapshot()
        return cues_of(snapshot, self._find(snapshot.contents, id))

    def set_cues(
        self,
        id: str,
        *,
        applies: str | None = None,
        prompts: Iterable[str] | None = None,
        commands: Iterable[str] | None = None,
        paths: Iterable[str] | None = None,
    ) -> Cues:
        """Set cues as the owner. Each argument given replaces its kind of cue; the rest stay."""
        cues = stated_cues(applies, prompts=prompts, commands=commands, paths=paths)
        workspace = self._owners_holder_of(id)
        if self._audience is not Audience.OWNER and not workspace.tree.is_team:
            self._require_no_boundary_before(workspace)
        with workspace.writing() as transaction:
            memory_id = self._find(transaction.contents, id)
            editing.set_cues(transaction, memory_id, cues)
        return self.cues(memory_id)

    def reset_cues(self, id: str) -> Cues:
        """Remove all the cues that the owner has set for a memory."""
        with self._owners_holder_of(id).writing() as transaction:
            memory_id = self._find(transaction.contents, id)
            editing.reset_cues(transaction, memory_id)
        return self.cues(memory_id)

    def load_cues(self, json_lines: str) -> LoadedCues:
        """Store cues that a model wrote, in one commit. Each line has an `id` and some cues."""
        with self._workspace().writing() as transaction:
            return editing.load_cues(transaction, json_lines)

    def write_cues(
        self, *, limit: int | None = None, progress: Progress = no_progress
    ) -> WrittenCues:
        """Ask the summariser for the cues of notes that have none, or whose text has changed."""
        workspace = self._workspace()
        with recording_outcome(workspace.state, "cues"):
            return cue_writer.write_cues(workspace, limit, progress)

    def cue_backlog(self) -> CueBacklog:
        """Say what ``write_cues`` would have to do."""
        return cue_writer.cue_backlog(self._workspace())

    def allow_background_cues(self, allowed: bool) -> None:
        """Set whether this machine's background job may run the summariser to write cues."""
        workspace = self._workspace()
        cue_writer.save_background_consent(workspace.state, allowed)
        if allowed:
            workspace.request_job()

    def mute(self, id: str) -> bool:
        """Keep a memory from arriving unasked in the current project.

        Return False if it was muted there already.
        """
        workspace = self._owners_holder_of(id)
        scope = self.current_scope()
        if not workspace.tree.is_team and not self._may_write_here_to(workspace):
            scope = veiled(scope)
        with workspace.writing() as transaction:
            editing.mute(transaction, self._find(transaction.contents, id), scope)
            return bool(transaction.changes)

    def unmute(self, id: str) -> bool:
        """Let a memory arrive in the current project again. False if it was not muted there."""
        with self._owners_holder_of(id).writing() as transaction:
            editing.unmute(transaction, self._find(transaction.contents, id), self.current_scope())
            return bool(transaction.changes)

    def muted_in(self, id: str) -> Sequence[str]:
        """Return the scopes in which a memory is muted."""
        snapshot = self._holder_of(id).snapshot()
        return editing.muted_in(snapshot, self._find(snapshot.contents, id))

    def why(self, conversation: str | None = None) -> ConversationRecord:
        """Return what a conversation was given: by default this one, or else the last."""
        # Agents are told to run `why`, so even the owner's answer names only what agents may see.
        vaults = self._owners_vaults()
        state = LocalState.of_vault(vaults.router.first_present.root)
        snapshots = vaults.snapshots(self._in_sight(vaults))
        return what_was_given(state, snapshots, conversation, running_session(), Audience.AGENT)
