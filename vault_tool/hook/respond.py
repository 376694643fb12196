"""What the hook does for each event. Imports are late, so an event pays only for what it uses."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vault_tool.clients import tools
from vault_tool.clients.events import Answer, Event, deny, say, to_owner
from vault_tool.errors import VaultError
from vault_tool.hook.user_text import typed
from vault_tool.machine.background import repeated_failure, request_job
from vault_tool.machine.claude_notes import sources_changed_since
from vault_tool.machine.config import load_config
from vault_tool.machine.conversations import Conversation
from vault_tool.machine.files import age
from vault_tool.machine.lapse_notices import take_untold_lapses
from vault_tool.machine.projects import scope_of
from vault_tool.machine.recent_writes import written_since
from vault_tool.machine.state import LocalState, StateFile

if TYPE_CHECKING:
    from vault_tool.hook.recall import Recall

_SYNC_EVERY = 300.0
_SILENT = Answer("silent")


def respond(root: Path, event: Event) -> Answer:
    if not (root / ".git").is_dir():
        warning = f"vault-tool: there is no vault at {root}. Run: vault-tool setup"
        return Answer("failed", say(event, to_user=warning if event.name == "SessionStart" else ""))
    if (
        not event.is_canary
        and event.is_from_claude_code
        and not (LocalState.of_vault(root).path(StateFile.IMPORT_CLAUDE_NOTES)).exists()
    ):
        LocalState.of_vault(root).touch(StateFile.IMPORT_CLAUDE_NOTES)
    handler = _HANDLERS.get(event.name)
    answer = Answer("ignored")
    try:
        answer = handler(root, event) if handler else answer
    finally:  # these go on even when recall is down
        if not event.is_canary:
            with suppress(OSError):
                _keep_evidence(root, event, answer)
            if _job_is_due(root, event):
                request_job(root, load_config())
    return answer


def approval_code(event: Event) -> str | None:
    match = re.fullmatch(r"(?i)\s*approve\s+([a-z0-9]{6})\s*", event.text("prompt"))
    return match[1] if match and event.name == "UserPromptSubmit" else None


def _keep_evidence(root: Path, event: Event, answer: Answer) -> None:
    if not (config := load_config()).capture or not event.session:
        return
    from vault_tool.capture import evidence

    facts, scope = answer.facts or {}, scope_of(event.cwd)
    said = {}
    if event.name == "UserPromptSubmit" and not approval_code(event):
        said[evidence.USER] = typed(event.text("prompt"))
    said[evidence.RECALL] = " ".join([*facts.get("ids", ()), *facts.get("briefed", ())])
    if event.name == "Stop":
        said[evidence.AGENT] = event.text("last_assistant_message", "prompt_response", "text")
    if event.name == "SessionEnd":
        said[evidence.END] = " "
    name = Conversation(LocalState.of_vault(root), event.session).folder.name
    for role, text in said.items():
        if text and not config.excludes(scope):
            passage = evidence.Passage(time.time(), role, scope, str(event.cwd), text)
            evidence.append(LocalState.of_vault(root), name, passage)


def _recall(root: Path, event: Event) -> "Recall":
    from vault_tool.hook.recall import Recall

    return Recall(root, event)


def _on_call(root: Path, event: Event, *, may_hold: bool) -> Answer:
    if not tools.command_of(event) and not tools.files_of(event):
        return _SILENT
    from vault_tool.hook.tool_calls import on_call

    return on_call(_recall(root, event), may_hold=may_hold)


def _prompt(root: Path, event: Event) -> Answer:
    conversation = Conversation(LocalState.of_vault(root), event.session)
    if not event.is_canary:
        conversation.start_turn()
    if code := approval_code(event):
        from vault_tool.hook.chat_approval import accept

        if result := accept(root, conversation, code):
            told = f"The user's reply approved these memories: {', '.join(result[0]) or 'none'}."
            return Answer("silent", say(event, to_model=told, to_user=result[1]))
    prompt = typed(event.text("prompt"))
    if not prompt or not event.takes_context:
        return _SILENT
    from vault_tool.hook.prompts import on_prompt

    return on_prompt(_recall(root, event), prompt)


def _start(root: Path, event: Event) -> Answer:
    from vault_tool.hook.briefing import briefing

    notices = []
    if event.name == "SessionStart":
        if event.text("source") in ("compact", "clear"):
            _compacted(root, event)
        notices = [
            *map(str, filter(None, [repeated_failure(LocalState.of_vault(root))])),
            *_lapses(root, event),
        ]
    recall = _recall(root, event)
    try:
        message = briefing(recall)
    except VaultError as error:
        notices.append(f"{error.message}. Fix: {error.fix}")
        return Answer("silent", say(event, to_user=to_owner(notices)))
    to_user = f"{to_owner(notices)}\n{recall.announcement(message)}".strip()
    output = say(event, to_model=message.text, to_user=to_user)
    briefed = [item.id for item in message.shown]
    return Answer("injected" if message.text else "silent", output, {"briefed": briefed})


def _stop(root: Path, event: Event) -> Answer:
    conversation = Conversation(LocalState.of_vault(root), event.session)
    started = conversation.turn_started()
    native = (
        sources_changed_since(event.cwd, started)
        if (LocalState.of_vault(root).path(StateFile.IMPORT_CLAUDE_NOTES)).exists()
        else []
    )
    offered = ""
    if (
        event.session
        and event.dialect == "claude"
        and (native or written_since(LocalState.of_vault(root), started))
    ):
        from vault_tool.hook.chat_approval import offer

        offered = offer(root, conversation, native)
    message = "\n".join(filter(None, [to_owner(_lapses(root, event)), offered]))
    return Answer("silent", say(event, to_user=message))


def _before_tool(root: Path, event: Event) -> Answer:
    writes = tools.writes_of(event)
    if writes and not Conversation(LocalState.of_vault(root), event.session).has_searched():
        from vault_tool.hook.gate import gate_for

        try:
            gate = gate_for(event.cwd)
        except VaultError as error:
            return Answer("failed", say(event, to_user=to_owner([f"{error.message}; {error.fix}"])))
        for write in writes if gate else ():
            if gate and (objection := gate.objection(write, event.cwd)):
                return Answer("denied", deny(event, _denial(root, event, write, objection)))
    return _on_call(root, event, may_hold=True)


def _denial(root: Path, event: Event, write: tools.Write, objection: str) -> str:
    known = "Memory could not be read."
    with suppress(Exception):  # the gate holds even when recall is down
        from vault_tool.hook.prompts import nearest

        known = nearest(_recall(root, event), f"{Path(write.path).stem}\n{write.new}")
    return (
        f"vault-tool's recall gate: this write {objection}, and nothing has been recalled in this "
        'conversation yet. First run `vault-tool search "<the table and what you assume>"` (or the '
        "MCP search tool), or `vault-tool graph callers <symbol>`. Then try the write again.\n"
        f"{known or 'Memory has nothing close to this text.'}"
    )


def _after_tool(root: Path, event: Event) -> Answer:
    error = tools.error_of(event)
    if tools.is_recall(event) and event.name == "PostToolUse" and not error:
        Conversation(LocalState.of_vault(root), event.session).note_search()
    elif error and event.takes_context:
        from vault_tool.hook.prompts import on_failure

        command = "" if tools.is_ours(event) else tools.command_of(event)[:200]
        return on_failure(_recall(root, event), command, error)
    elif event.dialect != "claude":  # these clients take no context before a call
        return _on_call(root, event, may_hold=False)
    return _SILENT


def _compacted(root: Path, event: Event) -> Answer:
    # Gemini sends its event before every request, whether or not it goes on to compress. Going by
    # that would hold a command again at each try.
    if event.dialect != "gemini" or event.text("trigger") == "manual":
        Conversation(LocalState.of_vault(root), event.session).lose_context()
    return _SILENT


def _lapses(root: Path, event: Event) -> list[str]:
    fates = {} if event.dialect == "cursor" else take_untold_lapses(LocalState.of_vault(root))
    lines = [f"{name}, which you approved, was {fate}." for name, fate in [*fates.items()][:5]]
    return [*lines, "For these and any others: vault-tool review"] if lines else []


def _job_is_due(root: Path, event: Event) -> bool:
    if event.name in ("SessionStart", "SessionEnd"):
        return True
    if event.name not in ("Stop", "UserPromptSubmit"):
        return False
    since = age(LocalState.of_vault(root).path(StateFile.JOB_STARTED))
    if abs(since) > _SYNC_EVERY:
        return True
    return event.name == "Stop" and bool(sources_changed_since(event.cwd, time.time() - since - 1))


_HANDLERS = {
    "UserPromptSubmit": _prompt,
    "SessionStart": _start,
    "SubagentStart": _start,
    "Stop": _stop,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
    "PostCompact": _compacted,
}
