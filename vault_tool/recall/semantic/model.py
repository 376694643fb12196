"""Says where the embedding model is, and fetches it. Only `setup` and `reindex` cause a fetch."""

import logging
import os
from contextlib import suppress
from enum import Enum, auto
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError, how_to_install
from vault_tool.machine.config import Config
from vault_tool.machine.state import model_folder
from vault_tool.memory.display import first_line
from vault_tool.memory.ids import short_hash, slug

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
# It is not part of `cache_name`, so another commit needs another name for the default model.
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_STATUSES_OF_REFUSAL = (401, 403, 404)  # a hub may answer 404 to hide a private model

_Token = bool | None
"""The hub client's `token` argument."""
_NO_TOKEN: _Token = False
_USERS_TOKEN: _Token = None


class Pace(Enum):
    """How the model is run."""

    ALL_CORES = auto()
    ONE_CORE = auto()
    """For work that nobody waits for. It also takes less processor time in all."""
    QUICK_START = auto()
    """For a few short texts, where to load the model takes longer than to run it."""


class ModelFiles(NamedTuple):
    weights: Path
    tokenizer: Path
    pace: Pace


class Model(NamedTuple):
    name: str
    """The setting `model`: `name` or `name@revision` on the hub, a folder, or empty for none."""
    pace: Pace = Pace.ALL_CORES

    @property
    def label(self) -> str:
        """The model's name in the banner."""
        if self.name == Config().model:
            return "minilm"
        if self.is_local:
            return slug(Path(self.name).name)
        return slug(Path(self.repository).name)

    @property
    def repository(self) -> str:
        return self.name.partition("@")[0]

    @property
    def revision(self) -> str:
        """The commit, tag or branch to fetch.

        The default model has a fixed commit, so that a change on the hub reaches nobody unasked.
        """
        if self.name == Config().model:
            return _DEFAULT_REVISION
        return self.name.partition("@")[2] or "main"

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
            fix = f"where onnxruntime runs, {how_to_install('semantic')}, then: vault-tool reindex"
            raise VaultError("no_model", "the semantic extra is not installed", fix)
        for name in _WEIGHTS:
            files = ModelFiles(self.folder / name, self.folder / _TOKENIZER, self.pace)
            if files.weights.is_file() and files.tokenizer.is_file():
                return files
        if self.is_local:
            message = f"{self.folder} has no {_TOKENIZER} and model.onnx"
            raise VaultError("no_model", message, "correct `model` in the settings")
        raise VaultError("not_fetched", "the model has not been fetched", "vault-tool reindex")

    def can_be_had(self) -> bool:
        """Whether the model is here, or lacks only a download."""
        try:
            self.files()
        except VaultError as error:
            return error.code == "not_fetched"
        return True

    def fetch(self) -> None:
        """Download the model, unless it is here already. Raises VaultError if it cannot be had."""
        try:
            self.files()
        except VaultError as error:
            if error.code != "not_fetched":
                raise
            self._download()

    def _download(self) -> None:
        # The hub's libraries read these as they are imported.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        os.environ["HF_XET_TELEMETRY_ENABLED"] = "0"
        from huggingface_hub.errors import RemoteEntryNotFoundError

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            token = self._download_tokenizer()
            for weights in _WEIGHTS:
                with suppress(RemoteEntryNotFoundError):
                    self._download_file(weights, token)
                    return
            why = "it has no ONNX weights"
        except Exception as error:  # the hub client passes on the errors of several libraries
            why = first_line(str(error))
        fix = "check the network and `model` in the settings, then: vault-tool reindex"
        raise VaultError("no_model", f"{self.name} could not be fetched: {why}", fix)

    def _download_tokenizer(self) -> _Token:
        """Download the tokenizer, and return the choice of token that worked.

        The user's token says who they are, so it is sent only if the hub refuses without it.
        """
        try:
            self._download_file(_TOKENIZER, _NO_TOKEN)
        except Exception as error:
            if not _is_refusal(error):
                raise
            self._download_file(_TOKENIZER, _USERS_TOKEN)
            return _USERS_TOKEN
        return _NO_TOKEN

    def _download_file(self, name: str, token: _Token) -> None:
        from huggingface_hub import hf_hub_download

        hf_hub_download(
            self.repository, name, revision=self.revision, token=token, local_dir=self.folder
        )


def _is_refusal(error: Exception) -> bool:
    """Whether the hub refused a request. Its client wraps some refusals in another error."""
    from huggingface_hub.errors import HfHubHTTPError

    for cause in (error, error.__cause__):
        if isinstance(cause, HfHubHTTPError):
            return cause.response.status_code in _STATUSES_OF_REFUSAL
    return False
