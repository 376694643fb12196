"""The MCP tools. No tool approves or forgets a memory, and each sees only what an agent may see."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from vault_tool.errors import VaultError
from vault_tool.mcp.project import folder_of_argument
from vault_tool.memory.audience import Audience
from vault_tool.memory.display import cut
from vault_tool.memory.frame import PickPassage, defuse_tags, framed_within
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import checked_scope
from vault_tool.vault import for_agents, for_any_command
from vault_tool.vault.recall import LONGEST_QUERY
from vault_tool.vault.results import Remembered
from vault_tool.vault.whole import Vault

_LONGEST_ANSWER = 8000  # characters
_LONGEST_SOURCE_LINE = 400
_MOST_HITS = 10
_MEMORIES_PER_PAGE = 25


class Tools:
    """The agent reads each method's docstring and signature, so they are part of the interface."""

    def __init__(
        self,
        root: str | Path | None,
        best_guess: Path | None = None,
        started_in: Path | None = None,
    ) -> None:
        """``best_guess`` is the folder for a call with no `project`. None is the process's own.

        ``started_in`` is the folder of the conversation, if that is certain.
        """
        self._started_in = started_in
        self._root = root
        self._best_guess = best_guess

    def search(
        self, query: str, limit: int = 5, include_retired: bool = False, project: str = ""
    ) -> str:
        """Search the user's memories from every project, by words and meaning."""
        limit = max(1, min(limit, _MOST_HITS))
        vault = self._vault(project)
        results = vault.search(query[:LONGEST_QUERY], limit=limit, all=include_retired)
        memories = [hit.memory for hit in results.hits]
        if memories:
            text = _framed(vault, _LONGEST_ANSWER, memories, for_agents.passage_picker(query))
        else:
            text = f"memory has nothing on {defuse_tags(cut(query, 200))}"
        return f"ADAPTER: {results.adapter}\n{text}"

    def get(self, id: str, offset: int = 0, project: str = "") -> str:
        """Read one memory, by its id or a prefix of it. A long one comes in parts."""
        vault = self._vault(project)
        memory = vault.show(id)
        start = max(offset, 0)
        end = start + _LONGEST_ANSWER // 2
        # The limit is doubled, since marking each line as quoted can triple a part's length.
        text = _framed(vault, 2 * _LONGEST_ANSWER, [memory], lambda body, _size: body[start:end])
        source = for_agents.source_line(vault, memory)
        if source:
            text += f"\n{defuse_tags(cut(source, _LONGEST_SOURCE_LINE))}"
        if end < len(memory.body):
            text += f"\nThere is more from offset {end}."
        return text

    def list(self, scope: str = "", offset: int = 0, project: str = "") -> str:
        """List the live memories of a project; by default, of the current one."""
        vault = self._vault(project)
        scope = checked_scope(scope) if scope else vault.current_scope()
        memories = vault.list(scope=scope)
        start = max(offset, 0)
        page = memories[start : start + _MEMORIES_PER_PAGE]
        text = _framed(vault, _LONGEST_ANSWER, page, lambda _body, _size: "")
        return f"{len(page)} of {len(memories)} in {defuse_tags(scope)}\n{text}"

    def history(self, id: str, project: str = "") -> str:
        """Show how a fact changed: its chain of supersessions, oldest first."""
        vault = self._vault(project)
        memories = [version.memory for version in vault.history(id) if version.memory]
        return _framed(vault, _LONGEST_ANSWER, memories[-_MEMORIES_PER_PAGE:], cut)

    def status(self, project: str = "") -> str:
        """Say whether recall and sync are working."""
        overview = for_agents.overview(self._vault(project))
        work = (
            "failing; the user can run `vault-tool doctor`" if overview.is_job_failing else "fine"
        )
        summary = f"{overview.live} live memories. Background work is {work}."
        return f"ADAPTER: {overview.adapter}\n{summary}"

    def remember(
        self,
        title: str,
        body: str,
        type: Literal["user", "feedback", "project", "reference"] | None = None,
        tags: Sequence[str] = (),
        scope: str | None = None,
        applies: Literal["everywhere", "project"] | None = None,
        prompts: Sequence[str] | None = None,
        commands: Sequence[str] | None = None,
        paths: Sequence[str] | None = None,
        project: str = "",
    ) -> str:
        """Store a lasting fact, once. The title states it; scope is this project, or "global".

        Give its cues too, or it may not come back when it is needed.
        applies: "everywhere" if it also holds in the user's other projects, else "project".
        prompts: about five things that the user might type when it is needed, having forgotten it.
        commands: for a rule about an action, how the commands that it governs begin, such as
        "git push". Such a command is stopped once, until the rule has been read.
        paths: globs of the files that it governs, such as "db/migrations/**".
        """
        vault = self._vault_to_write(project, scope)
        result = vault.remember(
            title,
            body,
            type=type,
            tags=tags,
            scope=scope,
            applies=applies,
            prompts=prompts,
            commands=commands,
            paths=paths,
        )
        return _with_warnings(vault, _what_was_stored(result))

    def edit(self, id: str, old: str, new: str, project: str = "") -> str:
        """Correct one passage of a memory, such as a path. `old` must be in its body just once."""
        vault = self._vault_to_write(project)
        was_approved = vault.show(id).approved
        memory = vault.replace_passage(id, old, new)
        text = f"Edited {memory.id}"
        if was_approved and not memory.approved:
            text += "\nThe user had approved the old text, and not yet this one."
        return _with_warnings(vault, text)

    def supersede(self, id: str, body: str, title: str = "", project: str = "") -> str:
        """Replace a memory whose fact has changed. The old one is kept as history."""
        vault = self._vault_to_write(project)
        old = vault.show(id)
        result = vault.remember(title or old.title, body, supersedes=[old.id])
        return _with_warnings(vault, _what_was_stored(result))

    def invalidate(self, id: str, reason: str, project: str = "") -> str:
        """Retire a memory that is no longer true and has no replacement."""
        vault = self._vault_to_write(project)
        memory = vault.show(id)
        if for_agents.is_superseded(vault, memory):
            return f"{memory.id} is superseded already."
        vault.invalidate(memory.id, reason)
        return _with_warnings(vault, f"Retired {memory.id}")

    def feedback(
        self, id: str, result: Literal["worked", "did-not-work"], project: str = ""
    ) -> str:
        """Report whether following a memory worked. It nudges the ranking."""
        return f"Graded {self._vault_to_write(project).grade(id, result)}"

    def _vault(self, project: str) -> Vault:
        """Open the vault anew for each call, since the server runs them in several threads."""
        folder = folder_of_argument(project) if project else self._best_guess
        return Vault(self._root, audience=Audience.AGENT, cwd=folder)

    def _vault_to_write(self, project: str, scope: str | None = None) -> Vault:
        """Refuse to guess the project where a wrong guess could carry a note across a boundary."""
        vault = self._vault(project)
        scope = checked_scope(scope) if scope else None
        if not project and not for_agents.is_safe_without_a_project(vault, scope):
            message = "nothing was written, because it is not clear which project you work in"
            fix = "call it again with `project`, the absolute path of the folder that you work in"
            raise VaultError("no_project", message, fix)
        if project and self._started_in:
            for_agents.require_same_side(vault, self._started_in)
        return vault


def _framed(vault: Vault, budget: int, memories: Sequence[Memory], pick: PickPassage) -> str:
    return framed_within(budget, memories, pick, for_agents.stale_warnings(vault, memories))


def _with_warnings(vault: Vault, text: str) -> str:
    return "\n".join([text, *map(defuse_tags, for_any_command.branch_warnings(vault))])


def _what_was_stored(result: Remembered) -> str:
    verb = "Remembered" if result.created else "Already remembered:"
    lines = [f"{verb} {result.memory.id}"]
    if result.created:
        lines += [f"It supersedes {old_id}" for old_id in result.memory.supersedes]
    for dropped in result.dropped:
        lines.append(defuse_tags(f"Dropped the cue {dropped}"))
    if result.similar:
        lines.append("These look alike; invalidate any that the new one makes untrue or needless.")
        alike = [lookalike.memory for lookalike in result.similar]
        lines.append(framed_within(_LONGEST_ANSWER // 4, alike, cut))
    return "\n".join(lines)
