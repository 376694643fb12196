"""Tells one text of a memory from another. It is apart from `record`, which the hook avoids."""

from vault_tool.memory.frame import HasText
from vault_tool.memory.ids import short_hash
from vault_tool.memory.link_text import without_link_ids


def text_hash(memory: HasText) -> str:
    """Hash the title, description and body, to tell whether cues or findings are out of date."""
    text = f"{memory.title}\0{memory.description or ''}\0{memory.body}"
    return short_hash(without_link_ids(text).encode(errors="replace"))
