"""Creating a vault, or joining one."""

import shutil
import subprocess
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.processes import clean_environment
from vault_tool.memory.layout import Changes
from vault_tool.memory.policy import FORMAT, POLICY_FILE
from vault_tool.memory.scope import split_remote
from vault_tool.shipped import shipped
from vault_tool.store import githooks
from vault_tool.store.git import Git
from vault_tool.store.transaction import commit, exclusive
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.exchange import merge_in
from vault_tool.sync.remote import BRANCH, Remote, remote_url

_README = """\
# Memory vault

Memories for coding agents, kept by vault-tool. Each file under `memories/` is one memory.

Edit them freely. `vault-tool check --fix` makes a memory of a hand-written note, and
`vault-tool sync` commits and shares your edits. After a plain clone, run `vault-tool init .` here.
"""


def init(root: Path, url: str | None) -> None:
    """Safe to repeat. If it fails, what it created is removed, so that it can be run again."""
    is_new_folder, is_new_repository = not root.exists(), not (root / ".git").exists()
    if not is_new_folder and not root.is_dir():
        raise VaultError("not_a_vault", f"{root} is a file", "vault-tool init ANOTHER_FOLDER")
    if is_new_repository and not is_new_folder and _holds_other_things(root):
        message = f"{root} is not empty and is not a vault"
        raise VaultError("not_a_vault", message, "vault-tool init EMPTY_OR_NEW_FOLDER")
    root.mkdir(parents=True, exist_ok=True)
    try:
        if is_new_repository:
            Git(root).require_recent()
            options = [f"--initial-branch={BRANCH}", "--object-format=sha1"]
            command = ["git", "init", "--quiet", *options]
            subprocess.run(command, cwd=root, env=clean_environment(), check=True)
        _set_up(WorkTree(root), url)
    except VaultError:
        if is_new_repository:
            shutil.rmtree(root if is_new_folder else root / ".git", ignore_errors=True)
        raise


def _holds_other_things(root: Path) -> bool:
    visible = any(not entry.name.startswith(".") for entry in root.iterdir())
    return visible and not (root / POLICY_FILE).exists()


def _set_up(tree: WorkTree, url: str | None) -> None:
    with exclusive(tree):
        head = tree.head()
        if head and POLICY_FILE not in tree.at(head).files:
            message = f"{tree.root} is a git repository, but not a vault"
            raise VaultError("not_a_vault", message, "vault-tool init EMPTY_OR_NEW_FOLDER")
        if not head:  # also a clone of a remote whose default branch has another name
            tree.git.run("symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
            url = url or remote_url(tree)
        if url and (tip := _connect(tree, url)) and not head:
            merge_in(tree, tip)
        if not tree.head():
            files = {path: tree.read(path) or data for path, data in _scaffold().items()}
            commit(tree, None, tree.empty.with_changes(files), "Create the vault", {})
        githooks.install(tree)


def _connect(tree: WorkTree, url: str) -> str | None:
    previous = remote_url(tree)
    if url != previous and "://" not in url and not split_remote(url):
        url = str(Path(url).expanduser().resolve())  # git would take it from the vault's folder
    tree.git.run("remote", "set-url" if previous else "add", "--", "origin", url)
    remote = Remote(tree, url)
    try:
        tip = remote.fetch()
    except VaultError as error:
        tree.git.run("remote", *(("set-url", "origin", previous) if previous else ("rm", "origin")))
        fix = error.fix.replace("then: vault-tool sync", "then run this again")
        raise VaultError(error.code, error.message, fix) from None
    tree.git.run("config", f"branch.{BRANCH}.remote", "origin")
    tree.git.run("config", f"branch.{BRANCH}.merge", f"refs/heads/{BRANCH}")
    if tip and not remote.last_seen():
        remote.mark_seen(tip)
    return tip


def _scaffold() -> Changes:
    """The same bytes on every machine, so that vaults created apart can join."""
    return {
        POLICY_FILE: f"format = {FORMAT}\n".encode(),
        # With merge=binary, a plain `git pull` stops without writing markers into a memory.
        ".gitattributes": b"* text=auto eol=lf\nmemories/** merge=binary\n*.toml merge=binary\n",
        ".gitignore": b".obsidian/\n.trash/\n.DS_Store\n",
        githooks.SYNCED_CONFIG: shipped("hooks/vault-pre-commit-config.yaml").read_bytes(),
        "README.md": _README.encode(),
    }
