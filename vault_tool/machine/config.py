"""The user's own settings. They can name programs to run, so they never live in a vault."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.user_folders import cache_folder, config_folder
from vault_tool.memory.encoding import decode

_CLAUDE_AS_SUMMARISER = (
    "claude",
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--system-prompt",
    "You work on the text that you are given, and answer with JSON only.",
    "--model",
    "haiku",
    "--output-format",
    "json",
)


class Config(NamedTuple):
    """The keys of `config.toml`. It is read once for each operation, and then passed down."""

    vault: str = "~/memory-vault"
    exclude: tuple[str, ...] = ()
    background: bool = True
    sync_timeout: float = 60.0
    model: str = "Xenova/all-MiniLM-L6-v2"
    capture: bool = False
    capture_personal: bool = False
    capture_daily_cap: int = 15
    capture_cooldown_minutes: float = 10.0
    evidence_days: float = 30.0
    summariser: tuple[str, ...] = _CLAUDE_AS_SUMMARISER
    dream: bool = True
    notify: tuple[str, ...] = ()


def config_dir() -> Path:
    return Path(config_folder())


def cache_dir() -> Path:
    return Path(cache_folder())


def config_file() -> Path:
    return config_dir() / "config.toml"


def load_config() -> Config:
    path = config_file()
    if not path.exists():
        return Config()
    import tomllib  # slow to import, and many users have no settings

    settings = {}
    try:
        for key, value in tomllib.loads(decode(path.read_bytes())).items():
            settings[key.lower()] = _validate_setting(key.lower(), value)
    except ValueError as error:
        fix = "correct that file; a Windows path needs 'single quotes'"
        raise VaultError("config", f"{path}: {error}", fix) from None
    return Config(**settings)


def salvage_config() -> Config:
    """Return the settings that can still be read from a faulty file, for the hook to recall with.

    All that writes is off, because the setting that is wrong may be `exclude`.
    """
    import tomllib

    vault = Config().vault
    with suppress(OSError, ValueError):
        for line in decode(config_file().read_bytes()).split("\n"):
            with suppress(ValueError):
                vault = _validate_setting("vault", tomllib.loads(line).get("vault", vault))
    return Config(vault=vault, background=False, capture=False)


def save_setting(key: str, value: object) -> None:
    """Change one setting, keeping the rest of the file as the user wrote it."""
    import tomlkit

    load_config()  # raises if the file is invalid
    path = config_file()
    document = tomlkit.document()
    if path.exists():
        document = tomlkit.parse(decode(path.read_bytes()))
    document[key] = value
    write_file(path.resolve(), tomlkit.dumps(document).encode())


def vault_path(given: str | os.PathLike[str] | None = None, config: Config | None = None) -> Path:
    """Return the vault that was given, else `VAULT_TOOL_VAULT`, else the one in the settings."""
    chosen = given or os.environ.get("VAULT_TOOL_VAULT")
    if not chosen:
        config = config or load_config()
        chosen = config.vault
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def _validate_setting(key: str, value: Any) -> Any:
    """Return a value as `Config` holds it. Raises ValueError for a bad key or value."""
    # A misspelt `exclude` must not pass: it would let an employer's notes into the vault.
    if key not in Config._fields:
        raise ValueError(f"unknown setting `{key}`; the settings are {', '.join(Config._fields)}")
    default = Config._field_defaults[key]
    if isinstance(value, str) and not value.isprintable():
        raise ValueError(f"in double quotes, the backslashes of `{key}` are read as escapes")
    if isinstance(default, tuple):
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValueError(f'`{key}` must be a list of text, like ["a", "b"]')
        return tuple(value)
    is_whole_number_for_a_float = type(value) is int and type(default) is float
    if type(value) is not type(default) and not is_whole_number_for_a_float:
        raise ValueError(f"`{key}` must be like {str(default).lower()}")
    return value
