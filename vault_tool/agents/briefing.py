"""What an agent is told when a conversation or a subagent starts."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from vault_tool.agents.conversation import Conversation
from vault_tool.agents.events import Event
from vault_tool.agents.frame import beginning, defused, frame
from vault_tool.agents.inject import is_current, read_index
from vault_tool.agents.native import native_folders
from vault_tool.machine.projects import scope_of
from vault_tool.memory.display import cut
from vault_tool.memory.kinds import CURATED
from vault_tool.memory.scope import GLOBAL
from vault_tool.recall.index import RETIRED, Reader, Stored
from vault_tool.recall.shelves import APPROVED, IN_SCOPE, NATIVE, RULES, newest_on
from vault_tool.recall.validity import is_live

BUDGET = 4000
_MOST_RULES, _RULES_BUDGET = 10, 2000
_MOST_FACTS, _MOST_RECAPS, _MOST_STALE = 5, 2, 3
_LOOKED_AT = 100


def briefing(root: Path, event: Event) -> tuple[str, list[str]]:
    """The text, and the ids of the memories in it."""
    conversation = Conversation(root, event.session, event.text("agent_id"))
    if not conversation.is_first_time("briefing"):
        return "", []
    scope = scope_of(event.cwd)
    return read_index(root, lambda reader: _briefing(root, reader, scope, event.cwd))


def _briefing(root: Path, reader: Reader, scope: str, cwd: Path) -> tuple[str, list[str]]:
    def shelf(lane: str, kind: str, *scopes: str) -> Iterator[Stored]:
        for name in dict.fromkeys(scopes):
            for stored in islice(newest_on(reader, lane, kind, name), _LOOKED_AT):
                if (
                    is_live(stored)
                    and stored["privacy"] != "sensitive"
                    and is_current(root, stored)
                ):
                    yield stored

    rules = [*islice(shelf(CURATED, RULES, scope, GLOBAL), _MOST_RULES + 1)]
    facts = _distinct([shelf(CURATED, APPROVED, scope), shelf(CURATED, IN_SCOPE, scope)], rules)
    lines = [fact | {"body": cut(fact["body"], 120) * (not fact["description"])} for fact in facts]
    recaps = [*islice(shelf("observations", IN_SCOPE, scope), _MOST_RECAPS)]
    recaps = recaps or [*islice(shelf("reflections", IN_SCOPE, scope), 1)]
    parts = [frame(rules[:_MOST_RULES], beginning, _RULES_BUDGET)]
    if len(rules) > _MOST_RULES:
        parts.append("There are more approved rules; each arrives with a prompt that concerns it.")
    parts += islice(_stale_native_notes(reader, scope, cwd), _MOST_STALE)
    parts.append(frame([*lines, *recaps], beginning, BUDGET - len("\n".join(parts)) - 1))
    shown = [memory["id"] for memory in (*rules[:_MOST_RULES], *facts, *recaps)]
    return "\n".join(filter(None, parts)), shown


def _distinct(shelves: Iterable[Iterator[Stored]], rules: list[Stored]) -> list[Stored]:
    taken, facts = {rule["id"] for rule in rules}, []
    for fact in (stored for shelf in shelves for stored in shelf):
        if fact["id"] not in taken:
            taken.add(fact["id"])
            facts.append(fact)
        if len(facts) == _MOST_FACTS:
            break
    return facts


def _stale_native_notes(reader: Reader, scope: str, cwd: Path) -> Iterator[str]:
    """Claude Code loads its own notes by itself, and does not know that one was retired here."""
    for folder, is_shared in native_folders(cwd):
        shelf = (NATIVE, GLOBAL if is_shared else scope)
        for stored in islice(newest_on(reader, CURATED + RETIRED, *shelf), _LOOKED_AT):
            name = stored["source"].removeprefix("claude:")
            if (
                (folder / name).is_file()
                and stored["privacy"] != "sensitive"
                and not stored["twin"]
            ):
                yield (
                    f"The auto-memory file {cut(defused(name), 80)!r} was retired in the vault on "
                    f"{(stored['valid_until'] or '')[:10]}, so it is no longer true."
                )
