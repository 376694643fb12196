"""Groups, sorts and pages the lists of notes and of projects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Generic, NamedTuple, TypeVar

from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL, is_local
from vault_tool.memory.times import parse_time
from vault_tool.vault.for_wiki.notes import Listed, Notes
from vault_tool.wiki.wording import TYPE_HEADINGS, project_name

T = TypeVar("T")
PAGE_SIZE = 40
RETIRED = "retired"
"""Stands in place of a type, for the notes of any type that are no longer live."""
NOTE_ORDERS = {"newest": "Newest", "oldest": "Oldest", "title": "Title", "recalls": "Most recalled"}
PROJECT_ORDERS = {"newest": "Last written", "name": "Name", "size": "Most notes"}

_GROUPS = [*TYPE_HEADINGS, RETIRED]
_PROJECT_KINDS = ("Everywhere", "Repositories", "Local folders")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


class Project(NamedTuple):
    scope: str
    vaults: list[str]
    live: int
    newest: datetime

    @property
    def kind(self) -> str:
        everywhere, repositories, folders = _PROJECT_KINDS
        if self.scope == GLOBAL:
            return everywhere
        return folders if is_local(self.scope) else repositories


def page_of(items: Sequence[T], number: int, size: int = PAGE_SIZE) -> Page[T]:
    """Return one page. A number out of range gives the nearest, since lists shrink."""
    last = max(1, ceil(len(items) / size))
    number = min(max(number, 1), last)
    return Page(items[(number - 1) * size : number * size], number, last, len(items))


def group_of(note: Listed) -> str:
    return note.outline.type if note.is_live else RETIRED


def count_groups(listed: Iterable[Listed]) -> dict[str, int]:
    counts = Counter(map(group_of, listed))
    return {group: counts[group] for group in _GROUPS if counts[group]}


def sorted_notes(
    listed: Iterable[Listed], order: str = "newest", recalls: Mapping[str, int] | None = None
) -> list[Listed]:
    """Sort by group, and within each group in one of the NOTE_ORDERS."""
    notes = newest_first(listed)
    if order == "oldest":
        notes.reverse()
    elif order == "title":
        notes.sort(key=_title_as_shown)
    elif order == "recalls" and recalls:
        notes.sort(key=lambda note: -recalls.get(note.outline.id, 0))
    return sorted(notes, key=lambda note: _GROUPS.index(group_of(note)))


def newest_first(listed: Iterable[Listed]) -> list[Listed]:
    return sorted(listed, key=lambda note: (note.outline.valid_from, note.outline.id), reverse=True)


def read_in_groups(notes: Notes, listed: Iterable[Listed]) -> dict[str, list[Memory]]:
    groups = defaultdict(list)
    for note in listed:
        groups[group_of(note)].append(notes.read(note.vault, note.outline.id))
    return dict(groups)


def by_project(notes: Notes) -> dict[str, list[Listed]]:
    members = defaultdict(list)
    for note in notes.listed:
        members[note.project].append(note)
    return dict(members)


def projects_of(notes: Notes, order: str = "newest") -> list[Project]:
    """Return the projects in one of the PROJECT_ORDERS."""
    projects = []
    for scope, members in by_project(notes).items():
        vaults = sorted({note.vault for note in members})
        newest = parse_time(max(note.outline.valid_from for note in members))
        projects.append(Project(scope, vaults, sum(note.is_live for note in members), newest))
    projects.sort(key=lambda project: (project_name(project.scope).casefold(), project.scope))
    if order == "size":
        projects.sort(key=lambda project: project.live, reverse=True)
    elif order != "name":
        projects.sort(key=lambda project: project.newest, reverse=True)
    return projects


def in_kinds(projects: Iterable[Project]) -> list[Project]:
    return sorted(projects, key=lambda project: _PROJECT_KINDS.index(project.kind))


def _title_as_shown(note: Listed) -> str:
    title = note.outline.title_key
    if " " in title:
        return title
    return title.replace("_", " ").replace("-", " ").removeprefix(f"{note.outline.type} ")
