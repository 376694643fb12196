"""Where the embedding model is, and fetching it. Only `setup` and `reindex` ever fetch."""

import logging
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config, cache_dir, load_config
from vault_tool.memory.ids import short_hash, slug

TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


def label() -> str:
    """The model's name in the banner."""
    name = load_config().model
    return "minilm" if name == Config().model else slug(Path(name).name)


def cache_name() -> str:
    """Vectors of two models must never meet, so everything derived from one goes by this name."""
    return f"{label()}-{short_hash(load_config().model.encode())[:6]}"


def weights_file() -> Path:
    """Raises VaultError, which says why there is no model and what to do about it."""
    if not load_config().model:
        raise VaultError("no_model", "`model` is empty in the settings", "remove that setting")
    if not all(map(find_spec, _PACKAGES)):
        fix = 'in the clone: pip install ".[semantic]", then: vault-tool reindex'
        raise VaultError("no_model", "the semantic extra is not installed", fix)
    found = [folder() / name for name in _WEIGHTS if (folder() / name).is_file()]
    if found and (folder() / TOKENIZER).is_file():
        return found[0]
    if _is_local():
        message = f"{folder()} has no {TOKENIZER} and model.onnx"
        raise VaultError("no_model", message, "correct `model` in the settings")
    raise VaultError("not_fetched", "the model has not been fetched", "vault-tool reindex")


def folder() -> Path:
    if _is_local():
        return Path(load_config().model).expanduser()
    return cache_dir() / "models" / cache_name()


def fetch() -> None:
    """Does nothing if the model is here already."""
    try:
        weights_file()
    except VaultError as error:
        if error.code != "not_fetched":
            raise
        _download(load_config().model)


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        hf_hub_download(name, TOKENIZER, local_dir=folder())
        for weights in _WEIGHTS:
            with suppress(RemoteEntryNotFoundError):
                hf_hub_download(name, weights, local_dir=folder())
                return
        why = "it has no ONNX weights"
    except Exception as error:  # the hub client passes on the errors of several libraries
        why = str(error).partition("\n")[0]
    fix = "check the network and `model` in the settings, then: vault-tool reindex"
    raise VaultError("no_model", f"{name} could not be fetched: {why}", fix)


def _is_local() -> bool:
    name = load_config().model
    return name.startswith(("~", ".")) or Path(name).is_absolute()
