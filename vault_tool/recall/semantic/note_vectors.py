"""Keeps an embedding of every paragraph of every memory, and measures a query against them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain

import numpy as np

from vault_tool.errors import VaultError
from vault_tool.machine.state import StateFile
from vault_tool.memory.display import Progress
from vault_tool.memory.link_text import without_link_ids
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Nearness
from vault_tool.recall.semantic import learn_neighbours
from vault_tool.recall.semantic.embedder import Vectors, load_embedder, normalise_rows
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.semantic.vector_store import VectorStore
from vault_tool.recall.tuning import WHOLE_NOTE_SHARE

_MEMORIES_IN_A_BATCH = 32
_DOCUMENTS_AT_ONCE = 4096
_SHORTEST_PART = 160  # characters
_MOST_EMBEDDED_BY_A_SEARCH = 24
_LONGEST_QUERY = 4_000  # characters


def build(reader: Reader, model: Model, progress: Progress) -> None:
    learn_words(reader, model, progress)  # first, because it is quick and the hook needs it
    _embed_memories(reader, model, progress)


def learn_words(reader: Reader, model: Model, progress: Progress) -> None:
    """Add the words of each new or changed memory to the table of word neighbours."""
    known = learn_neighbours.texts_learnt(reader.state, model)
    todo = {key: number for number, key in reader.text_keys().items() if key not in known}

    def texts() -> Iterator[tuple[bytes, str]]:
        for done, (key, number) in enumerate(todo.items(), 1):
            memory = reader.memory(number)
            yield key, "\n".join(_parts(memory) + memory.cues.prompts)
            progress("Learning words", done, len(todo))

    if todo:
        learn_neighbours.learn_words(reader.state, model, texts())


def require_embedded(reader: Reader, model: Model) -> None:
    """Raise VaultError if a search would have to embed too many memories first."""
    with closing(_store(reader, model)) as store:
        missing = set(reader.text_keys().values()) - store.keys()
    _require_few_missing(len(missing))


def nearness_to(reader: Reader, model: Model, query: str) -> dict[int, Nearness]:
    """Return how near each document is to the query, keyed by document number.

    Documents with no embedding yet are embedded now. Raises VaultError if there are too many.
    """
    keys = reader.text_keys()
    with closing(_store(reader, model)) as store:
        vectors = store.get(set(keys.values()))
        missing = {key: number for number, key in keys.items() if key not in vectors}
        _require_few_missing(len(missing))
        new = _embed(reader, model, missing)
        store.put(new)
    vectors |= new
    query_vector = load_embedder(model.files()).embed_texts([query[:_LONGEST_QUERY]])[0]
    documents = [vectors[key] for key in keys.values()]
    return dict(zip(keys, nearness(documents, query_vector), strict=True))


def nearness(documents: Sequence[Vectors], query_vector: Vectors) -> list[Nearness]:
    """Return how near each document is to the query's vector.

    A document's first row is the vector of its whole text, and each later row is for a window of
    one of its parts.
    """
    found: list[Nearness] = []
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        block = documents[start : start + _DOCUMENTS_AT_ONCE]
        cosines = np.concatenate(block).astype(np.float32) @ query_vector
        first_rows = np.cumsum([0] + [len(rows) for rows in block[:-1]])
        best = np.maximum.reduceat(cosines, first_rows)  # the largest of each document's rows
        overall = (1 - WHOLE_NOTE_SHARE) * best + WHOLE_NOTE_SHARE * cosines[first_rows]
        found += map(Nearness, overall.tolist(), best.tolist())
    return found


def _store(reader: Reader, model: Model) -> VectorStore:
    return VectorStore(reader.state.path(StateFile.NOTE_VECTORS, model.cache_name))


def _embed_memories(reader: Reader, model: Model, progress: Progress) -> None:
    """Embed the memories that have no embedding yet, and drop the embeddings of old texts."""
    numbers = {key: number for number, key in reader.text_keys().items()}
    with closing(_store(reader, model)) as store:
        store.keep_only(numbers)
        known = store.keys()
        todo = [(key, number) for key, number in numbers.items() if key not in known]
        for start in range(0, len(todo), _MEMORIES_IN_A_BATCH):
            batch = dict(todo[start : start + _MEMORIES_IN_A_BATCH])
            store.put(_embed(reader, model, batch))
            progress("Embedding", start + len(batch), len(todo))


def _require_few_missing(missing: int) -> None:
    if missing > _MOST_EMBEDDED_BY_A_SEARCH:
        message = f"{missing:,} memories are not embedded yet"
        raise VaultError("not_embedded", message, "vault-tool reindex")


def _embed(reader: Reader, model: Model, numbers: Mapping[bytes, int]) -> dict[bytes, Vectors]:
    """Return each document's vectors: one for the whole, then one for each window of a part."""
    parts_by_key = {key: _parts(reader.memory(number)) for key, number in numbers.items()}
    all_parts = list(chain.from_iterable(parts_by_key.values()))
    embedded_parts = iter(load_embedder(model.files()).embed_windows(all_parts))
    vectors = {}
    for key, parts in parts_by_key.items():
        rows, weighted_means = [], []
        for part in parts:
            windows = next(embedded_parts)
            rows.append(windows)
            weighted_means.append(len(part) * windows.mean(axis=0))
        whole = normalise_rows(np.array([sum(weighted_means)]))
        vectors[key] = np.concatenate([whole, *rows])
    return vectors


def _parts(memory: IndexedMemory) -> list[str]:
    """Return the memory's head (title, description and tags), and then its paragraphs.

    A short paragraph, such as a heading, is joined to the next.
    """
    parts = [memory.head, ""]
    for paragraph in memory.body.split("\n\n"):
        if len(parts[-1]) >= _SHORTEST_PART:
            parts.append("")
        parts[-1] += f"{paragraph}\n"
    return [without_link_ids(part) for part in parts if part.strip()]
