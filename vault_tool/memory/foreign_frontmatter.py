"""Reads other tools' frontmatter so that no word is lost, even where it is not valid YAML."""

import re
import textwrap
from contextlib import suppress
from typing import Any

from vault_tool.memory import strict_yaml
from vault_tool.memory.code_blocks import lines_with_code_marked
from vault_tool.memory.frontmatter import has_frontmatter, split_frontmatter
from vault_tool.memory.strict_yaml import FrontmatterError
from vault_tool.memory.tidy import one_line, tidy_list

# A key, bare or in quotes, with its colon: `title: `, `"due date": `.
_KEY = re.compile(r"""(?P<key>\w[^:\n]{0,80}?|"[^"\n]+"|'[^'\n]+') *:(?:\s|$)""")


def read_note(text: str) -> tuple[dict[str, Any], str]:
    """Return the fields and the body. What only looks like frontmatter stays in the body."""
    if not has_frontmatter(text.lstrip()):
        return {}, text
    try:
        block, body = split_frontmatter(text.lstrip())
    except FrontmatterError:
        return {}, text
    block = textwrap.dedent(block)
    if block.strip() and not _starts_with_a_key(block):  # prose between two horizontal rules
        return {}, text
    return _read_table(block, depth=0), body


def fold_key(key: str) -> str:
    """Spell a key as our fields are spelt: `Valid-From` becomes `valid_from`."""
    return key.strip().lower().replace(" ", "_").replace("-", "_")


def as_list(value: Any) -> tuple[str, ...]:
    """Read a list field, also when it was written as `a, b` or `#a #b`."""
    if isinstance(value, str):
        if "[[" not in value:  # the brackets of a wikilink stay
            value = value.strip("[]")
        value = re.split(r",|(?:^|\s)#", value)
    return tidy_list(item for item in value if isinstance(item, str))


def first_heading(body: str) -> str | None:
    """Return the heading that a note opens with, if that is its only heading of level 1.

    Any other heading names a part of the note, and not the whole.
    """
    match = re.match(r"\s*# +(\S.*)", body)
    if not match:
        return None
    for line, is_code in lines_with_code_marked(body[match.end() :]):
        if line.startswith("# ") and not is_code:
            return None
    return one_line(match[1])


def _starts_with_a_key(block: str) -> bool:
    for line in block.split("\n"):
        if line.strip() and not line.startswith("#"):
            return bool(_KEY.match(line))
    return False


def _read_table(block: str, depth: int) -> dict[str, Any]:
    """Read a block of `key: value` entries one by one, so an invalid one spoils no other."""
    entries: list[str] = []
    comments = []
    for line in block.split("\n"):
        if line.startswith("#"):
            comments.append(line)
        elif _KEY.match(line) or (line.strip() and not entries):
            entries.append(line)
        elif entries:
            entries[-1] += "\n" + line
    fields: dict[str, Any] = {}
    if comments:
        fields["comments"] = comments
    for entry in entries:
        for key, value in _read_entry(entry, depth).items():
            if key in fields:  # a repeated key is numbered, so that both values stay
                key = f"{key} ({len(fields)})"
            fields[key] = value
    return fields


def _read_entry(entry: str, depth: int) -> dict[str, Any]:
    """Read one key with its value: as YAML if it is valid, and otherwise leniently.

    An invalid value is read as a table or a list if it is laid out as one, and else as plain text.
    """
    with suppress(FrontmatterError):
        return strict_yaml.load(entry)
    match = _KEY.match(entry)
    if not match:
        return {"text": entry}
    key = match["key"].strip("\"'")
    value = entry[match.end() - 1 :]
    beside_the_key, _, below_the_key = value.partition("\n")
    nested = textwrap.dedent(below_the_key).strip()
    if not beside_the_key.strip() and depth < strict_yaml.MAX_DEPTH // 2:
        if _KEY.match(nested):
            return {key: _read_table(nested, depth + 1)}
        if nested.startswith("- "):
            items = re.split(r"(?m)^- ", nested)[1:]
            return {key: [_unquote(item) for item in items]}
    return {key: _unquote(value)}


def _unquote(raw: str) -> str:
    """Join the lines of a value with spaces, and remove any quotes around it."""
    text = " ".join(line.strip() for line in raw.strip().split("\n"))
    if re.fullmatch(r'"[^"]*"', text) or re.fullmatch(r"'[^']*'", text):
        return text[1:-1]
    return text
