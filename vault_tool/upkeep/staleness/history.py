"""Works out when each path came and went on the default branch, in one pass over its commits.

A file comes, moves and goes with the commits of the branch itself, which are the first parents.
The commits that a merge brings in add two things: how old its new files really are, and the renames
that later edits have made unrecognisable.
"""

from collections import defaultdict
from typing import NamedTuple

from vault_tool.upkeep.staleness.repository import FIND_RENAMES, Repository

# How the object id of an empty file starts, in SHA-1 and in SHA-256.
_EMPTY_FILE = ("e69de29bb2d1d643", "473a0f4c3be8a936")


class Commit(NamedTuple):
    id: str
    time: int
    authored: int
    """When it was first made. A rebase changes ``time``, and keeps this."""
    parents: list[str]


class Life(NamedTuple):
    """A stretch of time in which a path had a file. Times are as in `Commit`."""

    start: int
    start_authored: int
    end: int = 0
    end_authored: int = 0
    commit: str = ""
    """The commit that ended it, or "" if the file is still there."""
    to: str | None = None
    """Where the file moved."""
    life_there: int = 0
    """Which of the lives of ``to`` began with that move."""

    def includes(self, moment: int) -> bool:
        if not self.commit:
            return min(self.start, self.start_authored) <= moment
        return (
            self.start <= moment <= self.end or self.start_authored <= moment <= self.end_authored
        )


Lives = dict[str, list[Life]]
"""The lives of each path, oldest first."""
_Changes = list[tuple[str | None, str | None]]
"""The old and the new path of each file that a commit adds, deletes or renames."""


def read_lives(repository: Repository, known: Lives, known_tip: str) -> Lives:
    """Return the lives of all paths. ``known`` has them up to the commit ``known_tip``, if any."""
    if known_tip == repository.tip:
        return known
    if known_tip and repository.has_grown_from(known_tip):
        commits = _read_commits(repository, f"^{known_tip}")
        branch = _first_parents(commits, repository.tip)
        if branch[0].parents[:1] == [known_tip]:
            return _extended(known, repository, commits, branch)
    commits = _read_commits(repository)
    return _extended({}, repository, commits, _first_parents(commits, repository.tip))


def _read_commits(repository: Repository, *limits: str) -> dict[str, Commit]:
    """Return the commits by their ids, each after its parents."""
    options = ("--topo-order", "--reverse", "--no-commit-header", "--format=%H %ct %at %P")
    commits = {}
    for line in repository.run("rev-list", *options, repository.tip, *limits, "--").splitlines():
        commit_id, time, authored, *parents = line.rstrip().split(" ")
        commits[commit_id] = Commit(commit_id, int(time or 0), int(authored or time or 0), parents)
    return commits


def _first_parents(commits: dict[str, Commit], tip: str) -> list[Commit]:
    branch = [commits[tip]]
    while branch[-1].parents and branch[-1].parents[0] in commits:
        branch.append(commits[branch[-1].parents[0]])
    return branch[::-1]


def _extended(
    lives: Lives, repository: Repository, commits: dict[str, Commit], branch: list[Commit]
) -> Lives:
    on_the_branch = {commit.id for commit in branch}
    to_compare = [
        each for each in commits.values() if each.id in on_the_branch or len(each.parents) < 2
    ]
    changes = _read_changes(repository, to_compare)
    # In this order, the commits that a merge brings in are those just before it.
    merged = _MergedWork()
    for commit in _in_order_of_landing(commits, branch):
        if commit.id not in on_the_branch:
            merged.add(commit, changes[commit.id])
            continue
        _apply(lives, commit, changes[commit.id], merged)
        merged = _MergedWork()
    return lives


def _in_order_of_landing(commits: dict[str, Commit], branch: list[Commit]) -> list[Commit]:
    position = {commit_id: number for number, commit_id in enumerate(commits)}
    waiting = dict(commits)
    ordered = []
    for commit in branch:
        landed, to_visit = [], [commit.id]
        while to_visit:
            visited = waiting.pop(to_visit.pop(), None)
            if visited:
                landed.append(visited)
                to_visit += visited.parents
        ordered += sorted(landed, key=lambda each: position[each.id])
    return ordered


def _read_changes(repository: Repository, commits: list[Commit]) -> dict[str, _Changes]:
    """Compare each commit with its first parent."""
    pairs = "".join(" ".join([commit.id, *commit.parents[:1]]) + "\n" for commit in commits)
    options = ("--stdin", "-r", "-z", "--root", "--raw", "--diff-filter=ADR", *FIND_RENAMES)
    items = iter(repository.run("diff-tree", *options, stdin=pairs).split("\0"))
    changes: dict[str, _Changes] = defaultdict(list)
    commit_id = ""
    for item in items:
        if not item.startswith(":"):
            commit_id = item
            continue
        _old_mode, _new_mode, old_id, _new_id, status = item.split(" ")
        path = next(items)
        if status == "A":
            changes[commit_id].append((None, path))
        elif status == "D":
            changes[commit_id].append((path, None))
        else:
            changes[commit_id] += _rename(path, next(items), old_id)
    return changes


def _rename(old: str, new: str, object_id: str) -> _Changes:
    """Git pairs any two empty files, so only the same name shows that such a file moved."""
    if object_id.startswith(_EMPTY_FILE) and old.rpartition("/")[2] != new.rpartition("/")[2]:
        return [(old, None), (None, new)]
    return [(old, new)]


class _MergedWork:
    """What the commits that one merge brings in did to the paths."""

    def __init__(self) -> None:
        self.added: dict[str, Commit] = {}
        self.removed: dict[str, Commit] = {}
        self._renamed: dict[str, str | None] = {}

    def add(self, commit: Commit, changes: _Changes) -> None:
        for old, new in changes:
            if new:
                self.added.setdefault(new, commit)
            if old:
                self.removed[old] = commit
                self._renamed[old] = new

    def destination(self, path: str, among: set[str]) -> str | None:
        """Follow a path's renames to one of the paths ``among``, if they lead to one."""
        visited = {path}
        to = self._renamed.get(path)
        while to and to not in among and to not in visited:
            visited.add(to)
            to = self._renamed.get(to)
        return to if to in among else None


def _apply(lives: Lives, commit: Commit, changes: _Changes, merged: _MergedWork) -> None:
    """Start and end the lives that one commit of the branch does."""

    def ended(life: Life, when: Commit, to: str | None) -> Life:
        life_there = len(lives[to]) - 1 if to else 0
        return Life(*life[:2], when.time, when.authored, commit.id, to, life_there)

    new_paths = {new for _old, new in changes if new}
    for path in new_paths:
        first = merged.added.get(path, commit)
        lives.setdefault(path, []).append(Life(first.time, first.authored))
    for path in merged.added.keys() & merged.removed.keys():
        if path not in lives:  # it came and went before the merge
            life = Life(merged.added[path].time, merged.added[path].authored)
            lives[path] = [ended(life, merged.removed[path], merged.destination(path, new_paths))]
    for old, new in changes:
        if old and old in lives:
            to = new or merged.destination(old, new_paths)
            lives[old][-1] = ended(lives[old][-1], commit, to)
