"""What the hook does for each event. Imports are late, so an event pays only for what it uses."""

import re
import time
from contextlib import suppress
from pathlib import Path

from vault_tool.agents import tools
from vault_tool.agents.conversation import SEARCHED, TURN, Conversation
from vault_tool.agents.events import Answer, Event, deny, say
from vault_tool.agents.native import changed_since
from vault_tool.errors import VaultError
from vault_tool.machine.background import FOLLOW_CLAUDE, LAST_RUN, failing, mark, request_job
from vault_tool.machine.config import load_config, state_dir
from vault_tool.machine.files import age
from vault_tool.machine.news import untold_lapses, written_since
from vault_tool.machine.projects import scope_of
from vault_tool.memory.display import harmless

# The most memories, and the most characters.
PROMPT, TOOL_CALL, FAILURE, DENIAL = (3, 2400), (1, 800), (2, 1400), (3, 1800)
_SYNC_EVERY = 300.0
_SILENT = Answer("silent")


def respond(root: Path, event: Event) -> Answer:
    if not (root / ".git").is_dir():
        warning = f"vault-tool: there is no vault at {root}. Run: vault-tool setup"
        return Answer("failed", say(event, to_user=warning if event.name == "SessionStart" else ""))
    if (
        not event.is_canary
        and event.is_from_claude_code
        and not (state_dir(root) / FOLLOW_CLAUDE).exists()
    ):
        mark(root, FOLLOW_CLAUDE)
    handler = _HANDLERS.get(event.name)
    answer = Answer("ignored")
    try:
        answer = handler(root, event) if handler else answer
    finally:  # these go on even when recall is down
        if not event.is_canary:
            with suppress(OSError):
                _keep_evidence(root, event, answer)
            if _job_is_due(root, event):
                request_job(root)
    return answer


def approval_code(event: Event) -> str | None:
    match = re.fullmatch(r"(?i)\s*approve\s+([a-z0-9]{6})\s*", event.text("prompt"))
    return match[1] if match and event.name == "UserPromptSubmit" else None


def _keep_evidence(root: Path, event: Event, answer: Answer) -> None:
    if not (config := load_config()).capture or not event.session:
        return
    from vault_tool.upkeep import evidence

    facts, scope = answer.facts or {}, scope_of(event.cwd)
    said = {
        evidence.USER: _typed(event)
        if event.name == "UserPromptSubmit" and not approval_code(event)
        else "",
        evidence.RECALL: " ".join([*facts.get("ids", ()), *facts.get("briefed", ())]),
        evidence.AGENT: event.text("last_assistant_message", "prompt_response", "text")
        * (event.name == "Stop"),
        evidence.END: " " * (event.name == "SessionEnd"),
    }
    name = Conversation(root, event.session).folder.name
    for role, text in said.items():
        if text and not config.excludes(scope):
            evidence.append(root, name, role, scope, event.cwd, text)


def _typed(event: Event) -> str:
    """A background task's report arrives as a prompt too."""
    return "" if event.text("prompt").startswith("<task-notification>") else event.text("prompt")


def _recall(root: Path, event: Event, text: str, limits: tuple[int, int]) -> Answer:
    if not text.strip() or not event.takes_context:
        return _SILENT
    from vault_tool.agents.inject import inject

    return inject(root, event, text, *limits)


def _prompt(root: Path, event: Event) -> Answer:
    conversation = Conversation(root, event.session)
    if not event.is_canary:
        conversation.mark(TURN)
    if code := approval_code(event):
        from vault_tool.agents.chat import accept

        if result := accept(root, conversation, code):
            told = f"The user's reply approved these memories: {', '.join(result[0]) or 'none'}."
            return Answer("silent", say(event, to_model=told, to_user=result[1]))
    return _recall(root, event, _typed(event), PROMPT)


def _start(root: Path, event: Event) -> Answer:
    from vault_tool.agents.briefing import briefing

    notices = []
    if event.name == "SessionStart":
        if event.text("source") in ("compact", "clear"):
            _compacted(root, event)
        notices = [*filter(None, [failing(root)]), *_lapses(root, event)]
    try:
        text, ids = briefing(root, event)
    except VaultError as error:
        notices.append(f"{error.message}. Fix: {error.fix}")
        text, ids = "", []
    output = say(event, to_model=text, to_user=_to_owner(notices))
    return Answer("injected" if text else "silent", output, {"briefed": ids})


def _stop(root: Path, event: Event) -> Answer:
    conversation = Conversation(root, event.session)
    started = conversation.turn_started()
    native = changed_since(event.cwd, started) if (state_dir(root) / FOLLOW_CLAUDE).exists() else []
    offered = ""
    if event.session and event.dialect == "claude" and (native or written_since(root, started)):
        from vault_tool.agents.chat import offer

        offered = offer(root, conversation, native)
    message = "\n".join(filter(None, [_to_owner(_lapses(root, event)), offered]))
    return Answer("silent", say(event, to_user=message))


def _before_tool(root: Path, event: Event) -> Answer:
    writes = tools.writes_of(event)
    if writes and not Conversation(root, event.session).has(SEARCHED):
        from vault_tool.agents.gate import gate_for

        try:
            gate = gate_for(event.cwd)
        except VaultError as error:
            return Answer(
                "failed", say(event, to_user=_to_owner([f"{error.message}; {error.fix}"]))
            )
        for write in writes if gate else ():
            if gate and (objection := gate.objection(write, event.cwd)):
                return Answer("denied", deny(event, _denial(root, event, write, objection)))
    return _recall(root, event, tools.subject_of(event), TOOL_CALL)


def _denial(root: Path, event: Event, write: tools.Write, objection: str) -> str:
    known = "Memory could not be read."
    with suppress(Exception):  # the gate holds even when recall is down
        from vault_tool.agents.inject import nearest

        known = nearest(root, event, f"{Path(write.path).stem}\n{write.new}", *DENIAL)
    return (
        f"vault-tool's recall gate: this write {objection}, and nothing has been recalled in this "
        'conversation yet. First run `vault-tool search "<the table and what you assume>"` (or the '
        "MCP search tool), or `vault-tool graph callers <symbol>`. Then try the write again.\n"
        f"{known or 'Memory has nothing close to this text.'}"
    )


def _after_tool(root: Path, event: Event) -> Answer:
    error = tools.error_of(event)
    if tools.is_recall(event) and event.name == "PostToolUse" and not error:
        Conversation(root, event.session).mark(SEARCHED)
    elif error:
        return _recall(root, event, f"{tools.subject_of(event)[:200]}\n{error}", FAILURE)
    elif event.dialect != "claude":  # these clients take no context before a call
        return _recall(root, event, tools.subject_of(event), TOOL_CALL)
    return _SILENT


def _compacted(root: Path, event: Event) -> Answer:
    Conversation(root, event.session).lose_context()
    return _SILENT


def _lapses(root: Path, event: Event) -> list[str]:
    fates = {} if event.dialect == "cursor" else untold_lapses(root)
    lines = [f"{name}, which you approved, was {fate}." for name, fate in [*fates.items()][:5]]
    return [*lines, "For these and any others: vault-tool review"] if lines else []


def _to_owner(notices: list[str]) -> str:
    return harmless("\n".join(f"vault-tool: {notice}" for notice in notices))


def _job_is_due(root: Path, event: Event) -> bool:
    if event.name in ("SessionStart", "SessionEnd"):
        return True
    if event.name not in ("Stop", "UserPromptSubmit"):
        return False
    since = age(state_dir(root) / LAST_RUN)
    if abs(since) > _SYNC_EVERY:
        return True
    return event.name == "Stop" and bool(changed_since(event.cwd, time.time() - since - 1))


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
