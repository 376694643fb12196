"""Turns a note into claims: that this path or identifier was there at that time.

A claim dates from the note's `valid_from`, with two exceptions. A name that a later edit or import
added dates from that commit of the vault. And a line that a successor took over unchanged keeps its
date, so that a new title does not hide a stale path.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory
from vault_tool.store.snapshot import Snapshot
from vault_tool.upkeep.staleness.mentions import Mention, mentions_in

_MOST_PATHS_TO_NAME = 100  # with more, git is quicker if it is asked about all memories


class Claim(NamedTuple):
    name: str
    kind: str
    time: int
    within: str | None
    """A longer name that it may be only a part of, as `plan.md` is of `docs/the plan.md`."""


def text_of(memory: Memory) -> str:
    return f"{memory.title}\n\n{memory.description or ''}\n\n{memory.body}"


class ClaimReader:
    """Reads the claims of some memories of a vault."""

    def __init__(self, snapshot: Snapshot, ids: Sequence[str], folders: Sequence[str]) -> None:
        """``folders`` is as for `mentions_in`."""
        self._snapshot = snapshot
        self._contents = snapshot.contents
        self._ids = ids
        self._folders = folders

    def claims_of(self, memory: Memory) -> list[Claim]:
        text = text_of(memory)
        mentions = mentions_in(text, self._folders)
        if not mentions:
            return []
        versions = self._contents.memories_among(self._contents.with_predecessors(memory.id))
        earlier = self._snapshot.memories(versions[1:])
        dates = {each.id: self._dates_of_added_names(each) for each in (memory, *earlier)}

        claims: dict[str, Claim] = {}
        longer = None
        for mention in mentions:
            if not longer or mention.end > longer.end:
                longer = mention
            within = None if longer is mention else longer.name
            if mention.name in claims and not claims[mention.name].within:
                continue
            source = _first_to_have(_line_of(text, mention), [memory, *earlier])
            time = dates[source.id].get(mention.name, 0)
            time = max(time, int(source.valid_from.timestamp()))
            claims[mention.name] = Claim(mention.name, mention.kind, time, within)
        return list(claims.values())

    def _dates_of_added_names(self, memory: Memory) -> dict[str, int]:
        """Return when each name was added that the memory's file did not have from the start."""
        path = self._contents.paths[memory.id]
        commits = self._commits.get(path, [])
        if all(object_id == self._snapshot.oid(path) for _, object_id in commits):
            return {}
        versions = []
        for time, object_id in reversed(commits):
            with suppress(ValueError):  # that version was not a valid memory
                version = parse(self._snapshot.git.blob(object_id))
                if version.valid_from == memory.valid_from:  # a new date is for the whole text
                    versions.append((time, version))
        versions.append((int(self._snapshot.clock().timestamp()), memory))  # for a hand edit

        (_, first), *later = versions
        from_the_start = set(self._names_in(first))
        dates: dict[str, int] = {}
        for time, version in later:
            for name in set(self._names_in(version)) - from_the_start:
                dates.setdefault(name, time)
        return dates

    def _names_in(self, memory: Memory) -> list[str]:
        return [mention.name for mention in mentions_in(text_of(memory), self._folders)]

    @cached_property
    def _commits(self) -> dict[str, list[tuple[int, str]]]:
        """The time and the object id of each committed version of each file, newest first."""
        paths = []
        for memory_id in self._ids:
            versions = self._contents.memories_among(self._contents.with_predecessors(memory_id))
            paths += [self._contents.paths[version] for version in versions]
        if len(paths) > _MOST_PATHS_TO_NAME:
            paths = ["memories"]
        options = ("--topo-order", "--root", "--no-renames", "--no-follow", "--no-show-signature")
        form = ("--raw", "--no-abbrev", "--diff-filter=AM", "--format=%at")
        log = self._snapshot.git.try_run("log", *options, *form, "--", *paths) or ""
        commits = defaultdict(list)
        time = 0
        for line in log.split("\n"):
            if line.isdigit():
                time = int(line)
            elif line.startswith(":"):  # ":<old mode> <new mode> <old id> <new id> M<tab><path>"
                details, _, path = line.partition("\t")
                commits[path].append((time, details.split()[3]))
        return commits


def _line_of(text: str, mention: Mention) -> str:
    start = text.rfind("\n", 0, mention.start) + 1
    end = text.find("\n", mention.end)
    return text[start:end] if end >= 0 else text[start:]


def _first_to_have(line: str, versions: Sequence[Memory]) -> Memory:
    """Return the earliest version that has this very line, as after an `undo` or a retitle."""
    having = [version for version in versions if line in text_of(version).split("\n")]
    return having[-1] if having else versions[0]
