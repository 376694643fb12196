"""Installs the vault's git hooks beside those that the user already has.

Each git hook is a small shell script, a *shim*, that runs `vault-tool git-hook` and then the user's
own git hook of that name.

`core.hooksPath` has to name the shims' folder, or a global value would switch them off. No single
value will do. A relative path leads nowhere from a linked worktree, and an absolute path is wrong
once the vault is moved or copied. So the vault's git config includes a file that chooses:

| the vault is | main worktree | linked worktree |
|---|---|---|
| where it was recorded | the absolute path | the absolute path |
| elsewhere | the relative path | no value, so git's default, which is the shims' folder |
"""

import os
import re
import shlex
import shutil
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.processes import own_command
from vault_tool.machine.state import accepted_hook_config_file, hooks_config_folder
from vault_tool.shipped import shipped
from vault_tool.store.worktree import WorkTree

CHECKING_HOOKS = ("pre-commit", "pre-merge-commit", "pre-push")
REINDEXING_HOOKS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
SYNCED_CONFIG = ".pre-commit-config.yaml"

_DEFAULT_CONFIG = "hooks/vault-pre-commit-config.yaml"
_SERVER_HOOK = "pre-receive"
_SHIM_MARKER = b"Written by vault-tool"
_USERS_HOOK_SUFFIX = ".before-vault-tool"
_RELATIVE_HOOKS_PATH = ".git/hooks"
_INCLUDED_CONFIG = (hooks_config_folder(Path()) / "config").as_posix()  # relative to `.git`
_PREVIOUS_HOOKS_PATH_KEY = "vault-tool.previousHooksPath"
_ALIAS_KEY = "alias.vault-check"


class ConfigChange(NamedTuple):
    """A synced pre-commit config that this machine does not run yet."""

    content: bytes
    diff: str


def install(tree: WorkTree) -> None:
    """Install the shims and the alias `git vault-check`. Safe to repeat."""
    _write_configs(tree.git_dir)
    is_included = _INCLUDED_CONFIG in _local_includes(tree)
    if not is_included or not _git_finds_shims(tree):
        _include_last(tree)
    _restore_users_hooks_path(tree)
    if _local_setting(tree, _ALIAS_KEY) != _alias_command():
        tree.git.run("config", _ALIAS_KEY, _alias_command())
    for name in _hooks_needed(tree):
        _write_shim(tree.git_dir / "hooks" / name)


def record_location(git_dir: Path) -> None:
    """Record where the vault is now, if its hooks are installed, in case it was moved or copied."""
    if (git_dir / _INCLUDED_CONFIG).is_file():
        _write_configs(git_dir)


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
        tree.scan_again()


def uninstall(tree: WorkTree) -> None:
    """Remove the shims, and put back the user's own git hooks and settings."""
    for hook in sorted((tree.git_dir / "hooks").glob("*")):
        if hook.is_file() and _SHIM_MARKER in hook.read_bytes():
            hook.unlink()
            users_hook = hook.with_name(hook.name + _USERS_HOOK_SUFFIX)
            if os.path.lexists(users_hook):
                users_hook.rename(hook)
    _restore_users_hooks_path(tree)
    _remove_include(tree)
    shutil.rmtree(hooks_config_folder(tree.git_dir), ignore_errors=True)
    tree.git.try_run("config", "--unset", _ALIAS_KEY)


def problem(tree: WorkTree) -> str | None:
    """Say why the hooks would not run as installed, if they would not."""
    for name in _hooks_needed(tree):
        hook = tree.git_dir / "hooks" / name
        if not hook.is_file() or not os.access(hook, os.X_OK):
            return f"the {name} hook is missing"
        if hook.read_bytes() != _shim(name):
            return f"the {name} hook was changed, or is from another installation"
    if not _git_finds_shims(tree):
        return "core.hooksPath is not the full path of the vault's hooks"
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
    return shipped(_DEFAULT_CONFIG)


def runs_only_our_check(config: Path) -> bool:
    return config.read_bytes() == shipped(_DEFAULT_CONFIG).read_bytes()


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


def _local_includes(tree: WorkTree) -> list[str]:
    paths = tree.git.try_run("config", "--local", "--get-all", "include.path") or ""
    return paths.splitlines()


def _include_last(tree: WorkTree) -> None:
    """Include our config at the end of the vault's, because the last value of a setting wins.

    `git config --add` would put it into an earlier `[include]` section, if there is one.
    """
    _remove_include(tree)
    config = tree.git_dir / "config"
    section = f"[include]\n\tpath = {_INCLUDED_CONFIG}\n"
    if not config.read_bytes().endswith(b"\n"):
        section = "\n" + section
    with config.open("ab") as file:
        file.write(section.encode())


def _remove_include(tree: WorkTree) -> None:
    tree.git.try_run("config", "--unset-all", "--fixed-value", "include.path", _INCLUDED_CONFIG)


def _restore_users_hooks_path(tree: WorkTree) -> None:
    """Undo the setting of an earlier release, which replaced the user's own `core.hooksPath`."""
    previous = _local_setting(tree, _PREVIOUS_HOOKS_PATH_KEY)
    if _local_setting(tree, "core.hooksPath") == _RELATIVE_HOOKS_PATH:
        if previous:
            tree.git.run("config", "core.hooksPath", previous)
        else:
            tree.git.run("config", "--unset", "core.hooksPath")
    if previous:
        tree.git.run("config", "--unset", _PREVIOUS_HOOKS_PATH_KEY)


def _write_configs(git_dir: Path) -> None:
    """Write the files that set `core.hooksPath`, as the table at the top describes."""
    pattern = re.sub(r"[][*?\\]", r"\\\g<0>", git_dir.resolve().as_posix()).replace("\n", "?")
    choices = ""
    for condition, name in (
        ("**/.git", "relative"),
        (pattern, "absolute"),
        (f"{pattern}/worktrees/*", "absolute"),
    ):
        choices += f"[includeIf {_quoted('gitdir:' + condition)}]\n\tpath = {name}\n"
    # `config` is written last, so that it never leads to the path of the vault's earlier place.
    for name, text in (
        ("relative", f"[core]\n\thooksPath = {_RELATIVE_HOOKS_PATH}\n"),
        ("absolute", f"[core]\n\thooksPath = {_quoted(_absolute_hooks_path(git_dir))}\n"),
        ("config", choices),
    ):
        file = hooks_config_folder(git_dir) / name
        if not file.is_file() or file.read_bytes() != os.fsencode(text):
            write_file(file, os.fsencode(text))


def _quoted(text: str) -> str:
    """Quote text for a git config."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _absolute_hooks_path(git_dir: Path) -> str:
    return (git_dir.resolve() / "hooks").as_posix()


def _git_finds_shims(tree: WorkTree) -> bool:
    return tree.git.try_run("config", "core.hooksPath") == _absolute_hooks_path(tree.git_dir)


def _hooks_needed(tree: WorkTree) -> list[str]:
    return [*CHECKING_HOOKS, *REINDEXING_HOOKS, *_hidden_hooks(tree)]


def _hidden_hooks(tree: WorkTree) -> list[str]:
    """Return the names of the user's git hooks in the folder that our `core.hooksPath` hides.

    Each gets a shim, which passes the call on.
    """
    folders = tree.git.try_run("config", "--path", "--get-all", "core.hooksPath") or ""
    for folder in reversed(folders.splitlines()):
        if folder not in (_RELATIVE_HOOKS_PATH, _absolute_hooks_path(tree.git_dir)):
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
