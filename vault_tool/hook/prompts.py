"""Recalls by matching words: for a prompt, a failed command's error, and the recall gate."""

import re

from vault_tool.hook.budgets import FOR_A_COMMAND, FOR_A_FAILURE, FOR_A_PROMPT, FOR_THE_GATE, Budget
from vault_tool.hook.recall import Recall
from vault_tool.hook.request import SILENT, Answer
from vault_tool.machine.projects import checkout_root
from vault_tool.memory.lanes import CURATED
from vault_tool.recall import tuning
from vault_tool.recall.choice import Choice
from vault_tool.recall.choosing import MOST_FOR_A_PROMPT, choice_of, for_error, for_prompt
from vault_tool.recall.cues.actions import commands_ordered_by
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.relevance import Candidate, candidates, says_something

_LOWEST_MARGIN_FOR_THE_GATE = -2.5
"""The margin is negative so that memories somewhat below the usual floor are shown too."""


def recall_for_prompt(recall: Recall, prompt: str) -> Answer:
    """Answer a prompt with the rules for the commands that it asks for, then its best matches."""

    def read(reader: Reader) -> list[Choice]:
        return for_prompt(reader, prompt, recall.asker, recall.is_current)

    rules = _rules_for_requested_commands(recall, prompt)
    matches = recall.read(read) if says_something(prompt) else []
    # Memories that were already given are dropped only after choosing. Otherwise each repeat of a
    # prompt would bring weaker matches in their place.
    rules = recall.not_yet_given(rules)
    matches = recall.not_yet_given(matches)
    rule_keys = {rule.memory.key for rule in rules}
    matches = [match for match in matches if match.memory.key not in rule_keys]
    slots_left = max(0, MOST_FOR_A_PROMPT - len(rules))
    matches = _limit_doubtful(recall, matches[:slots_left])
    budget = FOR_A_COMMAND if rules else FOR_A_PROMPT
    return _answer_with(recall, rules + matches, budget)


def recall_for_failure(recall: Recall, command: str, error: str) -> Answer:
    """Answer a failed command with the memories that match the command and its error."""
    # The exit code and the checkout's own path are in most errors, and say nothing.
    error = re.sub(r"(?im)^\W*exit code:? \d+", "", error).strip()
    if not error:
        return SILENT
    checkout = checkout_root(recall.request.event.cwd)
    text = f"{command}\n{error}".replace(str(checkout), " ")
    chosen = recall.read(lambda reader: for_error(reader, text, recall.asker, recall.is_current))
    return _answer_with(recall, recall.not_yet_given(chosen), FOR_A_FAILURE)


def nearest_memories(recall: Recall, text: str) -> str:
    """Return the framed text of the memories that best match ``text``, for the recall gate.

    The floor is lower than for a prompt, since an agent that the gate has stopped needs whatever
    there is.
    """

    def read(reader: Reader) -> list[Candidate]:
        return candidates(reader, CURATED, text, recall.asker, recall.is_current)

    near = [
        candidate
        for candidate in recall.read(read)
        if candidate.margin >= _LOWEST_MARGIN_FOR_THE_GATE
    ]
    choices = [choice_of(candidate, with_text=True) for candidate in near[:MOST_FOR_A_PROMPT]]
    from vault_tool.hook.messenger import Messenger

    return Messenger(recall).fit(choices, FOR_THE_GATE).text


def _answer_with(recall: Recall, choices: list[Choice], budget: Budget) -> Answer:
    if not choices:
        return SILENT
    from vault_tool.hook.messenger import Messenger  # most prompts bring nothing

    messenger = Messenger(recall)
    return messenger.inject(messenger.fit(choices, budget))


def _rules_for_requested_commands(recall: Recall, prompt: str) -> list[Choice]:
    """Choose the rules for the commands that a prompt such as "commit and push" asks for.

    The agent then has the rules already, so those commands need not be held.
    """
    ordered = commands_ordered_by(prompt)
    if not ordered:
        return []
    from vault_tool.recall.cues.commands import commands_in  # few prompts need these
    from vault_tool.recall.governing import governing_commands, most_pressing_first

    commands = commands_in("\n".join(ordered))
    found = recall.read_listings(lambda reader: governing_commands(reader, commands, recall.asker))
    choices = []
    for rule in most_pressing_first(found):
        is_own = not rule.is_visitor and not rule.memory.is_only_a_teammates_word
        if is_own and recall.is_current(rule.memory):
            choices.append(rule.choice(with_text=True))
    return choices


def _limit_doubtful(recall: Recall, choices: list[Choice]) -> list[Choice]:
    """Drop the doubtful choices once the conversation has used up its allowance of them.

    They are weak matches, and mostly wrong.
    """
    sure = [choice for choice in choices if not choice.is_doubtful]
    has_doubtful = len(sure) < len(choices)
    if has_doubtful and recall.conversation.spend("doubtful", tuning.DOUBTFUL_PROMPTS):
        return choices
    return sure
