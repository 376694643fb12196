"""A note's markdown as HTML in which nothing runs and nothing is fetched."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vault_tool.memory.links import WIKILINK

Link = Callable[[str], str | None]
"""From a wikilink's target to the page that it means."""


def to_html(text: str, link: Link) -> str:
    return str(_MARKDOWN.render(text, {"link": link}))


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = WIKILINK.match(state.src, state.pos, state.posMax)
    if match and not silent:
        token = state.push("html_inline", "", 0)
        label, page = escape(match[2] or match[1]), state.env["link"](match[1])
        token.content = (
            f'<a href="{page}">{label}</a>' if page else f'<span class="dangling">{label}</span>'
        )
    state.pos = match.end() if match else state.pos
    return bool(match)


def _image(_: Any, tokens: Sequence[Token], number: int, *rest: Any) -> str:
    """An image would be a request to wherever the note's author chose."""
    token = tokens[number]
    return f'<a href="{escape(str(token.attrs["src"]))}">[image: {escape(token.content)}]</a>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(re.match(r"(?i)https?://|mailto:|#", url))


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.add_render_rule("image", _image)
