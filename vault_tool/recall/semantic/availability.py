"""The way in to matching by meaning. Without the extra or the model, keywords answer alone.

A *banner* says which of the two it was, and why. The modules that need the extra are imported only
once the model is known to be there.
"""

import sqlite3
from collections.abc import Callable, Sequence

from vault_tool.errors import VaultError
from vault_tool.memory.display import Progress
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Hit, Nearness, Query, search
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.similarity import HasText, Statement

DEGRADED = "DEGRADED"


def hybrid_search(reader: Reader, query: Query, model: Model) -> tuple[str, list[Hit]]:
    """Return the banner and the hits."""
    nearness: dict[int, Nearness] = {}

    def measure_nearness() -> None:
        from vault_tool.recall.semantic import note_vectors

        nearness.update(note_vectors.nearness_to(reader, model, query.text))

    banner = _attempt(model, measure_nearness)
    return banner, search(reader, query, nearness)


def build_embeddings(reader: Reader, model: Model, progress: Progress, *, fetch: bool) -> str:
    """Bring the word neighbours and the embeddings up to the index, and return the banner."""

    def build() -> None:
        from vault_tool.recall.semantic import note_vectors

        note_vectors.build(reader, model, progress)

    return _attempt(model, build, fetch=fetch)


def search_banner(reader: Reader, model: Model) -> str:
    """Return the banner that a search would have."""

    def check() -> None:
        from vault_tool.recall.semantic import note_vectors

        note_vectors.require_embedded(reader, model)

    return _attempt(model, check)


def cosines_with(
    model: Model, memory: HasText, others: Sequence[HasText]
) -> Sequence[float | None]:
    """Return how near each of ``others`` is to a memory, or None for each without a model."""
    if not others:
        return []
    try:
        files = model.files()
        from vault_tool.recall.semantic.embedder import load_embedder

        embedder = load_embedder(files)
    except VaultError:
        return [None for _ in others]
    vectors = embedder.embed_texts([Statement.of(one).text[:1000] for one in (memory, *others)])
    own, theirs = vectors[0], vectors[1:]
    return [float(cosine) for cosine in theirs @ own]


def _attempt(model: Model, work: Callable[[], None], *, fetch: bool = False) -> str:
    try:
        if fetch:
            model.fetch()
        model.files()
        work()
    except VaultError as error:
        return _degraded(error.message, error.fix)
    except ImportError as error:
        return _degraded(f"the semantic extra is broken ({error})", "reinstall it")
    except sqlite3.Error as error:
        return _degraded(f"the embeddings cannot be used ({error})", "vault-tool reindex")
    return f"recall=whoosh+{model.label} [available]"


def _degraded(why: str, fix: str) -> str:
    return f"recall=whoosh [{DEGRADED}: {why}; fix: {fix}]"
