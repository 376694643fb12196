"""The part of YAML that frontmatter may use. Every scalar stays text.

So `no`, `1.10` and `12:30` mean what they say. Whatever YAML would silently drop or expand is an
error: a repeated key, an alias, a value that ` #` cuts short.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

MAX_DEPTH = 20

_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_YAML_BREAK = re.compile("[\n\x85\u2028\u2029]")
_UNESCAPED_DRIVE = re.compile(r"\b[A-Za-z]:\\[^\\]")  # as in `C:\notes`, but not `C:\\notes`
# Text that needs no quotes starts with a letter, and has no `: `, no ` #` and no space at its end.
_PLAIN_VALUE = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<! )")
# Within `[…]` or `{…}`, and as a nested key, only a single word or path needs no quotes.
_PLAIN_ITEM = re.compile(r"[^\W\d_][\w./-]*")
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z")
_SIMPLE_ITEM = r'(?:\w[\w./-]*|"[\w./-]+")'
_SIMPLE_LINE = re.compile(
    r"(?P<indent>  )?(?P<key>[A-Za-z_]{1,40}):"
    rf"(?: \[(?P<items>{_SIMPLE_ITEM}(?:, {_SIMPLE_ITEM})*)\]"
    r'| (?P<plain>\w(?:[^:#]++|:(?=\S)|(?<=\S)#)*+(?<! ))| "(?P<quoted>[^"\\]+)"'
    r"| ?)"
)
_KEYWORDS = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])


class FrontmatterError(ValueError):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def load(block: str) -> dict[str, Any]:
    return load_if_simple(block) or load_with_pyyaml(block)


def load_if_simple(block: str) -> dict[str, Any] | None:
    """Read a block that has only the simplest lines that `dump` writes, or else return None.

    Most files have no others, and this is several times as quick as PyYAML.
    """
    fields: dict[str, Any] = {}
    open_table = None  # the one that an indented line belongs to
    for line in block.strip("\n").split("\n"):
        match = _SIMPLE_LINE.fullmatch(line)
        if not match or not line.isprintable():
            return None
        table = open_table if match["indent"] else fields
        if table is None or match["key"] in table:
            return None
        value = _simple_value(match)
        table[match["key"]] = value
        opens_a_table = isinstance(value, dict)
        if match["indent"] and opens_a_table:  # a table within a table
            return None
        if not match["indent"]:
            open_table = value if opens_a_table else None
    if {} in fields.values():  # a key with nothing under it
        return None
    return fields


def _simple_value(line: re.Match[str]) -> Any:
    """Return a line's list or text, or an empty table if the line has only a key."""
    if line["items"]:
        return [item.strip('"') for item in line["items"].split(", ")]
    return line["plain"] or line["quoted"] or {}


def load_with_pyyaml(block: str) -> dict[str, Any]:
    try:
        fields = _Parser(block).document()
    except (yaml.YAMLError, UnicodeError) as error:
        raise _explain_yaml_error(error) from None
    if not isinstance(fields, dict):
        raise FrontmatterError("the frontmatter must be `key: value` lines", 2)
    return fields


def dump(fields: Mapping[str, Any]) -> str:
    """Write one line for each key. The keys of a table are indented below it, and sorted."""
    lines = []
    for key, value in fields.items():
        if isinstance(value, Mapping):
            lines.append(f"{key}:")
            for name, item in sorted(value.items()):
                lines.append(f"  {_format_inline(name)}: {_format_value(item)}")
        else:
            lines.append(f"{key}: {_format_value(value)}")
    return "\n".join(lines)


class _Parser:
    """Builds values from PyYAML's stream of events, which still shows what a loader would hide."""

    def __init__(self, block: str) -> None:
        self._events = yaml.parse(block, Loader=_LOADER)
        self._lines = _YAML_BREAK.split(block)

    def document(self) -> Any:
        value: Any = {}
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            if value:
                raise FrontmatterError("the frontmatter holds two YAML documents", _line_of(event))
            value = self._value(event, depth=0)
        return value

    def _value(self, event: Any, depth: int) -> Any:
        if event.anchor or getattr(event, "tag", None):
            message = (
                "YAML aliases, anchors and tags are not allowed; "
                "quote a value that starts with *, & or !"
            )
            raise FrontmatterError(message, _line_of(event))
        if depth > MAX_DEPTH:
            raise FrontmatterError(_TOO_DEEP, _line_of(event))
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event)
        items, lines = [], []
        for child in self._events:
            if isinstance(child, yaml.CollectionEndEvent):
                break
            items.append(self._value(child, depth + 1))
            lines.append(_line_of(child))
        if isinstance(event, yaml.SequenceStartEvent):
            return items
        # In a mapping, keys and values alternate.
        return _build_table(keys=items[::2], values=items[1::2], key_lines=lines[::2])

    def _scalar(self, event: Any) -> str:
        start, end = event.start_mark, event.end_mark
        line = self._lines[end.line] if end.line < len(self._lines) else ""
        is_quoted = bool(event.style)
        if not is_quoted and line[end.column :].lstrip().startswith("#"):
            message = "YAML cuts this value short at ` #`; put the value in quotes"
            raise FrontmatterError(message, end.line + 1)
        if event.style == '"' and _UNESCAPED_DRIVE.search(line, start.column, end.column):
            message = (
                "in double quotes YAML reads the backslashes of a Windows path as escapes; "
                "use 'single quotes'"
            )
            raise FrontmatterError(message, end.line + 1)
        return str(event.value)


def _build_table(keys: list[Any], values: list[Any], key_lines: list[int]) -> dict[str, Any]:
    table = {}
    for key, value, line in zip(keys, values, key_lines, strict=True):
        if not isinstance(key, str):
            raise FrontmatterError("a key must be text; quote a value that holds braces", line)
        if key in table:
            raise FrontmatterError(f"the key `{key}` appears twice", line)
        table[key] = value
    return table


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _explain_yaml_error(error: Exception) -> FrontmatterError:
    problem = str(getattr(error, "problem", None) or getattr(error, "reason", ""))
    if "nesting" in problem:  # PyYAML reads ahead, so it can hit its own depth limit first
        return FrontmatterError(_TOO_DEEP, 2)
    message = (
        f"not valid YAML ({problem}); put a value that holds `: ` or quotes in 'single quotes'"
    )
    mark = getattr(error, "problem_mark", None)
    if mark:
        return FrontmatterError(message, mark.line + 1)
    return FrontmatterError(message)


def _format_value(value: Any) -> str:
    """Write a value as it appears after `key: `, without quotes where that is safe."""
    if isinstance(value, str) and (_TIME.fullmatch(value) or _is_plain(value, _PLAIN_VALUE)):
        return value
    return _format_inline(value)


def _format_inline(value: Any) -> str:
    """Write a value in a form that is valid within `[…]` or `{…}`."""
    if isinstance(value, Mapping):
        pairs = [
            f"{_format_inline(key)}: {_format_inline(item)}" for key, item in sorted(value.items())
        ]
        return "{" + ", ".join(pairs) + "}"
    if not isinstance(value, str):
        return "[" + ", ".join(map(_format_inline, value)) + "]"
    if _is_plain(value, _PLAIN_ITEM):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    # JSON leaves these alone, but YAML refuses them or reads them as line ends.
    quoted = re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _escape, quoted)
    # A colon before an escape, as in "plan A:\n", would be read back as a Windows drive.
    return re.sub(r":(?=\\[^\\])", _escape, quoted)


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def _is_plain(text: str, shape: re.Pattern[str]) -> bool:
    """Whether a string can be written without quotes."""
    return text.isprintable() and text.lower() not in _KEYWORDS and bool(shape.fullmatch(text))
