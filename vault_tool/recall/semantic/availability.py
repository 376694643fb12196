"""The way in to the semantic half, which may be missing, and the banner that says so."""

import sqlite3
from collections.abc import Callable
from importlib import import_module
from typing import Any

from vault_tool.errors import VaultError
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Hit, Nearness, Query, search
from vault_tool.recall.semantic import model


def hybrid_search(reader: Reader, query: Query) -> tuple[str, list[Hit]]:
    """The banner and the hits. Without a model, keywords answer in the same shape."""
    cosines: dict[int, Nearness] = {}
    banner = attempt(lambda meaning: cosines.update(meaning.cosines(reader, query.text)))
    return banner, search(reader, query, cosines)


def attempt(work: Callable[[Any], object], *, fetch: bool = False) -> str:
    """Call ``work`` with the module ``meaning``, which needs the extra. Returns the banner."""
    try:
        if fetch:
            model.fetch()
        model.weights_file()
        work(import_module("vault_tool.recall.semantic.note_vectors"))
    except VaultError as error:
        return degraded(error.message, error.fix)
    except ImportError as error:
        return degraded(f"the semantic extra is broken ({error})", "reinstall it")
    except sqlite3.Error as error:
        return degraded(f"the embeddings cannot be used ({error})", "vault-tool reindex")
    return f"recall=whoosh+{model.label()} [available]"


def degraded(why: str, fix: str) -> str:
    return f"recall=whoosh [DEGRADED: {why}; fix: {fix}]"
