"""Makes the links in a vault name ids, which is how Obsidian finds a memory's file."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from vault_tool.memory.audience import Audience
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.link_rewriting import has_links, with_links_by_id
from vault_tool.memory.link_text import may_have_links
from vault_tool.memory.links import LinkTargets
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.signatures import approval_hash
from vault_tool.store.transaction import Transaction


@dataclass
class LinkReport:
    changed: list[str] = field(default_factory=list)
    """The ids of the memories whose links were rewritten."""
    approved: list[str] = field(default_factory=list)
    """The ids of those that were left as they are, since a change would end their approval."""

    def to_json(self) -> dict[str, Any]:
        return vars(self)


def relink(transaction: Transaction, report: LinkReport) -> None:
    """Rewrite the links of every memory."""
    transaction.message = "Make links name ids"
    memories = transaction.view.memories(sorted(transaction.contents.memories))
    linker = _Linker(transaction, memories, report)
    for memory in filter(has_links, memories):
        linker.save(memory, linker.linked(memory))


def link_imported(transaction: Transaction) -> None:
    """Rewrite the links in the memories that an import has written, and the links to new ones."""
    written = {id_in_path(path) for path in transaction.changes if kind_of(path) == "memory"}
    if not written:
        return
    planned = transaction.view.with_changes(transaction.changes)
    written &= planned.contents.memories.keys()
    added = written - transaction.contents.memories.keys()
    contents = planned.contents
    ids_by_project = defaultdict(list)
    for outline in contents.memories.values():
        ids_by_project[planned.policy.project_of(outline.scope)].append(outline.id)

    def may_change(memory_id: str) -> bool:
        is_a_live_import = contents.memories[memory_id].origin == "import" and contents.is_live(
            memory_id
        )
        if memory_id not in written and not (added and is_a_live_import):
            return False
        data = planned.read(contents.paths[memory_id])  # much quicker than to parse it
        return may_have_links(data.decode(errors="replace"))

    for project, ids in ids_by_project.items():  # one at a time, since no link leaves its project
        linking = set() if written.isdisjoint(ids) else set(filter(may_change, ids))
        if not linking:
            continue
        global_ids = [] if project == GLOBAL else ids_by_project.get(GLOBAL, [])
        targets = planned.memories(ids + global_ids)
        linker = _Linker(transaction, targets, LinkReport())
        for memory in targets:
            if memory.id in linking and has_links(memory):
                only_to = None if memory.id in written else added
                linker.save(memory, linker.linked(memory, only_to))


class _Linker:
    def __init__(self, transaction: Transaction, targets: list[Memory], report: LinkReport) -> None:
        self._transaction = transaction
        self._report = report
        self._project_of = transaction.view.policy.project_of
        self._targets = LinkTargets(targets, self._project_of)

    def linked(self, memory: Memory, only_to: Collection[str] | None = None) -> Memory:
        """Return a memory with its links rewritten: all of them, or those that lead ``only_to``."""

        def id_of(target: Memory | None) -> str | None:
            if not target or not self._may_name(memory, target):
                return None
            if only_to is not None and target.id not in only_to:
                return None
            return target.id

        def by_name(target: str) -> str | None:
            return id_of(self._targets.resolve(target, memory.scope, memory.source))

        def by_path(path: str) -> str | None:
            beside = self._targets.resolve_path(f"./{path}", memory.scope, memory.source)
            from_the_top = self._targets.resolve_path(f"/{path}", memory.scope, memory.source)
            return id_of(beside or from_the_top)

        return with_links_by_id(memory, by_name, by_path)

    def save(self, memory: Memory, linked: Memory) -> None:
        if linked == memory or self._transaction.fault_in(linked):
            return
        if self._is_approved(memory):
            self._report.approved.append(memory.id)
        else:
            self._transaction.put(linked)
            self._report.changed.append(memory.id)

    def _may_name(self, memory: Memory, target: Memory) -> bool:
        """Whether a memory may hold the target's id, which spells out the target's name.

        It may not if the target is hidden, or is another project's note that has the same name.
        """
        if Audience.AGENT.may_see(memory) and not Audience.AGENT.may_see(target):
            return False
        return target.scope == GLOBAL or (
            self._project_of(target.scope) == self._project_of(memory.scope)
        )

    def _is_approved(self, memory: Memory) -> bool:
        """Whether its text is approved, if only on a machine that this one is not paired with."""
        records = self._transaction.contents.records["approval"]
        own = [record for record in records if record["id"] == memory.id]
        latest = max(own, key=lambda record: record["sequence"], default=None)
        is_approved_elsewhere = (
            latest is not None
            and latest["action"] == "trust"
            and latest["digest"] == approval_hash(memory)
        )
        return memory.approved or is_approved_elsewhere
