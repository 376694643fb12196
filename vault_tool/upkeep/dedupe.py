"""Grouping near-duplicates, chains of progress updates, and facts that disagree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from vault_tool.errors import VaultError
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
from vault_tool.workspace import Workspace

_RARE_TERMS = 10
_NEAREST = 5
_QUICKLY_EMBEDDED = 100
Pair = tuple[int, int]


@dataclass(frozen=True)
class Group:
    kind: str
    final: Memory
    earlier: tuple[Memory, ...]

    def differences(self) -> list[tuple[str, str]]:
        """Of a disagreement, which is always a pair: the earlier's lines beside the final's."""
        return differing_lines(Statement.of(self.earlier[0]), Statement.of(self.final))

    def to_json(self) -> dict[str, Any]:
        memories = [memory.to_json() for memory in (*self.earlier, self.final)]
        group = {"kind": self.kind, "memories": memories}
        if self.kind == DISAGREEMENT:
            command = supersede_command(self.final, self.earlier[0])
            return group | {"retire": [], "differences": self.differences(), "command": command}
        return group | {"keep": self.final.id, "retire": [memory.id for memory in self.earlier]}


def find_groups(space: Workspace, progress: Progress, *, quick: bool = False) -> list[Group]:
    """Among the live curated memories. Each is compared with its group's final one directly.

    If ``quick``, words alone decide where many memories would have to be embedded first.
    """
    snapshot = space.snapshot()
    contents, project_of = snapshot.contents, snapshot.policy.project_of
    ids = [
        i
        for i, m in contents.memories.items()
        if LANE_OF[m.type] == CURATED and contents.is_live(i)
    ]
    memories = sorted(map(snapshot.memory, ids), key=_age)
    statements = [*map(Statement.of, memories)]
    cosine, near = _by_meaning(space, statements, progress, quick)
    links: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for one, two in sorted({*near, *_by_rare_terms(statements), *_by_subject(statements)}):
        kind = relation(statements[one], statements[two], cosine(one, two))
        is_one_project = project_of(memories[one].scope) == project_of(memories[two].scope)
        is_step = kind == PROGRESS and is_one_project and _share(statements[one]) < 1
        if kind and (kind != PROGRESS or is_step):
            links[two].append((one, kind))
    return [*_groups(memories, links)]


def retire_earlier(space: Workspace, groups: Sequence[Group]) -> list[str]:
    """Never those that disagree, and none of a group that has changed since it was shown."""
    retired = []
    with space.writing() as change:
        change.message = "Retire duplicates and outdated progress updates"
        for group in groups:
            members = (group.final, *group.earlier)
            is_as_shown = all(
                change.contents.is_live(m.id) and change.memory(m.id) == m for m in members
            )
            if not is_as_shown or group.kind == DISAGREEMENT:
                continue
            hand_on_cues(change, group.earlier, group.final)
            what = "A duplicate of" if group.kind == DUPLICATE else "Overtaken by"
            for memory in group.earlier:
                retired.append(change.retire(memory.id, f"{what} {group.final.id}.").id)
    return retired


def _age(memory: Memory) -> tuple[Any, ...]:
    """Within a day, the further update is the later: imports share their times."""
    return memory.valid_from.date(), _share(Statement.of(memory)), memory.valid_from, memory.id


def _share(statement: Statement) -> float:
    return statement.progress[0] if statement.progress else 0.0


def _groups(memories: list[Memory], links: dict[int, list[tuple[int, str]]]) -> Iterator[Group]:
    taken: set[int] = set()
    for final in sorted(links, reverse=True):
        for kind in () if final in taken else (PROGRESS, DUPLICATE):
            if earlier := [n for n, k in links[final] if k == kind and n not in taken]:
                taken.update(earlier)
                yield Group(kind, memories[final], tuple(memories[n] for n in earlier))
    for final in sorted(links.keys() - taken, reverse=True):
        for earlier_one, kind in links[final]:
            if kind == DISAGREEMENT and earlier_one not in taken:
                yield Group(kind, memories[final], (memories[earlier_one],))


def _by_rare_terms(statements: Sequence[Statement]) -> Iterator[Pair]:
    """Texts that are much alike share their rarest words, so not every pair need be compared."""
    frequency = Counter(term for statement in statements for term in statement.terms)
    holders: dict[str, list[int]] = defaultdict(list)
    for number, statement in enumerate(statements):
        shared = sorted((frequency[term], term) for term in statement.terms if frequency[term] > 1)
        rarest = [term for _, term in shared[:_RARE_TERMS]]
        votes = Counter(other for term in rarest for other in holders[term][-50:])
        best = votes.most_common()
        yield from (
            (o, number) for n, (o, v) in enumerate(best) if n < _NEAREST or v == len(rarest)
        )
        for term in rarest:
            holders[term].append(number)


def _by_subject(statements: Sequence[Statement]) -> Iterator[Pair]:
    updates = defaultdict(list)
    for number, statement in enumerate(statements):
        for term in statement.progress[1] if statement.progress else ():
            updates[term].append(number)
    for numbers in updates.values():
        yield from combinations(numbers[-50:], 2)


def _by_meaning(
    space: Workspace, statements: Sequence[Statement], progress: Progress, quick: bool
) -> tuple[Callable[[int, int], float | None], list[Pair]]:
    """The cosine of any pair, and each statement's nearest; nothing where there is no model."""
    with suppress(VaultError):
        space.model.files()
        from vault_tool.recall.semantic.statement_vectors import embed_statements

        texts = [statement.text for statement in statements]
        most_new = _QUICKLY_EMBEDDED if quick else len(texts)
        vectors = embed_statements(space.state, space.model, texts, progress, most_new)
        if vectors:
            return vectors.cosine, list(vectors.nearest_pairs())
    return lambda one, two: None, []
