"""Runs every search for credentials."""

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


def find_all(text: str) -> list[Secret]:
    """Return what each search finds, the surest search first. The results may overlap."""
    prepared = prepare(text)
    return [
        *vendors.find(text),
        *places.find(prepared, _PLACES),
        *labelled.find(prepared),
        *tables.find(text),
    ]
