"""Guesses a note's cues from its own text, for when nobody has written any."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from vault_tool.memory.cues import EVERYWHERE, PROJECT, StatedCues
from vault_tool.memory.lanes import CURATED, LANE_OF, RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.cues.actions import commands_meant_by
from vault_tool.recall.cues.commands import cue_command
from vault_tool.recall.cues.validation import MOST, objection

_WITH_SUBCOMMANDS = re.compile(
    r"(?:git|gh|npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go|dotnet|docker|kubectl|helm|terraform"
    r"|make|systemctl|brew|aws|gcloud|az) [a-z][\w:-]*"
)
_WITH_TWO_SUBCOMMANDS = ("gh", "aws", "gcloud", "az", "docker compose", "npm run", "uv run")
# "Never", "must" and the like, in English, German, Russian, Chinese, Japanese and Korean.
_DIRECTIVE = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't|nie|niemals|immer|никогда|всегда|нельзя)\b"
    r"|必须|禁止|不要|必ず|반드시|금지"
)
_EMPHATIC_WORD = re.compile(r"\b(?:CRITICAL|IMPORTANT|MANDATORY|ALWAYS|NEVER)\b")
_CODE_SPAN = re.compile(r"`([^`\n]{3,200})`")
# A path with a slash, such as `db/*.py`, or a name with a known extension, such as `ci.yml`.
_FILE = re.compile(r"(?:[\w.@*-]+/)+[\w.*-]*|[\w*-]+(?:\.[\w-]+)*\.(?:md|json|ya?ml|toml|lock|sql)")
_OPENING_CHARACTERS = 300
_CHARACTERS_SEARCHED_FOR_A_FIRST_LINE = 2000
_MOST_QUOTED_FILES = 4


def guessed(memory: Memory) -> StatedCues:
    """Return a guess for each of the four keys of a memory's cues.

    Unless it declares globs, a rule is guessed to govern the commands that its title, description
    or first line mentions.
    """
    may_apply_everywhere = memory.type in RULE_TYPES or memory.type == "reference"
    commands: list[str] = []
    if is_rule(memory) and not declared_paths(memory):
        head = f"{memory.title}\n{memory.description or ''}"
        opening = f"{head}\n{_first_line_of_prose(memory)}"
        # Everyday words count only in the summary, since later text strays from the subject.
        summary = head if memory.description else opening
        commands += _quoted_commands(opening)
        commands += commands_meant_by(_CODE_SPAN.sub(" ", summary))
    return {
        "applies": EVERYWHERE if may_apply_everywhere else PROJECT,
        "prompts": [],
        "commands": _keep_valid("commands", commands),
        "paths": declared_paths(memory) or _keep_valid("paths", _quoted_files(memory)),
    }


def is_rule(memory: Memory) -> bool:
    """Whether a memory says how to work, judging by its type, its globs or its opening words."""
    if LANE_OF[memory.type] != CURATED:
        return False
    opening = f"{memory.title}\n{memory.description or ''}\n{memory.body[:_OPENING_CHARACTERS]}"
    if memory.type in RULE_TYPES or declared_paths(memory):
        return True
    return bool(_DIRECTIVE.search(opening) or insists(memory))


def insists(memory: Memory) -> bool:
    """Whether a memory asks to be followed at all times.

    It does so with Cursor's `alwaysApply`, or with a word such as ALWAYS or CRITICAL in its title.
    """
    return always_applies(memory) or bool(_EMPHATIC_WORD.search(memory.title))


def always_applies(memory: Memory) -> bool:
    return str(_foreign_field(memory, "alwaysApply")).lower() == "true"


def declared_paths(memory: Memory) -> list[str]:
    """Return Cursor's `globs`, and the `paths` of a Claude Code rule, as an import kept them."""
    globs = _globs_in(_foreign_field(memory, "globs")) + _globs_in(_foreign_field(memory, "paths"))
    return _keep_valid("paths", globs)


def _globs_in(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    globs = []
    for item in items:
        if isinstance(item, str):
            # Commas separate the globs, except within braces.
            for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", item.strip().strip("[]")):
                globs.append(glob.strip(" \"'"))
    return globs


def _foreign_field(memory: Memory, key: str) -> Any:
    """Look up another tool's key, at the top of `extra` or under its `metadata`."""
    nested = memory.extra.get("metadata")
    if key not in memory.extra and isinstance(nested, Mapping):
        return nested.get(key)
    return memory.extra.get(key)


def _first_line_of_prose(memory: Memory) -> str:
    for line in memory.body[:_CHARACTERS_SEARCHED_FOR_A_FIRST_LINE].split("\n"):
        if line.strip() and not line.startswith("#"):
            return line[:_OPENING_CHARACTERS]
    return ""


def _quoted_files(memory: Memory) -> list[str]:
    """Return the files that a note names in backticks, or none if there are many.

    A note that names many files is a map of the code, and governs none of them.
    """
    text = f"{memory.title}\n{memory.description or ''}\n{memory.body}"
    files = without_repeats(span for span in _CODE_SPAN.findall(text) if _FILE.fullmatch(span))
    if len(files) > _MOST_QUOTED_FILES:
        return []
    return files


def _quoted_commands(text: str) -> Iterator[str]:
    """Yield the beginning of each command in backticks: up to its subcommand, or its script."""
    for span in _CODE_SPAN.findall(text):
        command = cue_command(span)
        if not command:
            continue
        first_two = " ".join(command.words[:2])
        if not _WITH_SUBCOMMANDS.match(first_two):
            if re.match(r"\./[\w./-]+", span):
                yield span.split()[0]
        elif command.words[0] in _WITH_TWO_SUBCOMMANDS or first_two in _WITH_TWO_SUBCOMMANDS:
            yield " ".join(command.words[:3])
        else:
            yield first_two


def _keep_valid(key: str, cues: list[str]) -> list[str]:
    valid = [cue for cue in without_repeats(cues) if cue and not objection(key, cue)]
    return valid[: MOST[key]]
