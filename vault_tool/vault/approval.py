"""The owner's approval."""

from collections.abc import Iterable, Sequence

from vault_tool.approval import pairing, review, trust
from vault_tool.approval.review import Pending, Review
from vault_tool.errors import VaultError
from vault_tool.memory.record import Memory
from vault_tool.memory.signatures import approval_hash
from vault_tool.vault.base import VaultBase, optional_scope


class ApprovalMethods(VaultBase):
    def review(self, *, scope: str | None = None) -> Review:
        """Return the memories that wait for approval, and the approvals that have lapsed."""
        return review.review(self._workspace().snapshot(), optional_scope(scope), self._audience)

    def pending(self, id: str) -> Pending:
        """Return one live memory as the owner should read it before approving it."""
        snapshot = self._workspace().snapshot()
        memory_id = self._find(snapshot.contents, id)
        if not snapshot.contents.is_live(memory_id):
            fix = f"vault-tool restore {memory_id}"
            raise VaultError("retired", f"{memory_id} is retired", fix)
        return review.pending(snapshot, memory_id)

    def trust(self, memories: Iterable[Memory]) -> Sequence[str]:
        """Approve the exact text that the owner has read. Return the ids that were approved.

        It takes memories and not ids, so that one which has changed since is left out.
        """
        shown = {memory.id: approval_hash(memory) for memory in memories}
        with self._workspace().writing() as transaction:
            return trust.trust(transaction, shown)

    def untrust(self, id: str) -> str:
        """Withdraw an approval, and return the whole id. The memory stays, as data."""
        with self._workspace().writing() as transaction:
            # An approved id is used as it is, because its file may be gone.
            if id not in transaction.view.approvals.standing:
                id = self._find(transaction.contents, id)
            trust.untrust(transaction, id)
        return id

    def accept_lapse(self, id: str) -> None:
        """Withdraw a memory's approval, so that its lapse is not reported. Give the whole id."""
        with self._workspace().writing() as transaction:
            if id in transaction.view.approvals.standing:
                trust.untrust(transaction, id)

    @staticmethod
    def pairing_code() -> str:
        """Return this machine's secret code, which ``pair`` takes on another. It needs no vault."""
        return pairing.pairing_code()

    def pair(self, code: str) -> None:
        """Take on another machine's keys, so that approvals hold on both."""
        workspace = self._workspace()
        with workspace.writing() as transaction:
            pairing.pair(transaction, code)
        workspace.index.refresh()  # the new keys may approve more, although no file has changed
