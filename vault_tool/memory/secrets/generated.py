"""Blanks what the tool itself writes into a vault's files, before they are searched for secrets.

An id such as `password-rotation-k2x7qpfm3d4e` has a label and a random string, but is no secret.
"""

import re

from vault_tool.memory.ids import ids_in

_FRONTMATTER = r"(?s)\A---\n.*?\n---"
_HASHES = r"""(?mx)
    ^(?:source_digests|evidence):[ ]\[[^\]]{0,20000}\]
  | ^allowed_secrets[ ]=[ ]\[(?:[\s,]|"[a-z2-7]{12}")*\]
  | ^[ ]+"(?:(?:key|mac|digest|blob|text)":[ ]")?[0-9a-f]{12,64}"
  | ^[ ]+"text":[ ]"[a-z2-7]{12}"
"""


def without_generated(text: str) -> str:
    """Return the text with spaces in place of its ids and hashes, so that no position changes.

    The body of a memory is left as it is.
    """
    frontmatter = re.match(_FRONTMATTER, text)
    end = frontmatter.end() if frontmatter else len(text)
    fields = re.sub(_HASHES, lambda found: " " * len(found[0]), text[:end])
    for memory_id in set(ids_in(fields)):
        fields = fields.replace(memory_id, " " * len(memory_id))
    return fields + text[end:]
