import http.server
import os
import socket
import threading

import pytest

from tests.machines import TOOL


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
