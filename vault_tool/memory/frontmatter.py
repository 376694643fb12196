"""The YAML of a frontmatter block, read strictly and written the same way every time.

Every scalar stays text, so `no`, `1.10` and `12:30` mean what they say.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

MAX_DEPTH = 20

_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HANDLER = YAMLHandler(re.compile(r"^---[ \t]*$", re.MULTILINE))
_YAML_BREAK = re.compile("[\n\x85\u2028\u2029]")
_UNESCAPED_DRIVE = re.compile(r"\b[A-Za-z]:\\[^\\]")
_PLAIN = re.compile(r"[^\W\d_](?:[^:#]|:(?=\S)|(?<=\S)#)*(?<! )")
_PLAIN_ITEM = re.compile(r"[^\W\d_][\w./-]*")
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z")
_KEYWORDS = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])


class HeaderError(ValueError):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def split(text: str) -> tuple[str | None, str]:
    """The frontmatter, if there is any, and the body."""
    if not _HANDLER.detect(text):
        return None, text
    try:
        return _HANDLER.split(text)
    except ValueError:
        raise HeaderError("the frontmatter has no closing `---` line") from None


def load(header: str) -> dict[str, Any]:
    """Parse a block, refusing whatever YAML would silently drop or expand."""
    events = yaml.parse(header, Loader=_LOADER)
    fields: Any = {}
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                if fields:
                    raise HeaderError("the frontmatter holds two YAML documents", _line(event))
                fields = _value(event, events, _YAML_BREAK.split(header), 0)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", None) or getattr(error, "reason", ""))
        if "nesting" in problem:  # the parser reads ahead, so it can get there first
            raise HeaderError(_TOO_DEEP, 2) from None
        raise HeaderError(
            f"not valid YAML ({problem}); put a value that holds `: ` or quotes in 'single quotes'",
            mark.line + 1 if mark else 1,
        ) from None
    if not isinstance(fields, dict):
        raise HeaderError("the frontmatter must be `key: value` lines", 2)
    return fields


def dump(fields: Mapping[str, Any]) -> str:
    lines = []
    for key, value in fields.items():
        if isinstance(value, Mapping):
            lines.append(f"{key}:")
            lines += [f"  {_flow(name)}: {_block(item)}" for name, item in sorted(value.items())]
        else:
            lines.append(f"{key}: {_block(value)}")
    return "\n".join(lines)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _value(event: Any, events: Iterator[Any], lines: list[str], depth: int) -> Any:
    if event.anchor or getattr(event, "tag", None):
        raise HeaderError(
            "YAML aliases, anchors and tags are not allowed; quote a value that starts with *, & "
            "or !",
            _line(event),
        )
    if depth > MAX_DEPTH:
        raise HeaderError(_TOO_DEEP, _line(event))
    if isinstance(event, yaml.ScalarEvent):
        return _scalar(event, lines)
    items = []
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        items.append((child, _value(child, events, lines, depth + 1)))
    if isinstance(event, yaml.SequenceStartEvent):
        return [value for _, value in items]
    mapping = {}
    for (start, key), (_, value) in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str):
            raise HeaderError("a key must be text; quote a value that holds braces", _line(start))
        if key in mapping:
            raise HeaderError(f"the key `{key}` appears twice", _line(start))
        mapping[key] = value
    return mapping


def _scalar(event: Any, lines: list[str]) -> str:
    end = event.end_mark
    line = lines[end.line] if end.line < len(lines) else ""
    if not event.style and line[end.column :].lstrip().startswith("#"):
        raise HeaderError(
            "YAML cuts this value short at ` #`; put the value in quotes", end.line + 1
        )
    if event.style == '"' and _UNESCAPED_DRIVE.search(line, event.start_mark.column, end.column):
        raise HeaderError(
            "in double quotes YAML reads the backslashes of a Windows path as escapes; use "
            "'single quotes'",
            end.line + 1,
        )
    return str(event.value)


def _block(value: Any) -> str:
    if isinstance(value, str) and (_TIME.fullmatch(value) or _is_plain(value, _PLAIN)):
        return value
    return _flow(value)


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(k)}: {_flow(v)}" for k, v in sorted(value.items())) + "}"
    if not isinstance(value, str):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if _is_plain(value, _PLAIN_ITEM):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    # JSON leaves these alone, but YAML refuses them or takes them for line ends.
    quoted = re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _escape, quoted)
    return re.sub(r":(?=\\[^\\])", _escape, quoted)  # "plan A:\n" is not a drive


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def _is_plain(text: str, shape: re.Pattern[str]) -> bool:
    return text.isprintable() and text.lower() not in _KEYWORDS and bool(shape.fullmatch(text))
