"""The user's own settings. They can name programs to run, so they never live in a vault."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import read_state, write_file
from vault_tool.memory.encoding import decode


class Config(NamedTuple):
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
    summariser: tuple[str, ...] = (
        *("claude", "-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
        *("--disable-slash-commands", "--no-session-persistence"),
        *("--system-prompt", "You work on the text that you are given, and answer with JSON only."),
        *("--model", "haiku", "--output-format", "json"),
    )
    dream: bool = True
    notify: tuple[str, ...] = ()

    def excludes(self, *scopes: str) -> bool:
        return any(fnmatchcase(s, pattern.lower()) for pattern in self.exclude for s in scopes)


def config_dir() -> Path:
    return _user_dir("XDG_CONFIG_HOME", "APPDATA", ".config")


def cache_dir() -> Path:
    return _user_dir("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")


def config_file() -> Path:
    return config_dir() / "config.toml"


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def claude_shared_memory() -> Path | None:
    """With this setting, Claude Code keeps the notes of all projects in one folder."""
    folder = read_state(claude_dir() / "settings.json").get("autoMemoryDirectory")
    return Path(os.path.expanduser(folder)) if folder and isinstance(folder, str) else None


def load_config() -> Config:
    path = config_file()
    if not path.exists():
        return Config()
    import tomllib

    try:
        table = tomllib.loads(decode(path.read_bytes()))
        return Config(**{key.lower(): _checked(key.lower(), value) for key, value in table.items()})
    except ValueError as error:
        fix = "correct that file; a Windows path needs 'single quotes'"
        raise VaultError("config", f"{path}: {error}", fix) from None


def save_setting(key: str, value: object) -> None:
    """Change one setting, keeping the rest of the file as the user wrote it."""
    import tomlkit

    load_config()
    path = config_file()
    document = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
    document[key] = value
    write_file(path.resolve(), tomlkit.dumps(document).encode())


def vault_path(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("VAULT_TOOL_VAULT") or load_config().vault
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def state_dir(root: Path) -> Path:
    """What belongs to this machine alone: index, locks, journal and logs."""
    return root / ".git" / "vault-tool"


def _user_dir(variable: str, on_windows: str, in_home: str) -> Path:
    base = os.environ.get(variable) or (os.environ.get(on_windows) if os.name == "nt" else None)
    return Path(base or Path.home() / in_home) / "vault-tool"


def _checked(key: str, value: Any) -> Any:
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
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        raise ValueError(f"`{key}` must be like {str(default).lower()}")
    return value
