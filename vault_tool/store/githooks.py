"""Installing the vault's git hooks beside those that the user already has."""

import os
import shlex
from difflib import unified_diff
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.files import write_file
from vault_tool.machine.processes import own_command
from vault_tool.shipped import shipped
from vault_tool.store.worktree import WorkTree

GUARDS = ("pre-commit", "pre-merge-commit", "pre-push")
AFTERWARDS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")
SYNCED_CONFIG = ".pre-commit-config.yaml"
ACCEPTED_CONFIG = "accepted-pre-commit-config.yaml"

_MARK = b"Written by vault-tool"
_KEPT = ".before-vault-tool"
_HOOKS_PATH = ".git/hooks"
_PREVIOUS = "vault-tool.previousHooksPath"


def install(tree: WorkTree) -> None:
    """Safe to repeat. A local `core.hooksPath` keeps a global one from switching our hooks off."""
    previous = tree.git.ask("config", "--local", "core.hooksPath")
    if previous != _HOOKS_PATH:
        if previous:
            tree.git.run("config", _PREVIOUS, previous)
        tree.git.run("config", "core.hooksPath", _HOOKS_PATH)
    if tree.git.ask("config", "--local", "alias.vault-check") != _alias():
        tree.git.run("config", "alias.vault-check", _alias())
    for name in {*GUARDS, *AFTERWARDS, *_hooks_elsewhere(tree)}:
        _write_shim(tree.git_dir / "hooks" / name)


def install_on_server(repository: Path) -> Path:
    git_dir = repository / ".git" if (repository / ".git").is_dir() else repository
    if not (git_dir / "HEAD").is_file():
        fix = "give the folder of the bare repository that the machines push to"
        raise VaultError("usage", f"{repository} is not a git repository", fix)
    _write_shim(git_dir / "hooks" / "pre-receive")
    return git_dir / "hooks" / "pre-receive"


def repair(tree: WorkTree) -> None:
    """Follow a moved interpreter, but do not undo `uninstall --all`."""
    if tree.git.ask("config", "--local", "alias.vault-check") and problem(tree):
        install(tree)


def uninstall(tree: WorkTree) -> None:
    for hook in sorted((tree.git_dir / "hooks").glob("*")):
        if hook.is_file() and _MARK in hook.read_bytes():
            hook.unlink()
            if os.path.lexists(kept := hook.with_name(hook.name + _KEPT)):
                kept.rename(hook)
    if previous := tree.git.ask("config", "--local", _PREVIOUS):
        tree.git.run("config", "core.hooksPath", previous)
    elif tree.git.ask("config", "--local", "core.hooksPath") == _HOOKS_PATH:
        tree.git.run("config", "--unset", "core.hooksPath")
    for key in (_PREVIOUS, "alias.vault-check"):
        tree.git.ask("config", "--unset", key)


def problem(tree: WorkTree) -> str | None:
    """Why the hooks would not run as installed, if they would not."""
    for name in (*GUARDS, *AFTERWARDS, *_hooks_elsewhere(tree)):
        hook = tree.git_dir / "hooks" / name
        if not hook.is_file() or not os.access(hook, os.X_OK):
            return f"the {name} hook is missing"
        if hook.read_bytes() != _shim(name):
            return f"the {name} hook was changed, or is from another installation"
    if tree.git.ask("config", "core.hooksPath") != _HOOKS_PATH:
        return "core.hooksPath does not point to the vault's hooks"
    if tree.git.ask("config", "alias.vault-check") != _alias():
        return "the git alias vault-check is missing or out of date"
    return None


def accepted_config(git_dir: Path) -> Path:
    """The synced config is code from whoever can push, so a copy of this machine's is run."""
    accepted = git_dir / ACCEPTED_CONFIG
    return accepted if accepted.exists() else shipped("hooks/vault-pre-commit-config.yaml")


def unaccepted_change(tree: WorkTree) -> tuple[bytes, str]:
    """The synced config, and its diff from the one that runs: empty if they are the same."""
    synced = tree.read(SYNCED_CONFIG)
    if synced is None:
        return b"", ""
    texts = (accepted_config(tree.git_dir).read_bytes(), synced)
    old, new = (text.decode(errors="replace").splitlines() for text in texts)
    return synced, "\n".join(unified_diff(old, new, "accepted", SYNCED_CONFIG, lineterm=""))


def accept_config(tree: WorkTree, shown: bytes) -> None:
    write_file(tree.git_dir / ACCEPTED_CONFIG, shown)


def _hooks_elsewhere(tree: WorkTree) -> list[str]:
    """The user's hooks in a folder that our `core.hooksPath` hides; shims pass calls on to them."""
    for where in (
        ("--local", _PREVIOUS),
        ("--global", "core.hooksPath"),
        ("--system", "core.hooksPath"),
    ):
        if folder := tree.git.ask("config", "--includes", "--path", *where):
            return [f.name for f in (tree.root / folder).glob("*-*") if "." not in f.name]
    return []


def _write_shim(hook: Path) -> None:
    current = hook.read_bytes() if hook.is_file() else None
    if current is not None and _MARK not in current:
        kept = hook.with_name(hook.name + _KEPT)
        if kept.exists():
            kept.rename(kept.with_name(f"{kept.name}.{os.urandom(3).hex()}"))
        hook.rename(kept)
    if current != _shim(hook.name):
        write_file(hook, _shim(hook.name))
    hook.chmod(0o755)


def _command(*arguments: str) -> str:
    python, *rest = own_command("git-hook", *arguments)
    return shlex.join([Path(python).as_posix(), *rest])


def _alias() -> str:
    return f"!{_command('staged')}"


def _shim(name: str) -> bytes:
    is_ours = name in (*GUARDS, *AFTERWARDS, "pre-receive")
    text = shipped("hooks/git-hook.sh").read_text(encoding="utf-8")
    return text.replace("@COMMAND@", _command(name) if is_ours else "true").encode()
