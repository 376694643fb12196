"""Building the table of word neighbours, a few new words at a time."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from vault_tool.machine.config import cache_dir
from vault_tool.machine.files import write_file
from vault_tool.recall.semantic import model, neighbours
from vault_tool.recall.semantic.embedder import Embedder, Vectors, unit
from vault_tool.recall.semantic.vector_store import database
from vault_tool.recall.text.terms import is_stopword, plain_words, term
from vault_tool.recall.tuning import NEIGHBOUR_COSINE, NEIGHBOURS

_TABLES = (
    "pairs (term, near, cosine, PRIMARY KEY (term, near)) WITHOUT ROWID",
    "terms (term PRIMARY KEY, vector)",
    "texts (key PRIMARY KEY)",
    "model (name)",
)
_MOST_COMMON_WORDS = 30_000
_ROWS_AT_ONCE = 1024


def texts_read(state: Path) -> set[bytes]:
    """The keys of the texts whose words are in the table. Another model's table is emptied."""
    with database(state / neighbours.FILE, *_TABLES) as db, db:
        if db.execute("SELECT name FROM model").fetchone() != (model.cache_name(),):
            for table in _TABLES:
                db.execute(f"DELETE FROM {table.split()[0]}")
            db.execute("INSERT INTO model VALUES (?)", (model.cache_name(),))
        return {row[0] for row in db.execute("SELECT key FROM texts")}


def learn_words(state: Path, embedder: Embedder, texts: Iterable[tuple[bytes, str]]) -> None:
    """Link each word that a prompt may use, the model's and the vault's, to the vault's."""
    keys, vocabulary = [], {}
    for key, text in texts:
        keys.append((key,))
        vocabulary.update(dict.fromkeys(plain_words(text)))
    common, centre = _common_words(embedder, cache_dir() / f"words-{model.cache_name()}.npz")
    with database(state / neighbours.FILE, *_TABLES) as db:
        rows = db.execute("SELECT term, vector FROM terms")
        old = {name: np.frombuffer(data, np.float16).astype(np.float32) for name, data in rows}
        fresh = {name: word for name, word in _by_term(vocabulary).items() if name not in old}
        rare = {name: word for name, word in fresh.items() if name not in common}
        new = {name: common[name] for name in fresh if name in common}
        if rare:
            new |= dict(zip(rare, unit(embedder.whole([*rare.values()]) - centre), strict=True))
        pairs = [*_nearest(common | old | new, new), *_nearest({n: new[n] for n in rare}, old)]
        with db:
            db.executemany("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?)", sorted(pairs))
            packed = ((name, vector.astype(np.float16).tobytes()) for name, vector in new.items())
            db.executemany("INSERT OR REPLACE INTO terms VALUES (?, ?)", packed)
            db.executemany("INSERT OR REPLACE INTO texts VALUES (?)", keys)


def _by_term(vocabulary: Iterable[str]) -> dict[str, str]:
    """The first word for each term. Identifiers and other scripts mean nothing to the model."""
    found: dict[str, str] = {}
    for word in vocabulary:
        if 3 <= len(word) <= 16 and word.isascii() and word.isalpha() and not is_stopword(word):
            found.setdefault(term(word), word)
    return found


@cache
def _common_words(embedder: Embedder, file: Path) -> tuple[dict[str, Vectors], Vectors]:
    """The model's own words, less their mean: without that, all single words look alike."""
    vocabulary = _by_term(embedder.vocabulary()[:_MOST_COMMON_WORDS])
    vectors = None
    with suppress(Exception):  # missing or damaged
        vectors = np.load(file)["vectors"].astype(np.float32)
    if vectors is None or len(vectors) != len(vocabulary):
        vectors = embedder.whole([*vocabulary.values()]).astype(np.float16).astype(np.float32)
        np.savez(buffer := io.BytesIO(), vectors=vectors.astype(np.float16))
        write_file(file, buffer.getvalue())
    centre = vectors.mean(axis=0)
    return dict(zip(vocabulary, unit(vectors - centre), strict=True)), centre


def _nearest(
    sources: Mapping[str, Vectors], targets: Mapping[str, Vectors]
) -> Iterator[tuple[str, str, float]]:
    if not sources or not targets:
        return
    names: Sequence[str] = [*sources]
    near, matrix = [*targets], np.stack([*targets.values()]).T
    for start in range(0, len(names), _ROWS_AT_ONCE):
        block = names[start : start + _ROWS_AT_ONCE]
        for name, row in zip(block, np.stack([sources[n] for n in block]) @ matrix, strict=True):
            close = (row >= NEIGHBOUR_COSINE).nonzero()[0]
            if len(close) > NEIGHBOURS:
                close = close[np.argsort(-row[close])[: NEIGHBOURS + 1]]
            yield from ((name, near[n], round(float(row[n]), 3)) for n in close if near[n] != name)
