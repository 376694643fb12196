"""A memory's file."""

from typing import Any

from vault_tool.memory import frontmatter
from vault_tool.memory.encoding import decode
from vault_tool.memory.record import FIELDS, Memory, from_fields, to_fields


def render(memory: Memory) -> bytes:
    fields = {name: value for name, value in to_fields(memory).items() if value}
    if memory.privacy == "private":
        del fields["privacy"]
    text = f"---\n{frontmatter.dump(fields)}\n---\n{memory.body}".rstrip("\n") + "\n"
    # A lone surrogate gets through to the validator, which refuses it with a message.
    return text.encode(errors="surrogatepass")


def read_fields(text: str) -> tuple[dict[str, Any], str]:
    """The frontmatter and body. A known key left empty, as Obsidian leaves it, is absent."""
    block, body = frontmatter.split(text)
    if block is None:
        raise frontmatter.HeaderError("the file does not start with frontmatter")
    fields = frontmatter.load(block)
    return {k: v for k, v in fields.items() if v != "" or k not in FIELDS}, body


def parse(data: bytes) -> Memory:
    """Read a file that has passed the rules."""
    return from_fields(*read_fields(decode(data)))
