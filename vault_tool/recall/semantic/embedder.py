"""Sentence embeddings in onnxruntime. Import it only once ``model.weights_file()`` has passed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vault_tool.errors import VaultError
from vault_tool.recall.semantic import model
from vault_tool.recall.tuning import WINDOW, WINDOW_OVERLAP

Vectors = NDArray[np.floating[Any]]
"""One row for each text, of length 1, so that a dot product is a cosine."""

_BATCH_TOKENS = 2048


class Embedder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(weights), options, ["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW, stride=WINDOW_OVERLAP)

    def windows(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, a vector for each overlapping window of it, so that none of it is cut."""
        clean = [text.encode(errors="replace").decode() for text in texts]
        pieces = [
            [e.ids, *(more.ids for more in e.overflowing)]
            for e in self._tokenizer.encode_batch(clean)
        ]
        vectors = self._embed([ids for piece in pieces for ids in piece])
        return np.split(vectors, np.cumsum([len(piece) for piece in pieces]))[:-1]

    def whole(self, texts: Sequence[str]) -> Vectors:
        return unit(np.stack([vectors.mean(axis=0) for vectors in self.windows(texts)]))

    def vocabulary(self) -> list[str]:
        """The whole English-looking words that the model knows, the most common first."""
        ids = self._tokenizer.get_vocab()
        words = (token.lstrip("▁Ġ") for token in sorted(ids, key=ids.__getitem__))
        return [word for word in words if word.isascii() and word.isalpha() and word.islower()]

    def _embed(self, sequences: list[list[int]]) -> Vectors:
        order = sorted(range(len(sequences)), key=lambda n: -len(sequences[n]))
        vectors: list[Any] = [None] * len(sequences)
        while order:  # those of like length go together, so little is padding
            width = max(1, len(sequences[order[0]]))
            size = max(1, _BATCH_TOKENS // width)
            batch, order = order[:size], order[size:]
            ids, mask = np.zeros((2, len(batch), width), np.int64)
            for row, n in enumerate(batch):
                ids[row, : len(sequences[n])], mask[row, : len(sequences[n])] = sequences[n], 1
            given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
            for row, n in enumerate(batch):
                vectors[n] = tokens[row, : max(1, len(sequences[n]))].mean(axis=0)
        return unit(np.array(vectors, np.float32)) if vectors else np.zeros((0, 1), np.float32)


def load_embedder() -> Embedder:
    return _load(model.weights_file(), model.folder() / model.TOKENIZER)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


@cache
def _load(weights: Path, tokenizer: Path) -> Embedder:
    try:
        return Embedder(weights, tokenizer)
    except Exception as error:  # neither library has an error type of its own
        fix = f"replace or delete {tokenizer.parent}, then: vault-tool reindex"
        raise VaultError("no_model", f"the model does not load ({str(error)[:80]})", fix) from None
