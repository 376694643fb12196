"""Groups near-duplicates, chains of progress updates, and facts that disagree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import Progress
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.records import hand_on_cues
from vault_tool.recall.lookalikes import supersede_command
from vault_tool.recall.similarity import (
    DISAGREEMENT,
    DUPLICATE,
    PROGRESS,
    Statement,
    differing_lines,
    relation,
)
from vault_tool.store.transaction import Transaction
from vault_tool.workspace import Workspace

if TYPE_CHECKING:
    from vault_tool.recall.semantic.statement_vectors import StatementVectors

_RAREST_TERMS_COMPARED = 10
_BEST_MATCHES_PAIRED = 5
"""A memory is paired with this many earlier ones: those that share the most of its rare terms.

Any others that share all of those terms are paired with it too.
"""
_LATEST_WITH_A_TERM = 50
"""Of the memories that share a term, only this many of the latest are paired through it."""
_MOST_EMBEDDED_WHEN_QUICK = 100
_Pair = tuple[int, int]
"""The positions of an earlier and a later memory, in a list that has the oldest first."""


@dataclass(frozen=True)
class Group:
    """A memory, ``final``, with the earlier ones that it repeats, updates or contradicts."""

    kind: str
    """duplicate, progress or disagreement. A disagreement is always a pair."""
    final: Memory
    earlier: tuple[Memory, ...]

    @property
    def outdated(self) -> tuple[Memory, ...]:
        """The memories that can be retired. A disagreement has none, since either may be right."""
        if self.kind == DISAGREEMENT:
            return ()
        return self.earlier

    @property
    def command(self) -> str:
        """The shell command that makes the final memory of a pair supersede the earlier one."""
        return supersede_command(self.final, self.earlier[0])

    def differences(self) -> list[tuple[str, str]]:
        """Return the lines in which a pair differs: the earlier's beside the final's."""
        return differing_lines(Statement.of(self.earlier[0]), Statement.of(self.final))

    def to_json(self) -> dict[str, Any]:
        memories = [memory.to_json() for memory in (*self.earlier, self.final)]
        group = {"kind": self.kind, "memories": memories}
        if self.kind == DISAGREEMENT:
            return group | {
                "retire": [],
                "differences": self.differences(),
                "command": self.command,
            }
        return group | {"keep": self.final.id, "retire": [memory.id for memory in self.earlier]}


class _Link(NamedTuple):
    """The position of an earlier memory, and how a later one relates to it."""

    earlier: int
    kind: str


def find_groups(
    workspace: Workspace, audience: Audience, progress: Progress, *, quick: bool = False
) -> list[Group]:
    """Return the groups among the live curated memories.

    Each member is compared directly with its group's final memory, never through another member. If
    ``quick``, and many memories would have to be embedded first, only words are compared.
    """
    snapshot = workspace.snapshot()
    memories = []
    for outline in snapshot.contents.live():
        if LANE_OF[outline.type] == CURATED and audience.may_see(outline):
            memories.append(snapshot.memory(outline.id))
    memories.sort(key=_oldest_first)
    statements = [Statement.of(memory) for memory in memories]
    projects = [snapshot.policy.project_of(memory.scope) for memory in memories]
    vectors = _vectors_of(workspace, statements, progress, quick)
    pairs = {*_pairs_by_rare_terms(statements), *_pairs_by_subject(statements)}
    if vectors:
        pairs.update(vectors.nearest_pairs())
    links: dict[int, list[_Link]] = defaultdict(list)
    for earlier, later in sorted(pairs):
        cosine = vectors.cosine(earlier, later) if vectors else None
        kind = relation(statements[earlier], statements[later], cosine)
        if kind == PROGRESS:  # only an unfinished step of the same project is overtaken
            is_unfinished = _share_done(statements[earlier]) < 1
            if not is_unfinished or projects[earlier] != projects[later]:
                continue
        if kind:
            links[later].append(_Link(earlier, kind))
    return _groups_from_links(memories, links)


def retire_outdated(transaction: Transaction, groups: Sequence[Group]) -> list[str]:
    """Retire the outdated memories of each group, and return their ids.

    A group that has changed since it was shown is left alone.
    """
    transaction.message = "Retire duplicates and outdated progress updates"
    retired = []
    for group in groups:
        if not group.outdated or not _is_as_shown(transaction, group):
            continue
        hand_on_cues(transaction, group.outdated, group.final)
        why = "A duplicate of" if group.kind == DUPLICATE else "Overtaken by"
        for memory in group.outdated:
            transaction.retire(memory.id, f"{why} {group.final.id}.")
            retired.append(memory.id)
    return retired


def _is_as_shown(transaction: Transaction, group: Group) -> bool:
    for memory in (group.final, *group.earlier):
        if not transaction.contents.is_live(memory.id) or transaction.memory(memory.id) != memory:
            return False
    return True


def _oldest_first(memory: Memory) -> tuple[date, float, datetime, str]:
    """Return the key that sorts memories by age.

    Within a day, the update with more progress counts as later, since imported notes often have the
    same time.
    """
    return memory.valid_from.date(), _share_done(Statement.of(memory)), memory.valid_from, memory.id


def _share_done(statement: Statement) -> float:
    return statement.progress.share_done if statement.progress else 0.0


def _groups_from_links(memories: list[Memory], links: dict[int, list[_Link]]) -> list[Group]:
    """Build the groups of updates and duplicates, and then the disagreements, each newest first.

    A memory that is outdated in one group is in no other.
    """
    groups = []
    outdated: set[int] = set()

    def earlier_positions(final: int, kind: str) -> list[int]:
        of_that_kind = [link.earlier for link in links[final] if link.kind == kind]
        return [earlier for earlier in of_that_kind if earlier not in outdated]

    for final in sorted(links, reverse=True):
        if final in outdated:
            continue
        for kind in (PROGRESS, DUPLICATE):
            earlier = earlier_positions(final, kind)
            if earlier:
                outdated.update(earlier)
                members = tuple(memories[position] for position in earlier)
                groups.append(Group(kind, memories[final], members))
    for final in sorted(links.keys() - outdated, reverse=True):
        for position in earlier_positions(final, DISAGREEMENT):
            groups.append(Group(DISAGREEMENT, memories[final], (memories[position],)))
    return groups


def _pairs_by_rare_terms(statements: Sequence[Statement]) -> Iterator[_Pair]:
    """Pair each statement with the earlier ones that share its rarest terms.

    Texts that are much alike share their rarest words, so not every pair need be compared.
    """
    frequency: Counter[str] = Counter()
    for statement in statements:
        frequency.update(statement.terms)
    positions_by_term: dict[str, list[int]] = defaultdict(list)
    for later, statement in enumerate(statements):
        shared = [term for term in statement.terms if frequency[term] > 1]
        rarest = sorted(shared, key=lambda term: (frequency[term], term))[:_RAREST_TERMS_COMPARED]
        shared_counts: Counter[int] = Counter()
        for term in rarest:
            shared_counts.update(positions_by_term[term][-_LATEST_WITH_A_TERM:])
            positions_by_term[term].append(later)
        for rank, (earlier, count) in enumerate(shared_counts.most_common()):
            if rank < _BEST_MATCHES_PAIRED or count == len(rarest):
                yield earlier, later


def _pairs_by_subject(statements: Sequence[Statement]) -> Iterator[_Pair]:
    """Pair the progress updates whose subjects have a term in common."""
    updates = defaultdict(list)
    for position, statement in enumerate(statements):
        if statement.progress:
            for term in statement.progress.subject:
                updates[term].append(position)
    for positions in updates.values():
        yield from combinations(positions[-_LATEST_WITH_A_TERM:], 2)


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
