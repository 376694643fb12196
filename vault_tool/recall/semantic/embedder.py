"""Turns text into vectors, by running the embedding model with onnxruntime.

This module imports the optional `semantic` packages. Import it only after ``Model.files`` has
returned, which shows that they are installed.
"""

import os
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

# onnxruntime reads this as it starts. Its own switch, below, comes too late for the first event.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from vault_tool.errors import VaultError
from vault_tool.recall.semantic.model import ModelFiles, Pace
from vault_tool.recall.tuning import WINDOW, WINDOW_OVERLAP

Vectors = NDArray[np.floating[Any]]
"""One row for each text. Each row is a unit vector, so that a dot product is a cosine."""

_BATCH_TOKENS = 512  # a larger batch is slower for each token
_LOG_ERRORS_ONLY = 3  # one of onnxruntime's severity levels


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        onnxruntime.disable_telemetry_events()  # for a program that imported it before we did
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _LOG_ERRORS_ONLY
        # Let idle threads sleep, where by default they would keep a core busy while they wait.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if files.pace is Pace.ONE_CORE:
            options.intra_op_num_threads = 1
        elif files.pace is Pace.QUICK_START:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        self._session = onnxruntime.InferenceSession(
            str(files.weights), options, ["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW, stride=WINDOW_OVERLAP)

    def embed_windows(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, embed each overlapping window of it, so that none of it is cut off."""
        # Replace lone surrogates, which are not valid UTF-8 and which the tokenizer refuses.
        valid_texts = [text.encode(errors="replace").decode() for text in texts]
        all_windows = []
        ends = []
        for encoding in self._tokenizer.encode_batch(valid_texts):
            all_windows.append(encoding.ids)
            all_windows += [later.ids for later in encoding.overflowing]
            ends.append(len(all_windows))
        vectors = self._embed(all_windows)
        return [vectors[start:end] for start, end in pairwise([0, *ends])]

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return one vector for each text: the mean of its windows."""
        return normalise_rows(
            np.stack([vectors.mean(axis=0) for vectors in self.embed_windows(texts)])
        )

    def vocabulary(self) -> list[str]:
        """Return the whole English-looking words that the model knows, the most common first."""
        ids = self._tokenizer.get_vocab()
        words = []
        for token in sorted(ids, key=lambda token: ids[token]):
            word = token.lstrip("▁Ġ")  # how some tokenizers mark the start of a word
            if word.isascii() and word.isalpha() and word.islower():
                words.append(word)
        return words

    def _embed(self, windows: list[list[int]]) -> Vectors:
        """Return a vector for each list of token ids, in the order given.

        Lists of similar length are embedded in one batch, so that they need little padding.
        """
        if not windows:
            return np.zeros((0, 1), np.float32)
        waiting = sorted(range(len(windows)), key=lambda index: len(windows[index]), reverse=True)
        vectors: dict[int, Vectors] = {}
        while waiting:
            width = max(1, len(windows[waiting[0]]))
            size = max(1, _BATCH_TOKENS // width)
            batch, waiting = waiting[:size], waiting[size:]
            embedded = self._embed_batch([windows[index] for index in batch], width)
            vectors.update(zip(batch, embedded, strict=True))
        return normalise_rows(
            np.array([vectors[index] for index in range(len(windows))], np.float32)
        )

    def _embed_batch(self, windows: list[list[int]], width: int) -> list[Vectors]:
        """Pad the windows to ``width`` tokens, and return the mean token vector of each."""
        ids = np.zeros((len(windows), width), np.int64)
        mask = np.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window)] = window
            mask[row, : len(window)] = 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return [
            tokens[row, : max(1, len(window))].mean(axis=0) for row, window in enumerate(windows)
        ]


@cache
def load_embedder(files: ModelFiles) -> Embedder:
    try:
        return Embedder(files)
    except Exception as error:  # neither library has an error type of its own
        fix = f"replace or delete {files.tokenizer.parent}, then: vault-tool reindex"
        raise VaultError("no_model", f"the model does not load ({str(error)[:80]})", fix) from None


def normalise_rows(vectors: Vectors) -> Vectors:
    """Scale each row to a unit vector."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
