"""Tells what the user typed from what a client sends in the user's name."""

import re

_TAGS = (
    "task-notification|system-reminder|teammate-message|cross-session-message|agent-message"
    "|local-command-(?:stdout|stderr|caveat)|command-message|bash-std(?:out|err)"
    "|ide_(?:opened_file|selection|diagnostics)|environment_context|subagent_notification"
    "|turn_aborted|hook_context|vault-memories|owner-rules"
)
# Gemini escapes the angle brackets of the context that it hands back.
_OPENS = re.compile(rf"(?:<|&lt;)({_TAGS})(?:\s[^<>\n]{{0,500}}?)?(?:>|&gt;)")
_PREAMBLES = (
    r"(?m)^[ \t]*(?:\[SYSTEM NOTIFICATION - NOT USER INPUT\]|Another Claude session sent a message)"
)
_CONTINUATION = "This session is being continued from a previous conversation"
_LAST_LINES_OF_A_CONTINUATION = (
    r"(?im)^.*continue the conversation from where (?:it|we) left (?:it )?off.*$"
    r"(?:\n+.*(?:last task|Resume directly|do not (?:acknowledge|recap)).*$)*"
)


def typed(prompt: str) -> str:
    """Without notifications, reminders, teammates' messages, summaries and our own frames."""
    if prompt.lstrip().startswith(_CONTINUATION):
        endings = list(re.finditer(_LAST_LINES_OF_A_CONTINUATION, prompt))
        prompt = prompt[endings[-1].end() :] if endings else ""
    kept = []
    position = searched_to = 0
    while opening := _OPENS.search(prompt, searched_to):
        closing = re.compile(rf"(?:<|&lt;)/{opening[1]}(?:>|&gt;)").search(prompt, opening.end())
        if closing:
            kept.append(_before_a_preamble(prompt[position : opening.start()]))
            position = searched_to = closing.end()
        elif prompt[: opening.start()].rpartition("\n")[2].strip():
            searched_to = opening.end()  # in a sentence, it is only being talked about
        else:
            prompt = prompt[: opening.start()]
    kept.append(_before_a_preamble(prompt[position:]))
    return "\n".join(part.strip() for part in kept if part.strip())


def _before_a_preamble(text: str) -> str:
    """A preamble runs up to the notification that it introduces."""
    return re.split(_PREAMBLES, text, maxsplit=1)[0]
