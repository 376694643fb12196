"""Finds the cues that govern a tool call, for the shortcut, without loading any memory.

It finds all that `recall.governing` would, and may find more. Each part is imported when needed.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from vault_tool.clients.tools import ToolCall
from vault_tool.recall.index.listing_file import (
    command_listing,
    connect,
    cues_under,
    path_listing,
    term_of,
)


class Lists:
    """The lists of cues that are read in one folder."""

    def __init__(self, files: Sequence[str], scopes: Sequence[str]) -> None:
        self._files = files
        self._scopes = scopes

    def cues_on(self, listings: Iterable[str]) -> set[str]:
        terms = {term_of(listing, scope) for listing in listings for scope in self._scopes}
        cues: set[str] = set()
        for file in self._files:
            with closing(connect(file)) as database:
                for term in terms:
                    cues.update(cues_under(database, term))
        return cues


def command_cues(call: ToolCall, lists: Lists) -> Iterator[str]:
    """Yield each cue that governs the call's commands, with all that decides whether it holds."""
    if not call.command:
        return
    from vault_tool.recall.cues.commands import commands_in, cue_command

    commands = set(commands_in(call.posix_command))
    keys = {key for command in commands for key in command.beginnings()}
    for cue in lists.cues_on(map(command_listing, keys)):
        from vault_tool.recall.cues.effects import is_easily_undone, only_reads

        beginning = cue_command(cue)
        for command in commands:
            if beginning and command.is_governed_by(beginning):
                yield f"command {only_reads(command)} {is_easily_undone(command)} {cue}"


def path_cues(call: ToolCall, lists: Lists, folder: str, checkout: str) -> Iterator[str]:
    if not call.files:
        return
    from vault_tool.recall.cues.paths import governs, keys_of_file, names_of

    for path in call.files:
        names = names_of(path, folder, checkout)
        for glob in lists.cues_on(map(path_listing, keys_of_file(names))):
            if governs(glob, names):
                yield f"path {glob}"
