"""Says where the embedding model is, and fetches it. Only `setup` and `reindex` ever fetch."""

import logging
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config
from vault_tool.machine.state import model_folder
from vault_tool.memory.display import first_line
from vault_tool.memory.ids import short_hash, slug

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path


class Model(NamedTuple):
    name: str
    """The setting `model`: a name on the hub, a folder, or empty for none."""

    @property
    def label(self) -> str:
        """The model's name in the banner."""
        if self.name == Config().model:
            return "minilm"
        return slug(Path(self.name).name)

    @property
    def cache_name(self) -> str:
        """The name under which everything derived from this model is stored.

        It differs for each model, because the vectors of two models cannot be compared.
        """
        return f"{self.label}-{short_hash(self.name.encode())[:6]}"

    @property
    def is_local(self) -> bool:
        return self.name.startswith(("~", ".")) or Path(self.name).is_absolute()

    @property
    def folder(self) -> Path:
        if self.is_local:
            return Path(self.name).expanduser()
        return model_folder(self.cache_name)

    def files(self) -> ModelFiles:
        """Return the paths of the model's weights and tokenizer.

        Raises VaultError if the model cannot be used, with the reason and what to do about it.
        """
        if not self.name:
            raise VaultError("no_model", "`model` is empty in the settings", "remove that setting")
        if not all(map(find_spec, _PACKAGES)):
            fix = 'in the clone: pip install ".[semantic]", then: vault-tool reindex'
            raise VaultError("no_model", "the semantic extra is not installed", fix)
        for name in _WEIGHTS:
            files = ModelFiles(self.folder / name, self.folder / _TOKENIZER)
            if files.weights.is_file() and files.tokenizer.is_file():
                return files
        if self.is_local:
            message = f"{self.folder} has no {_TOKENIZER} and model.onnx"
            raise VaultError("no_model", message, "correct `model` in the settings")
        raise VaultError("not_fetched", "the model has not been fetched", "vault-tool reindex")

    def fetch(self) -> None:
        """Download the model, unless it is here already. Raises VaultError if it cannot be had."""
        try:
            self.files()
        except VaultError as error:
            if error.code != "not_fetched":
                raise
            self._download()

    def _download(self) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            hf_hub_download(self.name, _TOKENIZER, local_dir=self.folder)
            for weights in _WEIGHTS:
                with suppress(RemoteEntryNotFoundError):
                    hf_hub_download(self.name, weights, local_dir=self.folder)
                    return
            why = "it has no ONNX weights"
        except Exception as error:  # the hub client passes on the errors of several libraries
            why = first_line(str(error))
        fix = "check the network and `model` in the settings, then: vault-tool reindex"
        raise VaultError("no_model", f"{self.name} could not be fetched: {why}", fix)
