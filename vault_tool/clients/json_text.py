"""Reads JSON that may have comments, and changes it without touching the rest of its text."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_ANY_BLANK = rf"(?:\s++|{_COMMENT})*+"
_BLANK = re.compile(rf"(?s){_ANY_BLANK}")
_KEY = re.compile(rf"(?s)({_STRING}){_ANY_BLANK}:{_ANY_BLANK}")
_TOKEN = re.compile(rf'(?s){_STRING}|{_COMMENT}|[^\s"/,\[\]{{}}]++|.')


class _Item(NamedTuple):
    """One member of an object or a list, as it is written."""

    before: str
    """The space and comments in front of it."""
    key: str
    """The key with its colon. It is empty in a list."""
    value: str
    after: str = ""
    """The space and comments between it and its comma."""


def loads_with_comments(text: str) -> Any:
    """Parse JSON that may have comments, and a comma after a last member. Raises ValueError.

    A text with nothing but comments is an empty object.
    """

    def blank_out(match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        return re.sub(r"[^\n]", " ", match[0])  # so that an error names the right line

    text = re.sub(rf"(?s){_STRING}|{_COMMENT}", blank_out, text)
    text = re.sub(rf"{_STRING}|,(?=\s*[\]}}])", blank_out, text)
    return json.loads(text) if text.strip() else {}


def with_value(text: str, new: dict[str, Any]) -> str:
    """Return the text of a JSON object, changed as little as possible so that it says ``new``.

    No comment is lost. A section that would go, but has comments, stays as an empty one.
    """
    start = _end_of_blank(text, 0)
    if start == len(text):
        return _joined(text, _written(new, "", "  ")) + "\n"
    end = _end_of_value(text, start)
    first_indent = re.search(r'\n([ \t]+)"', text)
    step = first_indent[1] if first_indent else "  "
    for item in _items_of(text[start:end])[0]:
        if item.value.startswith("{") and _comments_in(item.value):
            new = {_name_of(item): {}} | new
    return text[:start] + _changed(text[start:end], new, "", step) + text[end:]


def _changed(text: str, new: Any, indent: str, step: str) -> str:
    """Change one value. ``indent`` is that of its line, and ``step`` is one level of indent."""
    old = loads_with_comments(text)
    if json.dumps(old) == json.dumps(new):
        return text
    are_both_lists = isinstance(old, list) and isinstance(new, list)
    are_both_objects = isinstance(old, dict) and isinstance(new, dict)
    if not (are_both_lists or are_both_objects):
        return _written(new, indent, step)

    items, has_last_comma, ending = _items_of(text)
    inner = indent + step
    if items and "\n" in items[-1].before:
        inner = re.split(r"\S", items[-1].before.rpartition("\n")[2])[0]
    waiting = dict(new.items() if are_both_objects else enumerate(new))
    kept, comments = [], ""
    for item in items:
        place = _place_of(item, waiting)
        if place is None:  # it goes, but the comments around it stay
            inside = "".join(f"\n{inner}{comment}" for comment in _comments_in(item.value))
            for blank in (item.before, inside, item.after):
                comments = _joined(comments, blank).rstrip()
            continue
        value = _changed(item.value, waiting.pop(place), inner, step)
        kept.append(item._replace(before=_joined(comments, item.before), value=value))
        comments = ""
    ending = _joined(comments, ending)

    for place, added in waiting.items():
        key = f"{json.dumps(place, ensure_ascii=False)}: " if are_both_objects else ""
        if items and "\n" not in text:
            kept.append(_Item(" ", key, json.dumps(added, ensure_ascii=False)))
        else:
            kept.append(_Item(f"{ending.rstrip()}\n{inner}", key, _written(added, inner, step)))
            ending = f"\n{indent}"
    if not kept and not ending.strip():
        ending = ""
    members = ",".join("".join(item) for item in kept)
    if kept and has_last_comma:
        members += ","
    return text[0] + members + ending + text[-1]


def _place_of(item: _Item, waiting: dict[Any, Any]) -> str | int | None:
    """Return the key or index that an item has in the new value, or None if it is not kept."""
    if item.key:
        return _name_of(item) if _name_of(item) in waiting else None
    index: int | None = next(iter(waiting), None)  # a list has to keep its order
    if index is not None and waiting[index] == loads_with_comments(item.value):
        return index
    return None


def _name_of(item: _Item) -> str:
    return str(json.JSONDecoder().raw_decode(item.key)[0])


def _comments_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("/")]


def _items_of(text: str) -> tuple[list[_Item], bool, str]:
    """Split an object or a list.

    Return its items, whether the last has a comma, and the blank before the closing bracket.
    """
    items: list[_Item] = []
    position = 1
    while True:
        start = _end_of_blank(text, position)
        before = text[position:start]
        if start == len(text) - 1:
            return items, bool(items), before
        found_key = _KEY.match(text, start)
        key = found_key[0] if found_key else ""
        end = _end_of_value(text, start + len(key))
        value = text[start + len(key) : end]
        comma = _end_of_blank(text, end)
        if text[comma] != ",":
            return [*items, _Item(before, key, value)], False, text[end:comma]
        items.append(_Item(before, key, value, text[end:comma]))
        position = comma + 1


def _end_of_blank(text: str, start: int) -> int:
    blank = _BLANK.match(text, start)
    return blank.end() if blank else start


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if depth == 0:
            return token.end()
    return len(text)


def _joined(comments: str, blank: str) -> str:
    """Join two blanks, so that a `//` comment at the end of the first swallows nothing."""
    if "//" in comments.rpartition("\n")[2] and not blank.lstrip(" \t\r").startswith("\n"):
        return f"{comments}\n{blank}"
    return comments + blank


def _written(value: Any, indent: str, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
