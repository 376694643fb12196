"""The semantic half of search: keeping the memories' embeddings, and scoring a query by them."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from vault_tool.errors import VaultError
from vault_tool.memory.display import Progress
from vault_tool.recall.index.storage import Reader, Stored
from vault_tool.recall.index.weights import head_of
from vault_tool.recall.search import Nearness
from vault_tool.recall.semantic import learn_neighbours
from vault_tool.recall.semantic.embedder import Vectors, load_embedder, unit
from vault_tool.recall.semantic.vector_store import VectorStore, vector_store
from vault_tool.recall.tuning import WHOLE_NOTE_SHARE

_KIND = "vectors"
_BATCH = 32
_SHORTEST_PART = 160
_EMBEDDED_BY_A_SEARCH = 24
_LONGEST_QUERY = 4_000


def build(reader: Reader, progress: Progress) -> None:
    for step in (learn_words, _embed_memories):  # words first: they are quick, and the hook's
        try:
            step(reader, progress)
        except sqlite3.DatabaseError:  # a damaged file has been dropped
            step(reader, progress)


def learn_words(reader: Reader, progress: Progress) -> None:
    known = learn_neighbours.texts_read(reader.state)
    todo = {key: number for number, key in reader.text_keys().items() if key not in known}

    def texts() -> Iterator[tuple[bytes, str]]:
        for done, (key, number) in enumerate(todo.items(), 1):
            stored = reader.stored(number)
            yield key, "\n".join([*_parts(stored), *stored["cues"]["prompts"]])
            progress("Learning words", done, len(todo))

    if todo:
        learn_neighbours.learn_words(reader.state, load_embedder(), texts())


def _embed_memories(reader: Reader, progress: Progress) -> None:
    numbers = {key: number for number, key in reader.text_keys().items()}
    with vector_store(reader.state, _KIND) as store:
        known = store.keys()
        store.drop([*known - numbers.keys()])
        todo = [key for key in numbers if key not in known]
        for start in range(0, len(todo), _BATCH):
            _embed(store, reader, {key: numbers[key] for key in todo[start : start + _BATCH]})
            progress("Embedding", min(start + _BATCH, len(todo)), len(todo))


def require_embedded(reader: Reader) -> None:
    with vector_store(reader.state, _KIND) as store:
        _require_few(len({*reader.text_keys().values()} - store.keys()))


def cosines(reader: Reader, query: str) -> dict[int, Nearness]:
    """How near each document is to the query. The few that are new are embedded on the spot."""
    keys = reader.text_keys()
    with vector_store(reader.state, _KIND) as store:
        vectors = store.get({*keys.values()})
        missing = {key: number for number, key in keys.items() if key not in vectors}
        _require_few(len(missing))
        vectors |= _embed(store, reader, missing)
    asked = load_embedder().whole([query[:_LONGEST_QUERY]])[0]
    return dict(zip(keys, nearness([vectors[key] for key in keys.values()], asked), strict=True))


def nearness(documents: Sequence[Vectors], asked: Vectors) -> list[Nearness]:
    """A document's first row is the whole of it, and the others are its parts."""
    found: list[Nearness] = []
    for start in range(0, len(documents), 4096):
        block = documents[start : start + 4096]
        scores = np.concatenate(block).astype(np.float32) @ asked
        firsts = np.cumsum([0, *map(len, block[:-1])])
        best = np.maximum.reduceat(scores, firsts)
        overall = (1 - WHOLE_NOTE_SHARE) * best + WHOLE_NOTE_SHARE * scores[firsts]
        found += map(Nearness, overall.tolist(), best.tolist())
    return found


def _require_few(missing: int) -> None:
    if missing > _EMBEDDED_BY_A_SEARCH:
        message = f"{missing:,} memories are not embedded yet"
        raise VaultError("not_embedded", message, "vault-tool reindex")


def _embed(
    store: VectorStore, reader: Reader, numbers: Mapping[bytes, int]
) -> dict[bytes, Vectors]:
    parts = [_parts(reader.stored(number)) for number in numbers.values()]
    windows = iter(load_embedder().windows([text for texts in parts for text in texts]))
    vectors = {}
    for key, texts in zip(numbers, parts, strict=True):
        pieces = [next(windows) for _ in texts]
        whole = sum(
            len(text) * piece.mean(axis=0) for text, piece in zip(texts, pieces, strict=True)
        )
        vectors[key] = np.concatenate([unit(np.array([whole])), *pieces])
    store.put(vectors)
    return vectors


def _parts(stored: Stored) -> list[str]:
    """The head, then the paragraphs. A heading or other short one goes with the next."""
    parts = [head_of(stored), ""]
    for paragraph in stored["body"].split("\n\n"):
        if len(parts[-1]) >= _SHORTEST_PART:
            parts.append("")
        parts[-1] += f"{paragraph}\n"
    return [part for part in parts if part.strip()]
