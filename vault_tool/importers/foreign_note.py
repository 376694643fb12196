"""From foreign frontmatter to a memory. What has no field of ours is kept in ``extra``."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

from vault_tool.machine.clock import system_clock
from vault_tool.memory.audience import PRIVACY_LEVELS
from vault_tool.memory.foreign_frontmatter import as_list, first_heading, fold_key, read_note
from vault_tool.memory.frontmatter import with_frontmatter
from vault_tool.memory.lanes import CURATED, LANE_OF
from vault_tool.memory.record import Memory
from vault_tool.memory.tidy import one_line, tidy_body, tidy_list
from vault_tool.memory.times import parse_time

T = TypeVar("T")
_LONGEST_TITLE = 200


class ForeignNote:
    """A note's frontmatter, from which known keys are taken one by one."""

    def __init__(self, text: str) -> None:
        self.rest, body = read_note(text)
        self.body = tidy_body(body)

    def take(self, convert: Callable[[Any], T], *names: str) -> T | None:
        """The first of these keys, at the top or under `metadata`, that ``convert`` accepts."""
        nested = (value for key, value in self.rest.items() if fold_key(key) == "metadata")
        tables = [self.rest, *(table for table in nested if isinstance(table, dict))]
        for name in names:
            for table in tables:
                for key in [key for key in table if fold_key(key) == name]:
                    with suppress(ValueError):
                        value = convert(table[key]) if table[key] else None
                        del table[key]
                        if value:
                            return value
        return None

    def memory(
        self, name: str, saved: datetime, default_type: str = "project", title: str | None = None
    ) -> Memory:
        """``name`` is the file's, by which other notes link to this one."""
        given = title or self.take(text, "name", "title")
        title = one_line(given or "") or first_heading(self.body) or one_line(name) or "untitled"
        if len(title) > _LONGEST_TITLE:
            self.rest["title"], title = title, title[: _LONGEST_TITLE - 1] + "…"
        start = min(system_clock(), self.take(moment, "valid_from", "modified") or saved)
        until = self.take(moment, "valid_until")
        return Memory(
            title=title,
            description=self.take(text, "description"),
            type=self.take(_curated_type, "type") or default_type,
            scope="",
            tags=self.take(words, "tags") or (),
            aliases=tuple(
                a for a in tidy_list([name, *(self.take(words, "aliases") or ())]) if a != title
            ),
            valid_from=min(start, until or start),
            valid_until=until,
            privacy=self.take(_privacy, "privacy") or "private",
            extra={key: value for key, value in self.rest.items() if value != {}},
            body=self.body,
        )


def as_note(fields: Mapping[str, Any], body: str) -> str:
    """Write what is not a file as if it were one, so that all sources are read the same way."""
    filled = {key: value for key, value in fields.items() if value}
    return with_frontmatter(filled, body)


def text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return f"[{', '.join(value)}]"  # `name: [draft]` was never meant as a list
    if not isinstance(value, str):
        raise ValueError
    return value.strip()


def words(value: Any) -> tuple[str, ...]:
    if not isinstance(value, str | list) or not all(isinstance(item, str) for item in value):
        raise ValueError
    return as_list(value)


def moment(value: Any) -> datetime:
    return parse_time(text(value))


def _curated_type(value: Any) -> str:
    if LANE_OF.get(kind := text(value).lower()) != CURATED:
        raise ValueError
    return kind


def _privacy(value: Any) -> str:
    # A foreign `public` is not the owner's consent to publish.
    if (level := text(value).lower()) not in PRIVACY_LEVELS[1:]:
        raise ValueError
    return level
