"""Keeps one embedding for each memory, so that `dedupe` can compare every pair of memories.

What is embedded is the memory's *statement*: the text of its `Statement`.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from vault_tool.machine.state import LocalState, StateFile
from vault_tool.memory.display import Progress
from vault_tool.recall.semantic.embedder import Vectors, load_embedder
from vault_tool.recall.semantic.model import Model
from vault_tool.recall.semantic.vector_store import VectorStore

_TEXTS_IN_A_BATCH = 32
_PAIRS_FOR_EACH_STATEMENT = 5


class StatementVectors:
    """The embeddings of a list of statements, each identified by its position in that list."""

    def __init__(self, matrix: Vectors) -> None:
        self._matrix = matrix

    def cosine(self, one: int, two: int) -> float:
        return float(self._matrix[one] @ self._matrix[two])

    def nearest_pairs(self) -> Iterator[tuple[int, int]]:
        """Pair each statement with the few earlier ones that are nearest to it."""
        for later in range(1, len(self._matrix)):
            cosines = self._matrix[:later] @ self._matrix[later]
            most = min(later, _PAIRS_FOR_EACH_STATEMENT)
            for earlier in np.argpartition(cosines, -most)[-most:]:
                yield int(earlier), later


def embed_statements(
    state: LocalState, model: Model, texts: Sequence[str], progress: Progress, most_new: int
) -> StatementVectors | None:
    """Return the vectors of the texts, embedding and storing those that are new.

    If more than ``most_new`` are new, embed nothing and return None.
    """
    embedder = load_embedder(model.files())
    keys = [hashlib.sha256(text.encode()).digest() for text in texts]
    file = state.path(StateFile.STATEMENT_VECTORS, model.cache_name)
    with closing(VectorStore(file)) as store:
        store.keep_only(keys)
        known = store.read()
        todo = [position for position, key in enumerate(keys) if key not in known]
        if len(todo) > most_new:
            return None
        for start in range(0, len(todo), _TEXTS_IN_A_BATCH):
            batch = todo[start : start + _TEXTS_IN_A_BATCH]
            vectors = embedder.embed_texts([texts[position] for position in batch])
            new = {}
            for position, vector in zip(batch, vectors, strict=True):
                new[keys[position]] = np.array([vector], np.float16)  # as the store gives it back
            store.put(new)
            known |= new
            progress("Comparing", start + len(batch), len(todo))
    return StatementVectors(np.array([known[key][0] for key in keys], np.float32))
