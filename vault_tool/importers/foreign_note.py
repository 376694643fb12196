"""Makes a memory of another tool's note. Keys that `Memory` lacks are kept in `extra`."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from vault_tool.memory.audience import DEFAULT_PRIVACY, PRIVACY_LEVELS, is_stricter
from vault_tool.memory.foreign_frontmatter import as_list, first_heading, fold_key, read_note
from vault_tool.memory.frontmatter import with_frontmatter
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.memory.times import parse_time

T = TypeVar("T")
_Place = tuple[dict[str, Any], str]
"""A table of the frontmatter, and a key in it."""
_LONGEST_TITLE = 200


class ForeignNote:
    """A note's frontmatter, from which known keys are taken one by one."""

    def __init__(self, text: str) -> None:
        fields, body = read_note(text)
        self.rest = fields
        """The keys that have not been taken."""
        self.body = tidy_body(body)
        self._places = _places_by_name(fields)

    def take(self, convert: Callable[[Any], T], *names: str) -> T | None:
        """Remove the first of these keys that has a value, and return that value, converted.

        ``convert`` raises ValueError for a value that it does not understand, and that key then
        stays in `rest`.
        """
        for name in names:
            for table, key in self._places_of(name):
                try:
                    value = convert(table[key]) if table[key] else None
                except ValueError:
                    continue
                del table[key]
                if value:
                    return value
        return None

    def texts_under(self, *names: str) -> list[str]:
        """Return the values of these keys that are text, and leave them in `rest`."""
        texts = []
        for name in names:
            for table, key in self._places_of(name):
                if isinstance(table[key], str):
                    texts.append(table[key])
        return texts

    def to_memory(
        self,
        name: str,
        saved: datetime,
        now: datetime,
        default_type: str = "project",
        title: str | None = None,
    ) -> Memory:
        """Make a memory of the note, with no scope or id yet.

        ``name`` is the file's name, by which other notes link to this one. ``saved`` is when the
        memory becomes valid, unless the frontmatter gives a time.
        """
        given_title = title or self.take(to_text, "name", "title") or ""
        title = one_line(given_title) or first_heading(self.body) or one_line(name) or "untitled"
        if len(title) > _LONGEST_TITLE:
            self.rest["title"] = title
            title = title[: _LONGEST_TITLE - 1] + "…"
        valid_from = min(now, self.take(_to_time, "valid_from", "modified") or saved)
        valid_until = self.take(_to_time, "valid_until")
        if valid_until:
            valid_from = min(valid_from, valid_until)
        names = tidy_list([name, *(self.take(to_words, "aliases") or ())])
        return Memory(
            title=title,
            description=self.take(to_text, "description"),
            type=self.take(_to_curated_type, "type") or default_type,
            scope="",
            tags=self.take(to_words, "tags") or (),
            aliases=tuple(alias for alias in names if alias != title),
            valid_from=valid_from,
            valid_until=valid_until,
            privacy=self.take(_to_privacy, "privacy") or DEFAULT_PRIVACY,
            extra={key: value for key, value in self.rest.items() if value != {}},
            body=self.body,
        )

    def _places_of(self, name: str) -> list[_Place]:
        """Find a key that is not yet taken, in any spelling, at the top or under `metadata`."""
        if name not in self._places:
            return []
        return [(table, key) for table, key in self._places[name] if key in table]


def _places_by_name(fields: dict[str, Any]) -> dict[str, list[_Place]]:
    tables = [fields]
    for key, value in fields.items():
        if fold_key(key) == "metadata" and isinstance(value, dict):
            tables.append(value)
    places = defaultdict(list)
    for table in tables:
        for key in table:
            places[fold_key(key)].append((table, key))
    return places


def as_note(fields: Mapping[str, Any], body: str) -> str:
    """Write a database row or the like as a markdown note, so that all sources are read alike."""
    filled = {key: value for key, value in fields.items() if value}
    return with_frontmatter(filled, body)


def to_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return f"[{', '.join(value)}]"  # `name: [draft]` was never meant as a list
    if not isinstance(value, str):
        raise ValueError
    return value.strip()


def to_words(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | list) or not all(isinstance(item, str) for item in value):
        raise ValueError
    return as_list(value)


def _to_time(value: Any) -> datetime:
    return parse_time(to_text(value))


def _to_curated_type(value: Any) -> str:
    note_type = to_text(value).lower()
    if LANE_OF.get(note_type) != CURATED:
        raise ValueError
    return note_type


def _to_privacy(value: Any) -> str:
    """Accept the default privacy level or any stricter one.

    Raises ValueError for an unknown level, and for a looser one: another tool's `public` is not the
    owner's consent to publish.
    """
    level = to_text(value).lower()
    if level not in PRIVACY_LEVELS or is_stricter(DEFAULT_PRIVACY, level):
        raise ValueError
    return level
