"""Keeps an embedding of every paragraph of every memory, and measures a query against them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain

import numpy as np

from vault_tool.memory.display import Progress
from vault_tool.memory.lanes import LANE_OF, LANES
from vault_tool.memory.link_text import without_link_ids
from vault_tool.memory.tidy import without_repeats
from vault_tool.recall.index.record import IndexedMemory
from vault_tool.recall.index.storage import Reader
from vault_tool.recall.search import Nearness
from vault_tool.recall.semantic import learn_neighbours
from vault_tool.recall.semantic.embedded import backlog_of, older_vectors_file, vectors_file
from vault_tool.recall.semantic.embedder import Vectors, load_embedder, normalise_rows
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.semantic.vector_store import Rows, VectorStore
from vault_tool.recall.tuning import WHOLE_NOTE_SHARE

_MEMORIES_IN_A_BATCH = 32
_MOST_PARTS_KEPT = 10_000
_ONE = 127
"""The stored form of 1.0. One byte for each number moves a cosine by about 0.002."""
_SHORTEST_PART = 160  # characters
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


def nearness_to(
    reader: Reader, model: Model, query: str, to_embed: Mapping[bytes, int]
) -> dict[int, Nearness]:
    """Embed a few more documents, and return how near each embedded one is to the query."""
    query_vector = load_embedder(model.files()).embed_texts([query[:_LONGEST_QUERY]])[0] / _ONE
    by_key: dict[bytes, Nearness] = {}
    with closing(_store(reader, model)) as store:
        store.put(_embed(reader, model, to_embed, {}))
        for block in store.blocks():
            by_key.update(zip(block, nearness(list(block.values()), query_vector), strict=True))
    return {number: by_key[key] for number, key in reader.text_keys().items() if key in by_key}


def nearness(documents: Sequence[Rows], query_vector: Vectors) -> list[Nearness]:
    """Return how near each document is to the query's vector.

    A document's first row is the vector of its whole text, and each later row is for a window of
    one of its parts.
    """
    cosines = np.concatenate(documents, dtype=np.float32) @ query_vector
    first_rows = np.cumsum([0] + [len(rows) for rows in documents[:-1]])
    best = np.maximum.reduceat(cosines, first_rows)  # the largest of each document's rows
    overall = (1 - WHOLE_NOTE_SHARE) * best + WHOLE_NOTE_SHARE * cosines[first_rows]
    return list(map(Nearness, overall.tolist(), best.tolist()))


def _store(reader: Reader, model: Model) -> VectorStore:
    """Open the store, and take over the embeddings that an earlier release has made."""
    store = VectorStore(vectors_file(reader.state, model), np.int8)
    if older_vectors_file(reader.state, model).exists():
        older = VectorStore(older_vectors_file(reader.state, model))
        store.put({key: _as_stored(vectors) for key, vectors in older.read().items()})
        older.discard()
    return store


def _as_stored(vectors: Vectors) -> Rows:
    return np.asarray(np.rint(vectors * _ONE), np.int8)


def _embed_memories(reader: Reader, model: Model, progress: Progress) -> None:
    """Embed the memories that have no embedding yet, and drop the embeddings of old texts."""
    with closing(_store(reader, model)) as store:
        store.keep_only(set(reader.text_keys().values()))
        todo = list(backlog_of(reader, model).numbers.items())
        todo.sort(key=lambda entry: _urgency(reader.memory(entry[1])))
        known_parts: dict[str, Vectors] = {}
        for start in range(0, len(todo), _MEMORIES_IN_A_BATCH):
            batch = dict(todo[start : start + _MEMORIES_IN_A_BATCH])
            store.put(_embed(reader, model, batch, known_parts))
            progress("Embedding", start + len(batch), len(todo))
            if len(known_parts) > _MOST_PARTS_KEPT:
                known_parts.clear()


def _urgency(memory: IndexedMemory) -> tuple[bool, int, bool, float]:
    """A lane is searched by meaning as soon as it is whole, so the live curated ones go first."""
    lane = LANES.index(LANE_OF[memory.type])
    return memory.is_retired, lane, not memory.approved, -memory.valid_from.timestamp()


def _embed(
    reader: Reader, model: Model, numbers: Mapping[bytes, int], known_parts: dict[str, Vectors]
) -> dict[bytes, Rows]:
    """Return each document's vectors: one for the whole, then one for each window of a part.

    The versions of a fact, and its copies in other projects, share most of their paragraphs. So
    each part is looked up in ``known_parts`` first, and is added to it.
    """
    parts_by_key = {key: _parts(reader.memory(number)) for key, number in numbers.items()}
    all_parts = without_repeats(chain.from_iterable(parts_by_key.values()))
    new_parts = [part for part in all_parts if part not in known_parts]
    if new_parts:
        embedded = load_embedder(model.files()).embed_windows(new_parts)
        known_parts.update(zip(new_parts, embedded, strict=True))
    vectors = {}
    for key, parts in parts_by_key.items():
        rows, weighted_means = [], []
        for part in parts:
            windows = known_parts[part]
            rows.append(windows)
            weighted_means.append(len(part) * windows.mean(axis=0))
        whole = normalise_rows(np.array([sum(weighted_means)]))
        vectors[key] = _as_stored(np.concatenate([whole, *rows]))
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
