"""A fact through time: its supersessions, and the commits of each."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from vault_tool.memory.audience import Audience
from vault_tool.memory.find import find_id
from vault_tool.memory.record import Memory
from vault_tool.memory.times import format_time
from vault_tool.store.snapshot import Snapshot

_FORMAT = "%x01%H%x02%at%x02%an%x02%(trailers:key=Machine,valueonly,separator=%x20)%x02%s%x02"


@dataclass(frozen=True)
class Commit:
    commit: str
    time: datetime
    author: str
    machine: str | None
    """None for a hand commit."""
    subject: str


@dataclass(frozen=True)
class Version:
    id: str
    memory: Memory | None
    """None if it was forgotten."""
    commits: tuple[Commit, ...]
    """Newest first."""

    def to_json(self) -> dict[str, Any]:
        commits = [vars(commit) | {"time": format_time(commit.time)} for commit in self.commits]
        fields = self.memory.to_json() if self.memory else {"id": self.id, "live": False}
        return fields | {"forgotten": not self.memory, "commits": commits}


def history(snapshot: Snapshot, prefix: str) -> list[Version]:
    contents = snapshot.contents
    start = prefix if prefix in contents else find_id(contents, prefix, Audience.OWNER)
    chain = {*contents.with_predecessors(start), *contents.with_successors(start)}
    depth = {i: len(list(contents.with_predecessors(i))) for i in chain if i in contents}
    memories = {i: snapshot.memory(i) for i in depth if i in contents.memories}
    log = commits_by_path(
        snapshot, *{memory.path.rpartition("/")[0] for memory in memories.values()}
    )
    return [
        Version(i, memories.get(i), tuple(log.get(contents.paths.get(i, ""), ())))
        for i in sorted(depth, key=lambda i: (depth[i], i))
    ]


def commits_by_path(snapshot: Snapshot, *folders: str) -> dict[str, list[Commit]]:
    options = ("--full-history", "--no-renames", "--no-show-signature", "--name-only")
    log = snapshot.git.ask("log", *options, f"--format={_FORMAT}", "--", *folders) or ""
    commits: dict[str, list[Commit]] = {}
    for entry in log.split("\x01")[1:]:
        if len(fields := entry.split("\x02")) == 6:
            name, stamp, author, machine, subject, paths = fields
            time = datetime.fromtimestamp(int(stamp), UTC)
            for path in paths.split():
                commits.setdefault(path, []).append(
                    Commit(name, time, author, machine or None, subject)
                )
    return commits
