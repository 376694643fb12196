"""Where the user's settings and caches are. They are text, since `pathlib` is slow to import."""

import os


def config_folder() -> str:
    return _user_folder("XDG_CONFIG_HOME", "APPDATA", ".config")


def cache_folder() -> str:
    return _user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")


def shortcuts_folder() -> str:
    """The hook's shortcuts. They are beside the settings, which an agent is not allowed to edit."""
    return os.path.join(config_folder(), "shortcuts")


def _user_folder(variable: str, variable_on_windows: str, folder_in_home: str) -> str:
    base = os.environ.get(variable)
    if not base and os.name == "nt":
        base = os.environ.get(variable_on_windows)
    return os.path.join(base or os.path.join(os.path.expanduser("~"), folder_in_home), "vault-tool")
