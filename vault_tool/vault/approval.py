"""The owner's approval."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from vault_tool.approval import pairing, review, trust
from vault_tool.approval.review import Pending, Review
from vault_tool.errors import VaultError
from vault_tool.machine.keys import add_keys
from vault_tool.machine.state import is_read_only_vault
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.cues.records import cues_of, pin_cues
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.vault.base import optional_scope
from vault_tool.vault.showing import Showing
from vault_tool.workspace import Workspace


class ApprovalMethods(Showing):
    def review(self, *, scope: str | None = None) -> Review:
        """Return the memories that wait for approval, and the approvals that have lapsed."""
        vaults = self._owners_vaults()
        waiting = []
        lapsed: dict[str, str] = {}
        unpaired = 0
        for snapshot in vaults.snapshots(self._in_sight(vaults)):
            found = review.review(snapshot, optional_scope(scope), self._audience)
            waiting += [self._with_cues(snapshot, pending) for pending in found.waiting]
            lapsed |= found.lapsed
            unpaired += found.unpaired
        return Review(waiting, lapsed, unpaired)

    def pending(self, id: str) -> Pending:
        """Return one live memory as the owner should read it before approving it."""
        snapshot = self._owners_holder_of(id).snapshot()
        memory_id = self._find(snapshot.contents, id)
        if not snapshot.contents.is_live(memory_id):
            fix = f"vault-tool restore {memory_id}"
            raise VaultError("retired", f"{memory_id} is retired", fix)
        return self._with_cues(snapshot, review.pending(snapshot, memory_id))

    def trust(self, memories: Iterable[Memory]) -> Sequence[str]:
        """Approve the exact text that the owner has read. Return the ids that were approved.

        It takes memories and not ids, so that one which has changed since is left out.
        """
        vaults = self._owners_vaults()
        memories = list(memories)
        approved = []
        for entry in vaults.router.in_use:
            shown = {}
            for memory in memories:
                if self._only or memory.vault == entry.name:
                    shown[memory.id] = approval_hash(memory)
            if shown:
                with vaults.open(entry).writing() as transaction:
                    approved += self._trust_in(transaction, shown)
        return approved

    def untrust(self, id: str) -> str:
        """Withdraw an approval, and return the whole id. The memory stays, as data."""
        with self._holder_of_approval(id).writing() as transaction:
            # An approved id is used as it is, because its file may be gone.
            if id not in transaction.view.approvals.standing:
                id = self._find(transaction.contents, id)
            trust.untrust(transaction, id)
        return id

    def accept_lapse(self, id: str) -> None:
        """Withdraw a memory's approval, so that its lapse is not reported. Give the whole id."""
        with self._holder_of_approval(id).writing() as transaction:
            if id in transaction.view.approvals.standing:
                trust.untrust(transaction, id)

    @staticmethod
    def pairing_code() -> str:
        """Return this machine's secret code, which ``pair`` takes on another. It needs no vault."""
        return pairing.pairing_code()

    def pair(self, code: str) -> None:
        """Take on another machine's keys, so that approvals hold on both."""

        def pair_in(workspace: Workspace) -> None:
            if is_read_only_vault(workspace.root):  # it has no approvals of ours to sign again
                add_keys(pairing.keys_in(code))
            else:
                with workspace.writing() as transaction:
                    pairing.pair(transaction, code)
            workspace.index.refresh()  # the new keys may approve more, with no file changed

        vaults = self._owners_vaults()
        vaults.each(vaults.router.in_use, pair_in)

    def _holder_of_approval(self, id: str) -> Workspace:
        """Return the vault where this whole id is approved, or else the one with such a memory."""
        vaults = self._owners_vaults()
        if len(vaults.router.in_use) > 1:
            entries = without_repeats(self._read_here(vaults) + self._in_sight(vaults))
            for snapshot in vaults.snapshots(entries):
                if id in snapshot.approvals.standing:
                    return vaults.open(vaults.router.named(snapshot.vault))
        return self._holder_of(id)

    @cached_property
    def _commands_shown(self) -> dict[str, list[str]]:
        """The commands that each team note held, when it was last given out to be read."""
        return {}

    def _with_cues(self, snapshot: Snapshot, pending: Pending) -> Pending:
        """Add the commands that a team's note would hold, since a teammate has chosen them."""
        if not snapshot.is_team:
            return pending
        commands = cues_of(snapshot, pending.memory.id).commands
        self._commands_shown[pending.memory.id] = commands
        return replace(pending, holds=tuple(commands))

    def _trust_in(self, transaction: Transaction, shown: dict[str, str]) -> list[str]:
        if not transaction.view.is_team:
            return trust.trust(transaction, shown)
        self._require_owner_in_person()
        unchanged = {}
        for memory_id in transaction.contents.live_among(shown):
            commands = cues_of(transaction.view, memory_id).commands
            if commands == self._commands_shown.get(memory_id, commands):
                unchanged[memory_id] = shown[memory_id]
        ids = trust.trust(transaction, unchanged)
        pin_cues(transaction, ids)
        return ids
