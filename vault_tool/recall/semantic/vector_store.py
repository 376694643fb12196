"""Keeps embeddings by the hash of their text. Each batch is saved, so a build can resume."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vault_tool.recall.semantic.embedded import VECTORS_TABLE, semantic_database

Rows = NDArray[Any]
_KEYS_IN_A_BLOCK = 128


class VectorStore:
    def __init__(self, file: Path, number_type: DTypeLike = np.float16) -> None:
        self._database = semantic_database(file, [VECTORS_TABLE])
        self._type = np.dtype(number_type)

    def read(self) -> dict[bytes, Rows]:
        everything: dict[bytes, Rows] = {}
        for block in self.blocks():
            everything |= block
        return everything

    def blocks(self) -> Iterator[dict[bytes, Rows]]:
        """Yield all the embeddings, in portions that fit in the processor's cache."""
        query = "SELECT rowid, key, rows, data FROM vectors WHERE rowid > ? ORDER BY rowid LIMIT ?"
        last = 0
        while found := self._database.rows(query, last, _KEYS_IN_A_BLOCK):
            last = found[-1][0]
            block = {}
            for _, key, rows, data in found:
                width = len(data) // rows // self._type.itemsize
                block[key] = np.ndarray((rows, width), self._type, data)
            yield block

    def put(self, vectors_by_key: Mapping[bytes, Rows]) -> None:
        rows = []
        for key, vectors in vectors_by_key.items():
            rows.append((key, len(vectors), vectors.astype(self._type).tobytes()))
        if rows:
            self._database.write({"INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)": rows})

    def keep_only(self, keys: Collection[bytes]) -> None:
        stored = {key for (key,) in self._database.rows("SELECT key FROM vectors")}
        unwanted = [(key,) for key in stored.difference(keys)]
        self._database.write({"DELETE FROM vectors WHERE key = ?": unwanted})

    def discard(self) -> None:
        self._database.discard()

    def close(self) -> None:
        self._database.close()
