import http.server
import os
import socket
import threading

import pytest

from tests.machines import TOOL
from vault_tool import VaultError


@pytest.fixture
def server():
    """A git host on loopback that answers with the status in the path."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(int(self.path.split("/")[1]))
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{host.server_port}"
        host.shutdown()


def failure(machine, url):
    machine.vault.remember("Unsent", "x")
    machine.git("remote", "add", "origin", url)
    error = machine.json("sync", code=1)["error"]
    assert machine.vault.show("unsent").live
    assert "last sync failed" in machine.json("status")["warnings"][0]
    return error


def test_a_missing_remote_is_offline(machine):
    assert failure(machine, machine.home / "unplugged")["code"] == "offline"


def test_a_credential_prompt_is_never_shown(machine, server):
    machine.git("config", "core.askPass", "sleep 1000;")
    assert failure(machine, f"http://{server}/401/vault.git")["code"] == "credentials"


def test_the_wrong_account_is_named_without_its_password(machine, server):
    error = failure(machine, f"http://me:hunter2@{server}/403/vault.git")
    assert error["code"] == "access"
    assert "hunter2" not in error["message"]


def test_a_hung_server_gets_a_bounded_wait(machine):
    machine.configure("sync_timeout = 1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/vault.git"
        assert failure(machine, url)["code"] == "timeout"


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_lost_push_race_is_merged_and_retried(pair):
    first, second = pair
    first.vault.remember("Mine", "x")
    second.vault.remember("Theirs", "x")
    rival = first.root / ".git/hooks/pre-push.before-vault-tool"
    rival.write_text(f"#!/bin/sh\n{' '.join(TOOL)} --vault {second.root} sync\n")
    rival.chmod(0o755)
    assert first.vault.sync().pulled == 1
    second.vault.sync()
    assert len(second.vault.list()) == 3


REFUSALS = {
    "remote: error: GH013: Repository rule violations found for refs/heads/main.\n"
    "remote: - Changes must be made through a pull request.": "the repository's rules",
    "remote: error: GH013: Repository rule violations found for refs/heads/main.\n"
    "remote: - Commits must have verified signatures.": "only signed commits",
    "remote: error: GH013: Repository rule violations found for refs/heads/main.\n"
    "remote: - GITHUB PUSH PROTECTION\nremote: - Push cannot contain secrets": "secret scanning",
    "remote: error: GH006: Protected branch update failed for refs/heads/main.": "rules",
    "remote: GitLab: You are not allowed to push code to protected branches on this": "rules",
    "remote: GitLab: Commit must be signed with a GPG key": "only signed commits",
    "remote: This deploy key does not have write access to this project.": "read-only",
    "remote: You are not allowed to push code to this project.": "read-only",
    "ERROR: The key you are authenticating with has been marked as read only.": "read-only",
    "ERROR: Permission to acme/memory.git denied to deploy key": "read-only",
    "remote: Write access to repository not granted.": "read-only",
    "ERROR: Permission to acme/memory.git denied to someone-else.": "refused this account",
}


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_each_refusal_of_a_host_is_named_for_what_it_is(machine, remote):
    machine.init(remote).vault.remember("Unsent", "x")
    machine.git("config", "remote.origin.receivepack", "cat ~/refusal >&2; false")
    for refusal, cause in REFUSALS.items():
        (machine.home / "refusal").write_text(f"{refusal}\n")
        with pytest.raises(VaultError) as raised:
            machine.vault.sync()
        assert cause in raised.value.message.partition("Git said")[0], refusal


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_a_refused_fetch_is_never_taken_for_a_read_only_key(machine, remote):
    refusal = "Write access to repository not granted. The requested URL returned error: 403"
    machine.init(remote).git("config", "remote.origin.uploadpack", f"echo '{refusal}' >&2; false")
    assert machine.json("sync", code=1)["error"]["code"] == "access"


def test_a_failed_clone_is_removed_where_read_only_files_cannot_be_deleted(bare, monkeypatch):
    def unlink_as_windows_does(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd, follow_symlinks=False).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    project = bare.checkout("not-a-vault")
    bare.git("commit", "--allow-empty", "-m", "x", cwd=project)
    unlink = os.unlink
    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    with pytest.raises(VaultError, match="not a vault"):
        bare.init(project)
    assert not bare.root.exists()
