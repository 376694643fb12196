"""Drops the cues that would fire everywhere, or that cannot be stored."""

import re
from typing import Any, NamedTuple

from vault_tool.memory.cues import CUE_KEYS, CUE_LIST_KEYS, EVERYWHERE, PROJECT, StatedCues
from vault_tool.memory.display import cut, escape_invisible
from vault_tool.memory.secrets import find_secrets
from vault_tool.memory.tidy import one_line
from vault_tool.recall.cues.commands import SHELLS, cue_command
from vault_tool.recall.cues.effects import PLAIN_READERS
from vault_tool.recall.cues.paths import alternatives
from vault_tool.recall.text.prompt_words import is_chatter, prompt_words

MOST = {"prompts": 40, "commands": 20, "paths": 40}
"""The most cues of each kind that a memory may have."""
LONGEST = 300
"""The most characters in one cue."""
_GENERAL_TOOLS = {"git", "gh", "python", "node", "env", "sudo", "uv run", "poetry run"}
_TOO_COMMON_FOR_A_CUE = PLAIN_READERS | SHELLS | _GENERAL_TOOLS | {"find", "mkdir"}


class Dropped(NamedTuple):
    """A cue that was not stored, and the reason."""

    cue: str
    why: str

    def __str__(self) -> str:
        return f"{self.cue!r}: {self.why}"


def validated(given: StatedCues) -> tuple[StatedCues, list[Dropped]]:
    """Sort cues from any source into those that are fit to keep, and those that are not."""
    kept: StatedCues = {}
    dropped = []
    for key, value in given.items():
        if value is None:
            continue
        if key == "applies" and str(value).strip().lower() in (EVERYWHERE, PROJECT):
            kept[key] = value.strip().lower()
        elif key == "applies":
            dropped.append(Dropped(cut(str(value), 40), f"`applies` is {EVERYWHERE} or {PROJECT}"))
        elif key not in CUE_LIST_KEYS:
            dropped.append(Dropped(cut(key, 40), f"the keys are {', '.join(CUE_KEYS)}"))
        elif not isinstance(value, str | list):
            dropped.append(Dropped(key, "it is not a list"))
        else:
            cues = [value] if isinstance(value, str) else value
            fit, unfit = _split_fit_from_unfit(key, cues)
            dropped += unfit
            # If every cue was dropped, the key is left out: an empty list would wrongly claim that
            # there are no cues.
            if fit or not unfit:
                kept[key] = fit
    return kept, dropped


def objection(key: str, cue: str) -> str | None:
    """Say why a cue is unfit, or return None. ``key`` is `prompts`, `commands` or `paths`."""
    if len(cue) > LONGEST or escape_invisible(cue) != cue:
        return f"it is not one line of at most {LONGEST} characters"
    if key == "prompts" and is_chatter(prompt_words(cue)):
        return "it says nothing in particular"
    if key == "paths" and not all(map(_has_a_letter_or_digit, alternatives(cue))):
        return "it would match every file"
    if key == "commands":
        command = cue_command(cue)
        if command is None or not _is_a_program(command.words[0]):
            return "it is not the beginning of one command"
        if not command.options and str(command) in _TOO_COMMON_FOR_A_CUE:
            return "it would fire in every conversation; add a subcommand or an option"
    return None


def _has_a_letter_or_digit(glob: str) -> bool:
    return any(character.isalnum() for character in glob)


def _is_a_program(word: str) -> bool:
    """Whether a word could name a program, and is not a wildcard, a variable or punctuation."""
    return bool(re.search(r"\w", word)) and not re.search(r"[*?$]", word)


def _split_fit_from_unfit(key: str, cues: list[Any]) -> tuple[list[str], list[Dropped]]:
    kept: list[str] = []
    dropped = []
    for given in cues:
        if not isinstance(given, str):
            dropped.append(Dropped(key, "one of them is not text"))
            continue
        cue = one_line(given)
        if key == "paths":
            cue = cue.replace("\\", "/")
        if not cue or cue in kept:
            continue
        why = objection(key, cue)
        if find_secrets(cue):
            dropped.append(Dropped(key, "one of them looks like a credential"))
        elif why:
            dropped.append(Dropped(cut(cue, 80), why))
        elif len(kept) == MOST[key]:
            dropped.append(Dropped(cut(cue, 80), f"a memory has at most {MOST[key]} {key}"))
        else:
            kept.append(cue)
    return kept, dropped
