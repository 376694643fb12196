"""Passes each event to its handler.

A handler imports what it needs only when it runs, so that an event with nothing to recall never
pays the time that it takes to import the code for it.
"""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vault_tool.clients import events
from vault_tool.clients.events import Event
from vault_tool.clients.tools import ToolCall, Write
from vault_tool.errors import VaultError
from vault_tool.hook.request import IGNORED, SILENT, Answer, Request, for_the_user
from vault_tool.hook.user_text import typed_by_user
from vault_tool.machine.background import SECONDS_BETWEEN_JOBS, repeated_failure
from vault_tool.machine.error_log import log_error
from vault_tool.machine.files import age
from vault_tool.machine.state import LocalState, StateFile, drop_shortcuts

if TYPE_CHECKING:
    from vault_tool.hook.recall import Recall

_LAPSES_TOLD_AT_ONCE = 5
_COMMAND_CHARACTERS_IN_A_QUERY = 200


def respond(request: Request) -> Answer:
    """Answer one event, then keep its evidence and start the background job if that is due."""
    event = request.event
    if not (request.root / ".git").is_dir():
        return _report_no_vault(request)
    handler = handler_for(event)
    if event.is_canary:
        return handler(request)
    saves_notes = request.client.saves_notes and event.is_sender_certain
    if saves_notes and not request.state.has(StateFile.CONNECTED, request.client.name):
        _switch_import_on(request)
    if event.has_lost_context:
        request.conversation.lose_context()
        drop_shortcuts()  # they say which cues are spent
    answer = IGNORED
    try:
        answer = handler(request)
        if request.problems and not answer.output:
            answer = answer._replace(output=request.say())
    finally:  # capture and the background job go on even if recall has failed
        if request.config.capture and event.session:
            with suppress(OSError, VaultError):
                _keep_evidence(request, answer)
        if _is_job_due(request):
            for entry in request.router.in_use:
                if entry.exists:
                    request.request_job(entry.root)
    if event.name in (events.TURN_END, events.SESSION_END) and request.is_short_lived:
        return _after_pushing(request, answer)
    return answer


def _after_pushing(request: Request, answer: Answer) -> Answer:
    """Push now, since this machine may be gone before the job does. Tell the user if that fails."""
    from vault_tool.hook.slow_steps import push_now

    notices = for_the_user(push_now(request))
    if not notices:
        return answer
    earlier = (answer.output or {}).get("systemMessage", "")
    return answer._replace(output=request.say(to_user=f"{notices}\n{earlier}".strip("\n")))


def handler_for(event: Event) -> Callable[[Request], Answer]:
    return _HANDLERS.get(event.name, _ignore)


def _switch_import_on(request: Request) -> None:
    """A user of the plugin never runs `install`, so the hook has the job import the client's notes.

    Another vault that was merely named could be anyone's, and must not take them all.
    """
    only = request.router.only
    if not only or only == Path(request.config.vault).expanduser():
        request.state.touch(StateFile.CONNECTED, request.client.name)


def _report_no_vault(request: Request) -> Answer:
    if request.event.name != events.SESSION_START:
        return Answer("failed")
    notice = f"there is no vault at {request.root}. Run: vault-tool setup"
    return Answer("failed", request.say(to_user=for_the_user([notice])))


def _ignore(request: Request) -> Answer:
    return IGNORED


def _stay_silent(request: Request) -> Answer:
    return SILENT


def _on_prompt(request: Request) -> Answer:
    if not request.event.is_canary:
        request.conversation.start_turn()
    code = _approval_code(request.event)
    if code:
        from vault_tool.hook.slow_steps import approve_by_code

        answer = approve_by_code(request, code)
        if answer:
            return answer
    prompt = typed_by_user(request.event.prompt)
    if not prompt or not request.takes_context:
        return SILENT
    recall = _load_recall(request)
    from vault_tool.hook.prompts import recall_for_prompt

    return recall_for_prompt(recall, prompt)


def _on_start(request: Request) -> Answer:
    """Give the agent its briefing, and tell the user of repeated failures and lapsed approvals."""
    notices = []
    if request.event.name == events.SESSION_START:
        for entry in request.vaults:
            failure = repeated_failure(LocalState.of_vault(entry.root))
            if failure and entry.root == request.root:
                notices.append(str(failure))
            elif failure:
                notices.append(f"in the vault {entry.name}, {failure}")
        notices += _lapse_notices(request)
    recall = _load_recall(request)
    from vault_tool.hook.briefing import briefing
    from vault_tool.hook.messenger import Messenger

    try:
        message = briefing(recall)
    except VaultError as error:
        log_error(request.state, f"hook, {request.event.name}", error)
        notices.append(f"{error.message}. Fix: {error.fix}")
        return Answer("silent", request.say(to_user=for_the_user(notices)))
    notices += Messenger(recall).announcement(message)
    output = request.say(to_model=message.text, to_user=for_the_user(notices))
    return Answer("injected" if message.text else "silent", output, briefed=message.shown_ids)


def _on_turn_end(request: Request) -> Answer:
    """Offer the turn's new rules for approval, and tell of approvals that have lapsed."""
    from vault_tool.machine.claude_notes import sources_changed_since
    from vault_tool.machine.recent_writes import written_since

    offer = ""
    if request.event.session and request.client.can_offer_approval:
        started = request.conversation.turn_started()
        sources = []
        if request.state.has(StateFile.CONNECTED, "claude"):
            sources = sources_changed_since(request.event.cwd, started)
        home = LocalState.of_vault(request.router.read_in(request.project)[0].root)
        if home.folder.is_dir() and (sources or written_since(home, started)):
            from vault_tool.hook.slow_steps import offer_approval

            offer = offer_approval(request, sources)
    message = f"{for_the_user(_lapse_notices(request))}\n{offer}".strip("\n")
    return Answer("silent", request.say(to_user=message), is_spent=True)


def _before_tool(request: Request) -> Answer:
    call = ToolCall(request.event.tool_name, request.event.tool_input)
    if call.writes and not request.conversation.has_searched():
        denial = _apply_gate(request, call.writes)
        if denial:
            return denial
    return _recall_for_call(request, call, may_hold=True)


def _after_tool(request: Request) -> Answer:
    """Recall for a call's error, or note that the call was a search, which opens the gate.

    If the client accepts no context before a call, this is when it gets the governing memories.
    """
    event = request.event
    call = ToolCall(event.tool_name, event.tool_input)
    error = event.error
    if error and request.takes_context:
        recall = _load_recall(request)
        from vault_tool.hook.prompts import recall_for_failure

        command = "" if call.runs_our_command() else call.command[:_COMMAND_CHARACTERS_IN_A_QUERY]
        return recall_for_failure(recall, command, error)
    if not error and request.event.name == events.AFTER_TOOL and call.is_our_search():
        request.conversation.note_search()
        return SILENT
    if not request.client.takes_context(events.BEFORE_TOOL):
        return _recall_for_call(request, call, may_hold=False)
    return SILENT


def _load_recall(request: Request) -> "Recall":
    from vault_tool.hook.recall import Recall

    return Recall(request)


def _recall_for_call(request: Request, call: ToolCall, *, may_hold: bool) -> Answer:
    if not call.command and not call.files:
        return SILENT
    recall = _load_recall(request)
    from vault_tool.hook.tool_calls import recall_for_call

    return recall_for_call(recall, call, may_hold=may_hold)


def _apply_gate(request: Request, writes: list[Write]) -> Answer | None:
    """Return the answer if the recall gate stops the call, or if its settings are wrong."""
    from vault_tool.hook.gate import gate_for

    try:
        gate = gate_for(request.event.cwd)
    except VaultError as error:
        notice = f"{error.message}; {error.fix}"
        return Answer("failed", request.say(to_user=for_the_user([notice])))
    if not gate:
        return None
    for write in writes:
        objection = gate.objection(write, request.event.cwd)
        if objection:
            return Answer("denied", request.deny(_gate_denial_text(request, write, objection)))
    return None


def _gate_denial_text(request: Request, write: Write, objection: str) -> str:
    try:
        recall = _load_recall(request)
        from vault_tool.hook.prompts import nearest_memories

        known = nearest_memories(recall, f"{Path(write.path).stem}\n{write.new}")
    except Exception as error:  # the gate stops the write even if recall has failed
        log_error(request.state, f"hook, {request.event.name}", error)
        known = "Memory could not be read."
    return (
        f"vault-tool's recall gate: this write {objection}, and nothing has been recalled in this "
        'conversation yet. First run `vault-tool search "<the table and what you assume>"` (or the '
        "MCP search tool), or `vault-tool graph callers <symbol>`. Then try the write again.\n"
        f"{known or 'Memory has nothing close to this text.'}"
    )


def _approval_code(event: Event) -> str | None:
    """Return the code if the whole prompt is a reply such as "approve k3x9ab"."""
    if "approve" not in event.prompt[:100].lower():  # the pattern is slow to compile
        return None
    match = re.fullmatch(r"(?i)\s*approve\s+([a-z0-9]{6})\s*", event.prompt)
    return match[1] if match else None


def _lapse_notices(request: Request) -> list[str]:
    if not request.client.shows_messages:
        return []
    from vault_tool.machine.lapse_notices import take_untold_lapses

    untold: dict[str, str] = {}
    for entry in request.vaults:
        untold |= take_untold_lapses(LocalState.of_vault(entry.root))
    lapses = list(untold.items())[:_LAPSES_TOLD_AT_ONCE]
    notices = [f"{name}, which you approved, was {fate}." for name, fate in lapses]
    if notices:
        notices.append("For these and any others: vault-tool review")
    return notices


def _keep_evidence(request: Request, answer: Answer) -> None:
    """Append what was said and recalled at this event to the evidence in the project's home.

    Raises VaultError if the project has none.
    """
    from vault_tool.capture import evidence

    event = request.event
    scope = request.project.scope
    home = request.router.destination(request.project, scope)
    if not home.exists:
        return
    text_by_role = {}
    if event.name == events.PROMPT and not _approval_code(event):
        text_by_role[evidence.USER] = typed_by_user(event.prompt)
    text_by_role[evidence.RECALL] = " ".join([*answer.ids, *answer.briefed])
    if event.name == events.TURN_END:
        text_by_role[evidence.AGENT] = request.client.last_reply(event)
    if event.name == events.SESSION_END:
        text_by_role[evidence.END] = " "  # only a marker, but empty text would be skipped below
    for role, text in text_by_role.items():
        if text:
            passage = evidence.Passage(request.now.timestamp(), role, scope, str(event.cwd), text)
            evidence.append(
                LocalState.of_vault(home.root), request.conversation.folder.name, passage
            )


def _is_job_due(request: Request) -> bool:
    """Whether to start the background job.

    It is due when a conversation starts or ends, every few minutes in between, and after a turn in
    which Claude Code's own notes changed.
    """
    event = request.event
    if event.name in (events.SESSION_START, events.SESSION_END):
        return True
    if event.name not in (events.TURN_END, events.PROMPT):
        return False
    seconds_since_job = age(request.state.path(StateFile.JOB_STARTED))
    if abs(seconds_since_job) > SECONDS_BETWEEN_JOBS:
        return True
    if event.name == events.PROMPT:
        return False
    from vault_tool.machine.claude_notes import sources_changed_since

    just_before_the_job = time.time() - seconds_since_job - 1
    return bool(sources_changed_since(event.cwd, just_before_the_job))


_HANDLERS = {
    events.SESSION_START: _on_start,
    events.SUBAGENT_START: _on_start,
    events.PROMPT: _on_prompt,
    events.BEFORE_TOOL: _before_tool,
    events.AFTER_TOOL: _after_tool,
    events.TOOL_FAILURE: _after_tool,
    events.COMPACTION: _stay_silent,
    events.TURN_END: _on_turn_end,
}
