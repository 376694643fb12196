"""Embeddings, kept by the content that they are of. Each batch is saved, so a build resumes."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from vault_tool.recall.semantic import model
from vault_tool.recall.semantic.embedder import Vectors


class VectorStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keys(self) -> set[bytes]:
        return {row[0] for row in self._db.execute("SELECT key FROM vectors")}

    def get(self, keys: Collection[bytes]) -> dict[bytes, Vectors]:
        """Those of ``keys`` that are here, in half precision."""
        query = "SELECT rows, data FROM vectors WHERE key = ?"
        found = ((key, self._db.execute(query, (key,)).fetchone()) for key in keys)
        return {
            key: np.frombuffer(row[1], np.float16).reshape(row[0], -1) for key, row in found if row
        }

    def put(self, vectors: Mapping[bytes, Vectors]) -> None:
        rows = ((key, len(v), v.astype(np.float16).tobytes()) for key, v in vectors.items())
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def drop(self, keys: Sequence[bytes]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM vectors WHERE key = ?", ((key,) for key in keys))


@contextmanager
def vector_store(state: Path, kind: str) -> Iterator[VectorStore]:
    file = state / f"{kind}-{model.cache_name()}.sqlite"
    with database(file, "vectors (key PRIMARY KEY, rows, data)") as db:
        yield VectorStore(db)


@contextmanager
def database(file: Path, *tables: str) -> Iterator[sqlite3.Connection]:
    """Readers never wait for its writer. A damaged file is dropped, and built again later."""
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            for table in tables:
                db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield db
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):
            for part in file.parent.glob(f"{file.name}*"):
                part.unlink(missing_ok=True)
        raise
