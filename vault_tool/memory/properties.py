"""A memory's properties: the keys under `extra`, which come from other tools."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

# Keys that a tool keeps for itself. They are matched in lower case, without `-`, `_` and spaces.
_BOOKKEEPING_KEY = (
    r"(?:origin|source)?(?:session|conversation|doc|message|node|dataset)(?:id|number|type)s?"
    r"|id|uu?id|guid|hash|permalink|slug|position|period|globs|paths|alwaysapply"
    r"|(?:date|last)?(?:created|modified|updated)(?:at|on)?|date|timestamp"
    r"|cssclass(?:es)?|publish|layout|template|icon|colou?r|cover|banner\w*"
    r"|obsidian\w+|excalidraw\w+|kanbanplugin"
)
# Values that say nothing under any key: a switch, a moment, a UUID, a hash, a template's blank.
_BOOKKEEPING_VALUE = r"(?i)true|false|null|\d{4}-\d\d-\d\d[T ]\d.*|[0-9a-f-]{24,}|\{\{.*\}\}|<%.*%>"
_MOST_CHARACTERS = 2000


def searchable_text(properties: Mapping[str, Any]) -> str:
    """Return the values that someone might search for, without any tool's bookkeeping."""
    text = "\n".join(_searchable_values(properties))[:_MOST_CHARACTERS]
    return re.sub(r"https?://(?:www\.)?", "", text)


def texts_in(value: Any) -> Iterator[str]:
    """Yield each string in a property's value, however deep it is."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def with_texts_changed(value: Any, change: Callable[[str], str]) -> Any:
    """Return a property's value, with ``change`` applied to each string in it."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {key: with_texts_changed(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts_changed(item, change) for item in value]
    return value


def _searchable_values(properties: Mapping[str, Any]) -> Iterator[str]:
    for key, value in properties.items():
        if re.fullmatch(_BOOKKEEPING_KEY, re.sub(r"[-_ ]", "", key.lower())):
            continue
        if isinstance(value, Mapping):
            yield from _searchable_values(value)
            continue
        for text in texts_in(value):
            if not re.fullmatch(_BOOKKEEPING_VALUE, text):
                yield text
