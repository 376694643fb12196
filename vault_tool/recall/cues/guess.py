"""The cues that a note gives itself, for when nobody has written any."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from vault_tool.memory.cues import EVERYWHERE, PROJECT, StatedCues
from vault_tool.memory.lanes import CURATED, LANE_OF, RULE_TYPES
from vault_tool.memory.record import Memory
from vault_tool.recall.cues.actions import commands_meant_by
from vault_tool.recall.cues.commands import cue_command
from vault_tool.recall.cues.validation import MOST, objection

_WITH_SUBCOMMANDS = re.compile(
    r"(?:git|gh|npm|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go|dotnet|docker|kubectl|helm|terraform"
    r"|make|systemctl|brew|aws|gcloud|az) [a-z][\w:-]*"
)
_WITH_TWO_SUBCOMMANDS = ("gh", "aws", "gcloud", "az", "docker compose", "npm run", "uv run")
_DIRECTIVE = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't|nie|niemals|immer|никогда|всегда|нельзя)\b"
    r"|必须|禁止|不要|必ず|반드시|금지"
)
_INSISTS = re.compile(r"\b(?:CRITICAL|IMPORTANT|MANDATORY|ALWAYS|NEVER)\b")
_CODE = re.compile(r"`([^`\n]{3,200})`")
_FILE = re.compile(r"(?:[\w.@*-]+/)+[\w.*-]*|[\w*-]+(?:\.[\w-]+)*\.(?:md|json|ya?ml|toml|lock|sql)")
_OPENING = 300
_MOST_FILES = 4


def guessed(memory: Memory) -> StatedCues:
    """All four keys. A rule governs the commands and the files that it opens with."""
    may_travel = memory.type in (*RULE_TYPES, "reference")
    commands: list[str] = []
    if is_rule(memory) and not declared_paths(memory):
        head = f"{memory.title}\n{memory.description or ''}"
        opening = f"{head}\n{_first_statement(memory)}"
        # Past its summary a note explains and wanders, and its words stop naming its subject.
        summary = head if memory.description else opening
        commands = [*_quoted_commands(opening), *commands_meant_by(_CODE.sub(" ", summary))]
    return {
        "applies": EVERYWHERE if may_travel else PROJECT,
        "prompts": [],
        "commands": _fit("commands", commands),
        "paths": declared_paths(memory) or _fit("paths", _quoted_files(memory)),
    }


def is_rule(memory: Memory) -> bool:
    """Whether it says how to work, by its type or by how it opens."""
    if LANE_OF[memory.type] != CURATED:
        return False
    opening = f"{memory.title}\n{memory.description or ''}\n{memory.body[:_OPENING]}"
    if memory.type in RULE_TYPES or declared_paths(memory):
        return True
    return bool(_DIRECTIVE.search(opening) or insists(memory))


def insists(memory: Memory) -> bool:
    """Whether it asks to be heeded at all times: by Cursor's `alwaysApply`, or in its title."""
    return always_applies(memory) or bool(_INSISTS.search(memory.title))


def always_applies(memory: Memory) -> bool:
    return str(_foreign(memory, "alwaysApply")).lower() == "true"


def declared_paths(memory: Memory) -> list[str]:
    """Cursor's `globs`, and the `paths` of a Claude Code rule. An import keeps them in `extra`."""
    globs: list[str] = []
    for value in (_foreign(memory, "globs"), _foreign(memory, "paths")):
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str):
                # Commas part the globs, except within braces.
                parts = re.findall(r"(?:\{[^{}]*\}|[^,])+", item.strip().strip("[]"))
                globs += (part.strip(" \"'") for part in parts)
    return _fit("paths", globs)


def _foreign(memory: Memory, key: str) -> Any:
    nested = memory.extra.get("metadata")
    if key not in memory.extra and isinstance(nested, Mapping):
        return nested.get(key)
    return memory.extra.get(key)


def _first_statement(memory: Memory) -> str:
    lines = (line for line in memory.body[:2000].split("\n") if line.strip())
    return next((line for line in lines if not line.startswith("#")), "")[:_OPENING]


def _quoted_files(memory: Memory) -> list[str]:
    text = f"{memory.title}\n{memory.description or ''}\n{memory.body}"
    files = list(dict.fromkeys(span for span in _CODE.findall(text) if _FILE.fullmatch(span)))
    return files if len(files) <= _MOST_FILES else []


def _quoted_commands(text: str) -> Iterator[str]:
    for span in _CODE.findall(text):
        command = cue_command(span)
        if command and _WITH_SUBCOMMANDS.match(" ".join(command.words)):
            is_deep = f"{command} ".startswith(tuple(f"{name} " for name in _WITH_TWO_SUBCOMMANDS))
            yield " ".join(command.words[: 3 if is_deep else 2])
        elif command and re.match(r"\./[\w./-]+", span):
            yield span.split()[0]


def _fit(key: str, cues: list[str]) -> list[str]:
    return [cue for cue in dict.fromkeys(cues) if cue and not objection(key, cue)][: MOST[key]]
