"""Runs every search for credentials."""

from functools import lru_cache

from vault_tool.memory.secrets import (
    in_commands,
    in_phrases,
    in_requests,
    labelled,
    places,
    tables,
    vendors,
)
from vault_tool.memory.secrets.secret import Secret
from vault_tool.memory.secrets.text import prepare

_PLACES = (*in_requests.PLACES, *in_commands.PLACES, *in_phrases.PLACES)
_CLOSING_LINE = "\n---\n"


def find_all(text: str) -> list[Secret]:
    """Return what each search finds, the surest search first. The results may overlap.

    A note's body is searched apart from its frontmatter. An import checks a source and then the
    file that it makes of it, and so searches the body that they share only once.
    """
    found = list(vendors.find_private_keys(text))  # only these span many lines
    end_of_frontmatter = text.find(_CLOSING_LINE) if text.startswith("---\n") else -1
    if end_of_frontmatter < 0:
        return found + _find_in(text)
    found += _find_in(text[:end_of_frontmatter])
    body = text[end_of_frontmatter + len(_CLOSING_LINE) :].lstrip("\n")
    offset = len(text) - len(body)
    for secret in _find_in_body(body.rstrip("\n")):
        found.append(secret._replace(start=offset + secret.start, end=offset + secret.end))
    return found


@lru_cache(maxsize=1)
def _find_in_body(body: str) -> tuple[Secret, ...]:
    return tuple(_find_in(body))


def _find_in(text: str) -> list[Secret]:
    prepared = prepare(text)
    return [
        *vendors.find(text),
        *places.find(prepared, _PLACES),
        *labelled.find(prepared),
        *tables.find(text),
    ]
