"""Creates a vault, or joins the one on a remote."""

import subprocess
from pathlib import Path

from vault_tool.errors import VaultError
from vault_tool.machine.config import Config
from vault_tool.machine.files import remove_folder
from vault_tool.machine.processes import clean_environment
from vault_tool.machine.state import is_read_only_vault
from vault_tool.memory.layout import Changes, kind_of
from vault_tool.memory.policy import FORMAT, POLICY_FILE
from vault_tool.memory.scope import split_remote
from vault_tool.memory.times import Clock
from vault_tool.shipped import shipped
from vault_tool.store import githooks
from vault_tool.store.git import BRANCH, Git
from vault_tool.store.transaction import commit, exclusive
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.pulling import merge_in
from vault_tool.sync.remote import Remote, remote_url

_README = """\
# Memory vault

Memories for coding agents, kept by vault-tool. Each file under `memories/` is one memory.

Edit them freely. `vault-tool check --fix` makes a memory of a hand-written note, and
`vault-tool sync` commits and shares your edits. After a plain clone, run `vault-tool init .` here.
"""
_TEAM_README = """\
# Team memory

Memories that this team shares with its coding agents, kept by vault-tool. To join:

    vault-tool vaults add NAME FOLDER --remote THIS_ADDRESS --projects PATTERN --team

To add one of your memories, run `vault-tool share ID`. Nothing else of yours comes here.

The check in `.github/workflows` needs a repository variable, `VAULT_TOOL_URL`, with the address
that you cloned vault-tool from.
"""
_TEAM_POLICY = """\
team = true
review = false  # true sends every change to a branch, for a pull request
sign = false  # true signs commits before they are pushed
"""


def init(
    root: Path, url: str | None, config: Config, clock: Clock, *, for_team: bool = False
) -> None:
    """Create a vault at ``root``, or join the vault at ``url``. Safe to repeat.

    Before it raises VaultError, it removes the folder or repository that it created, so that it can
    be run again.
    """
    if is_read_only_vault(root) and (root / POLICY_FILE).exists():
        return  # it can be used as it is, for recall
    is_new_folder = not root.exists()
    is_new_repository = not (root / ".git").exists()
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
        _set_up(WorkTree(root, clock), url, config, for_team)
    except VaultError:
        if is_new_folder:
            remove_folder(root)
        elif is_new_repository:
            remove_folder(root / ".git")
        raise


def _holds_other_things(root: Path) -> bool:
    has_visible_files = any(not entry.name.startswith(".") for entry in root.iterdir())
    return has_visible_files and not (root / POLICY_FILE).exists()


def _set_up(tree: WorkTree, url: str | None, config: Config, for_team: bool) -> None:
    with exclusive(tree):
        head = tree.head()
        if head and POLICY_FILE not in tree.snapshot_at(head).files:
            message = f"{tree.root} is a git repository, but not a vault"
            raise VaultError("not_a_vault", message, "vault-tool init EMPTY_OR_NEW_FOLDER")
        if not head:  # also a clone of a remote whose default branch has another name
            tree.git.run("symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")
            url = url or remote_url(tree)
        if url:
            tip = _connect(tree, url, config, for_team)
            if tip and not head:
                merge_in(tree, tip)
        if not tree.head():
            # A file that the folder has already stays as it is.
            first = _first_files(for_team)
            files: Changes = {path: tree.read(path) or data for path, data in first.items()}
            commit(tree, None, tree.empty_snapshot.with_changes(files), "Create the vault", seen={})
        githooks.install(tree)


def _connect(tree: WorkTree, url: str, config: Config, for_team: bool) -> str | None:
    """Make ``url`` the remote, and return its tip, or None if the remote is empty.

    If the fetch fails, the previous remote is put back, and VaultError is raised.
    """
    previous = remote_url(tree)
    is_folder = "://" not in url and not split_remote(url)
    if is_folder and url != previous:
        # Git would resolve a relative path from the vault's folder, not from the user's.
        url = str(Path(url).expanduser().resolve())
    tree.git.run("remote", "set-url" if previous else "add", "--", "origin", url)
    remote = Remote(tree, url, config.sync_timeout)
    try:
        tip = remote.fetch()
        if url != previous and (for_team or tree.snapshot_at(tip).policy.team):
            _require_nothing_private(tree, tip)
    except VaultError as error:
        if previous:
            tree.git.run("remote", "set-url", "origin", previous)
        else:
            tree.git.run("remote", "rm", "origin")
        fix = error.fix.replace("then: vault-tool sync", "then run this again")
        raise VaultError(error.code, error.message, fix) from None
    tree.git.run("config", f"branch.{BRANCH}.remote", "origin")
    tree.git.run("config", f"branch.{BRANCH}.merge", f"refs/heads/{BRANCH}")
    if tip and not remote.last_seen():
        remote.mark_seen(tip)
    return tip


def _require_nothing_private(tree: WorkTree, tip: str | None) -> None:
    """Refuse a team's remote for a vault of the owner's own, since a sync would push all of it."""
    head = tree.head()
    if not head or tree.is_team:
        return
    paths = [file.path for file in tree.git.files_written_by(head, "--not", *filter(None, [tip]))]
    paths += tree.working_snapshot().paths_differing_from(tree.snapshot_at(head))
    if any(kind_of(path) == "memory" for path in paths):
        message = f"{tree.root} has memories of your own, and the team would get them all"
        raise VaultError("team_vault", message, "give the team vault a new folder, and then share")


def _first_files(for_team: bool) -> dict[str, bytes]:
    """Return the files of a new vault.

    They are the same bytes on every machine, so that vaults created separately merge cleanly.
    """
    files = {
        POLICY_FILE: f"format = {FORMAT}\n".encode(),
        # With merge=binary, a plain `git pull` stops without writing markers into a memory.
        ".gitattributes": b"* text=auto eol=lf\nmemories/** merge=binary\n*.toml merge=binary\n",
        ".gitignore": b".obsidian/\n.trash/\n.DS_Store\n",
        githooks.SYNCED_CONFIG: shipped("hooks/vault-pre-commit-config.yaml").read_bytes(),
        "README.md": _README.encode(),
    }
    if for_team:
        files[POLICY_FILE] += _TEAM_POLICY.encode()
        files["README.md"] = _TEAM_README.encode()
        files[".github/workflows/vault-check.yml"] = shipped("hooks/vault-check.yml").read_bytes()
    return files
