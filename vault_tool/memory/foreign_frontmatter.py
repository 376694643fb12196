"""Other people's frontmatter, read so that no word is lost even where it is not valid YAML."""

import re
import textwrap
from contextlib import suppress
from typing import Any

from vault_tool.memory import frontmatter
from vault_tool.memory.record import one_line, unique

_KEY = re.compile(r"""(?P<key>\w[^:\n]{0,80}?|"[^"\n]+"|'[^'\n]+') *:(?:\s|$)""")


def read_note(text: str) -> tuple[dict[str, Any], str]:
    """The fields and body. What only looks like frontmatter stays in the body."""
    try:
        block, body = frontmatter.split(text.lstrip())
    except frontmatter.HeaderError:
        return {}, text
    if block is None:
        return {}, text
    lines = [line for line in textwrap.dedent(block).split("\n") if line.strip()]
    first = next((line for line in lines if not line.startswith("#")), "")
    if lines and not _KEY.match(first):
        return {}, text
    return _mapping(textwrap.dedent(block), 0), body


def fold_key(key: str) -> str:
    return re.sub(r"[ -]", "_", key.strip().lower())


def as_list(value: Any) -> tuple[str, ...]:
    """A list field, also when it was written as `a, b` or `#a #b`."""
    if isinstance(value, str):
        value = re.split(r",|(?:^|\s)#", value.strip("[]") if "[[" not in value else value)
    return unique(item for item in value if isinstance(item, str))


def first_heading(body: str) -> str | None:
    """The heading that a note opens with."""
    match = re.match(r"\s*#{1,6} +(\S.*)", body)
    return one_line(match[1]) if match else None


def _mapping(block: str, depth: int) -> dict[str, Any]:
    entries: list[str] = []
    comments = []
    for line in block.split("\n"):
        if line.startswith("#"):
            comments.append(line)
        elif _KEY.match(line) or (line.strip() and not entries):
            entries.append(line)
        elif entries:
            entries[-1] += "\n" + line
    fields: dict[str, Any] = {"comments": comments} if comments else {}
    for entry in entries:
        for key, value in _entry(entry, depth).items():
            fields[f"{key} ({len(fields)})" if key in fields else key] = value
    return fields


def _entry(entry: str, depth: int) -> dict[str, Any]:
    with suppress(frontmatter.HeaderError):
        return frontmatter.load(entry)
    match = _KEY.match(entry)
    if not match:
        return {"text": entry}
    key, rest = match["key"].strip("\"'"), entry[match.end() - 1 :]
    first, _, below = rest.partition("\n")
    nested = textwrap.dedent(below).strip()
    if not first.strip() and depth < frontmatter.MAX_DEPTH // 2:
        if _KEY.match(nested):
            return {key: _mapping(nested, depth + 1)}
        if nested.startswith("- "):
            return {key: [_unquote(item) for item in re.split(r"(?m)^- ", nested)[1:]]}
    return {key: _unquote(rest)}


def _unquote(raw: str) -> str:
    text = " ".join(line.strip() for line in raw.strip().split("\n"))
    quoted = re.fullmatch(r'"([^"]*)"' + r"|'([^']*)'", text)
    return text[1:-1] if quoted else text
