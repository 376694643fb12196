"""Converts between a memory and the bytes of its file."""

from typing import Any

from vault_tool.memory.audience import DEFAULT_PRIVACY
from vault_tool.memory.encoding import decode
from vault_tool.memory.frontmatter import load_frontmatter, with_frontmatter
from vault_tool.memory.record import FIELDS, Memory, filled_fields, from_fields


def render(memory: Memory) -> bytes:
    """Return the bytes of a memory's file. Empty fields and the default privacy are left out."""
    fields = filled_fields(memory)
    if memory.privacy == DEFAULT_PRIVACY:
        del fields["privacy"]
    text = with_frontmatter(fields, memory.body).rstrip("\n") + "\n"
    # A lone surrogate gets through to the validator, which refuses it with a message.
    return text.encode(errors="surrogatepass")


def read_fields(text: str) -> tuple[dict[str, Any], str]:
    """Return the fields and the body. A known key left empty, as Obsidian leaves it, is dropped."""
    fields, body = load_frontmatter(text)
    for name in FIELDS:
        if fields.get(name) == "":
            del fields[name]
    return fields, body


def parse(data: bytes) -> Memory:
    """Read a file that has passed the rules."""
    fields, body = read_fields(decode(data))
    return from_fields(fields, body)
