"""Turns a note's markdown into HTML in which nothing runs and nothing is fetched."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vault_tool.memory.link_text import WIKILINK

Link = Callable[[str], str | None]
"""From a wikilink's target to the page that it means."""


def to_html(text: str, link: Link) -> str:
    return str(_MARKDOWN.render(text, {"link": link}))


def _wikilink(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it. When ``silent``, it only asks whether a link starts here."""
    match = WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        target, label = match[1], escape(match[2] or match[1])
        page = state.env["link"](target)
        token = state.push("html_inline", "", 0)
        if page:
            token.content = f'<a href="{page}">{label}</a>'
        else:
            token.content = f'<span class="dangling">{label}</span>'
    state.pos = match.end()
    return True


def _image(_renderer: Any, tokens: Sequence[Token], position: int, *_rest: Any) -> str:
    """Show a link instead, since an image would be a request to wherever its author chose."""
    token = tokens[position]
    address = escape(str(token.attrs["src"]))
    return f'<a href="{address}">[image: {escape(token.content)}]</a>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(re.match(r"(?i)https?://|mailto:|#", url))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.add_render_rule("image", _image)
