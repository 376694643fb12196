"""Keeps embeddings by the hash of their text. Each batch is saved, so a build can resume."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from vault_tool.machine.databases import Database
from vault_tool.recall.semantic.embedder import Vectors

_TABLE = "vectors (key PRIMARY KEY, rows, data)"


class VectorStore:
    def __init__(self, file: Path) -> None:
        self._database = semantic_database(file, [_TABLE])

    def keys(self) -> set[bytes]:
        return {key for (key,) in self._database.rows("SELECT key FROM vectors")}

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Vectors]:
        """Return the stored vectors of each of ``keys`` that has any, in half precision."""
        found = {}
        for key in keys:
            for rows, data in self._database.rows(
                "SELECT rows, data FROM vectors WHERE key = ?", key
            ):
                found[key] = np.frombuffer(data, np.float16).reshape(rows, -1)
        return found

    def put(self, vectors_by_key: Mapping[bytes, Vectors]) -> None:
        rows = [(key, len(vectors), packed(vectors)) for key, vectors in vectors_by_key.items()]
        self._database.write({"INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)": rows})

    def keep_only(self, keys: Collection[bytes]) -> None:
        unwanted = [(key,) for key in self.keys().difference(keys)]
        self._database.write({"DELETE FROM vectors WHERE key = ?": unwanted})

    def close(self) -> None:
        self._database.close()


def semantic_database(file: Path, tables: Sequence[str]) -> Database:
    """Open a database with a write-ahead log, so that no reader has to wait for a build."""
    return Database(file, tables, wait=30, pragmas=["journal_mode = WAL", "synchronous = NORMAL"])


def packed(vectors: Vectors) -> bytes:
    """Return the vectors as bytes in half precision, which is smaller and enough for a cosine."""
    return vectors.astype(np.float16).tobytes()
