"""Groups copies, chains of progress updates, and facts that disagree, and retires the copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.cues.records import hand_on_cues
from vault_tool.recall.lookalikes import supersede_command
from vault_tool.recall.similarity import DISAGREEMENT, DUPLICATE, differing_lines, relation
from vault_tool.recall.statement import Statement
from vault_tool.store.dismissals import Dismissals
from vault_tool.store.retired_copies import DUPLICATE_OF, OVERTAKEN_BY
from vault_tool.store.snapshot import Snapshot
from vault_tool.store.transaction import Transaction
from vault_tool.upkeep.candidate_pairs import candidate_pairs
from vault_tool.upkeep.certain_copies import CertainCopies
from vault_tool.workspace import Workspace

if TYPE_CHECKING:
    from vault_tool.recall.semantic.statement_vectors import StatementVectors

_MOST_EMBEDDED_WHEN_QUICK = 100
_Links = dict[int, dict[int, str]]
"""For the position of a memory, how it relates to the memories at some earlier positions."""


@dataclass(frozen=True)
class Group:
    """A memory, ``final``, with others that it repeats, updates or contradicts."""

    kind: str
    """duplicate, progress or disagreement. A disagreement is always a pair."""
    final: Memory
    """The latest memory or, among certain copies, the one to keep."""
    earlier: tuple[Memory, ...]
    doubt: str = ""
    """Why duplicates are not certainly copies. It is empty if they are."""

    @property
    def outdated(self) -> tuple[Memory, ...]:
        """The memories that are certainly copies, and so can be retired with nobody looking."""
        if self.kind != DUPLICATE or self.doubt:
            return ()
        return self.earlier

    @property
    def command(self) -> str:
        """The shell command that makes the final memory of a pair supersede the earlier one."""
        return supersede_command(self.final, self.earlier[0])

    def differences(self) -> list[tuple[str, str]]:
        """Return the lines in which a pair differs: the earlier's beside the final's."""
        return differing_lines(Statement.of(self.earlier[0]), Statement.of(self.final))

    def pairs(self) -> list["Group"]:
        """Split the group into one for each earlier memory, beside the final one."""
        return [Group(self.kind, self.final, (memory,), self.doubt) for memory in self.earlier]

    def to_json(self) -> dict[str, Any]:
        memories = [memory.to_json() for memory in (*self.earlier, self.final)]
        retire = [memory.id for memory in self.outdated]
        group = {"kind": self.kind, "memories": memories, "retire": retire}
        if self.kind == DISAGREEMENT:
            return group | {"differences": self.differences(), "command": self.command}
        return group | {"keep": self.final.id, "doubt": self.doubt or None}


def find_groups(
    workspace: Workspace, audience: Audience, progress: Progress, *, quick: bool = False
) -> list[Group]:
    """Return the groups among the live curated memories, the certain copies first.

    Each member is compared directly with its group's final memory, never through another member. If
    ``quick``, and many memories would have to be embedded first, only words are compared.
    """
    snapshot = workspace.snapshot()
    by_id = {}
    for outline in snapshot.contents.live():
        if LANE_OF[outline.type] == CURATED and audience.may_see(outline):
            by_id[outline.id] = snapshot.memory(outline.id)
    certain = CertainCopies(snapshot)
    groups = []
    for kept, copies in certain.among(list(by_id.values())):
        groups.append(Group(DUPLICATE, kept, tuple(copies)))
        for copy in copies:
            del by_id[copy.id]
    compared = [(memory, Statement.of(memory)) for memory in by_id.values()]
    compared.sort(key=lambda pair: _oldest_first(*pair))
    memories = [memory for memory, _ in compared]
    statements = [statement for _, statement in compared]
    vectors = _vectors_of(workspace, statements, progress, quick)
    links = _links(snapshot, memories, statements, vectors)
    return [*groups, *_groups_from_links(memories, links, certain)]


def retire_outdated(transaction: Transaction, groups: Sequence[Group]) -> list[str]:
    """Retire the certain copies of each group, and return their ids.

    A copy stays if it or the kept memory has changed since it was shown, or has given cause for
    doubt, such as by being approved or muted.
    """
    transaction.message = "Retire duplicates"
    certain = CertainCopies(transaction.view)
    retired = []
    for group in groups:
        copies = []
        for copy in group.outdated:
            is_unchanged = _are_as_shown(transaction, copy, group.final)
            if is_unchanged and not certain.doubt(copy, group.final):
                copies.append(copy)
        if copies:
            _retire(transaction, copies, group.final, DUPLICATE)
            retired += [copy.id for copy in copies]
    return retired


def retire_as_chosen(transaction: Transaction, memory: Memory, kept: Memory, kind: str) -> None:
    """Retire the memory of a pair that the owner has chosen, unless either has changed since."""
    if not _are_as_shown(transaction, memory, kept):
        message = "one of the two has changed since they were shown, so both stay"
        raise VaultError("conflict", message, "vault-tool dedupe")
    transaction.message = f"Retire {memory.id}"
    _retire(transaction, [memory], kept, kind)


def _retire(transaction: Transaction, memories: list[Memory], kept: Memory, kind: str) -> None:
    reason = OVERTAKEN_BY
    if kind == DUPLICATE:
        reason = DUPLICATE_OF
        hand_on_cues(transaction, memories, kept)
    for memory in memories:
        transaction.retire(memory.id, f"{reason} {kept.id}.")
    # If the kept text is a hand edit, other machines must not lose the copies before they have it.
    if transaction.tree.committed_snapshot().oid(kept.path) != transaction.view.oid(kept.path):
        transaction.put(kept)


def _are_as_shown(transaction: Transaction, *memories: Memory) -> bool:
    for memory in memories:
        if not transaction.contents.is_live(memory.id) or transaction.memory(memory.id) != memory:
            return False
        if transaction.fault_in(memory):
            return False
    return True


def _oldest_first(memory: Memory, statement: Statement) -> tuple[date, float, datetime, str]:
    """Return the key that sorts memories by age.

    Within a day, the update with more progress counts as later, since imported notes often have the
    same time.
    """
    share_done = statement.progress.share_done if statement.progress else 0.0
    return memory.valid_from.date(), share_done, memory.valid_from, memory.id


def _links(
    snapshot: Snapshot,
    memories: list[Memory],
    statements: list[Statement],
    vectors: "StatementVectors | None",
) -> _Links:
    projects = [snapshot.policy.project_of(memory.scope) for memory in memories]
    dismissals = Dismissals(snapshot.contents)
    pairs = candidate_pairs(statements)
    if vectors:
        pairs.update(vectors.nearest_pairs())
    links: _Links = defaultdict(dict)
    for earlier, later in sorted(pairs):
        cosine = vectors.cosine(earlier, later) if vectors else None
        scopes = {projects[earlier], projects[later]} - {GLOBAL}
        kind = relation(statements[earlier], statements[later], cosine, apart=len(scopes) > 1)
        if kind and not dismissals.has(memories[earlier].id, memories[later].id):
            links[later][earlier] = kind
    return links


def _groups_from_links(
    memories: list[Memory], links: _Links, certain: CertainCopies
) -> Iterator[Group]:
    """Yield the groups of updates and duplicates, and then the disagreements, each newest first.

    An earlier member of a group of updates or duplicates is in no other group.
    """
    placed: set[int] = set()
    for final in sorted(links, reverse=True):
        if final in placed:
            continue
        members = defaultdict(list)
        for earlier, kind in links[final].items():
            if kind == DISAGREEMENT or earlier in placed:
                continue
            doubt = ""
            if kind == DUPLICATE:
                doubt = certain.doubt(memories[earlier], memories[final]) or "a third is like both"
            members[kind, doubt].append(memories[earlier])
            placed.add(earlier)
        for (kind, doubt), earlier_memories in members.items():
            yield Group(kind, memories[final], tuple(earlier_memories), doubt)
    for final in sorted(links.keys() - placed, reverse=True):
        for earlier, kind in links[final].items():
            if kind == DISAGREEMENT and earlier not in placed:
                yield Group(DISAGREEMENT, memories[final], (memories[earlier],))


def _vectors_of(
    workspace: Workspace, statements: Sequence[Statement], progress: Progress, quick: bool
) -> "StatementVectors | None":
    """Embed the statements. Return None with no model, or if ``quick`` and too many are new."""
    texts = [statement.text for statement in statements]
    most_new = _MOST_EMBEDDED_WHEN_QUICK if quick else len(texts)
    try:
        workspace.model.files()  # raises without the semantic extra, which the import below needs
        from vault_tool.recall.semantic.statement_vectors import embed_statements

        return embed_statements(workspace.state, workspace.model, texts, progress, most_new)
    except VaultError:
        return None
