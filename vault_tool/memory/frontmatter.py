"""Reads a file's frontmatter strictly, and writes it the same way every time.

python-frontmatter splits and loads the file, through a handler of ours. Its own YAML handler would
turn `no` into False and `1.10` into 1.1, and would silently drop a repeated key.
"""

import re
from collections.abc import Mapping
from typing import Any

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from vault_tool.memory import strict_yaml
from vault_tool.memory.strict_yaml import FrontmatterError


class _StrictHandler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"^---[ \t]*$", re.MULTILINE)

    def load(self, fm: str, **kwargs: object) -> dict[str, Any]:
        return strict_yaml.load(fm)


_HANDLER = _StrictHandler()


def has_frontmatter(text: str) -> bool:
    return _HANDLER.detect(text)


def split_frontmatter(text: str) -> tuple[str, str]:
    """Return the unparsed block and the body. ``text`` must start with frontmatter."""
    try:
        return _HANDLER.split(text)
    except ValueError:
        raise FrontmatterError("the frontmatter has no closing `---` line") from None


def load_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """Return the fields and the body. Raises FrontmatterError, which names the line."""
    if not has_frontmatter(text):
        raise FrontmatterError("the file does not start with frontmatter")
    _, exact_body = split_frontmatter(text)  # raises if it is unclosed; the library would not
    fields, _ = frontmatter.parse(text, handler=_HANDLER)
    return fields, exact_body  # the library strips the body, which would unindent a code block


def with_frontmatter(fields: Mapping[str, Any], body: str) -> str:
    return f"---\n{strict_yaml.dump(fields)}\n---\n{body}"
