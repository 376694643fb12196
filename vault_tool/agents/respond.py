"""What the hook does for each event."""

import os
from pathlib import Path

from vault_tool.agents.conversation import Conversation
from vault_tool.agents.events import Answer, Event, say
from vault_tool.machine.background import FOLLOW_CLAUDE, LAST_RUN, failing, mark, request_job
from vault_tool.machine.config import claude_dir, claude_shared_memory, state_dir
from vault_tool.machine.files import age
from vault_tool.machine.projects import project_root
from vault_tool.memory.display import harmless
from vault_tool.memory.scope import encode_path

PROMPT_MEMORIES, PROMPT_BUDGET = 3, 2400
_SYNC_EVERY = 300.0


def respond(root: Path, event: Event) -> Answer:
    if not (root / ".git").is_dir():
        warning = f"vault-tool: there is no vault at {root}. Run: vault-tool setup"
        return Answer("failed", say(event, to_user=warning if event.name == "SessionStart" else ""))
    if not event.is_canary and _job_is_due(root, event):
        mark(root, FOLLOW_CLAUDE)
        request_job(root)
    handler = _HANDLERS.get(event.name)
    return handler(root, event) if handler else Answer("ignored")


def _prompt(root: Path, event: Event) -> Answer:
    prompt = event.text("prompt")
    if not prompt.strip() or prompt.startswith("<task-notification>"):
        return Answer("silent")
    from vault_tool.agents.inject import inject  # only the events that recall pay for Whoosh

    return inject(root, event, prompt, PROMPT_MEMORIES, PROMPT_BUDGET)


def _session_start(root: Path, event: Event) -> Answer:
    if event.text("source") in ("compact", "clear"):
        _compacted(root, event)
    failure = failing(root)
    return Answer(
        "silent", say(event, to_user=harmless(f"vault-tool: {failure}") if failure else "")
    )


def _compacted(root: Path, event: Event) -> Answer:
    Conversation(root, event.session).lose_context()
    return Answer("silent")


def _job_is_due(root: Path, event: Event) -> bool:
    if event.name in ("SessionStart", "SessionEnd"):
        return True
    if event.name not in ("Stop", "UserPromptSubmit"):
        return False
    since = age(state_dir(root) / LAST_RUN)
    return abs(since) > _SYNC_EVERY or (event.name == "Stop" and _notes_changed(event, since))


def _notes_changed(event: Event, seconds: float) -> bool:
    """Whether Claude Code wrote or deleted a note of this project in that time."""
    project = encode_path(str(project_root(Path(event.text("cwd") or "/"))))
    # The name of a long path is cut and hashed, so its beginning has to do.
    named = (claude_dir() / "projects").glob(f"{project[:200]}{'*' * (len(project) > 200)}/memory")
    return any(
        age(Path(parent, name)) <= seconds + 1
        for folder in (*named, *filter(None, [claude_shared_memory()]))
        for parent, _, names in os.walk(folder)
        for name in (".", *names)
    )


_HANDLERS = {
    "UserPromptSubmit": _prompt,
    "SessionStart": _session_start,
    "PostCompact": _compacted,
}
