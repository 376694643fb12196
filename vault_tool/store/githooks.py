"""Installs the vault's git hooks beside those that the user already has.

Each git hook is a small shell script, a *shim*, that runs `vault-tool git-hook` and then the user's
own git hook of that name.
"""

import os
import shlex
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.processes import own_command
from vault_tool.machine.state import accepted_hook_config_file
from vault_tool.shipped import shipped
from vault_tool.store.worktree import WorkTree

CHECKING_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
REINDEXING_HOOKS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
SYNCED_CONFIG = ".pre-commit-config.yaml"

_SERVER_HOOK = "pre-receive"
_SHIM_MARKER = b"Written by vault-tool"
_USERS_HOOK_SUFFIX = ".before-vault-tool"
_HOOKS_PATH = ".git/hooks"
_PREVIOUS_HOOKS_PATH_KEY = "vault-tool.previousHooksPath"
_ALIAS_KEY = "alias.vault-check"


class ConfigChange(NamedTuple):
    """A synced pre-commit config that this machine does not run yet."""

    content: bytes
    diff: str


def install(tree: WorkTree) -> None:
    """Install the shims and the alias `git vault-check`. Safe to repeat.

    `core.hooksPath` is set locally, so that a global value cannot switch the shims off.
    """
    hooks_path = _local_setting(tree, "core.hooksPath")
    if hooks_path != _HOOKS_PATH:
        if hooks_path:
            tree.git.run("config", _PREVIOUS_HOOKS_PATH_KEY, hooks_path)
        tree.git.run("config", "core.hooksPath", _HOOKS_PATH)
    if _local_setting(tree, _ALIAS_KEY) != _alias_command():
        tree.git.run("config", _ALIAS_KEY, _alias_command())
    for name in _hooks_needed(tree):
        _write_shim(tree.git_dir / "hooks" / name)


def install_on_server(repository: Path) -> Path:
    """Install the `pre-receive` shim in the repository that machines push to. Return its path."""
    git_dir = repository / ".git"
    if not git_dir.is_dir():
        git_dir = repository
    if not (git_dir / "HEAD").is_file():
        fix = "give the folder of the bare repository that the machines push to"
        raise VaultError("usage", f"{repository} is not a git repository", fix)
    hook = git_dir / "hooks" / _SERVER_HOOK
    _write_shim(hook)
    return hook


def repair(tree: WorkTree) -> None:
    """Reinstall the git hooks if they are broken, as they are after the interpreter has moved.

    After `uninstall --all` they stay uninstalled.
    """
    was_installed = _local_setting(tree, _ALIAS_KEY)
    if was_installed and problem(tree):
        install(tree)


def uninstall(tree: WorkTree) -> None:
    """Remove the shims, and put back the user's own git hooks and settings."""
    for hook in sorted((tree.git_dir / "hooks").glob("*")):
        if hook.is_file() and _SHIM_MARKER in hook.read_bytes():
            hook.unlink()
            users_hook = hook.with_name(hook.name + _USERS_HOOK_SUFFIX)
            if os.path.lexists(users_hook):
                users_hook.rename(hook)
    previous = _local_setting(tree, _PREVIOUS_HOOKS_PATH_KEY)
    if previous:
        tree.git.run("config", "core.hooksPath", previous)
    elif _local_setting(tree, "core.hooksPath") == _HOOKS_PATH:
        tree.git.run("config", "--unset", "core.hooksPath")
    for key in (_PREVIOUS_HOOKS_PATH_KEY, _ALIAS_KEY):
        tree.git.try_run("config", "--unset", key)


def problem(tree: WorkTree) -> str | None:
    """Say why the hooks would not run as installed, if they would not."""
    for name in _hooks_needed(tree):
        hook = tree.git_dir / "hooks" / name
        if not hook.is_file() or not os.access(hook, os.X_OK):
            return f"the {name} hook is missing"
        if hook.read_bytes() != _shim(name):
            return f"the {name} hook was changed, or is from another installation"
    if tree.git.try_run("config", "core.hooksPath") != _HOOKS_PATH:
        return "core.hooksPath does not point to the vault's hooks"
    if tree.git.try_run("config", _ALIAS_KEY) != _alias_command():
        return "the git alias vault-check is missing or out of date"
    return None


def accepted_config(git_dir: Path) -> Path:
    """Return the path of the pre-commit config to run: the accepted copy, or else the default.

    The synced config is never run directly, because it is code from whoever can push.
    """
    accepted = accepted_hook_config_file(git_dir)
    if accepted.exists():
        return accepted
    return shipped("hooks/vault-pre-commit-config.yaml")


def unaccepted_change(tree: WorkTree) -> ConfigChange | None:
    """Return how the synced pre-commit config differs from the accepted one, if it does."""
    synced = tree.read(SYNCED_CONFIG)
    if synced is None:
        return None
    accepted = accepted_config(tree.git_dir).read_bytes()
    old = accepted.decode(errors="replace").splitlines()
    new = synced.decode(errors="replace").splitlines()
    if old == new:
        return None
    diff = unified_diff(old, new, "accepted", SYNCED_CONFIG, lineterm="")
    return ConfigChange(synced, "\n".join(diff))


def accept_config(tree: WorkTree, shown: ConfigChange) -> None:
    write_file(accepted_hook_config_file(tree.git_dir), shown.content)


def _local_setting(tree: WorkTree, key: str) -> str | None:
    return tree.git.try_run("config", "--local", key)


def _hooks_needed(tree: WorkTree) -> list[str]:
    return [*CHECKING_HOOKS, *REINDEXING_HOOKS, *_hidden_hooks(tree)]


def _hidden_hooks(tree: WorkTree) -> list[str]:
    """Return the names of the user's git hooks in the folder that our `core.hooksPath` hides.

    Each gets a shim, which passes the call on.
    """
    for level, key in (
        ("--local", _PREVIOUS_HOOKS_PATH_KEY),
        ("--global", "core.hooksPath"),
        ("--system", "core.hooksPath"),
    ):
        folder = tree.git.try_run("config", "--includes", "--path", level, key)
        if folder:
            return [file.name for file in (tree.root / folder).glob("*-*") if "." not in file.name]
    return []


def _write_shim(hook: Path) -> None:
    if hook.is_file() and _SHIM_MARKER not in hook.read_bytes():
        _set_aside(hook)
    shim = _shim(hook.name)
    if not hook.is_file() or hook.read_bytes() != shim:
        write_file(hook, shim)
    hook.chmod(0o755)


def _set_aside(hook: Path) -> None:
    """Rename the user's own git hook to the name at which the shim looks for it.

    A file that already has that name is kept under a random suffix.
    """
    users_hook = hook.with_name(hook.name + _USERS_HOOK_SUFFIX)
    if users_hook.exists():
        users_hook.rename(f"{users_hook}.{os.urandom(3).hex()}")
    hook.rename(users_hook)


def _shell_command(step: str) -> str:
    python, *arguments = own_command("git-hook", step)
    return shlex.join([Path(python).as_posix(), *arguments])


def _alias_command() -> str:
    return "!" + _shell_command("staged")


def _shim(name: str) -> bytes:
    command = "true"  # the shell's no-op, for a shim that only runs the user's git hook
    if name in (*CHECKING_HOOKS, *REINDEXING_HOOKS, _SERVER_HOOK):
        command = _shell_command(name)
    template = shipped("hooks/git-hook.sh").read_text(encoding="utf-8")
    return template.replace("@COMMAND@", command).encode()
