"""Signs commits just before they are pushed, for a server that requires it.

A write never waits for a key in this way, and the commits made by hand are signed too.
"""

from vault_tool.errors import VaultError
from vault_tool.store.commits import identity
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.remote import Remote


def is_signing_wanted(tree: WorkTree, commit: str) -> bool:
    """Whether the vault's policy or git's `commit.gpgSign` asks for signatures.

    A global `commit.gpgSign` counts only in a team vault. Elsewhere it would have the background
    job ask for a passphrase that nobody needs.
    """
    level = [] if tree.is_team else ["--local"]
    setting = tree.git.try_run("config", *level, "--type=bool", "commit.gpgSign")
    return setting == "true" or tree.snapshot_at(commit).policy.sign


def has_signing_key(tree: WorkTree) -> bool:
    is_on = tree.git.try_run("config", "--type=bool", "commit.gpgSign") == "true"
    return is_on or bool(tree.git.try_run("config", "user.signingKey"))


def signed(tree: WorkTree, remote: Remote, commit: str, known: str | None) -> str:
    """Return a commit with the same files, in which every commit after ``known`` is signed."""
    revisions = [commit, f"^{known}"] if known else [commit]
    copies: dict[str, str] = {}
    for line in tree.git.run(
        "rev-list", "--reverse", "--topo-order", "--parents", *revisions
    ).splitlines():
        old, *parents = line.split()
        new_parents = [copies.get(parent, parent) for parent in parents]
        header = tree.git.run("cat-file", "commit", old).partition("\n\n")[0]
        if new_parents != parents or "\ngpgsig" not in header:
            copies[old] = _signed_copy(tree, remote, old, new_parents)
    return copies.get(commit, commit)


def _signed_copy(tree: WorkTree, remote: Remote, commit: str, parents: list[str]) -> str:
    fields = "--format=%an%n%ae%n%aI%n%cI%n%B"
    shown = tree.git.run("show", "-s", "--no-show-signature", fields, commit)
    name, email, written, committed, message = shown.split("\n", 4)
    signer_name, _, signer_email = identity(tree, "COMMITTER").rpartition(" <")
    env = {
        "GIT_AUTHOR_NAME": name,
        "GIT_AUTHOR_EMAIL": email,
        "GIT_AUTHOR_DATE": written,
        "GIT_COMMITTER_NAME": signer_name,
        "GIT_COMMITTER_EMAIL": signer_email.removesuffix(">"),
        "GIT_COMMITTER_DATE": committed,
    }
    arguments = ["commit-tree", "-S", "-m", message.strip(), f"{commit}^{{tree}}"]
    for parent in parents:
        arguments += ["-p", parent]
    try:
        return remote.run(*arguments, env=env).split()[-1]
    except VaultError as error:
        said = error.message.partition("Git said:")[2] or " it did not finish in time"
        fix = "check that `git commit -S` works in the vault with no question, then run this again"
        raise VaultError("unsigned", f"a commit could not be signed:{said}", fix) from None
