"""A fact through time: its supersessions, and the commits of each."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from vault_tool.memory.audience import Audience
from vault_tool.memory.layout import id_in_path, kind_of
from vault_tool.memory.markdown import parse
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time, from_timestamp
from vault_tool.store.snapshot import Snapshot

# Each commit starts with \x01, and each of its fields ends with \x02. Its paths follow them.
_FORMAT = "%x01%H%x02%at%x02%an%x02%(trailers:key=Machine,valueonly,separator=%x20)%x02%s%x02"


@dataclass(frozen=True)
class Commit:
    commit: str
    """The commit's id."""
    time: datetime
    author: str
    machine: str | None
    """None if it was committed with plain git."""
    subject: str

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"time": format_time(self.time)}


@dataclass(frozen=True)
class Version:
    id: str
    memory: Memory | None
    """None if it was forgotten."""
    commits: tuple[Commit, ...]
    """Newest first."""

    def to_json(self) -> dict[str, Any]:
        fields = {"id": self.id, "live": False}
        if self.memory:
            fields = self.memory.to_json()
        commits = [commit.to_json() for commit in self.commits]
        return fields | {"forgotten": self.memory is None, "commits": commits}


def history(snapshot: Snapshot, memory_id: str, audience: Audience) -> list[Version]:
    """Return the versions of a fact that the audience may see, oldest first.

    Only the owner gets their commits, because a commit's subject can name a hidden memory.
    """
    contents = snapshot.contents
    chain = contents.chain_of(memory_id)
    memories = {}
    for memory in snapshot.memories(contents.memories_among(chain)):
        if audience.may_see(memory):
            memories[memory.id] = memory
    shown = set(memories)
    log: dict[str, list[Commit]] = {}
    if audience is Audience.OWNER:
        shown |= chain & contents.tombstones.keys()  # a tombstone records no privacy level
        folders = {memory.path.rpartition("/")[0] for memory in memories.values()}
        if folders:
            log = commits_by_path(snapshot, *folders)

    def place_in_chain(version: str) -> tuple[int, str]:
        return len(list(contents.with_predecessors(version))), version

    versions = []
    for version in sorted(shown, key=place_in_chain):
        if version in memories:
            memory = memories[version]
            versions.append(Version(version, memory, tuple(log.get(memory.path, []))))
        else:
            versions.append(Version(version, None, ()))
    return versions


def forgotten_memories(snapshot: Snapshot, ids: Collection[str]) -> list[Memory]:
    """Return each of these forgotten memories as git's history last had it, if it still has."""
    if not ids:
        return []
    options = ("--full-history", "-m", "--no-renames", "--no-show-signature", "--no-abbrev")
    log = snapshot.git.try_run("log", *options, "--raw", "--diff-filter=D", "--format=") or ""
    found: dict[str, Memory] = {}
    for line in log.split("\n"):  # ":<old mode> <new mode> <old id> <new id> D<tab><path>"
        entry, _, path = line.partition("\t")
        memory_id = id_in_path(path)
        if memory_id in ids and memory_id not in found and kind_of(path) == "memory":
            with suppress(ValueError):
                found[memory_id] = parse(snapshot.git.blob(entry.split()[2]))
    return list(found.values())


def texts_in_history(snapshot: Snapshot, path: str) -> Iterator[tuple[Commit, Memory]]:
    """Yield a memory as each commit of its file left it, newest first."""
    for commit in commits_by_path(snapshot, path).get(path, []):
        with suppress(ValueError):  # the commit deleted the file, or left it invalid
            yield commit, parse(snapshot.git.blob(f"{commit.commit}:{path}"))


def commits_by_path(snapshot: Snapshot, *folders: str) -> dict[str, list[Commit]]:
    """Return the commits that touched each file in these folders, newest first."""
    options = ("--full-history", "--no-renames", "--no-show-signature", "--name-only")
    log = snapshot.git.try_run("log", *options, f"--format={_FORMAT}", "--", *folders) or ""
    commits: dict[str, list[Commit]] = {}
    for entry in log.split("\x01")[1:]:
        fields = entry.split("\x02")
        if len(fields) != 6:  # skip a commit whose message contains a separator
            continue
        commit_id, stamp, author, machine, subject, paths = fields
        commit = Commit(commit_id, from_timestamp(int(stamp)), author, machine or None, subject)
        for path in paths.split():
            commits.setdefault(path, []).append(commit)
    return commits
