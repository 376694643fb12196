"""Searches by meaning where that is possible, and otherwise by keywords alone.

Matching by meaning needs the optional `semantic` packages and the model. The *banner* is the status
line that says whether it was used, and if not, why. The modules that need those packages are
imported only once the model is known to be there.
"""

import sqlite3
from collections.abc import Callable, Sequence

from vault_tool.errors import VaultError
from vault_tool.memory.display import Progress
from vault_tool.memory.frame import HasText
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Hit, Nearness, Query, search
from vault_tool.recall.semantic.embedded import Backlog, backlog_of
from vault_tool.recall.semantic.model import Model, Pace
from vault_tool.recall.statement import Statement

DEGRADED = "DEGRADED"
_REINDEX = "vault-tool reindex"
_CHARACTERS_COMPARED = 1000  # from the start of each memory


def hybrid_search(reader: Reader, query: Query, model: Model) -> tuple[str, list[Hit]]:
    """Return the banner and the hits."""
    banner, nearness = nearness_if_possible(reader, query.text, model)
    return banner, search(reader, query, nearness)


def nearness_if_possible(
    reader: Reader, text: str, model: Model
) -> tuple[str, dict[int, Nearness]]:
    """Return the banner, and how near each embedded document is to a text, if the model is used."""
    nearness: dict[int, Nearness] = {}
    model = model._replace(pace=Pace.QUICK_START)

    def measure_nearness() -> int:
        backlogs = [backlog_of(part, model) for part in reader.parts]
        left_out = _count_left_out(backlogs)
        from vault_tool.recall.semantic import note_vectors

        measured: dict[int, Nearness] = {}
        for part, backlog in zip(reader.parts, backlogs, strict=True):
            measured |= note_vectors.nearness_to(part, model, text, backlog.for_a_search_to_embed)
        nearness.update(measured)
        return left_out

    return _run_with_model(model, measure_nearness), nearness


def build_embeddings(reader: Reader, model: Model, progress: Progress, *, fetch: bool) -> str:
    """Update the word neighbours and the embeddings to match the index, and return the banner."""

    def build() -> int:
        from vault_tool.recall.semantic import note_vectors

        note_vectors.build(reader, model, progress)
        return 0

    return _run_with_model(model, build, fetch=fetch)


def search_banner(reader: Reader, model: Model) -> str:
    """Return the banner that a search would have."""
    return _run_with_model(model, lambda: _count_left_out([backlog_of(reader, model)]))


def cosines_with(
    model: Model, memory: HasText, others: Sequence[HasText]
) -> Sequence[float | None]:
    """Return the cosine of a memory with each of ``others``.

    If the model cannot be used, every cosine is None.
    """
    if not others:
        return []
    try:
        files = model._replace(pace=Pace.QUICK_START).files()
        from vault_tool.recall.semantic.embedder import load_embedder

        embedder = load_embedder(files)
    except VaultError:
        return [None for _ in others]
    statements = map(Statement.of, [memory, *others])
    texts = [statement.text[:_CHARACTERS_COMPARED] for statement in statements]
    vectors = embedder.embed_texts(texts)
    own_vector, other_vectors = vectors[0], vectors[1:]
    return [float(cosine) for cosine in other_vectors @ own_vector]


def _count_left_out(backlogs: Sequence[Backlog]) -> int:
    """Count the memories that have no meaning score. Raises VaultError if none can have one."""
    left_out = sum(backlog.left_by_a_search for backlog in backlogs)
    if any(backlog.stops_a_search for backlog in backlogs):
        raise VaultError("not_embedded", _not_embedded(left_out), _REINDEX)
    return left_out


def _not_embedded(count: int) -> str:
    return f"{count:,} memories are not embedded yet"


def _run_with_model(model: Model, work: Callable[[], int], *, fetch: bool = False) -> str:
    """Run ``work`` if the model can be used, and return a banner that says how it went.

    ``work`` returns how many memories it had to leave out.
    """
    try:
        if fetch:
            model.fetch()
        model.files()  # raises VaultError if the packages or the model are missing
        left_out = work()
    except VaultError as error:
        return _degraded_banner(error.message, error.fix)
    except ImportError as error:
        return _degraded_banner(f"the semantic extra is broken ({error})", "reinstall it")
    except sqlite3.Error as error:
        return _degraded_banner(f"the embeddings cannot be used ({error})", "vault-tool reindex")
    if left_out:
        why = f"{_not_embedded(left_out)}, but the live curated ones are"
        return f"recall=whoosh+{model.label} [{DEGRADED}: {why}; fix: {_REINDEX}]"
    return f"recall=whoosh+{model.label} [available]"


def _degraded_banner(why: str, fix: str) -> str:
    return f"recall=whoosh [{DEGRADED}: {why}; fix: {fix}]"
