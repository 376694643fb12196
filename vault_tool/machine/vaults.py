"""The vaults of this machine: the default one, and those that `vaults.toml` lists."""

import os
import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config, config_dir, load_config
from vault_tool.machine.files import read_text, write_file
from vault_tool.machine.patterns import with_tilde
from vault_tool.memory.encoding import decode
from vault_tool.memory.policy import DEFAULT_VAULT, POLICY_FILE

VALID_NAME = r"[\w][\w.-]{0,39}"
_KEYS = ("path", "projects", "team")


class VaultEntry(NamedTuple):
    name: str
    root: Path
    projects: tuple[str, ...] = ()
    """The patterns of the projects that it is for."""
    is_team: bool = False

    @property
    def exists(self) -> bool:
        return (self.root / ".git").is_dir()

    def is_at(self, root: Path) -> bool:
        return self.root == root or os.path.realpath(self.root) == os.path.realpath(root)


def vaults_file() -> Path:
    return config_dir() / "vaults.toml"


def all_vaults(config: Config) -> list[VaultEntry]:
    """Return the default vault and then the others. Raises VaultError if the file is wrong."""
    return [VaultEntry(DEFAULT_VAULT, _absolute(config.vault)), *other_vaults()]


def other_vaults() -> list[VaultEntry]:
    path = vaults_file()
    if not path.exists():
        return []
    import tomllib  # slow to import, and many users have one vault

    try:
        tables = tomllib.loads(decode(path.read_bytes()))
        return [_entry(name, table) for name, table in tables.items()]
    except (ValueError, OSError) as error:
        fix = "correct that file"
        if "\\" in read_text(path):
            fix += "; a Windows path needs 'single quotes'"
        raise VaultError("config", f"{path}: {error}", fix) from None


def vault_option(arguments: list[str]) -> str | None:
    """Return the value of `--vault`, for a caller that has no parser of the command line."""
    for argument, following in pairwise([*arguments, ""]):
        if argument == "--vault":
            return following
        if argument.startswith("--vault="):
            return argument.removeprefix("--vault=")
    return None


def given_vault(given: str | os.PathLike[str] | None, config: Config | None = None) -> Path | None:
    """Return the vault that an option or `VAULT_TOOL_VAULT` names, by its path or by its name.

    None means that neither names one, so all the vaults of this machine are meant.
    """
    chosen = os.fspath(given or os.environ.get("VAULT_TOOL_VAULT", ""))
    if not chosen:
        return None
    if re.fullmatch(VALID_NAME, chosen) and not Path(chosen, POLICY_FILE).exists():
        for entry in all_vaults(config or load_config()):
            if entry.name == chosen:
                return entry.root
    return _absolute(chosen)


def entry_at(root: Path) -> VaultEntry:
    """Return the entry of the vault at ``root``. One that is not listed counts as a default one."""
    with suppress(VaultError):  # a vault can be read by its path, whatever the settings say
        for entry in other_vaults():
            if entry.is_at(root):
                return entry._replace(root=root)
    return VaultEntry(DEFAULT_VAULT, root)


def save_entry(entry: VaultEntry) -> None:
    """Add a vault to `vaults.toml`, or change its entry. The rest of the file stays as it is."""
    document = _document()
    table = document.setdefault(entry.name, {})
    table["path"] = with_tilde(entry.root)
    table["projects"] = list(entry.projects)
    if entry.is_team:
        table["team"] = True
    _save(document)


def remove_entry(name: str) -> None:
    document = _document()
    del document[name]
    _save(document)


def _document() -> Any:
    import tomlkit

    if not vaults_file().exists():
        return tomlkit.document()
    return tomlkit.parse(decode(vaults_file().read_bytes()))


def _save(document: Any) -> None:
    write_file(vaults_file().resolve(), document.as_string().encode())


def _entry(name: str, table: Any) -> VaultEntry:
    """Read one table. Raises ValueError for a mistake, since it could send notes astray."""
    if name == DEFAULT_VAULT or not re.fullmatch(VALID_NAME, name):
        raise ValueError(f"a vault cannot be named `{name}`")
    if not isinstance(table, dict) or not isinstance(table.get("path"), str):
        raise ValueError(f'`{name}` must be a table with a path, like [{name}] path = "~/{name}"')
    for key in table:
        if key not in _KEYS:
            raise ValueError(f"unknown key `{key}` in [{name}]; the keys are {', '.join(_KEYS)}")
    projects, is_team = table.get("projects", []), table.get("team", False)
    if not isinstance(projects, list) or not all(isinstance(item, str) for item in projects):
        raise ValueError(f'`projects` in [{name}] must be a list of text, like ["a", "b"]')
    if not all(text.isprintable() for text in (table["path"], *projects)):
        raise ValueError(f"in double quotes, the backslashes in [{name}] are read as escapes")
    if not isinstance(is_team, bool):
        raise ValueError(f"`team` in [{name}] must be true or false")
    root = Path(os.path.expanduser(table["path"]))
    return VaultEntry(name, _absolute(Path.home() / root), tuple(projects), is_team)


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))
