"""How titles, projects, types, dates and summaries are put into words."""

import re
from datetime import datetime

from vault_tool.memory.code_blocks import lines_with_code_marked
from vault_tool.memory.link_text import as_read
from vault_tool.memory.record import Memory
from vault_tool.memory.scope import GLOBAL
from vault_tool.memory.tidy import one_line

TYPE_HEADINGS = {
    "feedback": "Feedback",
    "user": "About you",
    "project": "Project facts",
    "reference": "References",
    "reflection": "Reflections",
    "recap": "Recaps",
    "observation": "Observations",
}
"""In the order of a project's page."""

_START_OF_BODY = 600  # characters
_LONGEST_SUMMARY = 180
_SLUG = re.compile(r"[^\W_][\w.]*(?:[-_]+[\w.]+)+")
_SEPARATOR = re.compile(r"_+|(?<!\d)-+|-+(?!\d)")  # a date keeps its dashes
_MARKUP = re.compile(r"(?m)^\s*(?:#{1,6} |[-*>] |```\w*|[-|: ]{4,}$)|\*\*|`")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")


def title_of(memory: Memory) -> str:
    """Return a note's title. A slug, such as `feedback_no_force_push`, becomes words."""
    if not _SLUG.fullmatch(memory.title):
        return memory.title
    words = _SEPARATOR.sub(" ", memory.title.removesuffix(".md")).removeprefix(f"{memory.type} ")
    return words[0].upper() + words[1:]


def project_name(scope: str) -> str:
    """Return the last part of a scope, which is what its owner calls it."""
    if scope == GLOBAL:
        return "Global"
    return scope.rpartition("/")[2]


def summary_of(memory: Memory) -> str:
    """Return the description, or else the start of the body without its heading and code."""
    start = (memory.description or memory.body)[:_START_OF_BODY]
    prose = [line for line, is_code in lines_with_code_marked(start) if not is_code]
    text = plain("\n".join(line for line in prose if not line.startswith("#"))) or plain(start)
    if len(text) <= _LONGEST_SUMMARY:
        return text
    whole_words = text[:_LONGEST_SUMMARY].rpartition(" ")[0]
    return f"{whole_words or text[:_LONGEST_SUMMARY]}…"


def plain(text: str) -> str:
    """Put some markdown on one line, without the marks that would only be noise there."""
    return one_line(_MARKUP.sub("", _LINK.sub(r"\1", as_read(text))))


def day(moment: datetime) -> str:
    local = _local(moment)
    return f"{local.day} {local:%b %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)}, {_local(moment):%H:%M}"


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def sentence(text: str) -> str:
    """Make a sentence of an error's message, unless it starts with a name such as an id."""
    first_word = text.partition(" ")[0]
    if first_word.rstrip(":").isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OverflowError, OSError, ValueError):  # at either end of the calendar
        return moment
