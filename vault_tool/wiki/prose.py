"""Turns a note's markdown into HTML in which nothing runs and nothing is fetched."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from vault_tool.memory.ids import slug
from vault_tool.memory.link_text import WIKILINK
from vault_tool.memory.record import Memory
from vault_tool.vault.for_wiki.details import image_of
from vault_tool.vault.for_wiki.notes import Notes
from vault_tool.wiki.addresses import Addresses

_IMAGE_TYPES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".avif": "avif",
    ".bmp": "bmp",
    ".svg": "svg+xml",
}
_MOST_IMAGE_BYTES = 30_000_000  # in one note
_LONGEST_HIGHLIGHTED = 20_000  # characters; some lexers are very slow on hostile text
_OUTSIDE = re.compile(r"(?i)https?://|mailto:")
_HAS_A_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//")
_TASK_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


class _Surroundings:
    """Finds what one note's links and images mean."""

    def __init__(self, notes: Notes, memory: Memory, to: Addresses) -> None:
        self._notes = notes
        self._memory = memory
        self._to = to
        self._room_for_images = _MOST_IMAGE_BYTES

    def address_of(self, target: str) -> str | None:
        name, _, heading = target.partition("#")
        anchor = f"#{_anchor(heading)}" if heading else ""
        if not name:
            return anchor
        memory_id = self._notes.link_target(target, self._memory)
        if not memory_id:
            return None
        return self._to.note(memory_id, self._memory.vault) + anchor

    def image(self, name: str, label: str) -> str:
        """Put an image of the vault into the page itself, so that it is as private as its note."""
        image_type = _IMAGE_TYPES.get(PurePosixPath(name).suffix.lower())
        data = image_of(self._notes, self._memory, name) if image_type else None
        if not data or len(data) > self._room_for_images:
            return f'<span class="dangling">[image: {escape(label or name)}]</span>'
        self._room_for_images -= len(data)
        source = f"data:image/{image_type};base64,{base64.b64encode(data).decode()}"
        return f'<img src="{source}" alt="{escape(label or name)}">'


def to_html(text: str, notes: Notes, memory: Memory, to: Addresses) -> Markup:
    """Render a text of ``memory``, whose project and source decide where its links lead."""
    return Markup(_MARKDOWN.render(text, {"around": _Surroundings(notes, memory, to)}))


def _anchor(heading: str) -> str:
    return f"section-{slug(heading)}"


def _wikilink(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it. When ``silent``, it only asks whether a link starts here."""
    is_embedded = state.src.startswith("![[", state.pos)
    match = re.compile(WIKILINK).match(state.src, state.pos + is_embedded, state.posMax)
    if not match:
        return False
    if not silent:
        around, target, label = state.env["around"], match["target"], match["label"]
        token = state.push("html_inline", "", 0)
        if is_embedded and PurePosixPath(target).suffix.lower() in _IMAGE_TYPES:
            token.content = around.image(target, "")  # its label would be a width
        elif address := around.address_of(target):
            token.content = f'<a href="{escape(address)}">{escape(label or target)}</a>'
        else:
            token.content = f'<span class="dangling">{escape(label or target)}</span>'
    state.pos = match.end()
    return True


def _adapt(state: StateCore) -> None:
    """A rule for markdown-it, which fits the parsed note into our page and its security policy."""
    for position, token in enumerate(state.tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(max(int(token.tag[1]), 2), 6)}"  # the title is the one h1
        if token.type == "heading_open":
            token.attrs["id"] = _anchor(state.tokens[position + 1].content)
        if token.type == "table_open":
            token.attrs["tabindex"] = 0  # it scrolls sideways
        if "style" in token.attrs:
            token.attrs["class"] = str(token.attrs.pop("style")).removeprefix("text-align:")
        if token.children:
            _lead_links_to_pages(token.children, state.env["around"])
            _keep_labelled_lines_apart(token.children)
            if state.tokens[position - 2].type == "list_item_open":
                _draw_task_box(token.children[0])


def _lead_links_to_pages(tokens: list[Token], around: _Surroundings) -> None:
    opening = None
    for token in tokens:
        if token.type == "link_close" and opening:
            token.tag = opening.tag
        if token.type != "link_open":
            continue
        opening, target = token, str(token.attrs["href"])
        if _OUTSIDE.match(target):
            token.attrs["rel"] = "noreferrer"
        elif address := around.address_of(unquote(target)):
            token.attrs["href"] = address
        else:
            token.tag, token.attrs = "span", {"class": "dangling"}


def _keep_labelled_lines_apart(tokens: list[Token]) -> None:
    """Agents start lines with labels such as `**Why:**`, and do not mean them to run together."""
    filled = [token for token in tokens if token.type != "text" or token.content]
    for token, following in pairwise(filled):
        if token.type == "softbreak" and following.type == "strong_open":
            token.type = "hardbreak"


def _draw_task_box(token: Token) -> None:
    box = _TASK_BOXES.get(token.content[:4])
    if box and token.type == "text":
        token.content = box + token.content[4:]


def _image(_renderer: Any, tokens: Sequence[Token], position: int, _options: Any, env: Any) -> str:
    """Another site's image becomes a link, since it would be a request that its author sees."""
    token = tokens[position]
    source = str(token.attrs["src"])
    if _OUTSIDE.match(source):
        return f'<a href="{escape(source)}" rel="noreferrer">[image: {escape(token.content)}]</a>'
    return str(env["around"].image(unquote(source), token.content))


def _code(_renderer: Any, tokens: Sequence[Token], position: int, *_rest: Any) -> str:
    code, language = tokens[position].content, tokens[position].info.strip().partition(" ")[0]
    html = escape(code)
    if language and len(code) <= _LONGEST_HIGHLIGHTED:
        with suppress(ClassNotFound):
            lexer = get_lexer_by_name(language, stripnl=False)
            html = highlight(code, lexer, HtmlFormatter(nowrap=True))
    return f'<pre tabindex="0"><code class="highlighted">{html}</code></pre>\n'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(_OUTSIDE.match(url)) or not _HAS_A_SCHEME.match(url)


_MARKDOWN = _Markdown("gfm-like", {"html": False})
if _MARKDOWN.linkify:  # or `setup.py` would be a link to a site in Paraguay
    _MARKDOWN.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.core.ruler.push("adapt", _adapt)
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("fence", _code)
_MARKDOWN.add_render_rule("code_block", _code)
