"""Builds the table of word neighbours, a few new words at a time."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import numpy as np

from vault_tool.machine.databases import Database
from vault_tool.machine.files import write_file
from vault_tool.machine.state import LocalState, StateFile, model_words_file
from vault_tool.recall.semantic.embedded import semantic_database
from vault_tool.recall.semantic.embedder import Embedder, Vectors, load_embedder, normalise_rows
from vault_tool.recall.semantic.model import Model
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
_ONCE = [()]  # one row with no parameters, so that `Database.write` runs a statement once
_VectorByTerm = dict[str, Vectors]


def texts_learnt(state: LocalState, model: Model) -> set[bytes]:
    """Return the keys of the texts whose words are in the table.

    If the table was built with another model, it is emptied first.
    """
    with closing(_database(state)) as database:
        keys = {key for (key,) in database.rows("SELECT key FROM texts")}
        if database.rows("SELECT name FROM model") == [(model.cache_name,)]:
            return keys
        database.write(
            {
                "DELETE FROM pairs": _ONCE,
                "DELETE FROM terms": _ONCE,
                "DELETE FROM texts": _ONCE,
                "DELETE FROM model": _ONCE,
                "INSERT INTO model VALUES (?)": [(model.cache_name,)],
            }
        )
        return set()


def learn_words(state: LocalState, model: Model, texts: Iterable[tuple[bytes, str]]) -> None:
    """Link each word that a prompt may use to the nearest words of the vault.

    A prompt may use any common word in the model's vocabulary, and any word in the vault.
    """
    keys = []
    vocabulary: dict[str, None] = {}  # a set that keeps its order
    for key, text in texts:
        keys.append((key,))
        vocabulary |= dict.fromkeys(plain_words(text))
    embedder = load_embedder(model.files())
    common_vectors, centre = _common_word_vectors(embedder, model_words_file(model.cache_name))
    with closing(_database(state)) as database:
        old_vectors = {}
        for name, data in database.rows("SELECT term, vector FROM terms"):
            old_vectors[name] = np.frombuffer(data, np.float16).astype(np.float32)
        new_vectors: _VectorByTerm = {}
        rare_words = {}
        for name, word in _first_word_by_term(vocabulary).items():
            if name in old_vectors:
                continue
            if name in common_vectors:
                new_vectors[name] = common_vectors[name]
            else:
                rare_words[name] = word
        rare_vectors = _embed_words(embedder, rare_words, centre)
        new_vectors |= rare_vectors
        all_vectors = common_vectors | old_vectors | new_vectors
        pairs = list(_nearest_pairs(sources=all_vectors, targets=new_vectors))
        pairs += _nearest_pairs(sources=rare_vectors, targets=old_vectors)
        vectors = [(name, each.astype(np.float16).tobytes()) for name, each in new_vectors.items()]
        database.write(
            {
                "INSERT OR REPLACE INTO pairs VALUES (?, ?, ?)": sorted(pairs),
                "INSERT OR REPLACE INTO terms VALUES (?, ?)": vectors,
                "INSERT OR REPLACE INTO texts VALUES (?)": keys,
            }
        )


def _database(state: LocalState) -> Database:
    return semantic_database(state.path(StateFile.NEIGHBOURS), _TABLES)


def _first_word_by_term(vocabulary: Iterable[str]) -> dict[str, str]:
    """Return the first word that gives each term, for ordinary words of 3 to 16 letters.

    Identifiers and other scripts are left out, because they mean nothing to the model.
    """
    found: dict[str, str] = {}
    for word in vocabulary:
        if 3 <= len(word) <= 16 and word.isascii() and word.isalpha() and not is_stopword(word):
            found.setdefault(term(word), word)
    return found


def _embed_words(embedder: Embedder, words: dict[str, str], centre: Vectors) -> _VectorByTerm:
    if not words:
        return {}
    vectors = normalise_rows(embedder.embed_texts(list(words.values())) - centre)
    return dict(zip(words, vectors, strict=True))


@cache
def _common_word_vectors(embedder: Embedder, file: Path) -> tuple[_VectorByTerm, Vectors]:
    """Return the vectors of the model's common words, with their mean subtracted, and that mean.

    With the mean left in, all single words look alike. The embeddings are cached in ``file``.
    """
    vocabulary = _first_word_by_term(embedder.vocabulary()[:_MOST_COMMON_WORDS])
    saved = None
    with suppress(Exception):  # it is missing or damaged
        saved = np.load(file)["vectors"]
    if saved is None or len(saved) != len(vocabulary):
        saved = embedder.embed_texts(list(vocabulary.values())).astype(np.float16)
        buffer = io.BytesIO()
        np.savez(buffer, vectors=saved)
        write_file(file, buffer.getvalue())
    vectors = saved.astype(np.float32)
    centre = vectors.mean(axis=0)
    return dict(zip(vocabulary, normalise_rows(vectors - centre), strict=True)), centre


def _nearest_pairs(
    sources: Mapping[str, Vectors], targets: Mapping[str, Vectors]
) -> Iterator[tuple[str, str, float]]:
    """Yield each source term with each of its nearest targets, and their cosine."""
    if not sources or not targets:
        return
    source_names, target_names = list(sources), list(targets)
    target_matrix = np.stack(list(targets.values())).T
    for start in range(0, len(source_names), _ROWS_AT_ONCE):
        names = source_names[start : start + _ROWS_AT_ONCE]
        block = np.stack([sources[name] for name in names]) @ target_matrix
        for name, cosines in zip(names, block, strict=True):
            close = np.flatnonzero(cosines >= NEIGHBOUR_COSINE)
            if len(close) > NEIGHBOURS:
                nearest_first = close[np.argsort(-cosines[close])]
                close = nearest_first[: NEIGHBOURS + 1]  # one of them may be the term itself
            for column in close:
                if target_names[column] != name:
                    yield name, target_names[column], round(float(cosines[column]), 3)
