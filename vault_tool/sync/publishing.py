"""Pushes a commit as the remote wants it: signed, and on a branch if it is to be reviewed."""

import re
from typing import NamedTuple

from vault_tool.errors import VaultError
from vault_tool.memory.scope import remote_scope, split_remote
from vault_tool.store.checks import outgoing_secrets
from vault_tool.store.git import BRANCH
from vault_tool.store.worktree import WorkTree
from vault_tool.sync.remote import Remote
from vault_tool.sync.signing import has_signing_key, is_signing_wanted, signed

_PULL_REQUEST_PAGES = {
    "github": "compare/{base}...{branch}?expand=1",
    "gitlab": "-/merge_requests/new?merge_request[source_branch]={branch}",
    "bitbucket": "pull-requests/new?source={branch}",
}
_USUAL_PULL_REQUEST_PAGE = "compare/{base}...{branch}"


class Published(NamedTuple):
    commit: str
    """The commit that was pushed. Signing gives it another id."""
    branch: str
    address: str | None
    """Where to open a pull request, if the branch is one for review."""


def publish(
    tree: WorkTree, remote: Remote, commit: str, tip: str | None, review_branch: str
) -> Published:
    """Push a commit on top of the remote's ``tip``.

    In a team vault whose policy or server asks for review, it goes to ``review_branch`` instead.
    """
    refuse_secrets(tree, commit, tip)
    can_be_reviewed = bool(tip) and tree.is_team
    if not (can_be_reviewed and tree.snapshot_at(tip).policy.review):
        try:
            pushed, _ = _push(tree, remote, commit, tip, BRANCH)
            return Published(pushed, BRANCH, None)
        except VaultError as error:
            if not can_be_reviewed or error.code not in ("rejected", "access"):
                raise
    pushed, said = _push(tree, remote, commit, tip, review_branch)
    return Published(pushed, review_branch, pull_request_address(remote, review_branch, said))


def refuse_secrets(tree: WorkTree, commit: str, tip: str | None) -> None:
    secrets = outgoing_secrets(tree, commit, [tip])
    if secrets:
        listed = "\n".join(fault.summary for fault in secrets)
        raise VaultError("secret", f"nothing was pushed:\n{listed}", secrets[0].fix)


def _push(
    tree: WorkTree, remote: Remote, commit: str, tip: str | None, branch: str
) -> tuple[str, str]:
    """Push, with signatures if they are wanted. Return the commit, and what the server said."""
    if not is_signing_wanted(tree, commit):
        try:
            return commit, remote.push(commit, branch=branch)
        except VaultError as error:
            if error.code != "unsigned" or not has_signing_key(tree):
                raise
    commit = signed(tree, remote, commit, tip)
    return commit, remote.push(commit, branch=branch)


def pull_request_address(remote: Remote, branch: str, said: str = "") -> str:
    """Return the page that the server offered, or else the one that such a host usually has.

    For a remote that is a folder there is no page, so this names the remote and the branch.
    """
    offered = re.search(r"(?m)^remote:.*?(https?://\S*(?:pull|merge|compare)\S*)", said)
    if offered:
        return offered[1]
    host_and_path = split_remote(remote.name)
    if not host_and_path:
        return f"{remote.name} {branch}"
    repository = remote_scope(*host_and_path)
    page = _USUAL_PULL_REQUEST_PAGE
    for host, own_page in _PULL_REQUEST_PAGES.items():
        if host in host_and_path[0]:
            page = own_page
    return f"https://{repository}/{page.format(base=BRANCH, branch=branch)}"
